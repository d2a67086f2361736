"""Where the harness keeps its sessions' logs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

LOG_NAME = re.compile(r"session(?:\.v(\d+))?\.jsonl(?:\.zstd)?")


def default_home() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("DSH_HOME") or "~/.dsh"))


def escape_id(session_id: str) -> str:
    """As the harness names a session's folder. The result is also safe in a URL and in Markdown."""

    def units(found: re.Match[str]) -> str:
        return "~" + found[0].encode("utf-16-be").hex("~", 2).upper()

    return re.sub(r"^\.\.?\Z|[^A-Za-z0-9._-]", units, session_id)


def unescape_id(escaped: str) -> str:
    def text(found: re.Match[str]) -> str:
        return bytes.fromhex(found[0].replace("~", "")).decode("utf-16-be", "replace")

    return re.sub(r"(?:~[0-9A-F]{4})+", text, escaped)


def find_log(home: str, session_id: str) -> Path | None:
    """A project folder's name is lossy and the session may have moved, so look in all of them."""
    name = escape_id(session_id)
    logs = (_newest_log(f"{project}/{name}") for project in _folders(f"{home}/sessions"))
    return max(filter(None, logs), key=os.path.getmtime, default=None)


def all_logs(home: str) -> Iterator[Path]:
    folders = (session for project in _folders(f"{home}/sessions") for session in _folders(project))
    return filter(None, map(_newest_log, folders))


def _newest_log(folder: str) -> Path | None:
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
