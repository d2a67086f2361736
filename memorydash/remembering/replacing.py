"""Finds the one note that some words stand for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.giving.outgoing import safe_text
from memorydash.notes.entries import Entry, entries_in, one_line, wording
from memorydash.notes.files import NoteFile
from memorydash.notes.statements import sentences_in, statement_of
from memorydash.notes.writing import Original
from memorydash.remembering.cleaning import LONGEST_NOTE

MOST_QUOTED = 5


class NoteInFile(NamedTuple):
    file: NoteFile
    entry: Entry


def notes_in(original: Original, *, mask_secrets: bool) -> Iterator[NoteInFile]:
    """As a model reads them, so that no answer tells what is private, and no removal lays it bare."""
    visible = one_line(safe_text(original.text, mask_secrets=mask_secrets))
    for entry in entries_in(original.text):
        text = entry.text if entry.text in visible else safe_text(entry.text, mask_secrets=mask_secrets)
        written = entry.written.lower()
        if text in visible and written.count("<private") == written.count("</private"):
            yield NoteInFile(original.file, replace(entry, text=text))


def note_meant_by(words: str, notes: Sequence[NoteInFile]) -> NoteInFile | None:
    """None where the words were only said in a session. In doubt it refuses, since the note will be removed."""
    words = Entry.of(words).text  # they may have been copied with the note's date
    if same := [note for note in notes if wording(note.entry.text) == wording(words)]:
        return same[-1]  # the most specific file
    meant = statement_of(words)
    if not meant.terms:
        raise Refusal(_("Those words are too common to tell what no longer holds. Quote more of it."))
    found = [note for note in notes if meant.is_said_by(statement_of(note.entry.text))]
    if len(found) > 1:
        message = _("%(count)s notes match, so nothing was changed: %(notes)s. Quote the one that no longer holds.")
        raise Refusal(message % {"count": len(found), "notes": ", ".join(map(_quoted, found[:MOST_QUOTED]))}, 409)
    for note in found:
        if any(meant.terms.isdisjoint(statement_of(one).terms) for one in sentences_in(note.entry.text)):
            message = _(
                "That note says more: %s. Quote all of it and put what still holds in the new note, "
                "or edit it in the Notes view."
            )
            raise Refusal(message % _quoted(note), 409)
    return next(iter(found), None)


def _quoted(note: NoteInFile) -> str:
    return f"“{note.entry.text[:LONGEST_NOTE]}”"
