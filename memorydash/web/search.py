"""The Search view, which is also a file's history."""

from django.http import HttpResponse

from memorydash.errors import Refusal
from memorydash.giving.searching import Query, search
from memorydash.web.tab import Tab, tab_view
from memorydash.workspaces.workspace import Actor

RESULTS = 10


@tab_view("GET", needs_hub="search")
def view(tab: Tab) -> HttpResponse:
    asked = tab.request.GET
    query, page = (
        Query(*(asked.get(name, "") for name in ("q", "file", "branch", "since", "until"))),
        asked.get("page", "")[:1],
    )
    # One more than is shown, so that the pager knows whether there is a next page.
    limit = RESULTS * (int(page) if page.isdecimal() else 1) + 1
    try:
        context = {"query": query, "page": tab.page(search(tab.workspace, Actor.PERSON, query, limit), RESULTS)}
    except Refusal as refusal:
        context = {"query": query, "error": str(refusal)}
    if tab.request.htmx.target == "results":
        return tab.render("search.html#results", **context)
    return tab.view("search", **context)
