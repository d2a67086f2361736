"""Forget, which is reached from Search. The text is always posted, so that it stays out of the browser's history."""

from dataclasses import replace

from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django_htmx.http import replace_url, trigger_client_event

from memorydash.errors import Refusal
from memorydash.forgetting.forget import Preview, forget, preview_forgetting
from memorydash.web.tab import Tab, done, tab_view
from memorydash.workspaces.workspace import Actor

MOST_SHOWN = 2000  # occurrences


@tab_view("GET", "POST")
def view(tab: Tab) -> HttpResponse:
    text, agreed = tab.posted("q"), tab.posted("agreed")
    if not text.strip():
        return _page(tab)
    try:
        preview = preview_forgetting(tab.workspace, Actor.PERSON, text)
        if agreed == "twice" or (agreed and not preview.warning):
            forget(tab.workspace, Actor.PERSON, text)
            response = done(_("The text was forgotten."), _page(tab, limits=preview.limits))
            return trigger_client_event(response, "forgotten", {"text": preview.text, "target": "body"})
    except Refusal as refusal:
        return _page(tab, text=text, error=str(refusal))
    shown = _shortened(preview)
    return _page(tab, text=text, preview=preview, shown=shown, more=preview.count - shown.count, again=bool(agreed))


def _page(tab: Tab, **context: object) -> HttpResponse:
    """Replaces the search in the browser's history, since the search's address holds the text."""
    response = tab.view("forget", current="search", **context)
    return replace_url(response, reverse("forget", args=[tab.address])) if tab.request.POST else response


def _shortened(preview: Preview) -> Preview:
    places, room = [], MOST_SHOWN
    for place in preview.places:
        if room > 0:
            places.append(replace(place, occurrences=place.occurrences[:room]))
            room -= len(place.occurrences)
    return replace(preview, places=places)
