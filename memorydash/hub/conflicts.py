"""Tells git's conflict markers in a saved file from ones that were only talked about."""

import re
from pathlib import Path

from memorydash.files import decode
from memorydash.hub.git import Git
from memorydash.hub.normalise import HUB_CONFLICT

PATIENCE = 5  # seconds
PULLED = re.compile(r"^>{7} ([0-9a-f]{40,64})\b", re.MULTILINE)


def has_conflict(hub: Path, path: str, data: bytes) -> bool:
    if b"<<<<<<< " not in data:
        return False
    text, git = decode(data), Git(hub, PATIENCE)
    if HUB_CONFLICT.search(text):  # such as one that mh has committed along with something else
        return True
    if pulled := PULLED.findall(text):
        found = git.run("cat-file", "--batch-check=%(objecttype)", stdin="\n".join(pulled).encode())
        if b"commit" in found.split():  # of the hub, and not of the project
            return True
    return bool(git.run("ls-files", "--unmerged", "--", f":(literal){path}"))
