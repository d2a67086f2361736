"""What the Memory tab's views have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Concatenate

from django.core.paginator import Page, Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods
from django_htmx.http import trigger_client_event

from memorydash.errors import NotFound
from memorydash.giving.meter import Meter, meter_of
from memorydash.hub.catalog import Catalog
from memorydash.hub.naming import escape_id, unescape_id
from memorydash.saving.status import SaveStatus, save_status
from memorydash.web.changes import versions_of
from memorydash.web.damage import damage_in, naming_damage, was_damaged
from memorydash.web.middleware import Request
from memorydash.workspaces.records import workspace_by_id
from memorydash.workspaces.session import Session, session_by_id
from memorydash.workspaces.workspace import Workspace


class AddressConverter:
    """A tab is a session's, known by its id, or a workspace's alone, known by its number."""

    regex = r"sessions/[^/]{1,1000}|workspaces/[0-9]{1,18}"

    def to_python(self, text: str) -> str | int:
        kind, name = text.split("/")
        return unescape_id(name) if kind == "sessions" else int(name)

    def to_url(self, address: str | int) -> str:
        return f"sessions/{escape_id(address)}" if isinstance(address, str) else f"workspaces/{address}"


@dataclass(frozen=True)
class Tab:
    request: Request
    address: str | int
    workspace: Workspace
    session: Session | None

    def require_session(self) -> Session:
        if not self.session:
            raise NotFound(_("Open a session first."))
        return self.session

    @cached_property
    def catalog(self) -> Catalog | None:
        return self.workspace.catalog() if self.workspace.hub else None

    @cached_property
    def save_status(self) -> SaveStatus | None:
        return save_status(self.session) if self.session else None

    @cached_property
    def damage(self) -> str:
        has_failed = self.save_status and (self.save_status.failure or self.save_status.refused)
        return damage_in(self.workspace) if has_failed or not self.workspace.hub or was_damaged(self.workspace) else ""

    @cached_property
    def meter(self) -> Meter:
        return meter_of(self.workspace, self.session)

    @property
    def known_window(self) -> int:
        """The next session will likely have this one's model."""
        return self.meter.window.size if self.session and self.meter.window.reported else 0

    @cached_property
    def versions(self) -> dict[str, str]:
        return versions_of(self.workspace, self.session)

    def render(self, template: str, **context: Any) -> HttpResponse:
        return render(self.request, f"tab/{template}", {"tab": self, **context})

    def view(self, name: str, **context: Any) -> HttpResponse:
        """The view alone for htmx, and otherwise the whole tab around it."""
        partial = "#view" if self.request.htmx else ""
        context = {"current": name, **context}
        response = self.render(f"{name}.html{partial}", **context)
        response["Memorydash-View"] = context["current"]  # for address.js, which marks its link
        return response

    def page(self, items: Any, size: int) -> Page[Any]:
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
        def find_tab(request: Request, address: str | int, **rest: Any) -> HttpResponse:
            if isinstance(address, str):
                session = session_by_id(address)
                tab = Tab(request, address, session.workspace, session)
            else:
                tab = Tab(request, address, workspace_by_id(address), None)
            if needs_hub and not tab.workspace.hub:
                return tab.view("no_hub", current=needs_hub)
            with naming_damage(tab.workspace):
                return view(tab, **rest)

        return find_tab

    return decorate


def whole_number(text: str) -> int:
    """Reads a request's parameter. 0 if it is no number."""
    return int(text[:9]) if text.isdecimal() else 0


def done(message: str = "", response: HttpResponse | None = None) -> HttpResponse:
    """Answers a change that worked. The page shows the message, and refreshes at once."""
    response = response or HttpResponse(status=204)
    return trigger_client_event(response, "done", {"message": message, "target": "body"})
