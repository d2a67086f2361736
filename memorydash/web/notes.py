"""The Notes view."""

from typing import Any

from django.http import HttpResponse
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.giving.frame import Part
from memorydash.giving.notes import notes_part
from memorydash.notes.differences import differences
from memorydash.notes.editing import Conflict, OpenedNote, as_typed, open_note, save_note
from memorydash.notes.files import Note
from memorydash.remembering.suggestions import dismiss, suggestions
from memorydash.remembering.undoing import undo, undoable
from memorydash.web.remembering import remember_posted
from memorydash.web.tab import Tab, done, tab_view

SLOTS = ("project", "project-daily", "global", "global-daily")
SUGGESTIONS = 20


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
        seen = tab.posted("overwrite") or tab.posted("version")
        opened = save_note(tab.workspace, tab.posted("slot"), _typed(tab), seen)
    except Conflict as conflict:
        response = _editor(tab, conflict.on_disk, _typed(tab), **_conflict(tab, conflict.on_disk))
        response["HX-Reswap"] = "innerHTML show:#conflict:top"
        return response
    return done(_("Saved %s.") % opened.note.file.path, _editor(tab, opened, opened.note.text))


@tab_view("GET")
def suggested(tab: Tab) -> HttpResponse:
    return tab.render("suggestions.html", **_suggestions(tab))


@tab_view("POST")
def keep(tab: Tab) -> HttpResponse:
    remembered = remember_posted(tab)
    dismiss(tab.workspace, tab.posted("suggestion"))  # or a rule that was reworded would be suggested again
    return done(str(remembered), _redrawn(tab))


@tab_view("POST")
def dismiss_suggestion(tab: Tab) -> HttpResponse:
    dismiss(tab.workspace, tab.posted("suggestion"))
    return done(_("It will not be suggested again."), _redrawn(tab))


@tab_view("POST")
def undo_note(tab: Tab) -> HttpResponse:
    undo(tab.workspace, tab.posted("in"), tab.posted("line"))
    return done(_("The note was taken back."), _redrawn(tab))


def _redrawn(tab: Tab) -> HttpResponse:
    """The view after a change made beside the editor, with whatever was typed there and is not saved."""
    opened, version = open_note(tab.workspace, tab.posted("slot") or SLOTS[0]), tab.posted("version")
    if "text" not in tab.request.POST or OpenedNote(Note(opened.note.file, _typed(tab))).version == version:
        return _editor(tab, opened, opened.note.text, **_suggestions(tab))
    conflict = _conflict(tab, opened) if opened.version != version else {}
    return _editor(tab, opened, _typed(tab), **conflict, **_suggestions(tab))


def _conflict(tab: Tab, on_disk: OpenedNote) -> dict[str, Any]:
    """The form keeps the version that the edit began with, so Save is refused however often it is pressed."""
    return {"version": tab.posted("version"), "differences": differences(on_disk.note.text, _typed(tab))}


def _suggestions(tab: Tab) -> dict[str, Any]:
    try:
        return {"suggested": suggestions(tab.workspace)[:SUGGESTIONS]}
    except Refusal as refusal:
        return {"suggestions_error": str(refusal)}


def _typed(tab: Tab) -> str:
    return tab.posted("text").replace("\r\n", "\n")


def _editor(tab: Tab, opened: OpenedNote, text: str, **more: Any) -> HttpResponse:
    notes = [open_note(tab.workspace, slot).note for slot in SLOTS]
    sizes = [
        (note, size := len(note.text.encode()), 100 * size // max(tab.workspace.settings.notes_budget, 1))
        for note in notes
    ]
    more = {"version": opened.version, **_fit(tab, notes_part(tab.workspace)), **more}
    return tab.view("notes", opened=opened, text=text, notes=sizes, undoable=undoable(tab.workspace), **more)


def _fit(tab: Tab, part: Part) -> dict[str, Any]:
    return {"cuts": part.notices, "used": part.size, "budget": tab.workspace.settings.notes_budget}
