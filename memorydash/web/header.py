"""The tab's header, its actions, and the one poll that keeps the whole tab fresh."""

from django.http import HttpResponse
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh, trigger_client_event

from memorydash.saving.save import By, save
from memorydash.web.maps import FAILED
from memorydash.web.tab import Tab, done, tab_view
from memorydash.workspaces import checkpoints as workspaces
from memorydash.workspaces.maps import keep_map


@tab_view("GET")
def pulse(tab: Tab) -> HttpResponse:
    shown = tab.request.GET
    changed = [name for name, version in tab.versions.items() if shown.get(name) != version]
    response = tab.render("header.html#versions") if changed else HttpResponse(status=204)
    if shown.get("map", FAILED) not in (FAILED, keep_map(tab.place)):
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
    return done(str(save(tab.place.caller, By.PERSON, checkpoint=tab.posted("checkpoint") or None)))


@tab_view("POST")
def pause(tab: Tab) -> HttpResponse:
    workspaces.set_paused(tab.place, paused=tab.posted("paused") == "yes")
    return done()


@tab_view("POST")
def agree(tab: Tab) -> HttpResponse:
    workspaces.agree_to_shared_hub(tab.place)
    return done()


@tab_view("POST")
def create_hub(tab: Tab) -> HttpResponse:
    workspaces.create_hub(tab.place)
    return HttpResponseClientRefresh()


@tab_view("POST")
def switch(tab: Tab) -> HttpResponse:
    workspaces.switch_checkpoint(tab.place, tab.posted("checkpoint"))
    return done(_("New sessions now start from %s.") % tab.posted("checkpoint"))


@tab_view("POST")
def new_checkpoint(tab: Tab) -> HttpResponse:
    name = workspaces.create_checkpoint(tab.place, tab.posted("name").strip(), tab.posted("under"))
    return done(_("New sessions now start from %s.") % name)
