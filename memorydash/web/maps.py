"""The Map view: the real `mh ui` in a frame."""

from django.http import HttpResponse
from django.http.request import split_domain_port
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.maps.attention import Report
from memorydash.web.tab import Tab, tab_view
from memorydash.workspaces.maps import EVICTED, NO_HUB, STOPPED, map_state, note_attention, open_map

FAILED = "failed"


@tab_view("GET")
def page(tab: Tab) -> HttpResponse:
    return tab.view("map")


@tab_view("GET")
def fragment(tab: Tab) -> HttpResponse:
    """With ?auto the page is asking by itself, which must not undo an eviction, or start a map that is ?hidden."""
    state, asked = map_state(tab.workspace), tab.request.GET
    is_automatic = "auto" in asked
    if state == NO_HUB or (is_automatic and (state == EVICTED or (state == STOPPED and "hidden" in asked))):
        return tab.render("map.html#frame", state=state)
    try:
        child = open_map(tab.workspace, as_use=not is_automatic)
    except Refusal as refusal:
        return tab.render("map.html#frame", state=FAILED, error=str(refusal))
    # Under another host name the frame would be cross-site, and the map dies without its storage.
    host = split_domain_port(tab.request.get_host())[0]
    return tab.render("map.html#frame", state=child.name, url=child.url(host))


@tab_view("GET")
def attention(tab: Tab) -> HttpResponse:
    asked = tab.request.GET
    if asked.get("report") not in Report:
        raise Refusal(_("`report` must be one of: %s.") % ", ".join(Report))
    note_attention(tab.workspace, asked.get("tab", "")[:36], Report(asked["report"]))
    return HttpResponse(status=204)
