"""Finds the one note that some words stand for."""

from collections.abc import Sequence
from typing import NamedTuple

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.giving.outgoing import safe_text
from memorydash.notes.entries import Entry, wording
from memorydash.notes.files import NoteFile
from memorydash.notes.statements import sentences_in, statement_of

MOST_QUOTED, LONGEST_QUOTE = 5, 200


class Placed(NamedTuple):
    file: NoteFile
    entry: Entry


def note_meant_by(words: str, notes: Sequence[Placed], *, mask_secrets: bool) -> Placed | None:
    """None where the words were only said in a session. In doubt it refuses, since the note will be removed."""

    def quoted(note: Placed) -> str:
        return f"“{safe_text(note.entry.text, mask_secrets=mask_secrets)[:LONGEST_QUOTE]}”"

    words = Entry.of(words).text  # they may have been copied with the note's date
    if same := [note for note in notes if wording(note.entry.text) == wording(words)]:
        return same[-1]  # the most specific file
    meant = statement_of(words)
    if not meant.subject:
        raise Refusal(_("Those words are too common to tell what no longer holds. Quote more of it."))
    found = [note for note in notes if meant.is_said_by(statement_of(note.entry.text))]
    if len(found) > 1:
        message = _("%(count)s notes match, so nothing was changed: %(notes)s. Quote the one that no longer holds.")
        raise Refusal(message % {"count": len(found), "notes": ", ".join(map(quoted, found[:MOST_QUOTED]))}, 409)
    for note in found:
        if any(meant.terms.isdisjoint(statement_of(one).subject) for one in sentences_in(note.entry.text)):
            message = _("That note says more: %s. Quote all of it, and put what still holds in the new note.")
            raise Refusal(message % quoted(note), 409)
    return next(iter(found), None)
