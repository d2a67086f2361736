"""The Given to the model view, and the preview beside it."""

from django import forms
from django.http import HttpResponse
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.injection.frame import Source
from memorydash.memory.start import preview
from memorydash.models import LARGEST_BUDGET, Receipt
from memorydash.web.tab import Tab, tab_view

RECEIPTS = 3


class PreviewForm(forms.Form):
    prompt = forms.CharField(required=False)
    budget = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_BUDGET)


@tab_view("GET")
def view(tab: Tab) -> HttpResponse:
    page = tab.page(Receipt.objects.filter(session=tab.session_id).order_by("-pk").defer("text"), RECEIPTS)
    receipts = [(receipt, list(map(Source._make, receipt.sources))) for receipt in page]
    if tab.request.headers.get("HX-Target") == "receipts":
        return tab.render("given.html#receipts", page=page, receipts=receipts)
    return tab.view("given", page=page, receipts=receipts, memory=preview(tab.place))


@tab_view("GET")
def text(tab: Tab, receipt: int) -> HttpResponse:
    found = Receipt.objects.filter(session=tab.session_id, pk=receipt).values_list("text", flat=True).first()
    return tab.render("given.html#text", text=found)


@tab_view("POST")
def next_session(tab: Tab) -> HttpResponse:
    form = PreviewForm(tab.request.POST)
    if not form.is_valid():
        raise Refusal(_("The prompt must be text, and the budget a whole number of tokens."))
    return tab.render("given.html#preview", memory=preview(tab.place, **form.cleaned_data))
