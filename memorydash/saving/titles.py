"""Keeps the titles in the database from outliving text that was removed with mh or an editor."""

from collections.abc import Iterable
from contextlib import suppress

from memorydash import models
from memorydash.errors import Refusal
from memorydash.harnesses.registry import Home
from memorydash.hub.contents import read_contents
from memorydash.hub.naming import session_key
from memorydash.workspaces.records import if_database_allows
from memorydash.workspaces.workspace import find_workspace


def refresh_titles(records: Iterable[models.Session]) -> None:
    """A session that was ever saved has the title that its file has now."""
    for record in records:
        with suppress(Refusal, OSError), if_database_allows():
            if record.saved and (title := _title_in_hub(record)) != record.title:
                record.title = title
                record.save(update_fields=["title"])


def _title_in_hub(record: models.Session) -> str:
    catalog = find_workspace(record.workspace.path, Home.of(record.harness, record.home), record.hub).catalog()
    saved = catalog.with_key(session_key(record.id, record.harness))
    return read_contents(catalog.hub, saved).document.title if saved else ""
