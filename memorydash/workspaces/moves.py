"""Recognises a moved project by its hub, which keeps a list of the folders that it has been in."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, transaction

from memorydash import models
from memorydash.errors import Refusal
from memorydash.files import write_atomically
from memorydash.formats import Versioned
from memorydash.hub.discovery import HUB_DIR
from memorydash.hub.ledger import ledger_keys
from memorydash.hub.naming import session_key

PATH_FIELDS = ("path", "hub_path", "notes_folder", "agreed_hub")
SESSIONS_COMPARED = 20


class Folders(Versioned, frozen=True):
    folders: list[str] = []  # oldest first


def note_folder(root: Path, *former: str) -> None:
    """Without the list only a later move goes unnoticed, so nothing fails for its sake."""
    with suppress(OSError, Refusal):
        known = _read(root)
        if former or known[-1:] != [str(root)]:
            folders = list(dict.fromkeys([*_gone([*known, *former]), str(root)]))
            path = _file(root) if (root / HUB_DIR).exists() else _file_without_hub(root)
            path.parent.mkdir(exist_ok=True)
            write_atomically(path, Folders(folders=folders).as_bytes(), mode=0o600)


def former_folders(root: Path) -> list[str]:
    """The latest first. A folder that still exists was copied, not moved."""
    with suppress(OSError, Refusal):
        return _gone(_read(root))[::-1]
    return []


def follow_move(root: Path, records: dict[str, models.Workspace]) -> bool:
    """Points the records of the project's former folder at this one. False if there are none."""
    with suppress(DatabaseError):
        former = [folder for folder in former_folders(root) if folder in records]
        if not former and (root / HUB_DIR).is_dir() and not _file(root).exists():
            former = [folder for folder in _gone(list(records)) if _has_saved_from(root, folder)]
        if former:
            move_records(former[0], root)
            return True
    return False


def move_records(former: str, root: Path) -> None:
    """Where the new folder has a record already, the two become one."""

    def moved(path: str) -> str:
        return str(root / Path(path).relative_to(former)) if Path(path).is_relative_to(former) else path

    with transaction.atomic():
        for record in models.Workspace.objects.filter(path__startswith=former).order_by("path"):
            if moved(record.path) != record.path:
                for name in PATH_FIELDS:
                    setattr(record, name, moved(getattr(record, name)))
                if twin := models.Workspace.objects.filter(path=record.path).first():
                    _absorb(record, twin)
                record.save()
        for pause in models.Pause.objects.filter(path__startswith=former):
            pause.path = moved(pause.path)
            pause.save()
        sessions = models.Session.objects
        for hub in set(sessions.filter(hub__startswith=former).values_list("hub", flat=True)):
            sessions.filter(hub=hub).update(hub=moved(hub))
    note_folder(root, former)


def likely_new_folder(former: str, others: Iterable[str]) -> str:
    """Among the other workspaces and the folders beside the old one. It may be a copy, so a person confirms it."""
    beside = (hub.parent for hub in Path(former).parent.glob(f"*/{HUB_DIR}"))
    for root in (*map(Path, others), *sorted(beside)):
        if former in former_folders(root) or _has_saved_from(root, former):
            return str(root)
    return ""


def _has_saved_from(root: Path, folder: str) -> bool:
    """For a hub that 0.1.0 wrote, which has no list. The ledger is used since, unlike the files, no clone has it."""
    saved = models.Session.objects.filter(workspace__path=folder).exclude(saved=None).order_by("-active")
    keys = {session_key(*session) for session in saved.values_list("id", "harness")[:SESSIONS_COMPARED]}
    with suppress(OSError):  # such as in another user's project
        return bool(keys) and not keys.isdisjoint(ledger_keys(root / HUB_DIR))
    return False


def _absorb(record: models.Workspace, twin: models.Workspace) -> None:
    """What was set since the move wins."""
    for name in (*PATH_FIELDS, *models.OVERRIDABLE):
        if (value := getattr(twin, name)) not in (None, ""):
            setattr(record, name, value)
    twin.sessions.update(workspace=record)
    muted = models.MutedPassage.objects
    muted.filter(workspace=twin).exclude(passage__in=muted.filter(workspace=record).values("passage")).update(
        workspace=record
    )
    twin.delete()


def _gone(folders: list[str]) -> list[str]:
    return [folder for folder in folders if not os.path.isdir(folder) or os.path.islink(folder)]


def _read(root: Path) -> list[str]:
    return (Folders.read(_file(root)) or Folders.read(_file_without_hub(root)) or Folders()).folders


def _file(root: Path) -> Path:
    return root / HUB_DIR / ".git/memorydash/folders.json"


def _file_without_hub(root: Path) -> Path:
    """Where a person has said that the project moved, so that a later hub gets the sessions from before."""
    return Path(settings.STATE_DIR, "moves", f"{hashlib.sha256(bytes(root)).hexdigest()[:24]}.json")
