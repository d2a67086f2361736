"""The Map view: the real `mh ui` in a frame."""

from django.http import HttpResponse
from django.http.request import split_domain_port

from memorydash.errors import Refusal
from memorydash.web.tab import Tab, tab_view
from memorydash.workspaces.maps import EVICTED, NO_HUB, keep_map, open_map

FAILED = "failed"


@tab_view("GET")
def page(tab: Tab) -> HttpResponse:
    return tab.view("map")


@tab_view("GET")
def fragment(tab: Tab) -> HttpResponse:
    """With ?auto the page is asking by itself, which must not undo an eviction."""
    state = keep_map(tab.workspace)
    if state == NO_HUB or (state == EVICTED and "auto" in tab.request.GET):
        return tab.render("map.html#frame", state=state)
    try:
        child = open_map(tab.workspace)
    except Refusal as refusal:
        return tab.render("map.html#frame", state=FAILED, error=str(refusal))
    # Under another host name the frame would be cross-site, and the map dies without its storage.
    host = split_domain_port(tab.request.get_host())[0]
    return tab.render("map.html#frame", state=child.name, url=child.url(host))
