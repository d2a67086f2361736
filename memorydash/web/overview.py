"""The Overview view, and the sessions of one day in its chart."""

from datetime import date
from typing import Any, NamedTuple

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.utils.translation import gettext as _
from django_htmx.http import trigger_client_event

from memorydash.errors import NotFound, Refusal
from memorydash.giving.left_off import LeftOff, left_off
from memorydash.giving.muting import muted_in
from memorydash.giving.usage import given_this_week, recalled_most
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.glance import glance_at
from memorydash.web.filters import harness_of_file
from memorydash.web.sources import title_of
from memorydash.web.tab import Tab, tab_view
from memorydash.workspaces.activity import by_day, chart_of, periods_of
from memorydash.workspaces.branches import checkout_of, current_branch
from memorydash.workspaces.tallies import Tallies, tally_up

BRANCHES, FILES, PASSAGES, SESSIONS = 4, 10, 5, 20


class BranchRow(NamedTuple):
    name: str
    is_current: bool
    sessions: int
    session: SavedSession
    left_off: LeftOff


@tab_view("GET", needs_hub="overview")
def view(tab: Tab) -> HttpResponse:
    catalog = tab.workspace.catalog()
    try:
        sessions = _sessions(catalog)
    except Refusal:  # the header says which of the hub's files is at fault
        return tab.view("overview", is_broken=True)
    tallies, days = tally_up(catalog.hub, sessions), by_day(sessions)
    periods = Paginator(periods_of(days), 1).get_page(tab.request.GET.get("period"))
    return tab.view(
        "overview",
        tallies=tallies,
        skipped=catalog.skipped.total(),
        week=given_this_week(tab.workspace),
        periods=periods,
        chart=chart_of(days, periods[0], harness_of_file) if days else None,
        files=tallies.most_changed(FILES),
        passages=[(passage, title_of(tab, passage.label)) for passage in recalled_most(tab.workspace, PASSAGES)],
        muted_ids=muted_in(tab.workspace),
        **_branches(tab, catalog, tallies),
    )


@tab_view("GET")
def read_on(tab: Tab) -> HttpResponse:
    """Counts more sessions. The page asks again until all are counted, and is then redrawn."""
    catalog = tab.workspace.catalog()
    tallies = tally_up(catalog.hub, _sessions(catalog))
    response = tab.render("overview.html#progress", tallies=tallies)
    return trigger_client_event(response, "all-counted", {"target": "body"}) if tallies.is_complete else response


@tab_view("GET", needs_hub="overview")
def one_day(tab: Tab, day: str) -> HttpResponse:
    try:
        wanted = date.fromisoformat(day)
    except ValueError:
        raise NotFound(_("There is no such day. Give a date such as 2026-03-14.")) from None
    catalog = tab.workspace.catalog()
    days = by_day(_sessions(catalog))
    page = tab.page(days.get(wanted, []), SESSIONS)
    return tab.view(
        "day",
        current="overview",
        day=wanted,
        page=page,
        rows=[(session, title_of(tab, session.id), glance_at(catalog.hub, session).branch) for session in page],
        earlier=max((other for other in days if other < wanted), default=None),
        later=min((other for other in days if other > wanted), default=None),
        period=next((at for at, period in enumerate(periods_of(days), 1) if wanted.toordinal() in period), 1),
    )


def _sessions(catalog: Catalog) -> list[SavedSession]:
    """Newest first. A file with no date in its name counts as the oldest."""
    return sorted(catalog.loadable(catalog.checkpoints), key=lambda session: not session.file[0].isdigit())


def _branches(tab: Tab, catalog: Catalog, tallies: Tallies) -> dict[str, Any]:
    """The one that is checked out comes first."""
    current = (tab.session.branch() if tab.session else current_branch(checkout_of(tab.workspace.folders))) or None
    branches = tallies.by_branch()
    page = tab.page(sorted(branches, key=lambda name: name != current), BRANCHES)
    rows = [
        BranchRow(name, name == current, len(branches[name]), *found)
        for name in page
        if (found := left_off(catalog.hub, branches[name]))
    ]
    return {"page": page, "branches": rows}
