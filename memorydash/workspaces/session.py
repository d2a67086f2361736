"""One conversation in a harness, and the workspace that it belongs to."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash import models
from memorydash.dialog.marks import Progress, read_progress
from memorydash.dialog.messages import Log
from memorydash.errors import NoLog, NotFound, Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.discovery import find_project
from memorydash.hub.ledger import read_ledger
from memorydash.hub.naming import session_key
from memorydash.workspaces.branches import branch_at, checkout_of, current_branch
from memorydash.workspaces.forwarding import forward_unless_done, workspace_now
from memorydash.workspaces.homes import known_homes
from memorydash.workspaces.workspace import Workspace, find_workspace

DEEPEST_SUBAGENT = 10


@dataclass(frozen=True)
class Session:
    id: str
    home: Home
    cwd: str  # where it began
    workspace: Workspace
    log_path: Path | None  # None before its first prompt
    moved_from: Workspace | None = None  # where it began, if it or its parent was moved

    @property
    def key(self) -> str:
        """The end of its file's name in the hub."""
        return session_key(self.id, self.home.harness.name)

    @property
    def checkout(self) -> str:
        """The top of its project or worktree, spelled as in its log: perhaps through a link, or since removed."""
        if not os.path.isdir(self.cwd):
            root = self.workspace.root
            return str(root) if Path(self.cwd).is_relative_to(root) else self.cwd
        top = checkout_of(self.workspace.folders) or str(self.workspace.root)
        spellings = (self.cwd, *map(str, Path(self.cwd).parents))
        return next((folder for folder in spellings if os.path.realpath(folder) == top), top)

    def branch(self, at: float | None = None, log: Log | None = None) -> str:
        """The project's branch where the session now works, or the one it had at that moment."""
        folders, logged = self.workspace.folders if os.path.isdir(self.cwd) else (), ""
        with suppress(Refusal, OSError):
            log = log or self.read_log()
            now, logged = log.cwd, log.branch
            if now != self.cwd and os.path.isdir(now) and (there := find_project(now)).root == self.workspace.root:
                folders = there.folders  # another worktree of the same project
        checkout = checkout_of(folders)
        return current_branch(checkout) if at is None else branch_at(checkout, at) or logged

    @property
    def takes_memory(self) -> bool:
        with suppress(Refusal, OSError):
            return self.read_log().header.takes_memory
        return True

    def found_again(self) -> Session:
        """With its log and its workspace as they are now."""
        return find_session(self.id, self.cwd, self.home, self.workspace.asked_hub)

    def stay_here(self) -> None:
        """A fork that came here with its parent does not leave with it once it is saved."""
        if self.moved_from:
            forward_unless_done(self.key, self.moved_from, self.workspace)

    def read_log(self) -> Log:
        if not self.log_path:
            message = _(
                "The session %(id)s has no log under %(home)s. Send a prompt first, or check the harness's home."
            )
            raise NoLog(message % {"id": self.id, "home": self.home})
        return self.home.harness.read_log(self.log_path)


def find_session(session_id: str, cwd: str, home: Home, asked_hub: str = "", *, fallback: str = "") -> Session:
    """A session stays with the workspace in which it began, wherever the model has gone since.
    `cwd` counts until something has been said, and `fallback` if every other folder has gone."""
    path = home.find_log(session_id)
    began, *later = _folders_of(path, home) or [cwd]
    folder = _saved_in([began, *later], session_key(session_id, home.harness.name), home, asked_hub) if later else began
    workspace_folder = folder
    if not os.path.isdir(folder):  # such as a removed worktree, or a project that was moved
        known = models.Workspace.objects.filter(sessions__id=session_id).values_list("path", flat=True)
        candidates = [*known, *([] if cwd in later else [cwd]), fallback]
        workspace_folder = next(filter(os.path.isdir, candidates), folder)
    first = find_workspace(workspace_folder, home, asked_hub)
    if (workspace := workspace_now(first, session_id)) is first:
        return Session(session_id, home, folder, first, path)
    return Session(session_id, home, workspace.record.path, workspace, path, moved_from=first)


def recorded_session(record: models.Session, *, fallback: str = "") -> Session:
    return find_session(record.id, record.cwd, Home.of(record.harness, record.home), record.hub, fallback=fallback)


def session_by_id(session_id: str, homes: Sequence[Home] = (), *, fallback: str = "") -> Session:
    if record := models.Session.objects.filter(pk=session_id).first():
        return recorded_session(record, fallback=fallback)
    for home in homes or known_homes():
        if path := home.find_log(session_id):
            return find_session(session_id, home.harness.read_log(path).cwd, home, fallback=fallback)
    raise NotFound(_("There is no session “%s”.") % session_id[:200])


def _folders_of(path: Path | None, home: Home) -> list[str]:
    """Where things were said. A subagent goes with the session that started it."""
    folders: list[str] = []
    for _depth in range(DEEPEST_SUBAGENT):
        if not path:
            break
        try:
            log = home.harness.read_log(path)
        except Refusal, OSError:  # the save will say why
            with suppress(Refusal, OSError):
                folders = [home.harness.read_header(path).cwd]
            break
        folders, path = log.folders or folders, home.find_log(log.header.parent) if log.header.subagent else None
    return [folder for folder in folders if os.path.isabs(folder) and "\0" not in folder]


def _saved_in(folders: list[str], key: str, home: Home, asked_hub: str) -> str:
    """Format 1 saved a session wherever it went, and such a session stays where it was saved last."""

    def progress_in(folder: str) -> Progress:
        hub = find_workspace(folder, home, asked_hub).hub if os.path.isdir(folder) else None
        return (hub and read_progress(read_ledger(hub, key).source)) or Progress()

    return max(folders, key=progress_in)
