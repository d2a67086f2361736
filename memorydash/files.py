"""Reading, watching and writing files, the same way everywhere."""

import os
import stat
import tempfile
import time
from pathlib import Path

import chardet

# Inode, size, mtime and ctime. Only ctime moves when an edit preserves size and mtime.
type Stamp = tuple[int, int, int, int]

SECOND = 1_000_000_000
CLOCK_TICK = 11_000_000


def stamp(path: str | Path, folder: int | None = None) -> Stamp | None:
    """A value that is equal only while the file is unchanged. Take it before reading."""
    try:
        status = os.stat(path, dir_fd=folder)
    except OSError:
        return None
    changed, now = status.st_ctime_ns, time.time_ns()
    if abs(now - changed) < (CLOCK_TICK if changed % SECOND else 2 * SECOND):
        # A second write within the file system's tick would look the same, so match nothing.
        changed = -now
    return status.st_ino, status.st_size, status.st_mtime_ns, changed


def decode(data: bytes) -> str:
    """The text of a file as any editor saved it, with plain newlines."""
    try:
        text = data.decode("utf-8-sig")  # chardet would take "+AGE-" for UTF-7, and its models cost 24 MB
    except UnicodeDecodeError:
        text = data.decode(chardet.detect(data)["encoding"] or "utf-8", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def stays_inside(path: str | Path, root: Path) -> bool:
    """Whether the path, links followed, is in the folder and not in its `.git`."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(root) and ".git" not in real.relative_to(root).parts


def write_atomically(path: Path, data: bytes, *, mode: int = 0o644, scratch: Path | None = None) -> None:
    """After a crash the file is the old one or the new one. An existing file keeps its mode."""
    handle, temporary = tempfile.mkstemp(dir=scratch or path.parent, prefix=".memorydash-", suffix=".tmp")
    try:
        with open(handle, "wb") as file:
            os.fchmod(handle, stat.S_IMODE(path.stat().st_mode) if path.exists() else mode)
            file.write(data)
            file.flush()
            os.fsync(handle)
        os.replace(temporary, path)
    except BaseException:
        Path(temporary).unlink(missing_ok=True)
        raise
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    handle = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
