"""Where pauses are kept: in the project, so that they move with it and every server sees them.

The database has a copy, so that a pause also outlasts cloning the hub afresh.
"""

import os
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash import models
from memorydash.caching import Memo
from memorydash.errors import Refusal
from memorydash.files import Stamp, stamp, write_atomically
from memorydash.formats import Shape, Versioned
from memorydash.hub.discovery import HUB_DIR, git_folder
from memorydash.workspaces import configuration

FILE = "pauses.json"
OWN_FOLDER = ".memorydash"  # for a project with neither a hub nor git


class Pause(Shape, frozen=True):
    """It goes by place in the logs. The clock counts only for a harness home that it did not know of."""

    id: str
    began: float
    ended: float | None = None
    homes: list[str] = []
    logs: dict[str, tuple[str, int]] = {}  # while it lasts: by session id, each log's path and size at its start
    said: frozenset[str] = frozenset()  # the fingerprints of the messages that it covers


class PauseFile(Versioned, frozen=True):
    pauses: list[Pause] = []


type Pauses = list[tuple[str, Pause]]  # each with the folder that was paused

_files: Memo[str, PauseFile] = Memo(64)


def pauses_of(folders: Iterable[str]) -> Pauses:
    """Where two copies of a pause differ, the one that has ended is the later."""
    copies = database_copies()
    found: dict[str, tuple[str, Pause]] = {}
    for folder in folders:
        for pause in (*_in_project(folder), *copies.get(folder, ())):
            if pause.id not in found or (pause.ended is not None and found[pause.id][1].ended is None):
                found[pause.id] = folder, pause
    return list(found.values())


def database_copies() -> dict[str, list[Pause]]:
    """By folder."""
    return _by_folder(configuration.current())


@lru_cache(maxsize=1)
def _by_folder(snapshot: configuration.Snapshot) -> dict[str, list[Pause]]:
    copies: dict[str, list[Pause]] = {}
    for row in snapshot.pause_copies:
        copies.setdefault(row.path, []).append(Pause.from_json(row.values))
    return copies


def keep_in_project(folder: str, pause: Pause) -> None:
    path = Path(next(_places(folder), f"{folder}/{OWN_FOLDER}/{FILE}"))
    if path.parent.is_symlink():
        raise Refusal(_("%s is a symbolic link, which is not followed. Remove it.") % path.parent, 409)
    path.parent.mkdir(exist_ok=True)
    if path.parent.name == OWN_FOLDER:
        write_atomically(path.with_name(".gitignore"), b"*\n")
    others = [other for other in (PauseFile.read(path) or PauseFile()).pauses if other.id != pause.id]
    write_atomically(path, PauseFile(pauses=[*others, pause]).as_bytes(), mode=0o600)


def keep_in_database(folder: str, pause: Pause) -> None:
    models.Pause.objects.update_or_create(uid=pause.id, defaults={"path": folder, "values": pause.as_json()})


def copy_into_projects() -> None:
    """For a pause from format 1, which kept them in the database alone, or one whose hub was replaced."""
    for folder, pauses in database_copies().items():
        missing = {pause.id for pause in pauses} - {pause.id for pause in _in_project(folder)}
        for pause in pauses:
            if pause.id in missing and os.path.isdir(folder):
                keep_in_project(folder, pause)


def _in_project(folder: str) -> Iterator[Pause]:
    for path in _places(folder):
        if now := stamp(path):
            yield from _read(path, now).pauses


def _read(path: str, now: Stamp) -> PauseFile:
    return _files.get(path, now, lambda: PauseFile.read(Path(path)) or PauseFile())


def _places(folder: str) -> Iterator[str]:
    """The first is written. All are read, since a hub or a repository may be made during a pause."""
    for checkout in (f"{folder}/{HUB_DIR}", folder):
        if os.path.exists(f"{checkout}/.git") and not os.path.islink(checkout):
            yield f"{git_folder(checkout)}/memorydash/{FILE}"
    if os.path.exists(f"{folder}/{OWN_FOLDER}"):
        yield f"{folder}/{OWN_FOLDER}/{FILE}"
