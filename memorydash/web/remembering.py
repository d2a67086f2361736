"""The form that makes a note of an exchange or a suggested rule."""

from django.http import HttpResponse

from memorydash.remembering.remember import Remembered, remember
from memorydash.web.tab import Tab, done, tab_view
from memorydash.workspaces.workspace import Actor


@tab_view("POST")
def draft(tab: Tab) -> HttpResponse:
    """Opens the form, or closes it again."""
    return _render(tab, "button" if "cancel" in tab.request.POST else "form")


@tab_view("POST")
def add(tab: Tab) -> HttpResponse:
    return done(str(remember_posted(tab)), _render(tab, "button"))


def remember_posted(tab: Tab) -> Remembered:
    return remember(
        tab.workspace,
        Actor.PERSON,
        tab.posted("note"),
        replaces=tab.posted("replaces"),
        everywhere=tab.posted("everywhere") == "yes",
        session=tab.session,
    )


def _render(tab: Tab, part: str) -> HttpResponse:
    note, place, suggestion = map(tab.posted, ("original", "place", "suggestion"))
    return tab.render(f"remember.html#{part}", note=note, place=place, suggestion=suggestion)
