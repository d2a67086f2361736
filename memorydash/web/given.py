"""The Given to the model view, and the preview beside it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.giving.frame import Memory, Source
from memorydash.giving.receipts import sources_of
from memorydash.giving.start import preview
from memorydash.hub.contents import read_contents
from memorydash.models import LARGEST_BUDGET, Receipt
from memorydash.web.tab import Tab, tab_view

RECEIPTS, SOURCES = 3, 60


class PreviewForm(forms.Form):
    prompt = forms.CharField(required=False)
    budget = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_BUDGET)


@tab_view("GET")
def view(tab: Tab) -> HttpResponse:
    page = tab.page(_receipts(tab).order_by("-pk").defer("text"), RECEIPTS)
    receipts = [(receipt, _titled(tab, sources_of(receipt.sources))) for receipt in page]
    if tab.request.htmx.target == "receipts":
        return tab.render("given.html#receipts", page=page, receipts=receipts)
    return tab.view("given", page=page, receipts=receipts, **_shown(tab, preview(tab.workspace)))


@tab_view("GET")
def text(tab: Tab, receipt: int) -> HttpResponse:
    found = _receipts(tab).filter(pk=receipt).values_list("text", flat=True).first()
    return tab.render("given.html#text", text=found)


@tab_view("POST")
def next_session(tab: Tab) -> HttpResponse:
    form = PreviewForm(tab.request.POST)
    if not form.is_valid():
        raise Refusal(_("The prompt must be text, and the budget a whole number of tokens."))
    return tab.render("given.html#preview", **_shown(tab, preview(tab.workspace, **form.cleaned_data)))


def _receipts(tab: Tab) -> QuerySet[Receipt]:
    return Receipt.objects.filter(session=tab.session.id) if tab.session else Receipt.objects.none()


def _shown(tab: Tab, memory: Memory) -> dict[str, Any]:
    return {"memory": memory, "sources": _titled(tab, memory.sources)}


def _titled(tab: Tab, sources: Iterable[Source]) -> list[tuple[Source, str]]:
    """A saved session is easier to know by its first question than by its file's name."""

    def title(source: Source) -> str:
        with suppress(Refusal):
            if tab.catalog and source.kind != "notes":
                return read_contents(tab.catalog.hub, tab.catalog.session(source.label)).document.title
        return ""

    return [(source, title(source) if number < SOURCES else "") for number, source in enumerate(sources)]
