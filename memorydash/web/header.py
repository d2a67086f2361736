"""The tab's header, its actions, and the one poll that keeps the whole tab fresh."""

from django.http import HttpResponse
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from memorydash.saving import setting_up
from memorydash.saving.catch_up import retry_if_due, retry_now
from memorydash.saving.recording import record_refusal
from memorydash.saving.save import save
from memorydash.web.maps import FAILED
from memorydash.web.tab import Tab, done, tab_view
from memorydash.workspaces import pausing
from memorydash.workspaces.checkpoints import create_checkpoint, switch_checkpoint
from memorydash.workspaces.maps import map_state
from memorydash.workspaces.workspace import Actor


@tab_view("GET")
def pulse(tab: Tab) -> HttpResponse:
    shown = tab.request.GET
    retry_if_due(tab.workspace)
    changed = [name for name, version in tab.versions.items() if shown.get(name) != version]
    # A view skips a redraw while another request is under way, so it says for itself what it shows.
    if "session" not in changed and shown.get("drawn") not in (None, tab.versions["session"]):
        changed.append("session")
    response = tab.render("header.html#versions") if changed else HttpResponse(status=204)
    if shown.get("map", FAILED) not in (FAILED, map_state(tab.workspace)):
        changed.append("map")
    for name in changed:
        trigger_client_event(response, f"{name}-changed", {"target": "body"})
    return response


@tab_view("GET")
def status(tab: Tab) -> HttpResponse:
    return tab.render("header.html#status")


@tab_view("GET")
def controls(tab: Tab) -> HttpResponse:
    return tab.render("header.html#controls")


@tab_view("POST")
def save_now(tab: Tab) -> HttpResponse:
    return done(str(save(tab.require_session(), Actor.PERSON, checkpoint=tab.posted("checkpoint") or None)))


@tab_view("POST")
def pause(tab: Tab) -> HttpResponse:
    (pausing.pause if tab.posted("paused") == "yes" else pausing.resume)(tab.workspace)
    return done()


@tab_view("POST")
def agree(tab: Tab) -> HttpResponse:
    setting_up.agree_to_shared_hub(tab.workspace, tab.session)
    return done()


@tab_view("POST")
def create_hub(tab: Tab) -> HttpResponse:
    setting_up.create_hub(tab.workspace, tab.session)
    return HttpResponseClientRefresh()


@tab_view("POST")
def switch(tab: Tab) -> HttpResponse:
    switch_checkpoint(tab.workspace, tab.posted("checkpoint"))
    return _now_current(tab, tab.posted("checkpoint"))


@tab_view("POST")
def new_checkpoint(tab: Tab) -> HttpResponse:
    name = create_checkpoint(tab.workspace, Actor.PERSON, tab.posted("name").strip(), tab.posted("under"))
    return _now_current(tab, name)


@tab_view("POST")
def dismiss_refusal(tab: Tab) -> HttpResponse:
    record_refusal(tab.require_session(), None)
    return done()


def _now_current(tab: Tab, checkpoint: str) -> HttpResponse:
    if tab.session:
        retry_now(tab.session)
    return done(_("New sessions now start from %s.") % checkpoint)
