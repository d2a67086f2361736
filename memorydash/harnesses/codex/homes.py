"""Where Codex keeps its sessions' transcripts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memorydash.harnesses.folders import entries, has_program, named_home
from memorydash.harnesses.protocol import LogFile

ARCHIVE = "archived_sessions"
# A rewind starts another file for the same session, with a second id in its name.
LOG_NAME = re.compile(r"/rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-(?P<session>[^_/]+)(?:_(?P<part>[^_/]+))?\.jsonl\Z")


def default_home() -> str:
    return named_home("CODEX_HOME", "~/.codex")


def is_installed() -> bool:
    return os.path.isdir(default_home()) or has_program("codex")


def find_log(home: str, session_id: str) -> Path | None:
    files = _files_of(home, session_id)
    return files[-1] if files else None


def list_logs(home: str) -> Iterator[LogFile]:
    """Each session's last file."""
    paths = {name["session"]: name.string for name in _names(home)}
    return (LogFile(session_id, Path(path)) for session_id, path in paths.items())


def find_file(home: str, last_id: str) -> Path | None:
    """By the last id in its name."""
    names = (name for name in _names(home, last_id) if (name["part"] or name["session"]) == last_id)
    return next((Path(name.string) for name in names), None)


def file_before(path: Path) -> Path | None:
    """The same session's file before the rewind that started this one."""
    name = LOG_NAME.search(str(path))
    files = _files_of(home_of(path), name["session"]) if name and name["part"] else []
    return files[files.index(path) - 1] if path in files[1:] else None


def home_of(path: Path) -> str:
    return str(path.parents[1 if path.parent.name == ARCHIVE else 4])


def _files_of(home: str, session_id: str) -> list[Path]:
    return [Path(name.string) for name in _names(home, session_id) if name["session"] == session_id]


def _names(home: str, containing: str = "") -> list[re.Match[str]]:
    """A session's files are in order: the second ids ascend with time, which the local time in a name may not."""
    days = (day for year in entries(f"{home}/sessions") for month in entries(year) for day in entries(month))
    paths = (path for folder in (f"{home}/{ARCHIVE}", *days) for path in entries(folder) if containing in path)
    return sorted(filter(None, map(LOG_NAME.search, paths)), key=lambda name: name["part"] or "")
