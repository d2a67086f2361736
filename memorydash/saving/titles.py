"""Keeps the titles in the database from outliving text that was removed with mh or an editor."""

from contextlib import suppress

from memorydash import models
from memorydash.errors import Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.document import Document
from memorydash.hub.glance import glance_at
from memorydash.hub.naming import session_key
from memorydash.workspaces.records import if_database_allows
from memorydash.workspaces.workspace import find_workspace


def refresh_from_hub(record: models.Session) -> str:
    """A session that was ever saved takes the title that its file has now. Returns its branch."""
    if not record.saved:
        return ""
    title, branch = record.title, ""
    with suppress(Refusal, OSError):
        catalog = find_workspace(record.workspace.path, Home.of(record.harness, record.home), record.hub).catalog()
        saved = catalog.with_key(session_key(record.id, record.harness))
        glance = glance_at(catalog.hub, saved) if saved else None
        title, branch = (Document(lead=glance.opening).title, glance.branch) if glance else ("", "")
    if title != record.title:
        record.title = title
        with if_database_allows():
            record.save(update_fields=["title"])
    return branch
