"""The git branch of the project, as distinct from the hub's."""

import os
import re
from contextlib import suppress
from pathlib import Path

from memorydash.errors import Refusal
from memorydash.hub.discovery import git_folder
from memorydash.hub.git import Git

SWITCH = re.compile(r"> (\d+) [-+]\d{4}\t(?:checkout: moving from (\S+) to )?")
REFTABLE = ".invalid"  # what HEAD names when git keeps its refs in a table
PATIENCE = 2  # seconds


def checkout_of(folders: tuple[str, ...]) -> str | None:
    """The nearest of a workspace's folders that is a git checkout, such as a linked worktree."""
    return next((folder for folder in folders if os.path.exists(f"{folder}/.git")), None)


def current_branch(checkout: str | None) -> str:
    """Empty outside git and on a detached HEAD."""
    with suppress(OSError, Refusal):
        if checkout:
            head = (git_folder(checkout) / "HEAD").read_bytes().decode(errors="replace")
            name = head.partition("ref: refs/heads/")[2].strip()
            return Git(Path(checkout), PATIENCE).text("branch", "--show-current") if name == REFTABLE else name
    return ""


def branch_at(checkout: str | None, moment: float) -> str:
    """From git's record of switches. Empty where that does not reach back so far."""
    with suppress(OSError):
        entries = SWITCH.findall((git_folder(checkout) / "logs/HEAD").read_text(errors="replace")) if checkout else []
        if entries and int(entries[0][0]) <= moment:
            left = next((left for time, left in entries if left and int(time) > moment), current_branch(checkout))
            return "" if re.fullmatch(r"[0-9a-f]{40,}", left) else left
    return ""
