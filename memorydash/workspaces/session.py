"""One conversation in a harness, and the workspace that it belongs to."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash import models
from memorydash.dialog.messages import Log
from memorydash.errors import NoLog, NotFound
from memorydash.harnesses.registry import Home
from memorydash.hub.naming import session_key
from memorydash.workspaces.homes import known_homes
from memorydash.workspaces.workspace import Workspace, find_workspace


@dataclass(frozen=True)
class Session:
    id: str
    home: Home
    cwd: str
    workspace: Workspace
    log_path: Path | None  # None before its first prompt

    @property
    def key(self) -> str:
        """The end of its file's name in the hub."""
        return session_key(self.id, self.home.harness.name)

    def read_log(self) -> Log:
        if not self.log_path:
            message = _("The session %(id)s has no log under %(home)s. Send a prompt first, or check dsh_home.")
            raise NoLog(message % {"id": self.id, "home": self.home})
        return self.home.harness.read_log(self.log_path)


def find_session(session_id: str, cwd: str, home: Home, asked_hub: str = "", *, fallback: str = "") -> Session:
    """A folder that has gone, such as a removed worktree, leads to the workspace it was last seen in."""
    folder = cwd
    if not os.path.isdir(cwd):
        known = models.Workspace.objects.filter(sessions__id=session_id, sessions__cwd=cwd).first()
        folder = next(filter(os.path.isdir, [known.path if known else "", fallback]), cwd)
    return Session(session_id, home, cwd, find_workspace(folder, home, asked_hub), home.find_log(session_id))


def recorded_session(record: models.Session, *, fallback: str = "") -> Session:
    return find_session(record.id, record.cwd, Home.of(record.harness, record.home), record.hub, fallback=fallback)


def session_by_id(session_id: str, homes: Sequence[Home] = (), *, fallback: str = "") -> Session:
    if record := models.Session.objects.filter(pk=session_id).first():
        return recorded_session(record, fallback=fallback)
    for home in homes or known_homes():
        if path := home.find_log(session_id):
            return find_session(session_id, home.harness.read_log(path).cwd, home, fallback=fallback)
    raise NotFound(_("There is no session “%s”.") % session_id[:200])
