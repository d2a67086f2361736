"""A project's folder, with its hub and the settings in force there."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash import models
from memorydash.errors import FolderGone, Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.catalog import Catalog, empty_catalog, read_catalog
from memorydash.hub.discovery import find_project, named_hub
from memorydash.hub.git import Git
from memorydash.hub.writer import Writer, writing
from memorydash.workspaces import configuration, moves
from memorydash.workspaces.pauses import Pauses, pauses_of


class Actor(Enum):
    """Who asks. A pause and a missing consent bind everyone but the person."""

    PERSON = auto()
    MODEL = auto()
    AUTOMATIC = auto()


@dataclass(frozen=True)
class Workspace:
    record: models.Workspace  # not yet in the database before its first session
    settings: models.Configuration
    root: Path
    folders: tuple[str, ...]  # from the working directory up to the root
    home: Home  # of the harness that asks
    asked_hub: str  # the harness's MH_HUB
    hub: Path | None
    hub_problem: str
    needs_consent: bool  # the hub serves other projects too, and the user has not agreed to that
    pauses: Pauses  # past and present, of this workspace and those around it

    @property
    def paused(self) -> bool:
        return any(pause.ended is None for _folder, pause in self.pauses)

    @property
    def gives_memory(self) -> bool:
        return self.settings.load_at_start and not self.paused

    def require_hub(self) -> Path:
        if not self.hub:
            message = _("This project has no hub. Create one with `mh init`, or in the dashboard (`memorydash open`).")
            raise Refusal(self.hub_problem or message, 409)
        return self.hub

    def require_may_read(self, actor: Actor) -> None:
        if self.paused and actor is not Actor.PERSON:
            raise Refusal(
                _("Memory is paused for this workspace. Resume it in the dashboard (`memorydash open`)."),
                409,
            )

    def require_may_write(self, actor: Actor) -> None:
        self.require_may_read(actor)
        if actor is not Actor.PERSON:
            self.require_consent()

    def require_consent(self) -> None:
        if self.needs_consent:
            message = _(
                "The hub at %s serves other projects too. Agree to save there in the dashboard (`memorydash open`)."
            )
            raise Refusal(message % self.hub, 409)

    def catalog(self) -> Catalog:
        return read_catalog(self.require_hub())

    def catalog_or_empty(self) -> Catalog:
        return read_catalog(self.hub) if self.hub else empty_catalog(self.root)

    def git(self) -> Git:
        return Git(self.require_hub(), self.settings.child_timeout)

    def writing(self) -> AbstractContextManager[Writer]:
        return writing(self.require_hub(), self.settings.child_timeout)

    def stored_record(self) -> models.Workspace:
        """A copy of its own from the database, which is safe to change."""
        self.note_folder()
        return models.Workspace.objects.get_or_create(path=self.record.path)[0]

    def note_folder(self) -> None:
        if self.hub and self.hub.parent == self.root:
            moves.note_folder(self.root)


def find_workspace(folder: str, home: Home, asked_hub: str = "") -> Workspace:
    if not os.path.isdir(folder):
        raise FolderGone(_("The folder %s does not exist. It may have been moved or deleted.") % folder)
    project, snapshot = find_project(folder), configuration.current()
    if str(project.root) not in snapshot.workspaces and moves.follow_move(project.root, snapshot.workspaces):
        snapshot = configuration.current()
    rows = snapshot.workspaces
    own = [rows[path] for path in project.folders if path in rows]
    above = (rows[path] for path in project.enclosing if path in rows)
    own += [row for row in above if row.hub_path or row.notes_folder]
    record = own[0] if own else models.Workspace(path=str(project.root))

    if asked_hub or record.hub_path:
        hub, problem = named_hub(asked_hub or record.hub_path, folder if asked_hub else record.path)
        needs_consent = False
    else:
        hub, problem = project.hub, project.problem
        needs_consent = bool(hub) and project.shared and record.agreed_hub != str(hub)
    return Workspace(
        record=record,
        settings=snapshot.for_workspace(record),
        root=project.root,
        folders=project.folders,
        home=home,
        asked_hub=asked_hub,
        hub=hub,
        hub_problem=problem,
        needs_consent=needs_consent,
        pauses=pauses_of(project.around),
    )
