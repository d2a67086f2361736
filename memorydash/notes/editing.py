"""A person's edit of a whole notes file."""

import hashlib
from dataclasses import dataclass

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.notes.files import Note, in_slot, read_note
from memorydash.notes.writing import LARGEST_EDITED, Changes, Original, change_notes
from memorydash.workspaces.workspace import Workspace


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
    return OpenedNote(read_note(in_slot(workspace, slot), LARGEST_EDITED))


def save_note(workspace: Workspace, slot: str, text: str, version: str) -> OpenedNote:
    """`version` is that of the text on disk which the person has seen."""

    def plan() -> tuple[Changes, OpenedNote]:
        original = Original.of(in_slot(workspace, slot))
        if (on_disk := OpenedNote(Note(original.file, original.text))).version != version and original.text != text:
            raise Conflict(on_disk)
        if len(text.encode()) > LARGEST_EDITED or "\0" in text:
            raise Refusal(_("A note must be text of at most 4 MiB."), 413)
        return {original: text}, OpenedNote(Note(original.file, text))

    return change_notes(plan)


def as_typed(workspace: Workspace, slot: str, text: str) -> Note:
    """The note as it would be read once saved."""
    return Note.of(in_slot(workspace, slot), text.encode(), workspace.settings.largest_notes_file)
