"""The places that have a term.

Common terms cost the most to read, and are asked for again and again. So that a save does not outdate what was read,
the places that it adds are searched apart, in memory, until there are enough to settle with the rest.
"""

import json
import sqlite3
from bisect import bisect_left
from itertools import chain, islice

import numpy as np
from cachetools import LRUCache
from numpy.typing import NDArray

from memorydash.search.common_terms import Match, rows_with
from memorydash.search.layout import Kept, Places, spread

MOST_RECENT = 200  # places
# The cache is measured in places, and a term's own entry takes the room of many.
KEPT_PER_PLACE, LEAST_KEPT, KEPT_PER_TERM = 5, 200_000, 100
QUICK_TO_READ = 200  # places
LAST_CHARACTER = "\U0010ffff"

type Rows = NDArray[np.int32]


class Postings:
    def __init__(self, db: sqlite3.Connection, rows: Rows) -> None:
        """`rows` has the passage at each place."""
        self._db, self._size = db, len(rows)
        self._kept = Kept(len(rows), len(rows))  # of these places, since
        self._shift = 0  # how far the last ones have moved
        self._by_row = rows.argsort(kind="stable").astype(np.int32)
        counts = np.bincount(rows + 1, minlength=1)
        self._row_starts = counts.cumsum(dtype=np.int32)
        self._only_place = np.empty(len(counts) - 1, np.int32)  # by row; -1 for a passage with several, or none
        self._only_place[rows] = np.arange(len(rows), dtype=np.int32)
        self._only_place[counts[1:] != 1] = -1
        self._known: LRUCache[Match, Places] = LRUCache(
            max(KEPT_PER_PLACE * len(rows), LEAST_KEPT), lambda places: len(places) + KEPT_PER_TERM
        )
        self._families: dict[str, frozenset[str]] = {}  # terms, by how they start
        self._recent = _Recent(db)

    def after_change(self, rows: Rows, kept: Kept) -> Postings:
        first, last = self._kept = Kept(*map(min, self._kept, kept, strict=True))
        self._shift = len(rows) - self._size
        if (recent := len(rows) - first - last) > 3 * MOST_RECENT:
            return Postings(self._db, rows)
        self._recent.follow(rows[first : first + recent].tolist())
        if max(recent, len(self._recent)) <= MOST_RECENT:
            return self
        settled = Postings(self._db, rows)
        for match in [match for match, places in self._known.items() if len(places) >= QUICK_TO_READ]:
            settled._known[match] = self.places(match).astype(np.int32)
            del self._known[match]
        return settled

    def places(self, match: Match) -> Places:
        if (settled := self._known.get(match)) is None:
            settled = self._known[match] = self._read(match)
        (first, last), recent = self._kept, self._recent.find(match)
        if not recent and (first + last > self._size or not len(settled) or settled[-1] < first):
            return settled.astype(np.intp)
        start, end = settled.searchsorted(np.array([first, self._size - last], np.int32))
        parts = settled[:start], first + np.array(recent, np.intp), settled[end:] + self._shift
        return np.concatenate(parts, dtype=np.intp)

    def is_commoner(self, match: Match, most: int) -> bool:
        """Whether it has more places than that, which is quicker to learn than where they are."""
        query = "SELECT 1 FROM terms WHERE terms MATCH ? LIMIT 1 OFFSET ?"
        if match not in self._known and self._db.execute(query, [str(match), max(most, QUICK_TO_READ)]).fetchone():
            return True
        return len(self.places(match)) > most

    def may_have(self, start: str, rest: str) -> bool:
        """Quick for a small family of terms that all have this start."""
        if start not in self._families:
            query = "SELECT term FROM vocabulary WHERE term > ? AND term < ?"
            self._families[start] = frozenset(chain(*self._db.execute(query, [start, start + LAST_CHARACTER])))
        return start + rest in self._families[start] or self._recent.may_have(start + rest)

    def _read(self, match: Match) -> Places:
        rows = rows_with(self._db, match, len(self._only_place) - 1)
        places = self._only_place.take(rows)
        if len(others := rows[places < 0]):
            theirs = self._by_row.take(spread(self._row_starts.take(others), self._row_starts[1:].take(others)))
            places = np.concatenate([places[places >= 0], theirs])
        places.sort()
        return places


class _Recent:
    """The terms of a few places, in memory."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._rows: dict[str, list[int]] = {}  # by term; some may have lost their places
        self._terms: list[str] = []  # in order
        self._places: dict[int, list[int]] = {}  # by row

    def __len__(self) -> int:
        return len(self._places)

    def follow(self, rows: list[int]) -> None:
        query = "SELECT row, words FROM json_each(?) CROSS JOIN passages ON row = value"
        for row, words in self._db.execute(query, [json.dumps(list(set(rows) - self._places.keys()))]):
            for term in set(words.split()):
                self._rows.setdefault(term, []).append(row)
        self._terms += islice(self._rows, len(self._terms), None)
        self._terms.sort()
        self._places = {row: [] for row in (*self._places, *rows)}
        for place, row in enumerate(rows):
            self._places[row].append(place)

    def find(self, match: Match) -> list[int]:
        terms = chain(*map(self._family, match.terms)) if match.as_prefix else match.terms
        return sorted({place for term in terms for row in self._rows.get(term, ()) for place in self._places[row]})

    def may_have(self, term: str) -> bool:
        return term in self._rows

    def _family(self, start: str) -> list[str]:
        return self._terms[bisect_left(self._terms, start) : bisect_left(self._terms, start + LAST_CHARACTER)]
