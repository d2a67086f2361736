"""Marks of what a person removed from a session. They are committed, so that a clone brings nothing back.

Most deletions need none: a file says how far into its log it has got, and what it lacks up to there was
deleted. A mark covers the rest, and holds numbers but no text.
"""

from pathlib import Path

from memorydash.formats import Versioned
from memorydash.hub.writer import Change
from memorydash.presence import exists

FOLDER = "deletions"


class Deletions(Versioned, frozen=True):
    source: str = ""  # how far into the log the file had once got, as in its preamble
    session_deleted: bool = False
    was_curated: bool = False  # before it was deleted, so the log has more than its file had
    left_out: list[int] = []  # exchanges, by their number in the log, whose absence the file does not show
    cut: list[int] = []  # exchanges behind a summary from which words were removed


def read_deletions(hub: Path, key: str) -> Deletions:
    return Deletions.read(_path(hub, key)) or Deletions()


def change_deletions(hub: Path, key: str, **values: object) -> list[Change]:
    """Empty if the mark says that already."""
    path, known = _path(hub, key), read_deletions(hub, key)
    if (changed := known.updated(**values)) == known:
        return []
    return [Change(path, changed.as_bytes() + b"\n", path.read_bytes() if exists(path) else None)]


def _path(hub: Path, key: str) -> Path:
    return hub / FOLDER / f"{key}.json"
