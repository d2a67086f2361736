"""The Sync view."""

from django.http import HttpResponse
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub.sync import divergence, fetch
from memorydash.sharing.sync import sync
from memorydash.web.tab import Tab, done, tab_view


@tab_view("GET", needs_hub="sync")
def view(tab: Tab) -> HttpResponse:
    return tab.view("sync", divergence=divergence(tab.workspace.git()))


@tab_view("POST")
def run(tab: Tab) -> HttpResponse:
    only_check = bool(tab.posted("check"))
    try:
        if only_check:
            fetch(tab.workspace.git())
        else:
            sync(tab.workspace)
    except Refusal as refusal:
        return tab.view("sync", divergence=divergence(tab.workspace.git()), error=str(refusal))
    message = _("Checked the remote.") if only_check else _("The hub and its remote are in step.")
    return done(message, tab.view("sync", divergence=divergence(tab.workspace.git())))
