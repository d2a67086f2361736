"""Where Codex keeps its sessions' transcripts."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from memorydash.harnesses.folders import entries, has_program, named_home
from memorydash.harnesses.protocol import LogFile

# A rewind starts another file for the same session, with a second id in its name.
LOG_NAME = re.compile(r"/rollout-\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-(?P<session>[^_/]+)(?:_(?P<part>[^_/]+))?\.jsonl\Z")


def default_home() -> str:
    return named_home("CODEX_HOME", "~/.codex")


def is_installed() -> bool:
    return os.path.isdir(default_home()) or has_program("codex")


def find_log(home: str, session_id: str) -> Path | None:
    return next(
        (
            log.path
            for log in _newest(path for path in _files(home) if session_id in path)
            if log.session_id == session_id
        ),
        None,
    )


def list_logs(home: str) -> Iterator[LogFile]:
    return _newest(_files(home))


def _newest(paths: Iterator[str]) -> Iterator[LogFile]:
    """Each session's last file. The second ids ascend with time, which the local time in the names may not."""
    names = sorted(filter(None, map(LOG_NAME.search, paths)), key=lambda name: name["part"] or "")
    return (LogFile(session, Path(path)) for session, path in {name["session"]: name.string for name in names}.items())


def _files(home: str) -> Iterator[str]:
    days = (day for year in entries(f"{home}/sessions") for month in entries(year) for day in entries(month))
    return (path for folder in (*days, f"{home}/archived_sessions") for path in entries(folder))
