"""Adds one line to the notes, perhaps in the place of another."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.giving.notes import fit_notes, notes_part
from memorydash.giving.outgoing import safe_text
from memorydash.giving.translating import translated, translated_label
from memorydash.notes import outdated
from memorydash.notes.entries import Entry, one_line, with_added, with_replaced, wording
from memorydash.notes.files import Note, NoteFile, beside, in_slot, note_files, read_note
from memorydash.notes.writing import LARGEST_EDITED, Changes, Original, change_notes
from memorydash.remembering.cleaning import as_note
from memorydash.remembering.replacing import NoteInFile, note_meant_by, notes_in
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor, Workspace


@dataclass(frozen=True)
class Remembered:
    file: NoteFile
    text: str
    is_new: bool
    removed: str = ""  # the note that it replaces
    outdates: str = ""

    def __str__(self) -> str:
        opening = _("Remembered in %(file)s: “%(text)s”") if self.is_new else _("Already in %(file)s: “%(text)s”")
        lines = [opening % {"file": translated_label(self.file.label), "text": self.text}]
        lines += [_("Removed: “%s”") % self.removed] if self.removed else []
        lines += [_("Earlier passages that say “%s” are marked as outdated.") % self.outdates] if self.outdates else []
        return "\n".join(lines)


def remember(
    workspace: Workspace,
    actor: Actor,
    text: str,
    *,
    replaces: str = "",
    everywhere: bool = False,
    session: Session | None = None,
) -> Remembered:
    """What is hidden in `session` is hidden in the note too."""
    workspace.require_may_read(actor)  # notes are outside the hub, so they need no consent to a shared one
    if everywhere and actor is not Actor.PERSON:
        raise Refusal("Only the user can write the notes for all projects. Remember it for this project.", 403)
    new = Entry.new(as_note(text, workspace, session, actor), by_model=actor is not Actor.PERSON)
    old = as_note(replaces, workspace, session, actor) if replaces.strip() else ""
    if wording(old) == wording(new.text):
        raise Refusal(_("A note cannot replace itself. Give the words that no longer hold."))
    return change_notes(lambda: _Plan(workspace, new, everywhere).make(old))


class _Plan:
    def __init__(self, workspace: Workspace, new: Entry, everywhere: bool) -> None:
        self.workspace, self.new, self.everywhere = workspace, new, everywhere
        self.target = Original.of(in_slot(workspace, "global" if everywhere else "project"))
        # One that cannot be read holds no note to repeat or replace.
        readable = (file for file in note_files(workspace) if not read_note(file, LARGEST_EDITED).problem)
        self.originals = {file: Original.of(file) for file in readable if not file.escapes}
        self.originals[self.target.file] = self.target
        masking = workspace.settings.mask_secrets
        self.notes = [note for one in self.originals.values() for note in notes_in(one, mask_secrets=masking)]
        self.changes: dict[Original, str] = {}

    def make(self, words: str) -> tuple[Changes, Remembered]:
        same = [note for note in self.notes if wording(note.entry.text) == wording(self.new.text)]
        repeat = next((note for note in same if note.file.slot in ("global", self.target.file.slot)), None)
        old = self._note_to_remove(words, [note for note in self.notes if note not in same]) if words else None
        if old:
            in_place = self.new.written if old.file == self.target.file and not repeat else ""
            self.changes[self.originals[old.file]] = with_replaced(self.originals[old.file].text, old.entry, in_place)
        if not repeat:
            if self.target not in self.changes:
                self.changes[self.target] = with_added(self.target.text, self.new.written)
            self._require_room()
        if words:
            self._record(words, old)
        removed = old.entry.text if old else ""
        return self.changes, Remembered((repeat or self.target).file, self.new.text, not repeat, removed, words)

    def _note_to_remove(self, words: str, notes: list[NoteInFile]) -> NoteInFile | None:
        old = note_meant_by(words, notes)
        if old and old.file.slot.startswith("global") and not self.everywhere:
            message = _("That note is for all projects. Replace it for all projects, or edit it in the Notes view.")
            for_model = "That note is for all projects, so only the user can change it, in the Notes view."
            raise Refusal(for_model if self.new.by_model else message, 403)
        if old and old.file.slot.startswith("project") and self.everywhere:
            raise Refusal(_("That note is for this project alone. Replace it for this project."), 409)
        return old

    def _record(self, words: str, old: NoteInFile | None) -> None:
        records = Original.of(beside(self.target.file, outdated.NAME))
        known = ((wording(one.words), one.new.text) for one in outdated.records_in(records.text))
        if old or (wording(words), self.new.text) not in known:
            now, removed = f"{datetime.now():%Y-%m-%d %H:%M}", one_line(old.entry.written) if old else ""
            replacement = outdated.Replacement(now, words, removed, self.new.written)
            self.changes[records] = outdated.with_record(records.file, records.text, replacement)

    def _require_room(self) -> None:
        """No session would be given a note that does not fit, or it would push another out."""
        settings, label = self.workspace.settings, self.target.file.label
        if not settings.notes_budget:
            raise Refusal(_("The notes budget is 0, so no session would be given this. Raise it in Settings."), 409)
        changed = {original.file: original.encode(text) for original, text in self.changes.items()}
        largest = settings.largest_notes_file
        notes = tuple(
            Note.of(file, changed[file], largest) if file in changed else read_note(file, largest)
            for file in note_files(self.workspace)
        )
        before, after = notes_part(self.workspace), fit_notes(notes, settings.notes_budget, settings.mask_secrets)
        had, has = ({source.label for source in part.sources if not source.detail} for part in (before, after))
        if label not in has or had - has - {note.file.label for note in notes if not note.text.strip()}:
            message = _(
                "This would push the notes past their limit, so nothing was added. "
                "Shorten or remove a note in the Notes view, or raise the notes budget in Settings."
            )
            raise Refusal(" ".join([message, *map(translated, after.notices)]), 409)
        opening = self.new.written.partition(": ")[0]
        above = self.changes[self.target].rpartition(self.new.written)[0]
        if not safe_text(above + opening, mask_secrets=False).endswith(opening):
            message = _("%s has a <private> tag that would hide this note. Close it, then try again.")
            raise Refusal(message % translated_label(self.target.file.label), 409)
