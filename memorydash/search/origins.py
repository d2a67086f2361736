"""The files that passages come from, and the one way in which their text enters the index."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from memorydash.dialog.masking import mask_outgoing
from memorydash.errors import Refusal
from memorydash.files import Stamp, decode, stamp
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.contents import LARGEST_FILE, read_bytes
from memorydash.hub.document import Document, parse
from memorydash.hub.tokens import weight

DAILY = re.compile(r"\d{4}-\d\d-\d\d")


def prepare(text: str, *, mask_secrets: bool) -> str:
    """All that is indexed, and so all that is recalled or quoted, has been through here."""
    return mask_outgoing(text, secrets=mask_secrets)


class NotesFile(Protocol):
    @property
    def label(self) -> str: ...

    @property
    def path(self) -> str: ...

    @property
    def escapes(self) -> bool:
        """Whether it links to a file that must not be read."""


class Note(NamedTuple):
    """A notes file, with what the index needs of a saved session."""

    source: NotesFile
    file: str  # the name that a session of its time would have, for ordering

    @property
    def id(self) -> str:
        return self.source.label

    @property
    def path(self) -> str:
        return self.source.path

    @property
    def date(self) -> str:
        return self.file[:10]


type Origin = SavedSession | Note


class File(NamedTuple):
    """One version of a file. These sort from oldest to newest."""

    is_dated: bool  # one with no date in its name counts as the oldest
    name: str
    folder: str  # its checkpoint's path, or a note's label
    signature: int  # equal only while the file is unchanged

    @classmethod
    def of(cls, name: str, folder: str, signature: int) -> File:
        return cls(name[:1].isdigit(), name, folder, signature)


@dataclass(frozen=True)
class Listing:
    """The files that a question is about."""

    catalog: Catalog
    notes: tuple[Note, ...]
    mask_secrets: bool

    def origin(self, file: File) -> Origin:
        if checkpoint := self.catalog.by_path.get(file.folder):
            return SavedSession(checkpoint, file.name)
        return next(note for note in self.notes if note.id == file.folder)


def list_origins(catalog: Catalog, notes: Sequence[NotesFile], *, mask_secrets: bool) -> Listing:
    dated = tuple(Note(note, _time_of(note, now)) for note in notes if (now := stamp(note.path)))
    return Listing(catalog, dated, mask_secrets)


def signature(now: Stamp | None, mask_secrets: bool) -> int:
    return hash(now) ^ mask_secrets if now else 0


def read_origin(hub: Path, origin: Origin) -> tuple[Document, int]:
    """The file's text, not yet prepared, and its weight. One that cannot be read is empty."""
    with suppress(Refusal, OSError):
        if isinstance(origin, SavedSession):
            text = decode(read_bytes(hub, origin))
            return parse(text), weight(text.rstrip())
        if not origin.source.escapes and os.path.isfile(origin.path) and os.path.getsize(origin.path) <= LARGEST_FILE:
            text = decode(Path(origin.path).read_bytes())
            if "\0" not in text:
                return Document(lead=text), weight(text)
    return Document(), 0


def _time_of(note: NotesFile, now: Stamp) -> str:
    if daily := DAILY.match(os.path.basename(note.path)):
        return f"{daily[0]}_2359"
    return f"{datetime.fromtimestamp(now[2] / 1e9):%Y-%m-%d_%H%M}"
