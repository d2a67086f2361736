"""The Given to the model view: a timeline of what each prompt brought, and a preview beside it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.giving.frame import Memory, RecalledPassage, Source
from memorydash.giving.later import preview_later
from memorydash.giving.muting import muted_in, muted_passages, set_muted
from memorydash.giving.outgoing import safe_title
from memorydash.giving.receipts import sources_of
from memorydash.giving.start import preview
from memorydash.hub.glance import glance_at
from memorydash.models import LARGEST_BUDGET, Receipt
from memorydash.saving.preview import preview_save
from memorydash.web.tab import Tab, done, tab_view

RECEIPTS, SOURCES, MUTED = 8, 60, 50


class PreviewForm(forms.Form):
    prompt = forms.CharField(required=False)
    budget = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_BUDGET)
    later = forms.BooleanField(required=False)


class SourceRow(NamedTuple):
    source: Source
    title: str
    is_session: bool
    passages: list[RecalledPassage]


@tab_view("GET")
def view(tab: Tab) -> HttpResponse:
    page, prompts = tab.page(_receipts(tab).order_by("-pk").defer("text"), RECEIPTS), _prompts(tab)
    receipts = [
        (receipt, prompts.get(receipt.prompt, ""), _rows(tab, sources_of(receipt.sources), receipt.recalled))
        for receipt in page
    ]
    context = {"page": page, "receipts": receipts, **_muted(tab)}
    if tab.request.htmx.target == "receipts":
        return tab.render("given.html#receipts", **context)
    return tab.view("given", **context | _shown(tab, preview(tab.workspace, window=tab.known_window)))


@tab_view("GET")
def text(tab: Tab, receipt: int) -> HttpResponse:
    found = _receipts(tab).filter(pk=receipt).values_list("text", flat=True).first()
    return tab.render("given.html#text", text=found)


@tab_view("POST")
def try_prompt(tab: Tab) -> HttpResponse:
    form = PreviewForm(tab.request.POST)
    if not form.is_valid():
        raise Refusal(_("The prompt must be text, and the budget a whole number of tokens."))
    prompt, budget, later = (form.cleaned_data[name] for name in ("prompt", "budget", "later"))
    if later:
        memory = preview_later(tab.workspace, tab.session, prompt)
    else:
        memory = preview(tab.workspace, prompt, budget, tab.known_window)
    return tab.render("given.html#preview", later=later, **_shown(tab, memory), **_muted(tab))


@tab_view("POST")
def mute(tab: Tab) -> HttpResponse:
    muted = tab.posted("muted") == "yes"
    set_muted(tab.workspace, tab.posted("id"), tab.posted("opening"), muted=muted)
    return done(_("This passage will not be recalled again.") if muted else _("This passage can be recalled again."))


@tab_view("GET")
def muted(tab: Tab) -> HttpResponse:
    return tab.render("given.html#muted", **_muted(tab))


def _receipts(tab: Tab) -> QuerySet[Receipt]:
    return Receipt.objects.filter(session=tab.session.id) if tab.session else Receipt.objects.none()


def _prompts(tab: Tab) -> dict[str, str]:
    """By digest. They come from the session as it is saved, so that a receipt holds no prompt that was left out."""
    with suppress(Refusal):
        if tab.session:
            rows = (row for row in preview_save(tab.session).rows() if row.status != "left-out")
            return {row.id.partition("-")[0]: row.exchange.question for row in rows}
    return {}


def _muted(tab: Tab) -> dict[str, Any]:
    return {"muted_ids": muted_in(tab.workspace), "muted": muted_passages(tab.workspace)[:MUTED]}


def _shown(tab: Tab, memory: Memory) -> dict[str, Any]:
    return {"memory": memory, "rows": _rows(tab, memory.sources, memory.recalled)}


def _rows(tab: Tab, sources: Iterable[Source], recalled: Iterable[Sequence[Any]]) -> list[SourceRow]:
    passages = [RecalledPassage(*row) for row in recalled]
    rows = []
    for number, source in enumerate(sources):
        is_session = not source.label.startswith(("project memory/", "global memory/"))
        own = [passage for passage in passages if source.kind == "recalled" and passage.session == source.label]
        rows.append(SourceRow(source, _title(tab, source) if is_session and number < SOURCES else "", is_session, own))
    return rows


def _title(tab: Tab, source: Source) -> str:
    """A saved session is easier to know by its title than by its file's name."""
    with suppress(Refusal):
        if tab.catalog:
            opening = glance_at(tab.catalog.hub, tab.catalog.session(source.label)).opening
            return safe_title(opening, mask_secrets=tab.workspace.settings.mask_secrets)
    return ""
