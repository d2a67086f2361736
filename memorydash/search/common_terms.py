"""The passages that have a term. Those of a common term are also kept packed, which is far quicker to read.

A row is never reused, so a packed list stays right: rows that are gone have no places, and newer ones come from FTS5.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from memorydash.parallel import Send
from memorydash.search.layout import Places, steps
from memorydash.search.store import connect, last_row_of, transaction
from memorydash.search.terms import PREFIX, STOP_TERMS, prefix_of

COMMON, NEGLIGIBLE = 400, 10  # passages
WORTH_PACKING = 20_000  # passages in the index
GROWTH = 1.1  # of the index, after which the lists are packed again
BYTES_PER_COMMIT = 200_000


class Match(NamedTuple):
    terms: tuple[str, ...]  # any of them
    as_prefix: bool = False

    def __str__(self) -> str:
        """As FTS5 takes it."""
        return " OR ".join(f'"{term}"' + "*" * self.as_prefix for term in self.terms) or '""'


class Packed(NamedTuple):
    query: str
    last_row: int  # of the index, when this was packed
    step_type: str
    steps: bytes  # from each row to the next


NO_TERMS = str(Match(()))  # its list is packed last, and so shows that all were


def rows_with(db: sqlite3.Connection, match: Match, last_row: int) -> Places:
    """In order, up to `last_row`."""
    query = str(match)
    lookup = "SELECT * FROM common_terms WHERE query = ?"
    if last_row < WORTH_PACKING or not (found := db.execute(lookup, [query]).fetchone()):
        return _listed(db, query, 0, last_row)
    packed = Packed(*found)
    rows = np.frombuffer(packed.steps, packed.step_type).cumsum(dtype=np.intp)
    if last_row <= packed.last_row:
        return rows[: rows.searchsorted(last_row, "right")]
    return np.concatenate([rows, _listed(db, query, packed.last_row, last_row)])


def needs_packing(db: sqlite3.Connection) -> bool:
    return (last_row := last_row_of(db)) >= WORTH_PACKING and not _is_fresh(db, NO_TERMS, last_row)


def pack(path: Path, send: Send[list[Packed]]) -> None:
    """Sends the lists that are missing or far behind, a few at a time. It only reads."""
    with closing(connect(path)) as db:
        for batch in _batches(db):
            send(batch)


def _batches(db: sqlite3.Connection) -> Iterator[list[Packed]]:
    last_row, batch, size = last_row_of(db), [], 0
    for match in [*_common_matches(db), Match(())]:
        if not _is_fresh(db, str(match), last_row):
            gaps = steps(rows_with(db, match, last_row))
            gaps = gaps.astype(np.min_scalar_type(gaps.max(initial=0)))
            batch.append(Packed(str(match), last_row, gaps.dtype.str, gaps.tobytes()))
            if (size := size + gaps.nbytes) >= BYTES_PER_COMMIT:
                yield batch
                batch, size = [], 0
    yield batch


def store_packed(db: sqlite3.Connection, batch: list[Packed]) -> None:
    with transaction(db):
        db.executemany("INSERT OR REPLACE INTO common_terms VALUES (?, ?, ?, ?)", batch)
        if batch and batch[-1].query == NO_TERMS:  # what is still behind is no longer common
            db.execute("DELETE FROM common_terms WHERE last_row <= ?", [batch[-1].last_row / GROWTH])


def _is_fresh(db: sqlite3.Connection, query: str, last_row: int) -> bool:
    fresh = "SELECT 1 FROM common_terms WHERE query = ? AND last_row > ?"
    return db.execute(fresh, [query, last_row / GROWTH]).fetchone() is not None


def _listed(db: sqlite3.Connection, query: str, after: int, last_row: int) -> Places:
    rows = "SELECT group_concat(rowid) FROM terms WHERE terms MATCH ? AND rowid > ? AND rowid <= ?"
    [(listed,)] = db.execute(rows, [query, after, last_row])
    return np.fromstring(listed or "", np.intp, sep=",")


def _common_matches(db: sqlite3.Connection) -> Iterator[Match]:
    """Single terms, and the prefixes that a prompt's words are looked up by."""
    vocabulary = db.execute("SELECT term, doc FROM vocabulary WHERE doc >= ?", [NEGLIGIBLE])
    for _start, group in groupby(vocabulary, lambda row: row[0][: PREFIX - 1]):
        uses = dict(group)
        asked = [term for term in uses if term not in STOP_TERMS]
        yield from (Match((term,)) for term in asked if uses[term] >= COMMON)
        for prefix in set(filter(None, map(prefix_of, asked))):
            if sum(count for term, count in uses.items() if term.startswith(prefix)) >= COMMON:
                yield Match((prefix,), as_prefix=True)
