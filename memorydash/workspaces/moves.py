"""Recognises a moved project by its hub, which keeps a list of the folders that it has been in."""

import os
from contextlib import suppress
from pathlib import Path

from django.db import DatabaseError

from memorydash import models
from memorydash.errors import Refusal
from memorydash.files import write_atomically
from memorydash.formats import Versioned
from memorydash.hub.discovery import HUB_DIR

PATH_FIELDS = ("path", "hub_path", "notes_folder", "agreed_hub")


class Folders(Versioned):
    folders: list[str] = []  # oldest first


def note_folder(root: Path) -> None:
    """Without the list only a later move goes unnoticed, so nothing fails for its sake."""
    with suppress(OSError, Refusal):
        known = _read(root)
        if known[-1:] != [str(root)]:
            _file(root).parent.mkdir(exist_ok=True)
            write_atomically(_file(root), Folders(folders=[*_gone(known), str(root)]).as_bytes(), mode=0o600)


def former_folders(root: Path) -> list[str]:
    """The latest first. A folder that still exists was copied, not moved."""
    with suppress(OSError, Refusal):
        return _gone(_read(root))[::-1]
    return []


def follow_move(root: Path, records: dict[str, models.Workspace]) -> bool:
    """Points the records of the project's former folder at this one. False if there are none."""
    if not (former := next((folder for folder in former_folders(root) if folder in records), None)):
        return False
    with suppress(DatabaseError):
        for record in models.Workspace.objects.filter(path__startswith=former).order_by("path"):
            if Path(record.path).is_relative_to(former):
                for name in PATH_FIELDS:
                    if (path := Path(getattr(record, name))).is_relative_to(former):
                        setattr(record, name, str(root / path.relative_to(former)))
                record.save()
    return True


def _gone(folders: list[str]) -> list[str]:
    return [folder for folder in folders if not os.path.isdir(folder) or os.path.islink(folder)]


def _read(root: Path) -> list[str]:
    return (Folders.read(_file(root)) or Folders()).folders


def _file(root: Path) -> Path:
    return root / HUB_DIR / ".git/memorydash/folders.json"
