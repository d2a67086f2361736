"""One hub's index, kept in step with the files.

Every question starts from the stamps on disk, and sees only what was indexed under those stamps.
"""

import hashlib
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from django.conf import settings

from memorydash.caching import Cache
from memorydash.hub.catalog import Catalog
from memorydash.search.origins import Listing, NotesFile, Origin, list_origins
from memorydash.search.postings import Postings
from memorydash.search.store import Update, connect, stored_signatures
from memorydash.search.terms import forget_words
from memorydash.search.view import Entry, View

INDEXED_AT_ONCE = 600_000  # bytes; more is indexed in the background
PATIENCE = 0.3  # seconds that prompts wait for that: enough for a long session that has only grown
LOCK_TIMEOUT = 60

logger = logging.getLogger(__name__)


class Index:
    def __init__(self, hub: Path) -> None:
        self.path: Path = settings.STATE_DIR / "index" / f"{hashlib.sha256(bytes(hub)).hexdigest()[:24]}.sqlite3"
        self._reading, self._writing = threading.RLock(), threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._inode = self._version = 0
        self._entries: dict[int, Entry] = {}  # by signature
        self._view: View | None = None
        self._postings = Postings()
        self._patient_until = 0.0

    def ask[T](self, listing: Listing, question: Callable[[View], T], *, wait: bool) -> T:
        """Unless told to wait, a question may see only a part of a hub that is still being indexed."""
        try:
            return self._ask(listing, question, wait)
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL):
                raise
            logger.warning("Rebuilding the search index of %s: %s", listing.catalog.hub, error)
            self.erase()
            return self._ask(listing, question, wait)

    def erase(self) -> None:
        with self._writing, self._reading:
            self.close()
            forget_words()
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def __del__(self) -> None:
        if self._db:
            self._db.close()

    def close(self) -> None:
        if self._db:
            self._db.close()
        self._db, self._entries, self._view, self._version = None, {}, None, 0
        self._postings = Postings()

    def _ask[T](self, listing: Listing, question: Callable[[View], T], wait: bool) -> T:
        with self._reading, self._snapshot():
            if self._view and self._view.complete and self._view.listing == listing:
                return question(self._view)
            self._view = None  # not two in memory at once, nor one while indexing
            files = zip(listing.signatures, listing.origins, strict=True)
            missing = sorted((file for file in files if file[0] not in self._entries), key=lambda file: file[1].file)
            in_step = not missing and self._entries.keys() <= set(listing.signatures)
        if not in_step:
            self._update(listing, missing, wait)
        with self._reading, self._snapshot() as db:
            self._view = View(db, listing, self._entries, self._postings)
            return question(self._view)

    def _snapshot(self) -> sqlite3.Connection:
        """Begins a transaction, and catches up with what any connection has written."""
        if self._db is None or not self.path.exists() or self.path.stat().st_ino != self._inode:
            self.close()
            self._db, self._inode = connect(self.path, LOCK_TIMEOUT), self.path.stat().st_ino
        db = self._db
        db.rollback()
        db.execute("BEGIN")
        [(version,)] = db.execute("PRAGMA data_version")
        if version != self._version:
            query = "SELECT title, branch, weight, places FROM files WHERE signature=?"
            self._entries = {
                signature: self._entries.get(signature) or Entry(*db.execute(query, [signature]).fetchone())
                for signature in stored_signatures(db)
            }
            self._version, self._view = version, None
        return db

    def _update(self, listing: Listing, missing: list[tuple[int, Origin]], wait: bool) -> None:
        def write(timeout: float) -> None:
            try:
                with closing(connect(self.path, timeout)) as db:
                    Update(db, listing, self._give_way).run(missing)
            finally:
                self._writing.release()

        def write_much() -> None:
            write(LOCK_TIMEOUT)
            forget_words()

        def write_in_background() -> None:
            try:
                write_much()
            except (OSError, sqlite3.Error):
                logger.exception("Cannot index %s", listing.catalog.hub)

        if not self._writing.acquire(timeout=-1 if wait else self._patience()):
            return
        self._patient_until = time.monotonic() + PATIENCE
        if _is_little(missing):
            try:
                write(LOCK_TIMEOUT if wait else PATIENCE)
            except sqlite3.OperationalError as error:
                if wait or error.sqlite_errorcode != sqlite3.SQLITE_BUSY:  # another process is indexing
                    raise
        elif wait:
            write_much()
        else:
            thread = threading.Thread(target=write_in_background, name="indexing", daemon=True)
            thread.start()
            thread.join(self._patience())

    def _give_way(self) -> None:
        """A question that shared the interpreter with the indexing would take many times longer."""
        with self._reading:
            pass

    def _patience(self) -> float:
        return max(self._patient_until - time.monotonic(), 0)


def _is_little(files: list[tuple[int, Origin]]) -> bool:
    size = 0
    for _, origin in files:
        with suppress(OSError):
            size += os.path.getsize(origin.path) + 1000
        if size > INDEXED_AT_ONCE:
            return False
    return True


_indexes: Cache[tuple[Path, Path], Index] = Cache(4)
_creating = threading.Lock()


def index_of(hub: Path) -> Index:
    with _creating:
        return _indexes.get((settings.STATE_DIR, hub), lambda _index: True, lambda _old: Index(hub))


def update_index(catalog: Catalog, notes: Sequence[NotesFile] = (), *, mask_secrets: bool = True) -> None:
    """Indexes all that is new now, so that the next prompt finds it ready."""
    index_of(catalog.hub).ask(list_origins(catalog, notes, mask_secrets=mask_secrets), lambda _view: None, wait=True)


def erase_index(hub: Path) -> None:
    """Removes every trace of text, deleted text included. The next question builds the index again."""
    index_of(hub).erase()
