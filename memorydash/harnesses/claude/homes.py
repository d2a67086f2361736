"""Where Claude Code keeps its sessions' transcripts."""

import os
from collections.abc import Iterator
from pathlib import Path

from memorydash.harnesses.folders import entries, has_program, named_home
from memorydash.harnesses.protocol import LogFile
from memorydash.hub.naming import escape_id

SUFFIX = ".jsonl"


def default_home() -> str:
    return named_home("CLAUDE_CONFIG_DIR", "~/.claude")


def is_installed() -> bool:
    return os.path.isdir(default_home()) or has_program("claude")


def find_log(home: str, session_id: str) -> Path | None:
    """A project folder's name is lossy and the session may have moved, so look in all of them."""
    logs = (f"{project}/{escape_id(session_id)}{SUFFIX}" for project in entries(f"{home}/projects"))
    return max(map(Path, filter(os.path.isfile, logs)), key=os.path.getmtime, default=None)


def list_logs(home: str) -> Iterator[LogFile]:
    """Subagents' transcripts lie deeper, and are left out."""
    paths = (
        Path(path) for project in entries(f"{home}/projects") for path in entries(project) if path.endswith(SUFFIX)
    )
    return (LogFile(path.stem, path) for path in paths)
