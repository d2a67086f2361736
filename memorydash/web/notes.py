"""The Notes view."""

from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from memorydash.giving.frame import Part
from memorydash.giving.notes import notes_part
from memorydash.notes.editing import Conflict, OpenedNote, as_typed, open_note, save_note
from memorydash.web.tab import Tab, done, tab_view

SLOTS = ("project", "project-daily", "global", "global-daily")


@tab_view("GET")
def view(tab: Tab) -> HttpResponse:
    opened = open_note(tab.workspace, tab.request.GET.get("slot", SLOTS[0]))
    return _editor(tab, opened, opened.note.text)


@tab_view("POST")
def check(tab: Tab) -> HttpResponse:
    part = notes_part(tab.workspace, as_typed(tab.workspace, tab.posted("slot"), _typed(tab)))
    return tab.render("notes.html#fit", **_fit(tab, part))


@tab_view("POST")
def save(tab: Tab) -> HttpResponse:
    try:
        opened = save_note(tab.workspace, tab.posted("slot"), _typed(tab), tab.posted("version"))
    except Conflict as conflict:
        return _editor(tab, conflict.on_disk, _typed(tab), conflict=True)
    return done(_("Saved %s.") % opened.note.file.path, _editor(tab, opened, opened.note.text))


def _typed(tab: Tab) -> str:
    return tab.posted("text").replace("\r\n", "\n")


def _editor(tab: Tab, opened: OpenedNote, text: str, *, conflict: bool = False) -> HttpResponse:
    notes = [open_note(tab.workspace, slot).note for slot in SLOTS]
    sizes = [
        (note, size := len(note.text.encode()), 100 * size // max(tab.workspace.settings.notes_budget, 1))
        for note in notes
    ]
    return tab.view(
        "notes", opened=opened, text=text, conflict=conflict, notes=sizes, **_fit(tab, notes_part(tab.workspace))
    )


def _fit(tab: Tab, part: Part) -> dict[str, Any]:
    return {"cuts": part.notices, "used": part.size, "budget": tab.workspace.settings.notes_budget}
