"""The only code that writes a note, and only for a person's edit."""

import hashlib
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import NotFound, Refusal
from memorydash.files import write_atomically
from memorydash.notes.files import Note, NoteFile, note_files, read_note
from memorydash.workspaces.workspace import Workspace

LARGEST_EDITED = 4 * 1024**2
_lock = threading.Lock()


@dataclass(frozen=True)
class OpenedNote:
    note: Note

    @property
    def version(self) -> str:
        """Names the day's file too, so that an edit begun yesterday does not land in today's."""
        return hashlib.sha256(f"{self.note.file.label}\n{self.note.text}".encode()).hexdigest()


class Conflict(Exception):
    def __init__(self, on_disk: OpenedNote) -> None:
        self.on_disk = on_disk


def open_note(workspace: Workspace, slot: str) -> OpenedNote:
    return OpenedNote(read_note(_file(workspace, slot), LARGEST_EDITED))


def save_note(workspace: Workspace, slot: str, text: str, version: str) -> OpenedNote:
    with _lock:
        on_disk = open_note(workspace, slot)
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
    return OpenedNote(replace(on_disk.note, text=text))


def as_typed(workspace: Workspace, slot: str, text: str) -> Note:
    """The note as it would be read once saved."""
    return Note.of(_file(workspace, slot), text.encode(), workspace.settings.largest_notes_file)


def _file(workspace: Workspace, slot: str) -> NoteFile:
    if file := next((file for file in note_files(workspace) if file.slot == slot), None):
        return file
    raise NotFound(_("There is no such note."))
