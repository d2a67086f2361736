"""The Search view."""

from django.http import HttpResponse

from memorydash.giving.blocks import session_tokens
from memorydash.web.tab import Tab, tab_view
from memorydash.workspaces.searching import search
from memorydash.workspaces.workspace import Actor

RESULTS = 10


@tab_view("GET", needs_hub="search")
def view(tab: Tab) -> HttpResponse:
    query, page = tab.request.GET.get("q", ""), tab.request.GET.get("page", "")[:1]
    # One more than is shown, so that the pager knows whether there is a next page.
    limit = RESULTS * (int(page) if page.isdecimal() else 1) + 1
    found = search(tab.workspace, Actor.PERSON, query, limit) if query.strip() else []
    results = tab.page([(result, session_tokens(result.session, result.contents)) for result in found], RESULTS)
    if tab.request.htmx.target == "results":
        return tab.render("search.html#results", query=query, page=results)
    return tab.view("search", query=query, page=results)
