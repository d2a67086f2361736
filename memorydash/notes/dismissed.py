"""The record of the suggested rules that the person has kept or dismissed."""

import hashlib
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from memorydash.formats import Versioned
from memorydash.notes.entries import BULLET, wording
from memorydash.notes.files import NoteFile, beside, in_slot
from memorydash.notes.writing import Changes, Original, change_notes
from memorydash.workspaces.workspace import Workspace

NAME = ".dismissed.json"


class Dismissed(Versioned, frozen=True):
    """Holds digests, and so nothing of what was said."""

    suggestions: list[str] = []


def id_of(sentence: str) -> str:
    key = wording(re.sub(f"^{BULLET}", "", sentence))
    return hashlib.blake2b(key.encode(errors="replace"), digest_size=8).hexdigest()


def dismissed_in(workspace: Workspace) -> set[str]:
    file = _file(workspace)
    found = None if file.escapes else Dismissed.read(Path(file.path))
    return set(found.suggestions if found else ())


def change_dismissed(workspace: Workspace, change: Callable[[set[str]], Iterable[str]]) -> None:
    def plan() -> tuple[Changes, None]:
        original = Original.of(_file(workspace))
        ids = sorted(set(change(dismissed_in(workspace))))
        return {original: Dismissed(suggestions=ids).as_bytes().decode() + "\n"}, None

    change_notes(plan)


def _file(workspace: Workspace) -> NoteFile:
    return beside(in_slot(workspace, "project"), NAME)
