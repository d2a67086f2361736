"""The Search view, which is also a file's history."""

from django.core.paginator import Page, Paginator
from django.http import HttpResponse

from memorydash.errors import Refusal
from memorydash.giving.searching import Query, search
from memorydash.search.queries import Result
from memorydash.web.tab import Tab, tab_view, whole_number
from memorydash.workspaces.workspace import Actor

RESULTS = 10


@tab_view("GET", needs_hub="search")
def view(tab: Tab) -> HttpResponse:
    asked = tab.request.GET
    query = Query(*(asked.get(name, "") for name in ("q", "file", "branch", "since", "until")))
    number = max(whole_number(asked.get("page", "")), 1)
    try:
        context = {"query": query, "page": _page(tab, query, number)}
    except Refusal as refusal:
        context = {"query": query, "error": str(refusal)}
    if tab.request.htmx.target == "results":
        return tab.render("search.html#results", **context)
    return tab.view("search", **context)


def _page(tab: Tab, query: Query, number: int) -> Page[Result | None]:
    """The pager needs only the count of the earlier results, and one more to know that there is a next page."""
    skip = RESULTS * (number - 1)
    if not (results := search(tab.workspace, Actor.PERSON, query, RESULTS + 1, skip)) and skip:
        results, skip = search(tab.workspace, Actor.PERSON, query, skip), 0  # past the end, so the last page
    return Paginator([*[None] * skip, *results], RESULTS).get_page(number)
