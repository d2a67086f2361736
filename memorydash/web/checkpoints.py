"""The Checkpoints view, and reading one saved session."""

from dataclasses import dataclass

from django.core.paginator import Paginator
from django.http import HttpResponse

from memorydash.errors import Refusal
from memorydash.giving.blocks import session_tokens
from memorydash.giving.start import preview
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.contents import read_contents
from memorydash.web.tab import Tab, done, tab_view
from memorydash.workspaces.checkpoints import facts_of, list_checkpoints, set_skipped
from memorydash.workspaces.workspace import Actor

CHECKPOINTS, SESSIONS, EXCHANGES = 40, 20, 20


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
        return tab.view("checkpoints")
    own_page = everything.index(chosen) // CHECKPOINTS + 1
    branches = Paginator(everything, CHECKPOINTS).get_page(tab.request.GET.get("tree", own_page))
    files = tab.page(chosen.files[::-1], SESSIONS)
    sources = preview(tab.workspace, window=tab.known_window).sources
    given = {source.label: source.role or ("part" if source.detail else "whole") for source in sources}
    return tab.view(
        "checkpoints",
        chosen=facts_of(catalog, chosen),
        branches=branches,
        lines=[facts_of(catalog, checkpoint) for checkpoint in branches],
        files=files,
        rows=[_row(catalog, SavedSession(chosen, file), given) for file in files],
    )


@tab_view("GET", needs_hub="checkpoints")
def saved(tab: Tab) -> HttpResponse:
    catalog = tab.workspace.catalog()
    session = catalog.session(tab.request.GET.get("id", ""))
    document = read_contents(catalog.hub, session).document
    wanted = tab.request.GET.get("exchange", "")[:9]
    number = int(wanted) if wanted.isdecimal() else 0
    exchanges = Paginator(list(enumerate(document.exchanges, 1)), EXCHANGES)
    page = exchanges.get_page(tab.request.GET.get("page", max(number - 1, 0) // EXCHANGES + 1))
    return tab.view(
        "saved",
        current="checkpoints",
        row=_row(catalog, session, {}),
        document=document,
        page=page,
        wanted=number,
    )


@tab_view("POST")
def skip(tab: Tab) -> HttpResponse:
    set_skipped(tab.workspace, tab.posted("id"), skipped=tab.posted("skipped") == "yes")
    return done()


def _row(catalog: Catalog, session: SavedSession, given: dict[str, str]) -> Row:
    try:
        contents = read_contents(catalog.hub, session)
        title, branch, tokens = contents.document.title, contents.document.branch, session_tokens(session, contents)
    except Refusal as refusal:
        title, branch, tokens = str(refusal), "", 0
    return Row(session, title, branch, tokens, session.id in catalog.skips, given.get(session.id, ""))
