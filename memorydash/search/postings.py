"""The passages that have a term. Common terms cost the most to read, and are asked for again and again."""

import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memorydash.caching import Cache

ROWS_KEPT, ROWS_PER_TERM = 300_000, 100


class _Known(NamedTuple):
    rows: NDArray[np.int32]
    last_row: int  # of the index when it was read


class Postings:
    """A row's number is never used twice, so what is known stays true and only newer rows need reading."""

    def __init__(self) -> None:
        self._known: Cache[str, _Known] = Cache(ROWS_KEPT, lambda known: len(known.rows) + ROWS_PER_TERM)

    def rows(self, db: sqlite3.Connection, match: str, last_row: int) -> NDArray[np.int32]:
        """In order. Some may since have been deleted."""

        def read(old: _Known | None) -> _Known:
            query = "SELECT group_concat(rowid) FROM terms WHERE terms MATCH ? AND rowid > ? AND rowid <= ?"
            [(listed,)] = db.execute(query, [match, old.last_row if old else 0, last_row])
            new = np.fromstring(listed or "", np.int32, sep=",")
            return _Known(np.concatenate([old.rows, new]) if old else new, last_row)

        rows = self._known.get(match, lambda known: known.last_row >= last_row, read).rows
        return rows[: rows.searchsorted(np.int32(last_row), "right")]
