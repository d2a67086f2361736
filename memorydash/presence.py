"""What is at a path. Unlike pathlib, these raise where they may not look, so that unreadable never counts as absent."""

import errno
import os
import stat
from pathlib import Path

NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


def exists(path: Path) -> bool:
    return bool(_mode(path))


def is_taken(path: Path) -> bool:
    """A link counts, even if it leads nowhere."""
    return bool(_mode(path, follow_links=False))


def is_file(path: Path) -> bool:
    return stat.S_ISREG(_mode(path))


def is_folder(path: Path) -> bool:
    return stat.S_ISDIR(_mode(path))


def is_link(path: Path) -> bool:
    return stat.S_ISLNK(_mode(path, follow_links=False))


def _mode(path: Path, *, follow_links: bool = True) -> int:
    try:
        return os.stat(path, follow_symlinks=follow_links).st_mode
    except OSError as error:
        if error.errno not in NOTHING_THERE:
            raise
        return 0
