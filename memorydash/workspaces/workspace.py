"""Where a session is: its workspace, hub and settings. One function serves reads and writes."""

import os
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub.catalog import Catalog, read_catalog
from memorydash.hub.discovery import find_project, named_hub
from memorydash.hub.git import Git
from memorydash.hub.writer import Writer, writing
from memorydash.models import Configuration, Session, Workspace
from memorydash.notes.files import NoteFile, note_files
from memorydash.workspaces import configuration


@dataclass(frozen=True)
class Caller:
    """A session, as the harness names it."""

    session_id: str
    cwd: str
    dsh_home: str
    hub: str = ""

    @classmethod
    def of(cls, session: Session) -> "Caller":
        return cls(session.id, session.cwd, session.dsh_home, session.hub)


@dataclass(frozen=True)
class Place:
    caller: Caller
    workspace: Workspace  # not yet in the database if this is its first session
    settings: Configuration
    root: Path
    folders: tuple[str, ...]
    hub: Path | None
    hub_problem: str
    needs_consent: bool  # the hub serves other projects too, and the user has not agreed to that
    paused_by: tuple[str, ...]  # this workspace, or ones around it
    pauses: tuple[tuple[float, float], ...]

    @property
    def paused(self) -> bool:
        return bool(self.paused_by)

    def require_hub(self) -> Path:
        if not self.hub:
            message = _("This project has no hub. Create one in the Memory tab, or with `mh init`.")
            raise Refusal(self.hub_problem or message, 409)
        return self.hub

    def require_unpaused(self) -> None:
        if self.paused:
            raise Refusal(_("Memory is paused for this workspace. Resume it in the Memory tab."), 409)

    def require_consent(self) -> None:
        if self.needs_consent:
            message = _("The hub at %s serves other projects too. Agree to save there in the Memory tab.")
            raise Refusal(message % self.hub, 409)

    def catalog(self) -> Catalog:
        return read_catalog(self.require_hub())

    def git(self) -> Git:
        return Git(self.require_hub(), self.settings.child_timeout)

    def writing(self) -> AbstractContextManager[Writer]:
        return writing(self.require_hub(), self.settings.child_timeout)

    def note_files(self) -> list[NoteFile]:
        chosen = self.workspace.notes_folder
        chosen = chosen and os.path.join(self.workspace.path, os.path.expanduser(chosen))
        return note_files(self.caller.dsh_home, self.folders, self.root, chosen, date.today().isoformat())


def locate(caller: Caller, fallback: str = "") -> Place:
    """A folder that has gone, such as a removed worktree, leads to the workspace it was last seen in."""
    cwd = caller.cwd
    if not os.path.isdir(cwd):
        known = Workspace.objects.filter(sessions__id=caller.session_id, sessions__cwd=cwd).first()
        cwd = known.path if known else fallback
        if not os.path.isdir(cwd):
            raise Refusal(_("The folder %s does not exist. It may have been moved or deleted.") % caller.cwd, 404)

    project, snapshot = find_project(cwd), configuration.current()
    rows = snapshot.workspaces
    own = [rows[folder] for folder in project.folders if folder in rows]
    above = (rows[folder] for folder in project.enclosing if folder in rows)
    own += [row for row in above if row.paused or row.hub_path or row.notes_folder]
    workspace = own[0] if own else Workspace(path=str(project.root))

    if caller.hub or workspace.hub_path:
        hub, problem = named_hub(caller.hub or workspace.hub_path, cwd if caller.hub else workspace.path)
        needs_consent = False
    else:
        hub, problem = project.hub, project.problem
        needs_consent = bool(hub) and project.shared and workspace.agreed_hub != str(hub)
    around = (caller.cwd, *project.folders, *project.enclosing)
    pauses = tuple((pause.start, pause.end or float("inf")) for pause in snapshot.pauses if pause.path in around)
    return Place(
        caller,
        workspace,
        snapshot.for_workspace(workspace),
        project.root,
        project.folders,
        hub,
        problem,
        needs_consent,
        tuple(row.path for row in own if row.paused),
        pauses,
    )
