"""Keeps the database's record of a session from outliving what was changed with mh or an editor."""

from contextlib import suppress

from memorydash import models
from memorydash.errors import Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.document import Document
from memorydash.hub.glance import glance_at
from memorydash.hub.naming import session_key
from memorydash.models import SaveState
from memorydash.saving.outcome import OBSTACLES, why_not_automatic
from memorydash.workspaces.records import if_database_allows
from memorydash.workspaces.workspace import find_workspace


def refresh_from_hub(record: models.Session) -> str:
    """A session that was ever saved takes the title that its file has now. Returns its branch.

    The stored state is what the last turn came to. For showing, it is brought up to date too, but not stored."""
    if not record.saved and record.state not in OBSTACLES:
        return ""
    title, branch = record.title, ""
    with suppress(Refusal, OSError):
        workspace = find_workspace(record.workspace.path, Home.of(record.harness, record.home), record.hub)
        if not record.saved:
            record.state = why_not_automatic(workspace) or SaveState.NEW
            return ""
        if not workspace.hub:
            record.state = SaveState.NO_HUB
        catalog = workspace.catalog()
        saved = catalog.with_key(session_key(record.id, record.harness))
        glance = glance_at(catalog.hub, saved) if saved else None
        title, branch = (Document(lead=glance.opening).title, glance.branch) if glance else ("", "")
        if not saved:
            record.state = SaveState.DELETED
        elif record.state in (*OBSTACLES, SaveState.DELETED):
            record.state = SaveState.PARTLY
    if title != record.title:
        record.title = title
        with if_database_allows():
            record.save(update_fields=["title"])
    return branch
