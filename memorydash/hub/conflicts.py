"""Tells git's conflict markers in a saved file from ones that were only talked about."""

from pathlib import Path

from memorydash.files import decode
from memorydash.hub.git import Git
from memorydash.hub.normalise import HUB_CONFLICT

PATIENCE = 5  # seconds


def has_conflict(hub: Path, path: str, data: bytes) -> bool:
    if b"<<<<<<< " not in data:
        return False
    if HUB_CONFLICT.search(decode(data)):  # such as one that mh has committed along with something else
        return True
    return bool(Git(hub, PATIENCE).run("ls-files", "--unmerged", "--", f":(literal){path}"))
