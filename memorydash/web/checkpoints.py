"""The Checkpoints view."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.core.paginator import Paginator
from django.http import HttpResponse
from django_htmx.http import reswap

from memorydash.errors import Refusal
from memorydash.giving.blocks import session_tokens
from memorydash.giving.start import preview
from memorydash.hub.catalog import Catalog, Checkpoint, SavedSession
from memorydash.hub.contents import read_contents
from memorydash.web.tab import Tab, done, tab_view
from memorydash.workspaces.checkpoints import facts_of, list_checkpoints, set_skipped
from memorydash.workspaces.workspace import Actor

CHECKPOINTS, SESSIONS = 40, 20


@dataclass(frozen=True)
class Row:
    session: SavedSession
    title: str
    branch: str
    tokens: int
    skipped: bool
    next_time: str  # what the next session gets of it: whole, part, a role in the briefing, or nothing


@tab_view("GET", needs_hub="checkpoints")
def tree(tab: Tab) -> HttpResponse:
    catalog, everything = list_checkpoints(tab.workspace, Actor.PERSON)
    chosen = catalog.find(tab.request.GET.get("name", "")) or catalog.current or next(iter(everything), None)
    if not chosen:
        return reswap(tab.view("checkpoints"), "innerHTML")  # a list that is redrawn in parts may have emptied
    own_page = everything.index(chosen) // CHECKPOINTS + 1
    branches = Paginator(everything, CHECKPOINTS).get_page(tab.request.GET.get("tree", own_page))
    files = tab.page(chosen.files[::-1], SESSIONS)
    sources = preview(tab.workspace, window=tab.known_window).sources
    given = {source.label: source.role or ("part" if source.detail else "whole") for source in sources}
    return tab.view(
        "checkpoints",
        chosen=facts_of(catalog, chosen),
        branches=branches,
        lines=[(facts_of(catalog, checkpoint), _label(checkpoint, branches)) for checkpoint in branches],
        files=files,
        rows=[row_of(catalog, SavedSession(chosen, file), given) for file in files],
    )


@tab_view("POST")
def skip(tab: Tab) -> HttpResponse:
    set_skipped(tab.workspace, tab.posted("id"), skipped=tab.posted("skipped") == "yes")
    return done()


def _label(checkpoint: Checkpoint, shown: Iterable[Checkpoint]) -> str:
    """Under its parent, a checkpoint needs only the part of its name that is its own."""
    parent, _dot, own = checkpoint.name.rpartition(".")
    return own if any(other.name == parent for other in shown) else checkpoint.name


def row_of(catalog: Catalog, session: SavedSession, given: dict[str, str]) -> Row:
    try:
        contents = read_contents(catalog.hub, session)
        title, branch, tokens = contents.document.title, contents.document.branch, session_tokens(session, contents)
    except Refusal as refusal:
        title, branch, tokens = str(refusal), "", 0
    return Row(session, title, branch, tokens, session.id in catalog.skips, given.get(session.id, ""))
