"""The Sync view, and joining a shared hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRefresh, retarget

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.hub.sync import divergence
from memorydash.hub.sync_lock import AlreadySyncing
from memorydash.saving.setting_up import save_so_far
from memorydash.server.process import this_server
from memorydash.sharing import actions
from memorydash.sharing.choices import Choices, Conflicts
from memorydash.sharing.progress import Progress
from memorydash.web.damage import Damaged, naming_damage
from memorydash.web.tab import Tab, done, tab_view
from memorydash.workspaces.workspace import Actor

# By workspace, so that a page other than the one that began a Sync can watch it, stop it and see why it failed.
_running: dict[Path, Progress] = {}
_failures: dict[Path, str] = {}


@tab_view("GET", needs_hub="sync")
def view(tab: Tab) -> HttpResponse:
    return _view(tab, watching=tab.workspace.root in _running)


@tab_view("POST")
def run(tab: Tab) -> HttpResponse:
    choices = Choices(tab.request.POST.dict())
    try:
        with _watched(tab) as progress:
            if "address" in tab.request.POST:
                actions.use_remote(tab.workspace, Actor.PERSON, tab.posted("address"))
            if "address" in tab.request.POST or tab.posted("check"):
                actions.check_remote(tab.workspace, progress)
                message = _("Checked the remote.")
            else:
                message = actions.sync(tab.workspace, Actor.PERSON, choices, progress)
    except Conflicts as found:
        return _view(tab, error=str(found), conflicts=[(one, choices.made.get(one.id)) for one in found.conflicts])
    except Refusal as refusal:
        return _view(tab, error=str(refusal))
    return done(message, _view(tab, notices=dict.fromkeys(progress.notices)))


@tab_view("POST")
def join(tab: Tab) -> HttpResponse:
    try:
        with _watched(tab) as progress:
            actions.join(tab.workspace, Actor.PERSON, tab.posted("address"), Choices(), progress)
    except Refusal as refusal:
        return tab.render("sync.html#error", error=str(refusal))
    save_so_far(tab.session)
    return HttpResponseClientRefresh()


@tab_view("GET")
def progress(tab: Tab) -> HttpResponse:
    running, asked = _running.get(tab.workspace.root), tab.request.GET
    if not running and asked.get("watching"):
        return retarget(_view(tab, error=_failures.get(tab.workspace.root)), "#view")
    if (stage := str(running or "")) == asked.get("stage"):
        return HttpResponse(status=204)
    return tab.render("sync.html#stage", stage=stage)


@tab_view("POST")
def stop(tab: Tab) -> HttpResponse:
    if running := _running.get(tab.workspace.root):
        running.stopped.set()
    return HttpResponse(status=204)


def _view(tab: Tab, **context: Any) -> HttpResponse:
    try:
        with naming_damage(tab.workspace):
            return tab.view("sync", divergence=divergence(tab.workspace.git()), **context)
    except Damaged as damaged:
        return tab.view("sync", damaged=str(damaged))


@contextmanager
def _watched(tab: Tab) -> Iterator[Progress]:
    root, new = tab.workspace.root, Progress(is_ending=this_server.ending.is_set)
    if _running.setdefault(root, new) is not new:
        raise AlreadySyncing
    _failures.pop(root, None)
    try:
        with storage_errors_as_refusals(), naming_damage(tab.workspace):
            yield new
    except Refusal as refusal:
        _failures[root] = str(refusal)
        raise
    finally:
        del _running[root]
