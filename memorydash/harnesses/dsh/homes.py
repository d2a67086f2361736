"""Where the harness keeps its sessions' logs."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memorydash.harnesses.protocol import LogFile
from memorydash.hub.naming import escape_id, unescape_id

LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


def default_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("DSH_HOME") or "~/.dsh"))


def is_installed() -> bool:
    on_path = shutil.which("dsh")
    # The one beside our own Python is for our tests.
    return os.path.isdir(default_home()) or bool(on_path and not Path(on_path).with_name("memorydash").exists())


def find_log(home: str, session_id: str) -> Path | None:
    """A project folder's name is lossy and the session may have moved, so look in all of them."""
    name = escape_id(session_id)
    logs = (newest_log(f"{project}/{name}") for project in _folders(f"{home}/sessions"))
    return max(filter(None, logs), key=os.path.getmtime, default=None)


def list_logs(home: str) -> Iterator[LogFile]:
    return (LogFile(unescape_id(path.parent.name), path) for path in map(newest_log, session_folders(home)) if path)


def session_folders(home: str) -> Iterator[str]:
    return (session for project in _folders(f"{home}/sessions") for session in _folders(project))


def newest_log(folder: str) -> Path | None:
    """A migration leaves the older format beside the newer."""
    with suppress(OSError):
        if names := [(int(found[1] or 0), found[0]) for found in map(LOG_NAME.fullmatch, os.listdir(folder)) if found]:
            return Path(folder, max(names)[1])
    return None


def _folders(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in os.listdir(folder)]
    except (FileNotFoundError, NotADirectoryError):
        return []
