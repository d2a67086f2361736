"""One hub's full-text index.

A file's entry is keyed by the file's stamp, and every question starts from the stamps on disk. An entry
for text that has since changed is therefore never looked at, and the index cannot give a stale answer.
"""

import hashlib
import logging
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import batched, islice
from pathlib import Path

from cachetools import LRUCache
from django.conf import settings

from memorydash.errors import Refusal
from memorydash.files import decode, stamp
from memorydash.hub.catalog import Checkpoint, SavedSession
from memorydash.hub.contents import read_bytes
from memorydash.hub.document import parse
from memorydash.search.passages import passages
from memorydash.search.terms import index_terms

FORMAT = 1  # raise it when terms or passages change
# A row holds this many passages, a line of distinct terms each. Rows are thus of like size however long
# a session is, and a term's count in the index is the number of passages that have it.
BLOCK = 32
SHIFT = 20  # a row's id is its file's id, then the number of its first passage
SCHEMA = f"""
    PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST; PRAGMA cache_size=-400;
    CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, signature INTEGER UNIQUE, passages INTEGER);
    CREATE VIRTUAL TABLE IF NOT EXISTS blocks USING fts5(terms, tokenize="ascii tokenchars '_'");
    CREATE VIRTUAL TABLE IF NOT EXISTS vocabulary USING fts5vocab(blocks, row);
    PRAGMA user_version={FORMAT};
"""

type Files = dict[int, tuple[Checkpoint, str]]  # by signature
logger = logging.getLogger(__name__)


def files_in(checkpoints: Iterable[Checkpoint]) -> Files:
    found: Files = {}
    for checkpoint in checkpoints:
        with suppress(OSError):
            folder = os.open(checkpoint.path, os.O_RDONLY)
            found.update({hash(stamp(file, folder)): (checkpoint, file) for file in checkpoint.files})
            os.close(folder)
    return found


class Index:
    def __init__(self, hub: Path) -> None:
        self.hub = hub
        self.path: Path = settings.STATE_DIR / "index" / f"{hashlib.sha256(bytes(hub)).hexdigest()[:24]}.sqlite3"
        self.ids: dict[int, int] = {}  # signature -> file id
        self.signatures: dict[int, int] = {}  # file id -> signature
        self.passage_count = 0
        self.lock = threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._building = threading.Lock()

    def using[T](self, work: Callable[[], T]) -> T:
        """Run something that needs the index, on a new one if this one turns out to be damaged."""
        try:
            return self._open(work)
        except sqlite3.DatabaseError as error:
            logger.warning("Rebuilding the search index of %s: %s", self.hub, error)
            with self.lock:
                self.close()
                for suffix in ("", "-wal", "-shm"):
                    Path(f"{self.path}{suffix}").unlink(missing_ok=True)
            return self._open(work)

    def missing(self, files: Files) -> Files:
        return {signature: files[signature] for signature in sorted(files.keys() - self.ids.keys())}

    def add(self, files: Files) -> None:
        """In batches, so that others can use the index meanwhile and share the work."""
        for batch in batched(files.items(), 100):
            fresh = [(sign, self._lines(SavedSession(*file))) for sign, file in batch if sign not in self.ids]
            with self.lock:
                added = {}
                with self.db:
                    for signature, lines in fresh:
                        if signature not in self.ids:
                            added[signature] = self._insert(signature, lines), len(lines)
                for signature, (file_id, count) in added.items():
                    self._note(signature, file_id, count)

    def add_in_background(self, files: Files) -> None:
        def build() -> None:
            try:
                self.using(lambda: self.add(files))
            except (OSError, sqlite3.Error):
                logger.exception("Cannot index %s", self.hub)
            finally:
                self._building.release()

        if self._building.acquire(blocking=False):
            threading.Thread(target=build, name="indexing", daemon=True).start()

    def wait_for_background(self) -> None:
        with self._building:
            pass

    def keep_only(self, files: Files) -> None:
        with self.lock:
            if gone := self.ids.keys() - files.keys():
                with self.db:
                    for file_id in (self.ids[signature] for signature in gone):
                        self.db.execute("DELETE FROM blocks WHERE rowid BETWEEN ? AND ?", _rows_of(file_id))
                        [count] = self.db.execute("DELETE FROM files WHERE id=? RETURNING passages", [file_id])
                        self.passage_count -= count[0]
                for signature in gone:
                    del self.signatures[self.ids.pop(signature)]

    def all_blocks(self, files: Files) -> Iterator[tuple[int, int, str]]:
        """Each as its file's signature, the number of its first passage, and its lines."""
        for signature in filter(self.ids.__contains__, files):
            query = "SELECT rowid, terms FROM blocks WHERE rowid BETWEEN ? AND ?"
            for row, terms in self.db.execute(query, _rows_of(self.ids[signature])).fetchall():
                yield signature, row % (1 << SHIFT), terms

    def best_blocks(self, files: Files, terms: Sequence[str], limit: int) -> Iterator[tuple[int, int, str]]:
        match = " OR ".join(f'"{term}"' for term in terms)
        ranked = self.db.execute("SELECT rowid FROM blocks WHERE blocks MATCH ? ORDER BY bm25(blocks)", [match])
        rows = list(islice((row for (row,) in ranked if self.signatures.get(row >> SHIFT) in files), limit))
        ranked.close()
        for row in rows:
            [(lines,)] = self.db.execute("SELECT terms FROM blocks WHERE rowid=?", [row])
            yield self.signatures[row >> SHIFT], row % (1 << SHIFT), lines

    def frequency(self, term: str) -> tuple[int, int]:
        """How many passages have the term, and how many blocks."""
        return self.db.execute("SELECT cnt, doc FROM vocabulary WHERE term=?", [term]).fetchone() or (0, 0)

    def completions(self, start: str) -> list[str]:
        """The term itself if it is known, and otherwise a few that begin with it."""
        rows = self.db.execute("SELECT term FROM vocabulary WHERE term >= ? AND term < ?", [start, f"{start}~"])
        first = rows.fetchone()
        return [start] if first in (None, (start,)) else [term for (term,) in (first, *rows.fetchmany(3))]

    @property
    def db(self) -> sqlite3.Connection:
        if self._db is None:
            raise sqlite3.DatabaseError("the index was closed")
        return self._db

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db, self.ids, self.signatures, self.passage_count = None, {}, {}, 0

    __del__ = close

    def _open[T](self, work: Callable[[], T]) -> T:
        with self.lock:
            if self._db is None:
                self.path.parent.mkdir(exist_ok=True)
                self._db = sqlite3.connect(self.path, check_same_thread=False)
                if self._db.execute("PRAGMA user_version").fetchone()[0] not in (0, FORMAT):
                    raise sqlite3.DatabaseError("it has another format")
                self._db.executescript(SCHEMA)
                for row in self._db.execute("SELECT signature, id, passages FROM files"):
                    self._note(*row)
        return work()

    def _note(self, signature: int, file_id: int, count: int) -> None:
        self.ids[signature], self.signatures[file_id] = file_id, signature
        self.passage_count += count

    def _insert(self, signature: int, lines: list[str]) -> int:
        [(file_id,)] = self.db.execute("INSERT INTO files VALUES (NULL, ?, ?) RETURNING id", [signature, len(lines)])
        rows = [((file_id << SHIFT) + at, "\n".join(lines[at : at + BLOCK])) for at in range(0, len(lines), BLOCK)]
        self.db.executemany("INSERT INTO blocks (rowid, terms) VALUES (?, ?)", rows)
        return int(file_id)

    def _lines(self, session: SavedSession) -> list[str]:
        try:
            document = parse(decode(read_bytes(self.hub, session)))
        except Refusal:
            return []
        return [f" {' '.join(index_terms(passage.text))} " for passage in passages(document)]


def _rows_of(file_id: int) -> tuple[int, int]:
    return file_id << SHIFT, ((file_id + 1) << SHIFT) - 1


_indexes: LRUCache[tuple[Path, Path], Index] = LRUCache(8)
_lock = threading.Lock()


def index_of(hub: Path) -> Index:
    with _lock:
        key = settings.STATE_DIR, hub
        if key not in _indexes:
            _indexes[key] = Index(hub)
        return _indexes[key]
