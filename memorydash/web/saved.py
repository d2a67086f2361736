"""One saved session: reading it, and editing, deleting or moving it.

Each state has an address. `do` names the open form, and `seen` the part that it was opened for. A form that has
gone stale is refused and stays as typed, while its buttons are drawn again beside what the part says now.
"""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect, HttpResponseLocation

from memorydash.curation.parts import LEAD, Part, newest_version, parts_of, whole_fingerprint
from memorydash.errors import NotFound
from memorydash.hub.contents import read_contents
from memorydash.hub.naming import key_of
from memorydash.models import Workspace
from memorydash.saving import editing
from memorydash.saving.recording import record_refusal
from memorydash.saving.transferring import transfer_session
from memorydash.web.checkpoints import row_of
from memorydash.web.matches import Match
from memorydash.web.tab import Tab, done, tab_view, whole_number
from memorydash.workspaces.records import workspace_by_id

EXCHANGES = 20


@tab_view("GET", needs_hub="checkpoints")
def view(tab: Tab) -> HttpResponse:
    asked, catalog = tab.request.GET, tab.workspace.catalog()
    can_edit = not tab.workspace.settings.map_read_only
    doing, seen = asked.get("do", "") if can_edit else "", asked.get("seen", "")
    context: dict[str, Any] = {"current": "checkpoints", "can_edit": can_edit, "doing": doing, "seen": seen}
    context["is_lead"] = seen.startswith(LEAD)
    try:
        session = catalog.session(asked.get("id", ""))
    except NotFound as missing:
        response = tab.view("saved", missing=str(missing), **context)
        response.status_code = 200 if tab.request.htmx else 404  # htmx would leave the deleted text on the screen
        return response
    contents = read_contents(catalog.hub, session)
    parts, number = parts_of(contents.document), whole_number(asked.get("exchange", ""))
    opened = newest_version(parts, seen, number) if doing in ("edit", "delete") else None
    number = opened.number if opened else number
    exchanges = Paginator([part for part in parts if part.number], EXCHANGES)
    own_page = max(number - 1, 0) // EXCHANGES + 1
    page = exchanges.get_page(own_page if opened else asked.get("page", own_page))
    shown: list[Part] = [*(part for part in parts[:1] if not part.number and page.number == 1), *page]
    is_wanted = "exchange" in asked and not doing
    return tab.view(
        "saved",
        **context,
        row=row_of(catalog, session, {}),
        whole=whole_fingerprint(contents.text) if doing == "delete-session" else "",
        page=page,
        cards=[(part, Match.asked_in(asked) if is_wanted and part.number == number else None) for part in shown],
        workspaces=Workspace.objects.exclude(pk=tab.workspace.record.pk).order_by("path") if doing == "move" else (),
        has_several=len(parts) > 1,
        opened=opened,
    )


@tab_view("POST")
def edit(tab: Tab) -> HttpResponse:
    saved_id, typed = tab.posted("id"), (tab.posted("question"), tab.posted("answer"))
    number = editing.edit_part(tab.workspace, saved_id, tab.posted("seen"), *typed)
    return done(_("Saved. The earlier text stays in the hub's local git history."), _open(tab, saved_id, number))


@tab_view("POST")
def delete_exchange(tab: Tab) -> HttpResponse:
    number = editing.delete_exchange(tab.workspace, tab.posted("id"), tab.posted("seen"))
    return done(_("The exchange was deleted."), _open(tab, tab.posted("id"), number))


@tab_view("POST")
def delete_session(tab: Tab) -> HttpResponse:
    deleted = editing.delete_session(tab.workspace, tab.posted("id"), tab.posted("seen"))
    return done(_("The session was deleted."), _go(tab, "checkpoints", name=deleted.checkpoint.name))


@tab_view("POST")
def move(tab: Tab) -> HttpResponse:
    """From the session's page, or from the header, which leaves the view as it is."""
    moved = editing.move_session(tab.workspace, tab.posted("id"), tab.posted("checkpoint"))
    is_from_header = tab.posted("stay") == "yes"
    if is_from_header:
        record_refusal(tab.require_session(), None)
    message = _("The session is now in %s.") % moved.checkpoint.name
    return done(message, None if is_from_header else _go(tab, "saved", id=moved.id))


@tab_view("POST")
def transfer(tab: Tab) -> HttpResponse:
    target = workspace_by_id(whole_number(tab.posted("workspace")))
    moved = transfer_session(tab.workspace, tab.posted("id"), target)
    if tab.session and tab.session.key == key_of(moved.file):  # so the whole tab is now the other workspace's
        return HttpResponseClientRedirect(reverse("saved", args=[tab.address], query={"id": moved.id}))
    return done(_("The session is now in %s.") % target.record.name, _go(tab, "checkpoints"))


def _open(tab: Tab, saved_id: str, number: int) -> HttpResponse:
    return _go(tab, "saved", id=saved_id, exchange=str(number))


def _go(tab: Tab, route: str, **query: str) -> HttpResponse:
    """With #view as the request's source, a late redraw of the form cannot replace the new page."""
    return HttpResponseLocation(reverse(route, args=[tab.address], query=query), source="#view", target="#view")
