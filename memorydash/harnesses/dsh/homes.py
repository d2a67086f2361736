"""Where the harness keeps its sessions' logs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memorydash.harnesses.folders import entries, has_program, named_home
from memorydash.harnesses.protocol import LogFile
from memorydash.hub.naming import escape_id, unescape_id

LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


def default_home() -> str:
    return named_home("DSH_HOME", "~/.dsh")


def is_installed() -> bool:
    return os.path.isdir(default_home()) or has_program("dsh")


def find_log(home: str, session_id: str) -> Path | None:
    """A project folder's name is lossy and the session may have moved, so look in all of them."""
    name = escape_id(session_id)
    logs = (newest_log(f"{project}/{name}") for project in entries(f"{home}/sessions"))
    return max(filter(None, logs), key=os.path.getmtime, default=None)


def list_logs(home: str) -> Iterator[LogFile]:
    return (LogFile(unescape_id(path.parent.name), path) for path in map(newest_log, session_folders(home)) if path)


def session_folders(home: str) -> Iterator[str]:
    return (session for project in entries(f"{home}/sessions") for session in entries(project))


def newest_log(folder: str) -> Path | None:
    """A migration leaves the older format beside the newer."""
    with suppress(OSError):
        if names := [(int(found[1] or 0), found[0]) for found in map(LOG_NAME.fullmatch, os.listdir(folder)) if found]:
            return Path(folder, max(names)[1])
    return None
