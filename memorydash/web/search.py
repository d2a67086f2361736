"""The Search view, which is also a file's history."""

from django.core.paginator import Paginator
from django.http import HttpResponse

from memorydash.errors import Refusal
from memorydash.giving.searching import Query, search
from memorydash.web.filters import whole_number
from memorydash.web.tab import Tab, tab_view
from memorydash.workspaces.workspace import Actor

RESULTS = 10


@tab_view("GET", needs_hub="search")
def view(tab: Tab) -> HttpResponse:
    asked = tab.request.GET
    query = Query(*(asked.get(name, "") for name in ("q", "file", "branch", "since", "until")))
    number = max(whole_number(asked.get("page", "")), 1)
    # One more than is shown, so that the pager knows whether there is a next page.
    limit = RESULTS * number + 1
    try:
        results = search(tab.workspace, Actor.PERSON, query, limit)
        context = {"query": query, "page": Paginator(results, RESULTS).get_page(number)}
    except Refusal as refusal:
        context = {"query": query, "error": str(refusal)}
    if tab.request.htmx.target == "results":
        return tab.render("search.html#results", **context)
    return tab.view("search", **context)
