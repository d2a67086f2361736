"""The Given to the model view: a timeline of what each prompt brought, and a preview beside it."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.giving.frame import Memory, RecalledPassage
from memorydash.giving.later import preview_later
from memorydash.giving.muting import muted_in, muted_passages, set_muted
from memorydash.giving.occasions import Occasions
from memorydash.giving.receipts import sources_of, why_nothing
from memorydash.giving.start import LONGEST_PROMPT
from memorydash.giving.translating import translated
from memorydash.giving.trying import try_first_prompt
from memorydash.models import LARGEST_BUDGET, Receipt
from memorydash.saving.preview import Row, preview_save
from memorydash.web.sources import SourceRow, source_rows
from memorydash.web.tab import Tab, done, tab_view

RECEIPTS, MUTED = 8, 50
WHOLE_NUMBER = re.compile(r"\d{1,12}|\d{1,3}(?:[, ]\d{3}){1,3}")


class ReceiptCard(NamedTuple):
    receipt: Receipt
    occasion: str
    prompt: str
    rows: list[SourceRow]
    why_nothing: str
    notices: list[str]


@tab_view("GET")
def view(tab: Tab) -> HttpResponse:
    page, exchanges = tab.page(_receipts(tab).order_by("-pk").defer("text"), RECEIPTS), _exchanges(tab)
    numbers = {digest: row.number for digest, row in exchanges.items()}
    occasions = Occasions.of(tab.session, numbers) if tab.session else Occasions()
    cards = [_card(tab, receipt, occasions.name(receipt), exchanges.get(receipt.prompt)) for receipt in page]
    context = {"page": page, "cards": cards, **_muted(tab)}
    if tab.request.htmx.target == "receipts":
        return tab.render("given.html#receipts", **context)
    return tab.view("given", **context, **_first_prompt(tab, "", None))


@tab_view("GET")
def text(tab: Tab, receipt: int) -> HttpResponse:
    found = _receipts(tab).filter(pk=receipt).values_list("text", flat=True).first()
    return tab.render("given.html#text", text=found)


@tab_view("POST")
def try_prompt(tab: Tab) -> HttpResponse:
    prompt = tab.posted("prompt").strip()[:LONGEST_PROMPT]
    if tab.posted("later"):
        context = _shown(tab, preview_later(tab.workspace, tab.session, prompt)) | {"later": True}
    else:
        try:
            budget = _budget(tab.posted("budget").strip())
        except Refusal as refusal:  # in the preview's place, or an answer for another budget would stay there
            return tab.render("given.html#preview", error=str(refusal))
        context = _first_prompt(tab, prompt, budget)
    return tab.render("given.html#preview", **context, **_muted(tab))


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


def _exchanges(tab: Tab) -> dict[str, Row]:
    """The session's exchanges, by the digest of their prompts. Of two with one prompt, the earlier."""
    with suppress(Refusal):
        if tab.session:
            return {row.id.partition("-")[0]: row for row in reversed(preview_save(tab.session).rows())}
    return {}


def _card(tab: Tab, receipt: Receipt, occasion: str, exchange: Row | None) -> ReceiptCard:
    """The prompt comes from the session as it is saved, so that a receipt shows none that was left out."""
    prompt = exchange.exchange.question if exchange and exchange.status != "left-out" else ""
    rows = source_rows(tab, sources_of(receipt.sources), [RecalledPassage(*row) for row in receipt.recalled])
    why = why_nothing(receipt)
    notices = [translated(notice) for notice in receipt.notices if notice != why]
    return ReceiptCard(receipt, occasion, prompt, rows, why and _(why), notices)


def _budget(text: str) -> int | None:
    if not text:
        return None
    if WHOLE_NUMBER.fullmatch(text) and (budget := int(re.sub("[, ]", "", text))) <= LARGEST_BUDGET:
        return budget
    message = _("“%(text)s” is not a budget. Give a whole number of tokens from 0 to %(most)s, or leave it empty.")
    raise Refusal(message % {"text": text[:40], "most": f"{LARGEST_BUDGET:,}"})


def _muted(tab: Tab) -> dict[str, Any]:
    return {"muted_ids": muted_in(tab.workspace), "muted": muted_passages(tab.workspace)[:MUTED]}


def _first_prompt(tab: Tab, prompt: str, budget: int | None) -> dict[str, Any]:
    trial = try_first_prompt(tab.workspace, prompt, budget, tab.known_window)
    return _shown(tab, trial.memory) | {"trial": trial}


def _shown(tab: Tab, memory: Memory) -> dict[str, Any]:
    rows = source_rows(tab, memory.sources, memory.recalled)
    return {"memory": memory, "rows": rows, "notices": list(map(translated, memory.notices))}
