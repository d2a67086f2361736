"""The index as one question sees it: every place of every current file, oldest first, as arrays."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memorydash.hub.catalog import Checkpoint, SavedSession
from memorydash.search.edits import file_terms
from memorydash.search.origins import Listing, Origin
from memorydash.search.passages import JOINTS, Kind, Passage
from memorydash.search.postings import Postings
from memorydash.search.store import PLACE

type Places = NDArray[np.intp]
type Scores = NDArray[np.float32]
type Mask = NDArray[np.bool_]


class Entry(NamedTuple):
    """What the index holds about a file."""

    title: str
    branch: str
    weight: int
    places: bytes


class View:
    """A file that is not indexed as it is now has no part in it, so no answer can be stale."""

    def __init__(self, db: sqlite3.Connection, listing: Listing, entries: dict[int, Entry], postings: Postings) -> None:
        self.db, self.listing, self._postings = db, listing, postings
        known = [pair for pair in zip(listing.origins, listing.signatures, strict=True) if pair[1] in entries]
        # A file with no date in its name counts as the oldest.
        known.sort(key=lambda pair: pair[0].file if pair[0].file[:1].isdigit() else f" {pair[0].file}")
        self.complete = len(known) == len(listing.signatures)
        self.origins: list[Origin] = [origin for origin, _ in known]
        self.entries = [entries[signature] for _, signature in known]

        places = np.frombuffer(b"".join(entry.places for entry in self.entries), PLACE)
        self.size = len(places)
        columns = (places[name].copy() for name in PLACE.names or ())
        self.row, self.number, self.weight, self.kind, self.cues, self._joint = columns
        del places  # megabytes, in a large hub
        counts = np.array([len(entry.places) // PLACE.itemsize for entry in self.entries], np.intp)
        self.file = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        self.file_starts = np.append(0, counts.cumsum())
        opens = np.ones(self.size, bool)
        opens[1:] = (self.number[1:] != self.number[:-1]) | (self.file[1:] != self.file[:-1])
        self.exchange = opens.cumsum(dtype=np.int32) - 1  # numbered through the whole view
        self.exchange_starts = np.append(np.flatnonzero(opens), self.size)
        self._by_row = self.row.argsort(kind="stable").astype(np.int32)
        self._row_starts = np.bincount(self.row + 1, minlength=1).cumsum(dtype=np.int32)

    @cached_property
    def file_by_id(self) -> dict[str, int]:
        return {origin.id: file for file, origin in enumerate(self.origins)}

    @cached_property
    def message_weights(self) -> NDArray[np.intp]:
        """For each exchange, the length of what the person wrote."""
        by_user = self.kind == Kind.USER
        return np.bincount(self.exchange[by_user], self.weight[by_user], len(self.exchange_starts)).astype(np.intp)

    def files_in(self, checkpoints: Iterable[Checkpoint | None]) -> Mask:
        """None stands for the notes."""
        return self._checkpoints.among(checkpoint.name if checkpoint else None for checkpoint in checkpoints)

    def files_on(self, branch: str) -> Mask:
        return self._branches.among([branch])

    @cached_property
    def _checkpoints(self) -> "_Labels":
        return _Labels(origin.checkpoint.name if isinstance(origin, SavedSession) else None for origin in self.origins)

    @cached_property
    def _branches(self) -> "_Labels":
        return _Labels(entry.branch for entry in self.entries)

    def edits(self, name: str) -> Places:
        """The records of changes to a file, oldest first."""
        places = self.places_with(file_terms(name))
        return places.compress(self.kind[places] == Kind.CHANGED)

    def span(self, place: int) -> slice:
        """Of the place's whole exchange."""
        exchange = self.exchange[place]
        return slice(*self.exchange_starts[exchange : exchange + 2].tolist())

    def said(self, place: int) -> list[int]:
        """The places of what the agent said in the same exchange, narration aside."""
        span = self.span(place)
        return [span.start + int(at) for at in np.flatnonzero(self.kind[span] == Kind.AGENT)]

    def places_with(self, terms: Sequence[str], *, as_prefix: bool = False) -> Places:
        """In order, the places whose passage has any of the terms."""
        match = " OR ".join(f'"{term}"' + "*" * as_prefix for term in terms) or '""'
        rows = self._postings.rows(self.db, match, len(self._row_starts) - 2)
        starts = self._row_starts.take(rows)
        counts = self._row_starts[1:].take(rows) - starts
        if not (counts == 1).all():
            runs = np.repeat(starts - counts.cumsum() + counts, counts)
            starts = (runs + np.arange(len(runs))).astype(np.int32)
        places = self._by_row.take(starts)
        places.sort()
        return places.astype(np.intp)

    def has(self, term: str) -> bool:
        return self.db.execute("SELECT 1 FROM terms WHERE terms MATCH ? LIMIT 1", [f'"{term}"']).fetchone() is not None

    def completions(self, start: str) -> list[str]:
        query = "SELECT term FROM vocabulary WHERE term > ? AND term < ? LIMIT 4"
        return [term for (term,) in self.db.execute(query, [start, f"{start}~"])]

    def passages(self, places: Iterable[int]) -> dict[int, Passage]:
        at = np.fromiter(places, np.intp)
        rows = self.row[at].tolist()
        query = "SELECT row, text FROM passages WHERE row IN (SELECT value FROM json_each(?))"
        texts = dict(self.db.execute(query, [json.dumps(rows)]))
        facts = zip(
            at.tolist(), rows, self.number[at].tolist(), self.kind[at].tolist(), self._joint[at].tolist(), strict=True
        )
        return {
            place: Passage(number, Kind(kind), texts[row], JOINTS[joint]) for place, row, number, kind, joint in facts
        }


class _Labels:
    """A label for each file, as numbers, so that thousands are compared at once."""

    def __init__(self, labels: Iterable[str | None]) -> None:
        self._numbers: dict[str | None, int] = {}
        self._of_files = np.array([self._numbers.setdefault(label, len(self._numbers)) for label in labels], np.intp)

    def among(self, labels: Iterable[str | None]) -> Mask:
        wanted = np.zeros(len(self._numbers), bool)
        wanted[[self._numbers[label] for label in labels if label in self._numbers]] = True
        return wanted[self._of_files]
