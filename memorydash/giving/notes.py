"""Fits the notes into their byte budget, which also covers their notices and the frame."""

from dataclasses import dataclass
from functools import lru_cache

from memorydash.giving.frame import AT_START, JOINT, Part, Source, block, frame_cost, tokens_of
from memorydash.giving.outgoing import safe_text
from memorydash.notes.files import Note, note_files, read_note
from memorydash.search.passages import Kind, Passage, cut
from memorydash.workspaces.workspace import Workspace

INTRODUCTION = "The user's standing notes. Follow them unless instructions say otherwise."
KEPT_FOR_THE_BRIEFING = 2000  # characters, where the harness limits the whole message
DROP_ORDER = ("global-daily", "global", "project-daily", "project")


@dataclass
class _FittedNote:
    note: Note
    whole: bytes
    kept: bytes
    end: str = ""  # that is kept: "first" or "last"

    @property
    def notice(self) -> str:
        label, size = self.note.file.label, len(self.whole)
        if self.note.problem or self.kept == self.whole:
            return self.note.problem
        if not self.kept:
            return f"Left out {label} ({size:,} bytes) to fit the notes budget."
        return f"Cut {label} to its {self.end} {len(self.kept):,} of {size:,} bytes to fit the notes budget."

    @property
    def text(self) -> str:
        return f"Memory from: {self.note.file.label}\n\n{self.kept.decode()}" if self.kept else ""


def notes_part(workspace: Workspace, unsaved: Note | None = None) -> Part:
    """`unsaved` stands in for its file, to show what a session would get once it is saved."""
    notes = (
        unsaved if unsaved and unsaved.file == file else read_note(file, workspace.settings.largest_notes_file)
        for file in note_files(workspace)
    )
    budget, longest = workspace.settings.notes_budget, workspace.home.harness.longest_memory
    budget = min(budget, longest - KEPT_FOR_THE_BRIEFING) if longest else budget
    return fit_notes(tuple(notes), budget, workspace.settings.mask_secrets)


@lru_cache(maxsize=32)
def fit_notes(notes: tuple[Note, ...], budget: int, mask_secrets: bool = True) -> Part:
    if not budget:
        return Part()
    texts = [safe_text(note.text.strip(), mask_secrets=mask_secrets).encode() for note in notes]
    files = [_FittedNote(note, text, text) for note, text in zip(notes, texts, strict=True)]
    by_priority = sorted(files, key=lambda file: DROP_ORDER.index(file.note.file.slot))

    def excess() -> int:
        texts = [text for file in files for text in (file.notice, file.text) if text]
        texts += [INTRODUCTION] if any(file.kept for file in files) else []
        return frame_cost(AT_START) + sum(len(text.encode()) + len(JOINT) for text in texts) - budget

    def shorten_dailies(floor: int) -> None:
        for file in by_priority:
            while file.note.file.daily and len(file.kept) > floor and (over := excess()) > 0:
                file.kept, file.end = _newest_lines(file.kept, max(len(file.kept) - over, floor), floor), "last"

    shorten_dailies(budget // 4)
    present = [file for file in by_priority if file.kept]
    for file in present[:-1]:
        if excess() > 0:
            file.kept = b""
    for last in present[-1:]:
        if last.note.file.daily:
            last.kept = last.whole  # with the others gone, more of it may fit
            shorten_dailies(0)
        while last.kept and (over := excess()) > 0:
            last.kept, last.end = last.kept[:-over].decode(errors="ignore").encode(), "first"

    part = Part(notices=[file.notice for file in files if file.notice])
    if excess() <= 0:
        part.blocks = [block(notice) for notice in part.notices]
        part.blocks += [block(INTRODUCTION)] if any(file.kept for file in files) else []
        for file in filter(lambda file: file.kept, files):
            part.blocks.append(block(file.text))
            ids = tuple(Passage(0, Kind.NOTE, *piece).id for piece in cut(file.kept.decode()))
            part.sources.append(Source("notes", file.note.file.label, tokens_of(part.blocks[-1]), file.notice, ids))
    return part


def _newest_lines(data: bytes, size: int, floor: int) -> bytes:
    """The last `size` bytes, from the start of a line unless that would leave less than `floor`."""
    tail = data[len(data) - size :]
    lines = tail.partition(b"\n")[2]
    return lines if len(lines) >= max(floor, 1) else tail.decode(errors="ignore").encode()
