"""The This session view: the dialog as it will be saved."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from memorydash.errors import NoLog, Refusal
from memorydash.hub.glance import glance_at
from memorydash.hub.naming import escape_id
from memorydash.saving.preview import SavePreview, preview_save, transcript
from memorydash.saving.save import curate, decide_summary
from memorydash.web.tab import Tab, done, tab_view

EXCHANGES = 20


@tab_view("GET")
def view(tab: Tab) -> HttpResponse:
    try:
        preview = preview_save(tab.session) if tab.session else None
    except NoLog:
        preview = None
    except Refusal as refusal:
        return tab.view("dialog", error=str(refusal))
    return tab.view(
        "dialog",
        preview=preview,
        branch=_branch(tab, preview),
        page=tab.page(preview.rows()[::-1] if preview else [], EXCHANGES),
    )


def _branch(tab: Tab, preview: SavePreview | None) -> str:
    saved = preview.outcome.saved if preview else None
    return glance_at(tab.workspace.require_hub(), saved).branch if saved else ""


@tab_view("POST")
def curate_exchange(tab: Tab) -> HttpResponse:
    keep = tab.posted("keep") == "yes"
    curate(tab.require_session(), tab.posted("id"), keep=keep)
    return done("" if keep else _("Left out. If it was saved before, it stays in the hub's local git history."))


@tab_view("POST")
def summary(tab: Tab) -> HttpResponse:
    accepted = tab.posted("accept") == "yes"
    decide_summary(tab.require_session(), tab.posted("summary") if accepted else None)
    return done(_("The summary has replaced the dialog.") if accepted else _("The summary was discarded."))


@tab_view("GET")
def download(tab: Tab) -> HttpResponse:
    session = tab.require_session()
    response = HttpResponse(transcript(session), content_type="application/jsonl")
    name = f"{session.home.harness.name}_{escape_id(session.id)}.jsonl"
    response["Content-Disposition"] = content_disposition_header(True, name) or "attachment"
    return response
