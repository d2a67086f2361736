"""The files that passages come from, and the one way in which their text enters the index."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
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


@dataclass(frozen=True)
class Listing:
    """What is on disk now. A signature is equal only while its file is unchanged."""

    catalog: Catalog
    notes: tuple[Note, ...]
    mask_secrets: bool
    signatures: list[int]  # of the catalog's files in order, then of the notes

    @cached_property
    def origins(self) -> list[Origin]:
        return [*(SavedSession(c, file) for c in self.catalog.checkpoints for file in c.files), *self.notes]


def list_origins(catalog: Catalog, notes: Sequence[NotesFile], *, mask_secrets: bool) -> Listing:
    stamps: list[Stamp | None] = []
    for checkpoint in catalog.checkpoints:
        try:
            folder = os.open(checkpoint.path, os.O_RDONLY)
        except OSError:
            stamps += [None] * len(checkpoint.files)
            continue
        stamps += [stamp(file, folder) for file in checkpoint.files]
        os.close(folder)
    present = [(note, now) for note in notes if (now := stamp(note.path))]
    stamps += [now for _, now in present]
    dated = tuple(Note(note, _time_of(note, now)) for note, now in present)
    return Listing(catalog, dated, mask_secrets, [signature(now, mask_secrets) for now in stamps])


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
