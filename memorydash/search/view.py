"""The index as a question sees it."""

import json
import sqlite3
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from memorydash.hub.catalog import Checkpoint
from memorydash.search.common_terms import Match
from memorydash.search.edits import file_terms
from memorydash.search.layout import Layout, Mask, Places, spread, steps
from memorydash.search.origins import File, Listing, Origin
from memorydash.search.passages import JOINTS, Kind, Passage
from memorydash.search.postings import Postings
from memorydash.search.retired import RETIRED
from memorydash.search.terms import subject_terms

KINDS = list(Kind)


class View(Layout):
    """It has no part of a file that is known to have changed, and notes which files a question quotes."""

    def __init__(self, db: sqlite3.Connection, listing: Listing) -> None:
        super().__init__()
        self.db, self.listing = db, listing
        self.complete = False  # whether every file is indexed
        self.quoted: set[int] = set()
        self._postings = Postings(db, self.row)

    def follow(self, gone: Collection[File], come: Collection[File]) -> None:
        if gone or come:
            kept = self.change(self.db, gone, come)
            self._postings = self._postings.after_change(self.row, kept)

    def origin(self, file: int) -> Origin:
        self.quoted.add(file)
        return self.listing.origin(self.files[file])

    def files_named(self, names: Iterable[str]) -> list[int]:
        """By a session's id or a note's label."""
        notes, found = {note.id: note.file for note in self.listing.notes}, []
        for name in names:
            file = notes.get(name) or name.rpartition("/")[2]
            at = bisect_left(self.files, File.of(file, "", 0))
            while at < len(self.files) and self.files[at].name == file:
                found += [at] if self.listing.origin(self.files[at]).id == name else []
                at += 1
        return found

    def files_in(self, checkpoints: Iterable[Checkpoint]) -> Mask:
        return self.folders.among(checkpoint.path for checkpoint in checkpoints)

    def notes(self) -> Mask:
        return self.folders.among(note.id for note in self.listing.notes)

    def edits(self, name: str) -> Places:
        """The records of changes to a file, oldest first."""
        places = self.places_with(file_terms(name))
        return places.compress(self.kind[places] == Kind.CHANGED)

    def with_cue(self, cue: int) -> Places:
        return np.flatnonzero((self.cues & cue).astype(bool))

    def span(self, place: int) -> slice:
        """Of the place's whole exchange."""
        exchange = self.exchange.item(place)
        return slice(self.exchange_starts.item(exchange), self.exchange_starts.item(exchange + 1))

    def places_in(self, exchanges: Places) -> Places:
        return spread(self.exchange_starts[exchanges], self.exchange_starts[exchanges + 1])

    def said(self, place: int) -> list[int]:
        """The places of what the agent said in the same exchange, narration aside."""
        span = self.span(place)
        return [at for at, kind in enumerate(self.kind[span].tolist(), span.start) if kind == Kind.AGENT]

    def is_short_message(self, place: int, longest: int) -> bool:
        return self.kind.item(place) == Kind.USER and self.weight.item(place) <= longest

    def message_weights(self, places: Places) -> Places:
        """For each, the length of what the person wrote in its exchange."""
        starts = self.exchange_starts.take(exchanges := self.exchange.take(places))
        counts = self.exchange_starts.take(exchanges + 1) - starts
        inside = spread(starts, starts + counts)
        totals = (self.weight.take(inside) * (self.kind.take(inside) == Kind.USER)).cumsum(dtype=np.intp)
        return steps(totals.take(counts.cumsum() - 1))

    def places_with(self, terms: Sequence[str], *, as_prefix: bool = False) -> Places:
        """In order, the places whose passage has any of the terms."""
        return self._postings.places(Match(tuple(terms), as_prefix))

    def is_commoner(self, term: str, most: int) -> bool:
        return self._postings.is_commoner(Match((term,)), most)

    def may_be_retired(self, term: str) -> bool:
        return self._postings.may_have(RETIRED, term)

    def completions(self, start: str) -> list[str]:
        query = "SELECT term FROM vocabulary WHERE term > ? AND term < ? LIMIT 4"
        return [term for (term,) in self.db.execute(query, [start, f"{start}~"])]

    def subjects(self, places: Sequence[int]) -> dict[int, list[str]]:
        query = "SELECT text, words FROM json_each(?) CROSS JOIN passages ON row = value"
        rows = self.db.execute(query, [json.dumps(self.row.take(places).tolist())]) if places else ()
        return {
            place: subject_terms(text, words.partition("\n")[0])
            for place, (text, words) in zip(places, rows, strict=True)
        }

    def passages(self, places: Collection[int] | Places) -> dict[int, Passage]:
        if not len(places):
            return {}
        at = np.fromiter(places, np.intp)
        self.quoted.update(self.file[at].tolist())
        query = "SELECT text FROM json_each(?) CROSS JOIN passages ON row = value"
        texts = self.db.execute(query, [json.dumps(self.row[at].tolist())])
        facts = (column.tolist() for column in (at, self.number[at], self.kind[at], self.joint[at]))
        return {
            place: Passage(number, KINDS[kind], text, JOINTS[joint])
            for (text,), place, number, kind, joint in zip(texts, *facts, strict=True)
        }
