"""The index on disk: each distinct passage once, and for each file the order of its passages."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np

from memorydash.files import stamp
from memorydash.hub.document import Document, Exchange
from memorydash.hub.tokens import weight
from memorydash.search import origins
from memorydash.search.cues import CHANGE, cues_in, user_cues_in
from memorydash.search.edits import edit_terms
from memorydash.search.origins import File, Listing, Note
from memorydash.search.passages import JOINTS, Kind, Passage, cut, exchange_passages
from memorydash.search.retired import retired_terms
from memorydash.search.terms import chunks_of, terms_of

FORMAT = 3  # raise it when terms, passages, cues or masking change
SCHEMA = f"""
    PRAGMA page_size=8192; PRAGMA journal_mode=WAL;
    CREATE TABLE IF NOT EXISTS files (
        signature INTEGER PRIMARY KEY, path TEXT, title TEXT, branch TEXT, weight INTEGER, places BLOB, digests BLOB);
    CREATE TABLE IF NOT EXISTS passages (row INTEGER PRIMARY KEY AUTOINCREMENT, id INTEGER UNIQUE, text TEXT);
    CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
        words, content='', detail=none, columnsize=0, prefix='4 5', tokenize="ascii tokenchars '_'");
    CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(terms, row);
    PRAGMA user_version={FORMAT};
"""
EACH_CONNECTION = "PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST; PRAGMA cache_size=-500;"
# A place is one occurrence of a passage.
PLACE = np.dtype(
    [("row", "<i4"), ("number", "<i4"), ("weight", "<u2"), ("kind", "u1"), ("cues", "u1"), ("joint", "u1")]
)
DIGEST = 8
LOCK_TIMEOUT = 60
WEIGHT_PER_COMMIT, PASSAGES_PER_WRITE = 2_000_000, 1000
BY_USER = (Kind.USER, Kind.NOTE)

type Place = tuple[int, int, int, int, int, int]


def connect(path: Path) -> sqlite3.Connection:
    path.parent.mkdir(exist_ok=True)
    db = sqlite3.connect(path, timeout=LOCK_TIMEOUT, isolation_level=None, check_same_thread=False)
    try:
        [(found,)] = db.execute("PRAGMA user_version")
        if found not in (0, FORMAT):
            raise sqlite3.DatabaseError("it has another format")
        db.executescript(("" if found else SCHEMA) + EACH_CONNECTION)
    except sqlite3.Error:
        db.close()
        raise
    return db


class Update:
    """Brings the store in line with a listing. Another process may be doing the same."""

    def __init__(self, db: sqlite3.Connection, listing: Listing, give_way: Callable[[], None]) -> None:
        self.db, self.listing, self.give_way = db, listing, give_way
        self.outdated: dict[int, tuple[bytes, bytes]] = {}  # by signature: places and digests
        self.reusable: dict[bytes, bytes] = {}  # an exchange's places, by its digest
        self.written: list[bytes] = []
        self.new: dict[int, tuple[int, str, str]] = {}  # passages still to write, by key: row, text and terms
        self.last_row = 0

    def run(self, missing: Collection[File], doubted: Collection[int]) -> None:
        """Adds the missing files, newest first. Of the doubted signatures, drops those that the disk no longer has."""
        waiting = sorted(missing)
        while True:
            with self._transaction():
                self._find_outdated(doubted)
                [(self.last_row,)] = self.db.execute("SELECT coalesce(max(seq), 0) FROM sqlite_sequence")
                done = 0
                while waiting and done < WEIGHT_PER_COMMIT:
                    done += self._add(waiting.pop())
                self._write_passages()
                if not waiting:
                    self._drop_outdated()
                    return

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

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

    def _add(self, file: File) -> int:
        signature, origin = file.signature, self.listing.origin(file)
        if is_stored(self.db, file):
            return 0
        document, size = origins.read_origin(self.listing.catalog.hub, origin)
        lead_kind = Kind.NOTE if isinstance(origin, Note) else Kind.LEAD
        places: list[Place] = []
        digests = b""
        for number, (question, answer, _model) in enumerate([Exchange("", document.lead), *document.exchanges]):
            self.give_way()
            if len(self.new) > PASSAGES_PER_WRITE:
                self._write_passages()
            identity = f"{self.listing.mask_secrets} {0 if number else lead_kind} {question}\0{answer}"
            digests += (digest := hashlib.blake2b(identity.encode(errors="replace"), digest_size=DIGEST).digest())
            if digest in self.reusable:
                places += _renumbered(self.reusable[digest], number)
            elif number:
                places += self._place(exchange_passages(number, self._prepare(question), self._prepare(answer)))
            else:
                places += self._place([Passage(0, lead_kind, *part) for part in cut(self._prepare(answer))])
        self.written.append(blob := np.array(places, PLACE).tobytes())
        facts = json.dumps(origin.path), self._title(document), self._prepare(document.branch), size
        self.db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", [signature, *facts, blob, digests])
        return size + 1000

    def _prepare(self, text: str) -> str:
        return text and origins.prepare(text.replace("\0", "\ufffd"), mask_secrets=self.listing.mask_secrets)

    def _title(self, document: Document) -> str:
        """Prepared before it is cut short, since half a secret may not look like one."""
        return Document(lead=self._prepare(document.opening[:4000])).title

    def _place(self, passages: list[Passage]) -> Iterator[Place]:
        for at, passage in enumerate(passages):
            number, kind, text, joint = passage
            chunks = chunks_of(text)
            cues = cues_in(text, chunks)
            if kind in BY_USER:
                cues |= user_cues_in(text, opens_message=at == 0 and kind is Kind.USER)
            key = int(passage.id, 16) - (1 << 63)
            if key not in self.new:
                known = self.db.execute("SELECT row FROM passages WHERE id=?", [key]).fetchone()
                if not known:
                    self.last_row += 1
                    self.new[key] = self.last_row, text, _terms(text, chunks, cues)
            row = self.new[key][0] if key in self.new else known[0]
            yield row, number, min(weight(text), 0xFFFF), kind, cues, JOINTS.index(joint)

    def _write_passages(self) -> None:
        """Together: FTS5 writes out what it has gathered whenever another table is written."""
        new, self.new = self.new, {}
        self.db.executemany(
            "INSERT INTO passages VALUES (?, ?, ?)", [(row, key, text) for key, (row, text, _) in new.items()]
        )
        self.db.executemany(
            "INSERT INTO terms (rowid, words) VALUES (?, ?)", [(row, terms) for row, _, terms in new.values()]
        )

    def _drop_outdated(self) -> None:
        self.db.executemany("DELETE FROM files WHERE signature=?", [[signature] for signature in self.outdated])
        unused = set(_rows([blob for blob, _ in self.outdated.values()]).tolist())
        for blob in self.written if unused else ():
            unused.difference_update(_rows([blob]).tolist())
        if unused:
            in_use = _rows([blob for (blob,) in self.db.execute("SELECT places FROM files")])
            unused.difference_update(in_use[np.isin(in_use, list(unused), kind="table")].tolist())
        for row in sorted(unused):
            [(text,)] = self.db.execute("DELETE FROM passages WHERE row=? RETURNING text", [row])
            # FTS5 keeps no copy of the terms, so it must be told them again.
            self.db.execute("INSERT INTO terms (terms, rowid, words) VALUES ('delete', ?, ?)", [row, index_terms(text)])


def stored_signatures(db: sqlite3.Connection) -> set[int]:
    return set(json.loads(db.execute("SELECT json_group_array(signature) FROM files").fetchone()[0]))


def is_stored(db: sqlite3.Connection, file: File) -> bool:
    return db.execute("SELECT 1 FROM files WHERE signature=?", [file.signature]).fetchone() is not None


def index_terms(text: str) -> str:
    return _terms(text, chunks := chunks_of(text), cues_in(text, chunks))


def _terms(text: str, chunks: list[str], cues: int) -> str:
    return terms_of(chunks) + edit_terms(text) + (retired_terms(text) if cues & CHANGE else "")


def _renumbered(blob: bytes, number: int) -> list[Place]:
    places = np.frombuffer(blob, PLACE).copy()
    places["number"] = number
    return cast(list[Place], places.tolist())


def _rows(blobs: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(blobs), PLACE)["row"]
