"""The places that have a term.

Common terms cost the most to read, and are asked for again and again. So that a save does not outdate what was read,
the places that it adds are looked up apart, in memory, until there are enough to settle with the rest.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from memorydash.caching import Cache
from memorydash.search.layout import Places, spread
from memorydash.search.store import index_terms

MOST_RECENT = 1000
KEPT_PER_PLACE, LEAST_KEPT, KEPT_PER_TERM = 6, 300_000, 80
SHORTEST_PREFIX = 4


class Postings:
    def __init__(self, db: sqlite3.Connection, rows: NDArray[np.int32]) -> None:
        """`rows` has the passage at each place."""
        self._db, self._settled = db, len(rows)
        self._by_row = rows.argsort(kind="stable").astype(np.int32)
        self._row_starts = np.bincount(rows + 1, minlength=1).cumsum(dtype=np.int32)
        self._known: Cache[str, NDArray[np.int32]] = Cache(
            max(KEPT_PER_PLACE * len(rows), LEAST_KEPT), lambda places: len(places) + KEPT_PER_TERM
        )
        self._terms_starting: dict[str, frozenset[str]] = {}
        self._recent = _Recent()

    def after_change(self, rows: NDArray[np.int32], unchanged: int) -> "Postings":
        self._settled = min(self._settled, unchanged)
        if max(len(rows) - self._settled, len(self._recent.rows)) > MOST_RECENT:
            return Postings(self._db, rows)
        self._recent.follow(self._db, rows[self._settled :].tolist(), self._settled)
        return self

    def places(self, terms: Sequence[str], *, as_prefix: bool) -> Places:
        match = " OR ".join(f'"{term}"' + "*" * as_prefix for term in terms) or '""'
        settled = self._known.get(match, lambda _known: True, lambda _old: self._read(match))
        if len(settled) and settled[-1] >= self._settled:
            settled = settled[: settled.searchsorted(np.int32(self._settled))]
        if recent := self._recent.places(terms, as_prefix=as_prefix):
            return np.concatenate([settled, recent], dtype=np.intp)
        return settled.astype(np.intp)

    def may_have(self, term: str, start: str) -> bool:
        """Quick for a small family of terms that all have this start."""
        if start not in self._terms_starting:
            query = "SELECT term FROM vocabulary WHERE term > ? AND term < ?"
            self._terms_starting[start] = frozenset(chain(*self._db.execute(query, [start, f"{start}\U0010ffff"])))
        return term in self._terms_starting[start] or term in self._recent.rows_with

    def _read(self, match: str) -> NDArray[np.int32]:
        query = "SELECT group_concat(rowid) FROM terms WHERE terms MATCH ? AND rowid < ?"
        [(listed,)] = self._db.execute(query, [match, len(self._row_starts) - 1])
        if not listed:
            return self._by_row[:0]
        rows = np.fromstring(listed, np.intp, sep=",")
        places = self._by_row.take(spread(self._row_starts.take(rows), self._row_starts.take(rows + 1)))
        places.sort()
        return places


class _Recent:
    def __init__(self) -> None:
        self.rows: set[int] = set()
        self.rows_with: dict[str, list[int]] = defaultdict(list)
        self._terms_by_start: dict[str, set[str]] = defaultdict(set)
        self._places_of: dict[int, list[int]] = {}

    def follow(self, db: sqlite3.Connection, rows: list[int], first_place: int) -> None:
        query = "SELECT row, text FROM json_each(?) CROSS JOIN passages ON row = value"
        for row, text in db.execute(query, [json.dumps(list(set(rows) - self.rows))]):
            self.rows.add(row)
            for term in set(index_terms(text).split()):
                self.rows_with[term].append(row)
                self._terms_by_start[term[:SHORTEST_PREFIX]].add(term)
        self._places_of = {}
        for place, row in enumerate(rows, first_place):
            self._places_of.setdefault(row, []).append(place)

    def places(self, terms: Sequence[str], *, as_prefix: bool) -> list[int]:
        if not self._places_of:
            return []
        if as_prefix:
            alike = (self._terms_by_start.get(term[:SHORTEST_PREFIX], ()) for term in terms)
            terms = [term for term in chain(*alike) if term.startswith(tuple(terms))]
        rows = {row for term in terms for row in self.rows_with.get(term, ())}
        return sorted(place for row in rows for place in self._places_of.get(row, ()))
