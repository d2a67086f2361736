"""The only code that writes a note, and only for a person's edit."""

import hashlib
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import write_atomically
from memorydash.giving.frame import Part
from memorydash.giving.notes import fit_notes
from memorydash.notes.files import Note, NoteFile, read_note
from memorydash.workspaces.workspace import Place

LARGEST_EDITED = 4 * 1024**2
_lock = threading.Lock()


@dataclass(frozen=True)
class Opened:
    note: Note

    @property
    def version(self) -> str:
        """Names the day's file too, so that an edit begun yesterday does not land in today's."""
        return hashlib.sha256(f"{self.note.file.label}\n{self.note.text}".encode()).hexdigest()


class Conflict(Exception):
    def __init__(self, on_disk: Opened) -> None:
        self.on_disk = on_disk


def open_note(place: Place, slot: str) -> Opened:
    return Opened(read_note(_file(place, slot), LARGEST_EDITED))


def save_note(place: Place, slot: str, text: str, version: str) -> Opened:
    with _lock:
        on_disk = open_note(place, slot)
        if on_disk.note.problem or on_disk.note.file.escapes:
            message = _("%s is outside the project, and is not written.") % on_disk.note.file.path
            raise Refusal(on_disk.note.problem or message, 409)
        if on_disk.version != version:
            raise Conflict(on_disk)
        if len(text.encode()) > LARGEST_EDITED or "\0" in text:
            raise Refusal(_("A note must be text of at most 4 MiB."), 413)
        path = Path(on_disk.note.file.path).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, text.encode())
    return Opened(replace(on_disk.note, text=text))


def fit_with(place: Place, slot: str, text: str) -> Part:
    """What a session would get of the notes if this one had that text."""
    largest = place.settings.largest_notes_file
    edited = Note.of(_file(place, slot), text.encode(), largest)
    notes = (edited if file.slot == slot else read_note(file, largest) for file in place.note_files())
    return fit_notes(tuple(notes), place.settings.notes_budget)


def _file(place: Place, slot: str) -> NoteFile:
    if file := next((file for file in place.note_files() if file.slot == slot), None):
        return file
    raise Refusal(_("There is no such note."), 404)
