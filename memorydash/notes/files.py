"""Finds and reads the four notes files."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import islice
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import NotFound
from memorydash.files import Stamp, decode, stamp, stays_inside
from memorydash.workspaces.homes import notes_home
from memorydash.workspaces.workspace import Workspace

FOLDER = "memory"
LONG_TERM = "MEMORY.md"
MOST_FILES, DEEPEST = 2000, 3  # in each notes folder


@dataclass(frozen=True)
class NoteFile:
    slot: str  # global, global-daily, project or project-daily; empty for any other note
    path: str
    label: str
    boundary: Path | None  # the folder that it must not link out of

    @property
    def daily(self) -> bool:
        return self.slot.endswith("daily")

    @property
    def escapes(self) -> bool:
        return self.boundary is not None and not stays_inside(self.path, self.boundary)


@dataclass(frozen=True)
class Note:
    file: NoteFile
    text: str = ""
    problem: str = ""

    @classmethod
    def of(cls, file: NoteFile, data: bytes, largest: int) -> Note:
        if len(data) > largest:
            return cls.left_out(file, f"it is over the limit of {largest:,} bytes")
        text = decode(data)
        return cls.left_out(file, "it is not text; save it as UTF-8") if "\0" in text else cls(file, text)

    @classmethod
    def left_out(cls, file: NoteFile, cause: str) -> Note:
        return cls(file, problem=f"Left out {file.label}: {cause}.")


def note_files(workspace: Workspace) -> list[NoteFile]:
    """Least specific first, whether they exist or not."""
    folders, boundary, daily = workspace.folders, workspace.root, f"{date.today()}.md"
    chosen = workspace.record.notes_folder
    chosen = chosen and os.path.join(workspace.record.path, os.path.expanduser(chosen))
    candidates = [chosen] if chosen else [f"{folder}/{FOLDER}" for folder in folders]
    listings = ((folder, _names(folder)) for folder in candidates)
    holding = (found for found in listings if not found[1].keys().isdisjoint((LONG_TERM.lower(), daily)))
    project, names = next(holding, (chosen or f"{boundary}/{FOLDER}", {}))
    shared = f"{notes_home(workspace.home).path}/{FOLDER}"
    limit = None if chosen else _checkout_of(project, folders, boundary)
    return [
        NoteFile(scope + suffix, f"{folder}/{name}", f"{scope} {FOLDER}/{name}", inside)
        for scope, folder, listing, inside in (
            ("global", shared, _names(shared), None),
            ("project", project, names, limit),
        )
        for suffix, name in (
            ("", listing.get(LONG_TERM.lower(), LONG_TERM)),
            ("-daily", listing.get(daily, daily)),
        )
    ]


def in_slot(workspace: Workspace, slot: str) -> NoteFile:
    if file := next((file for file in note_files(workspace) if file.slot == slot), None):
        return file
    raise NotFound(_("There is no such note."))


def beside(file: NoteFile, name: str) -> NoteFile:
    """Another file in the same notes folder."""
    return NoteFile("", f"{os.path.dirname(file.path)}/{name}", f"{os.path.dirname(file.label)}/{name}", file.boundary)


def every_note_file(workspace: Workspace) -> list[NoteFile]:
    """All the Markdown in the two notes folders, for recall and search."""
    found = {}
    for note in note_files(workspace):
        if not note.daily:
            folder, label = os.path.dirname(note.path), note.label.rpartition("/")[0]
            for name in islice(_markdown_in(folder, DEEPEST), MOST_FILES):
                found[f"{folder}/{name}"] = NoteFile("", f"{folder}/{name}", f"{label}/{name}", note.boundary)
    return list(found.values())


def unreadable_folders(workspace: Workspace) -> Iterator[str]:
    """Those that may hold notes which `every_note_file` lacks."""
    possible = {f"{folder}/{FOLDER}" for folder in workspace.folders if not workspace.record.notes_folder}
    for folder in possible.union(os.path.dirname(note.path) for note in note_files(workspace)):
        yield from _unreadable_in(folder, DEEPEST)


def read_note(file: NoteFile, largest: int) -> Note:
    now = stamp(file.path)
    return _read(file, largest, now) if now else Note(file)


@lru_cache(maxsize=64)
def _read(file: NoteFile, largest: int, _stamp: Stamp) -> Note:
    if file.escapes:
        return Note.left_out(file, "it links to a file outside the project")
    if not os.path.isfile(file.path):
        return Note.left_out(file, "it is not a file")
    try:
        with open(file.path, "rb") as opened:
            return Note.of(file, opened.read(largest + 1), largest)
    except OSError as error:
        return Note.left_out(file, f"it cannot be read ({error.strerror})")


def _checkout_of(notes: str, folders: Sequence[str], root: Path) -> Path:
    """A linked worktree lies outside the workspace's root, and bounds its own notes."""
    if notes.startswith(f"{root}/"):
        return root
    return Path(min((folder for folder in folders if notes.startswith(f"{folder}/")), key=len, default=root))


def _markdown_in(folder: str, depth: int) -> Iterator[str]:
    for lower, name in _names(folder).items():
        if lower.endswith(".md"):
            yield name
        elif depth and _may_hold_notes(folder, name):
            yield from (f"{name}/{inner}" for inner in _markdown_in(f"{folder}/{name}", depth - 1))


def _unreadable_in(folder: str, depth: int) -> Iterator[str]:
    if os.path.isdir(folder) and not os.access(folder, os.R_OK | os.X_OK, effective_ids=True):
        yield folder
    elif depth:
        for name in _names(folder).values():
            if _may_hold_notes(folder, name):
                yield from _unreadable_in(f"{folder}/{name}", depth - 1)


def _may_hold_notes(folder: str, name: str) -> bool:
    return "." not in name and not os.path.islink(f"{folder}/{name}")


def _names(folder: str) -> dict[str, str]:
    now = stamp(folder)
    return _list(folder, now) if now else {}


@lru_cache(maxsize=128)
def _list(folder: str, _stamp: Stamp) -> dict[str, str]:
    """By lower-case name. Where two differ only in case, capitals win."""
    try:
        return {name.lower(): name for name in sorted(os.listdir(folder), reverse=True)}
    except OSError:
        return {}
