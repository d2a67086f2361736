"""The record of a write that is under way. If it outlives its writer, the next one finishes or undoes it."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Literal

from django.utils.translation import gettext as _
from msgspec import Meta

from memorydash.errors import Refusal
from memorydash.files import flush, stays_inside
from memorydash.formats import Shape
from memorydash.hub.lock import private_folder

FORMAT = 1

Text = Annotated[str, Meta(pattern=r"\A[^\0\ud800-\udc7f\udd00-\udfff]*\Z")]  # what can be handed to git
Commit = Annotated[str, Meta(pattern=r"^[0-9a-f]{40,64}\Z")]


class Step(Shape, frozen=True, kw_only=True):
    """One file's change. `before` and `after` are fingerprints, or None where there is no file."""

    path: Text
    moved_from: Text | None = None
    before: str | None
    after: str | None

    @property
    def origin(self) -> str:
        return self.moved_from or self.path


class BranchMove(Shape, frozen=True):
    old: Commit
    new: Commit
    keep_old_as: Annotated[str, Meta(pattern=r"^refs/memorydash/[\w/-]+\Z")] | None = None


class Journal(Shape, frozen=True, kw_only=True):
    """Its paths are relative to the hub."""

    format: Literal[1] = 1
    message: Text
    paths: list[Text]
    steps: list[Step] = []
    new_folders: list[Text] = []
    move: BranchMove | None = None  # in place of a new commit


def journal_file(hub: Path) -> Path:
    return private_folder(hub) / "journal"


def write_journal(hub: Path, journal: Journal) -> None:
    path, values = journal_file(hub), journal.as_json()
    Journal.from_json(values)  # one that could not be read back would stop every later write
    path.write_text(json.dumps(values))
    if len(journal.steps) > 1:  # a single step is whole or undone by itself, even after a power cut
        flush(path)
        flush(path.parent)


def read_journal(hub: Path) -> Journal | None:
    """None for one that was cut short, which happens only before any file is touched."""
    path = journal_file(hub)
    try:
        content = json.loads(path.read_bytes())
    except ValueError:
        return None
    match content:
        case [message, paths]:  # as 0.1.0 wrote it
            content = {"message": message, "paths": paths}
        case {"format": int(version)} if version > FORMAT:
            raise Refusal(_("%s was written by a newer memorydash. Upgrade memorydash.") % path, 503)
    try:
        journal = Journal.from_json(content)
        names = {*journal.paths, *journal.new_folders, *(n for s in journal.steps for n in (s.path, s.origin))}
        if not all(is_hub_path(hub, name) for name in names):
            raise ValueError("leads outside the hub")
    except ValueError as error:
        advice = _("%(file)s is damaged. Delete it, then see what is uncommitted with: git -C %(hub)s status")
        raise Refusal(advice % {"file": path, "hub": shlex.quote(str(hub))}, 503) from error
    return journal


def is_hub_path(hub: Path, name: str) -> bool:
    """The file itself may be a link to anywhere, since we replace a link and never write through it."""
    return not {"", ".", "..", ".git"} & set(name.lower().split("/")) and stays_inside((hub / name).parent, hub)
