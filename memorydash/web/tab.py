"""What the Memory tab's views have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Concatenate

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from django_htmx.http import trigger_client_event

from memorydash.errors import Refusal
from memorydash.harnesses.dsh.homes import escape_id, unescape_id
from memorydash.hub.catalog import Catalog
from memorydash.models import Workspace
from memorydash.saving.status import Status, status_of
from memorydash.server.connections import find_session, known_homes
from memorydash.web.changes import versions_of
from memorydash.workspaces.workspace import Caller, Place, locate


class SessionIdConverter:
    regex = "[^/]{1,1000}"
    to_python = staticmethod(unescape_id)
    to_url = staticmethod(escape_id)


@dataclass(frozen=True)
class Tab:
    request: HttpRequest
    place: Place
    base: str  # the tab's own address, to which each view's is relative

    @property
    def session_id(self) -> str:
        return self.place.caller.session_id

    @cached_property
    def catalog(self) -> Catalog | None:
        return self.place.catalog() if self.place.hub else None

    @cached_property
    def status(self) -> Status:
        return status_of(self.place)

    @cached_property
    def versions(self) -> dict[str, str]:
        return versions_of(self.place)

    def render(self, template: str, **context: Any) -> HttpResponse:
        return render(self.request, f"tab/{template}", {"tab": self, **context})

    def view(self, name: str, **context: Any) -> HttpResponse:
        """The view alone for htmx, and otherwise the whole tab around it."""
        partial = "#view" if "HX-Request" in self.request.headers else ""
        return self.render(f"{name}.html{partial}", **{"current": name, **context})

    def page(self, items: Any, size: int) -> "Page[Any]":
        return Paginator(items, size).get_page(self.request.GET.get("page"))

    def posted(self, name: str) -> str:
        return self.request.POST.get(name, "")


def tab_view[**P](
    *methods: str, needs_hub: str = ""
) -> Callable[[Callable[Concatenate[Tab, P], HttpResponse]], Callable[..., HttpResponse]]:
    """`needs_hub` names a view that shows the empty state when there is none."""

    def decorate(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        @require_http_methods(methods)
        @wraps(view)
        def find_tab(request: HttpRequest, session: str = "", workspace: int = 0, **rest: Any) -> HttpResponse:
            if session:
                tab = Tab(request, locate(find_session(session)), reverse("session", args=[session]))
            else:
                tab = Tab(request, workspace_place(workspace), reverse("workspace", args=[workspace]))
            if needs_hub and not tab.place.hub:
                return tab.view("no_hub", current=needs_hub)
            return view(tab, **rest)

        return find_tab

    return decorate


def workspace_place(workspace_id: int) -> Place:
    if not (workspace := Workspace.objects.filter(pk=workspace_id).first()):
        raise Refusal(_("There is no such workspace."), 404)
    home, hub = workspace.sessions.order_by("-active").values_list("dsh_home", "hub").first() or (
        known_homes()[0],
        "",
    )
    return locate(Caller("", workspace.path, home, hub))


def done(message: str = "", response: HttpResponse | None = None) -> HttpResponse:
    """Say so, and have the page look for changes at once."""
    response = response or HttpResponse(status=204)
    return trigger_client_event(response, "done", {"message": message, "target": "body"})
