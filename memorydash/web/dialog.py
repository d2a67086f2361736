"""The This session view: the dialog as it will be saved."""

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.harnesses.dsh.homes import escape_id
from memorydash.saving.preview import look_at, transcript
from memorydash.saving.save import curate
from memorydash.web.tab import Tab, done, tab_view

EXCHANGES = 20


@tab_view("GET")
def view(tab: Tab) -> HttpResponse:
    try:
        live = look_at(tab.place)
    except Refusal as refusal:
        return tab.view("dialog", error="" if refusal.status == 404 else str(refusal))
    return tab.view("dialog", live=live, page=tab.page(live.rows()[::-1], EXCHANGES))


@tab_view("POST")
def curate_exchange(tab: Tab) -> HttpResponse:
    keep = tab.posted("keep") == "yes"
    curate(tab.place.caller, tab.posted("id"), keep=keep)
    return done("" if keep else _("Left out. If it was saved before, it stays in the hub's local git history."))


@tab_view("GET")
def download(tab: Tab) -> HttpResponse:
    response = HttpResponse(transcript(tab.place), content_type="application/jsonl")
    name = f"dsh_{escape_id(tab.session_id)}.jsonl"
    response["Content-Disposition"] = content_disposition_header(True, name) or "attachment"
    return response
