"""What is at a path. Unlike pathlib, these raise where they may not look, so that unreadable never counts as absent."""

import errno
import os
import stat
from collections.abc import Iterator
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


def may_exist(path: str | Path) -> bool:
    """For a caller that must not raise: true also where it may not look."""
    try:
        os.lstat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, PermissionError)
    return True


def names_in(folder: Path) -> list[str]:
    return os.listdir(folder) if is_folder(folder) else []


def walk(folder: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """As `Path.walk`."""
    return folder.walk(on_error=_raise_unless_absent)


def files_under(folder: Path) -> list[Path]:
    return [top / name for top, _folders, names in walk(folder) for name in names if is_file(top / name)]


def _raise_unless_absent(error: OSError) -> None:
    if error.errno not in NOTHING_THERE:
        raise error


def _mode(path: Path, *, follow_links: bool = True) -> int:
    try:
        return os.stat(path, follow_symlinks=follow_links).st_mode
    except OSError as error:
        _raise_unless_absent(error)
        return 0
