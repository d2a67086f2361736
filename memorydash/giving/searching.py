"""Searches a workspace's saved sessions and notes."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.giving.outdated import Marker
from memorydash.hub.catalog import Catalog
from memorydash.notes.files import NoteFile, every_note_file
from memorydash.search import queries
from memorydash.workspaces.workspace import Actor, Workspace

MOST_RESULTS = 50  # for a model


@dataclass(frozen=True)
class Query:
    words: str = ""
    file: str = ""
    branch: str = ""
    since: str = ""
    until: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.words.strip() or self.file.strip())


def search(workspace: Workspace, actor: Actor, query: Query, limit: int, skip: int = 0) -> list[queries.Result]:
    workspace.require_may_read(actor)
    catalog, notes = searchable(workspace)
    if not notes:
        workspace.require_hub()
    since, until = _day("since", query.since), _day("until", query.until)
    if since and until and since > until:
        raise Refusal(_("`since` is after `until`. Swap them."))
    if query.is_empty:
        return []
    results = queries.search(
        catalog,
        query.words,
        limit if actor is Actor.PERSON else min(limit, MOST_RESULTS),
        skip=skip,
        file=_in_project(query.file.strip(), workspace),
        branch=query.branch.strip(),
        since=since,
        until=until,
        notes=notes,
        mask_secrets=workspace.settings.mask_secrets,
    )
    results = list(map(Marker.of(workspace).marked, results))
    if actor is Actor.PERSON:
        return results
    if "skip.toml" in catalog.broken:
        raise Refusal(catalog.broken["skip.toml"], 409)
    return [replace(result, title="", excerpts=()) if result.skipped else result for result in results]


def searchable(workspace: Workspace) -> tuple[Catalog, list[NoteFile]]:
    """Notes can be searched with no hub too."""
    return workspace.catalog_or_empty(), searchable_notes(workspace)


def searchable_notes(workspace: Workspace) -> list[NoteFile]:
    return every_note_file(workspace) if workspace.settings.notes_budget else []


def _day(name: str, text: str) -> date | None:
    if not text.strip():
        return None
    with suppress(ValueError):
        if found := re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)", text.strip()):
            return date(*map(int, found.groups()))
    raise Refusal(_("`%s` must be a date such as 2026-03-14.") % name)


def _in_project(path: str, workspace: Workspace) -> str:
    """Paths are saved from the top of the checkout."""
    tops = (folder for folder in reversed(workspace.folders) if path.startswith(f"{folder}/"))
    return path.removeprefix(f"{next(tops, '.')}/")
