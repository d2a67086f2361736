"""Reading, watching and writing files, the same way everywhere."""

import os
import secrets
import stat
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import call
from pathlib import Path

lazy import chardet  # megabytes that few servers need

# Inode, size, mtime and ctime. Only ctime moves when an edit preserves size and mtime.
type Stamp = tuple[int, int, int, int]

SECOND = 1_000_000_000
CLOCK_TICK = 11_000_000
WRITES_AT_ONCE = 8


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


def is_settled(now: Stamp) -> bool:
    """Whether the file is old enough for the next stamp to be equal."""
    return now[3] >= 0


def decode(data: bytes) -> str:
    """The text of a file as any editor saved it, with plain newlines."""
    try:
        text = data.decode("utf-8-sig")  # chardet would take "+AGE-" for UTF-7, and its models cost 24 MB
    except UnicodeDecodeError:
        text = data.decode(guess_encoding(data), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def guess_encoding(data: bytes) -> str:
    return chardet.detect(data)["encoding"] or "utf-8"


def stays_inside(path: str | Path, root: Path) -> bool:
    """Whether the path, links followed, is in the folder and not in its `.git`."""
    real, top = Path(os.path.realpath(path)).parts, root.parts
    return real[: len(top)] == top and ".git" not in real[len(top) :]


def write_atomically(path: Path, data: bytes, *, mode: int = 0o644, scratch: Path | None = None) -> None:
    """After a crash the file is the old one or the new one. An existing file keeps its mode."""
    temporary = (scratch or path.parent) / f".memorydash-{secrets.token_hex(8)}.tmp"
    try:
        write_new(temporary, data, mode_of=path, mode=mode)
        os.replace(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise
    flush(path.parent)


def write_new(path: Path, data: bytes, *, mode_of: Path, mode: int = 0o644) -> None:
    """Write a new file through to the disk, with the other file's mode if that exists."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
        os.fchmod(file.fileno(), stat.S_IMODE(mode_of.stat().st_mode) if mode_of.exists() else mode)
        file.write(data)
        file.flush()
        os.fsync(file)


def write_together(writes: Sequence[Callable[[], None]]) -> None:
    """Many writes wait for the disk at once, which is several times quicker. All have ended when this does."""
    if len(writes) > WRITES_AT_ONCE:
        with ThreadPoolExecutor(WRITES_AT_ONCE) as threads:
            list(threads.map(call, writes))
    else:
        list(map(call, writes))


def flush(path: Path) -> None:
    """Wait until the file or folder is on the disk."""
    handle = os.open(path, os.O_RDONLY)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)
