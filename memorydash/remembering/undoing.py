"""Takes back a note that the model wrote, or a replacement."""

from typing import NamedTuple

from django.utils.translation import gettext as _

from memorydash.errors import NotFound
from memorydash.notes import outdated
from memorydash.notes.entries import Entry, entries_in, one_line, with_added, with_replaced
from memorydash.notes.files import beside, in_slot, note_files, read_note
from memorydash.notes.writing import LARGEST_EDITED, Changes, Original, change_notes
from memorydash.workspaces.workspace import Workspace


class Undoable(NamedTuple):
    slot: str
    entry: Entry
    replaced: list[outdated.Replacement]


def undoable(workspace: Workspace) -> list[Undoable]:
    """Newest first. A replacement whose note was since reworded or deleted is listed too, as its marks remain."""
    found = []
    for file in (file for file in note_files(workspace) if not file.daily):
        records = outdated.records_in(read_note(beside(file, outdated.NAME), LARGEST_EDITED).text)
        lines = [one_line(one.written) for one in entries_in(read_note(file, LARGEST_EDITED).text) if one.by_model]
        superseded = {one.removed for one in records} - {one.added for one in records[-1:]}
        for line in dict.fromkeys([*lines, *(one.added for one in records if one.added not in superseded)]):
            found.append(Undoable(file.slot, Entry.of(line), [one for one in records if one.added == line]))
    return sorted(found, key=lambda one: one.entry.date)[::-1]


def undo(workspace: Workspace, slot: str, line: str) -> None:
    """Removes that note, puts back the one that it replaced, and ends its marks."""

    def plan() -> tuple[Changes, None]:
        notes = Original.of(in_slot(workspace, slot))
        records = Original.of(beside(notes.file, outdated.NAME))
        entry = next((one for one in entries_in(notes.text) if one_line(one.written) == line), None)
        undone = [one for one in outdated.records_in(records.text) if one.added == line]
        if not (entry or undone):
            raise NotFound(_("That note has been changed or removed already. Open the Notes view again."))
        back = "\n".join(one.removed for one in undone if one.removed)
        changes = {records: outdated.without_records(records.text, undone)} if undone else {}
        if entry or back:
            changes[notes] = with_replaced(notes.text, entry, back) if entry else with_added(notes.text, back)
        return changes, None

    change_notes(plan)
