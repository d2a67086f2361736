"""The index on disk: each distinct passage once, and for each file the order of its passages."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np

from memorydash.files import stamp
from memorydash.hub.tokens import weight
from memorydash.search import origins
from memorydash.search.analysis import DIGEST, Analysis, Indexed, Part
from memorydash.search.origins import File, Listing
from memorydash.search.passages import JOINTS
from memorydash.search.terms import LIBRARIES

FORMAT = 5  # raise it when terms, passages, cues or masking change
VERSION = zlib.crc32(f"{FORMAT} {LIBRARIES}".encode()) >> 1  # SQLite's is a signed number
SCHEMA = f"""
    PRAGMA page_size=8192; PRAGMA journal_mode=WAL;
    CREATE TABLE IF NOT EXISTS files (
        signature INTEGER PRIMARY KEY, path TEXT, title TEXT, branch TEXT, weight INTEGER, places BLOB, digests BLOB);
    CREATE TABLE IF NOT EXISTS passages (
        row INTEGER PRIMARY KEY AUTOINCREMENT, id INTEGER UNIQUE, text TEXT, words TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
        words, content='', detail=none, columnsize=0, prefix='4 5', tokenize="ascii tokenchars '_'");
    CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(terms, row);
    CREATE TABLE IF NOT EXISTS common_terms (query TEXT PRIMARY KEY, last_row INTEGER, step_type TEXT, steps BLOB);
    INSERT INTO terms (terms, rank) VALUES ('crisismerge', 4);  -- each save adds a segment, which each read must search
    PRAGMA user_version={VERSION};
"""
EACH_CONNECTION = "PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON; PRAGMA cache_size=-500;"
# A place is one occurrence of a passage.
PLACE = np.dtype(
    [("row", "<i4"), ("number", "<i4"), ("weight", "<u2"), ("kind", "u1"), ("cues", "u1"), ("joint", "u1")]
)
LOCK_TIMEOUT = 60
WEIGHT_PER_COMMIT = 500_000

type Place = tuple[int, int, int, int, int, int]


def connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(exist_ok=True)
    db = sqlite3.connect(path, timeout=LOCK_TIMEOUT, isolation_level=None, check_same_thread=False)
    try:
        [(found,)] = db.execute("PRAGMA user_version")
        if found not in (0, VERSION):
            raise sqlite3.DatabaseError("it has another format")
        db.executescript(("" if found else SCHEMA) + EACH_CONNECTION)
    except sqlite3.Error:
        db.close()
        raise
    return db


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


class Update:
    """Brings the store in line with a listing. Another process may be doing the same."""

    def __init__(self, db: sqlite3.Connection, listing: Listing, give_way: Callable[[], None]) -> None:
        self.db, self.listing, self.give_way = db, listing, give_way
        self.outdated: dict[int, tuple[bytes, bytes]] = {}  # by signature: places and digests
        self.reusable: dict[bytes, bytes] = {}  # an exchange's places, by its digest
        self.written: list[bytes] = []

    def run(self, missing: Collection[File], doubted: Collection[int]) -> None:
        """Adds the missing files, newest first. Of the doubted signatures, drops those that the disk no longer has."""
        waiting = sorted(file for file in missing if not is_stored(self.db, file))
        self._find_outdated(doubted)
        while True:
            batch = self._analyse_some(waiting)
            with transaction(self.db):
                self._find_outdated(doubted)
                self._add([one for one in batch if not is_stored(self.db, one.file)])
                if not waiting:
                    self._drop_outdated()
                    return

    def _analyse_some(self, waiting: list[File]) -> list[Analysis]:
        """Does ahead of the transaction what it will probably need."""
        batch, size = [], 0
        while waiting and size < WEIGHT_PER_COMMIT:
            batch.append(analysis := Analysis(self.listing, waiting.pop()))
            size += analysis.weight + 1000
            parts = [part for part in analysis.parts if part.digest not in self.reusable]
            known = self._rows_of([one for part in self._giving_way(parts) for one in part.passages])
            _ = [one.terms for part in self._giving_way(parts) for one in part.passages if one.key not in known]
        return batch

    def _giving_way(self, parts: list[Part]) -> Iterator[Part]:
        for part in parts:
            self.give_way()
            yield part

    def _find_outdated(self, doubted: Collection[int]) -> None:
        """A file that is not listed may be another workspace's note, so the disk decides."""
        found = {}
        query = "SELECT signature, files.path, places, digests FROM json_each(?) CROSS JOIN files ON signature = value"
        for signature, path, *blobs in self.db.execute(query, [json.dumps([*doubted])]):
            if origins.signature(stamp(json.loads(path)), self.listing.mask_secrets) != signature:
                found[signature] = (blobs[0], blobs[1])
        if found.keys() != self.outdated.keys():
            self.outdated, self.reusable = found, {}
            for blob, digests in found.values():
                numbers = np.frombuffer(blob, PLACE)["number"]
                edges = (numbers.searchsorted(np.arange(len(digests) // DIGEST + 1)) * PLACE.itemsize).tolist()
                for at in range(len(edges) - 1):
                    self.reusable[digests[at * DIGEST : (at + 1) * DIGEST]] = blob[edges[at] : edges[at + 1]]

    def _add(self, batch: list[Analysis]) -> None:
        parts = (part for one in batch for part in one.parts if part.digest not in self.reusable)
        rows = self._store([one for part in parts for one in part.passages])
        for one in batch:
            places = [place for part in one.parts for place in self._places(part, rows)]
            self.written.append(blob := np.array(places, PLACE).tobytes())
            facts = [one.file.signature, json.dumps(one.path), one.title, one.branch, one.weight]
            digests = b"".join(part.digest for part in one.parts)
            self.db.execute("INSERT OR IGNORE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", [*facts, blob, digests])

    def _store(self, passages: list[Indexed]) -> dict[int, int]:
        """Returns each one's row, by its key."""
        rows = self._rows_of(passages)
        new = {one.key: one for one in passages if one.key not in rows}
        rows |= {key: row for row, key in enumerate(new, last_row_of(self.db) + 1)}
        # One table at a time: FTS5 writes out what it has gathered whenever another is written.
        texts = ((rows[key], key, one.passage.text, one.terms) for key, one in new.items())
        self.db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", texts)
        terms = ((rows[key], one.terms) for key, one in new.items())
        self.db.executemany("INSERT INTO terms (rowid, words) VALUES (?, ?)", terms)
        return rows

    def _rows_of(self, passages: list[Indexed]) -> dict[int, int]:
        query = "SELECT passages.id, row FROM json_each(?) CROSS JOIN passages ON passages.id = value"
        return dict(self.db.execute(query, [json.dumps([one.key for one in passages])])) if passages else {}

    def _places(self, part: Part, rows: dict[int, int]) -> list[Place]:
        if part.digest in self.reusable:
            return _renumbered(self.reusable[part.digest], part.number)
        return [
            (rows[one.key], number, min(weight(text), 0xFFFF), kind, one.cues, JOINTS.index(joint))
            for one in part.passages
            for number, kind, text, joint in [one.passage]
        ]

    def _drop_outdated(self) -> None:
        self.db.executemany("DELETE FROM files WHERE signature=?", [[signature] for signature in self.outdated])
        unused = set(_rows([blob for blob, _ in self.outdated.values()]).tolist())
        for blob in self.written if unused else ():
            unused.difference_update(_rows([blob]).tolist())
        if unused:
            in_use = _rows([blob for (blob,) in self.db.execute("SELECT places FROM files")])
            unused.difference_update(in_use[np.isin(in_use, list(unused), kind="table")].tolist())
        for row in sorted(unused):
            [(words,)] = self.db.execute("DELETE FROM passages WHERE row=? RETURNING words", [row])
            self.db.execute("INSERT INTO terms (terms, rowid, words) VALUES ('delete', ?, ?)", [row, words])


def last_row_of(db: sqlite3.Connection) -> int:
    """The highest that a passage has ever had."""
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence").fetchone()[0])


def stored_signatures(db: sqlite3.Connection) -> set[int]:
    return set(json.loads(db.execute("SELECT json_group_array(signature) FROM files").fetchone()[0]))


def is_stored(db: sqlite3.Connection, file: File) -> bool:
    return db.execute("SELECT 1 FROM files WHERE signature=?", [file.signature]).fetchone() is not None


def _renumbered(blob: bytes, number: int) -> list[Place]:
    places = np.frombuffer(blob, PLACE).copy()
    places["number"] = number
    return cast(list[Place], places.tolist())


def _rows(blobs: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(blobs), PLACE)["row"]
