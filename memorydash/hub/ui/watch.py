"""Notices changes that are in no commit, such as a hand edit. mh itself looks only at its last commit."""

import threading
from pathlib import Path


class Watch:
    """It is asked every few seconds, so it is given only the folders and the sessions that someone opened."""

    def __init__(self) -> None:
        self._stamps: dict[Path, tuple[int, ...] | None] = {}
        self._changes = 0
        self._lock = threading.Lock()

    def add(self, *paths: Path) -> None:
        with self._lock:
            self._stamps |= {path: _stamp(path) for path in paths if path not in self._stamps}

    def count_changes(self) -> int:
        with self._lock:
            now = {path: _stamp(path) for path in self._stamps}
            self._changes += now != self._stamps
            self._stamps = {path: stamp for path, stamp in now.items() if stamp}
            return self._changes


def _stamp(path: Path) -> tuple[int, ...] | None:
    # memorydash.files.stamp would load an HTML library into every map.
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_ctime_ns
