"""What the database knows of workspaces and sessions. Memory works without it, so a hook never fails for its sake."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from memorydash import models
from memorydash.errors import NotFound, Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.discovery import HUB_DIR
from memorydash.workspaces.homes import known_homes
from memorydash.workspaces.moves import move_records
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace, find_workspace

NEW_SESSION = {"title": "", "state": models.SaveState.NEW, "detail": "", "log_size": 0}

logger = logging.getLogger(__name__)


@contextmanager
def if_database_allows() -> Iterator[list[str]]:
    """Yields a list that gets a notice if the database could not be written."""
    notices: list[str] = []
    try:
        yield notices
    except DatabaseError as error:
        notices.append(f"The dashboard will not show this: memorydash cannot write to its database ({error}).")
        logger.warning(notices[-1])


def record_session(session: Session, **fields: Any) -> None:
    workspace = session.workspace
    workspace.note_folder()
    fields = {
        "workspace_id": workspace.record.pk or workspace.stored_record().pk,
        "cwd": session.cwd,
        "harness": session.home.harness.name,
        "home": session.home.path,
        "hub": workspace.asked_hub,
        "active": datetime.now(),
        **fields,
    }
    row = {"id": session.id, **NEW_SESSION, **fields}
    # Django would take five times as long to compose this, and each start and save runs it.
    statement = f"""INSERT INTO memorydash_session ({", ".join(row)}) VALUES ({", ".join(["%s"] * len(row))})
        ON CONFLICT (id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in fields)}"""
    with connection.cursor() as db:
        db.execute(statement, list(row.values()))


def record_if_unknown(session: Session) -> None:
    """For a session from before memorydash. Its log counts as dealt with: looking at it is no reason to save it."""
    if not models.Session.objects.filter(pk=session.id).exists():
        record_session(session, log_size=session.log_path.stat().st_size if session.log_path else 0)


def forget_if_unused(session: Session) -> None:
    """Claude Code is briefed when it is opened, and may be closed again without a prompt."""
    with if_database_allows():
        models.Session.objects.filter(pk=session.id, log_size=0).delete()


def add_workspace(path: str) -> models.Workspace:
    return find_workspace(_typed_path(path), Home.of()).stored_record()


def relocate(workspace_id: int, path: str) -> None:
    """For a moved project, when a person says where it is now."""
    record, folder = record_by_id(workspace_id), _typed_path(path)
    if os.path.isdir(record.path):
        raise Refusal(_("%s is still there. Reload the page.") % record.path, 409)
    if not os.path.isdir(folder):
        raise NotFound(_("There is no folder %s. Check the path.") % folder)
    move_records(record.path, Path(os.path.realpath(folder)))


def _typed_path(text: str) -> str:
    # File managers and shells put quotes around a copied path.
    path = os.path.expanduser(text.strip().strip("\"'"))
    if not os.path.isabs(path) or "\0" in path:
        raise Refusal(_("Give the whole path, starting with / or ~."))
    return path


def project_at(folder: str) -> models.Workspace | None:
    """None where nothing marks the folder as part of a project."""
    workspace = find_workspace(folder, Home.of())
    is_project = workspace.record.pk or any((workspace.root / mark).exists() for mark in (".git", HUB_DIR))
    return workspace.stored_record() if is_project and workspace.root != Path.home().resolve() else None


def once_saved(workspace: Workspace) -> QuerySet[models.Session]:
    sessions = models.Session.objects.filter(workspace__path=workspace.record.path, hub=workspace.asked_hub)
    return sessions.exclude(saved=None)


def record_by_id(workspace_id: int) -> models.Workspace:
    if not (record := models.Workspace.objects.filter(pk=workspace_id).first()):
        raise NotFound(_("There is no such workspace."))
    return record


def workspace_by_id(workspace_id: int) -> Workspace:
    return workspace_of(record_by_id(workspace_id))


def workspace_of(record: models.Workspace) -> Workspace:
    """As its latest session saw it."""
    if latest := record.sessions.order_by("-active").first():
        return find_workspace(record.path, Home.of(latest.harness, latest.home), latest.hub)
    return find_workspace(record.path, known_homes()[0])
