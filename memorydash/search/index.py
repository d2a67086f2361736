"""One hub's index, kept in step with the files.

A question first learns what has changed on disk, and its answer is given only if the files that it quotes have not.
"""

import hashlib
import logging
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

from django.conf import settings

from memorydash.caching import Cache
from memorydash.files import stamp
from memorydash.hub.catalog import Catalog
from memorydash.parallel import from_another_process
from memorydash.search.bulk import indexing_many
from memorydash.search.common_terms import needs_packing, pack, store_packed
from memorydash.search.origins import File, Listing, NotesFile, list_origins
from memorydash.search.store import Update, connect, is_stored, stored_signatures
from memorydash.search.survey import Survey
from memorydash.search.terms import forget_words
from memorydash.search.view import View

INDEXED_AT_ONCE = 600_000  # bytes; more is indexed in the background
PATIENCE = 0.3  # seconds that prompts wait for that: enough for a long session that has only grown
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)

logger = logging.getLogger(__name__)


class Index:
    def __init__(self, hub: Path) -> None:
        self.path: Path = settings.STATE_DIR / "index" / f"{hashlib.sha256(bytes(hub)).hexdigest()[:24]}.sqlite3"
        self._reading, self._writing = threading.RLock(), threading.Lock()
        self._db: sqlite3.Connection | None = None
        self._close_db: Callable[[], object] = lambda: None
        self._inode = self._version = 0
        self._survey = Survey()
        self._view: View | None = None
        self._missing: set[File] = set()  # on disk, and not in the index
        self._doubted: set[int] = set()  # signatures in the index that the last look did not find on disk
        self._patient_until = 0.0

    def ask[T](self, listing: Listing, question: Callable[[View], T], *, wait: bool) -> T:
        """Unless told to wait, a question may see only a part of a hub that is still being indexed."""
        try:
            return self._ask(listing, question, wait)
        except sqlite3.DatabaseError as error:
            if _kind_of(error) not in DAMAGE:
                raise
            logger.warning("Rebuilding the search index of %s: %s", listing.catalog.hub, error)
            self.erase()
            return self._ask(listing, question, wait)

    def head_start(self, listing: Listing) -> AbstractContextManager[Callable[[], None]]:
        """If many sessions are missing, other processes index them during the block."""
        with self._looking(listing, thorough=False):
            return indexing_many(self.path, listing, set(self._missing))

    def pack_common_terms(self) -> None:
        """Another process reads, so that no question is slowed. The view's connection writes, so that it is kept."""
        with self._reading:
            if not self._db or not needs_packing(db := self._connection()):
                return
        with closing(from_another_process(partial(pack, self.path))) as batches, _unless_busy():
            for batch in batches:
                with self._reading:
                    if self._db is not db:  # erased meanwhile
                        return
                    store_packed(db, batch)

    def erase(self) -> None:
        with self._writing, self._reading:
            self.close()
            forget_words()
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def close(self) -> None:
        self._close_db()
        self._db = self._view = None

    def _ask[T](self, listing: Listing, question: Callable[[View], T], wait: bool, *, thorough: bool = False) -> T:
        """Looks twice if much must be indexed in between. Starts again if the answer quotes a file that changed."""
        for is_last_look in (False, True):
            with self._looking(listing, thorough) as view:
                if is_last_look or not (self._missing or self._doubted):
                    answer = question(view)
                    if thorough or self._survey.confirms(listing, (view.files[file] for file in view.quoted)):
                        return answer
                    break
                missing, doubted = set(self._missing), set(self._doubted)
            self._update_apart(listing, missing, doubted, wait)
        return self._ask(listing, question, wait, thorough=True)

    @contextmanager
    def _looking(self, listing: Listing, thorough: bool) -> Iterator[View]:
        """The view, in one transaction, with whatever could be indexed at once."""
        with self._reading:
            db = self._connection()
            try:
                db.execute("BEGIN")
                view, gone = self._compare(db, listing, thorough)
                if self._missing or self._doubted:
                    self._update_at_once(db, listing)
                    if self._others_have_written(db):
                        self._view = None
                        view, gone = self._compare(db, listing, thorough)
                self._follow(view, gone)
                view.listing, view.complete, view.quoted = listing, not self._missing, set()
                yield view
            except BaseException:
                self._view = None  # it may be half changed
                raise
            finally:
                db.rollback()

    def _connection(self) -> sqlite3.Connection:
        if self._db is None or not (now := stamp(self.path)) or now[0] != self._inode:
            self.close()
            self._db, self._inode = connect(self.path), self.path.stat().st_ino
            self._close_db = weakref.finalize(self, self._db.close)  # at the latest when the program ends
            self._db.execute("PRAGMA busy_timeout=50")  # a question never waits long for another's write
        return self._db

    def _others_have_written(self, db: sqlite3.Connection) -> bool:
        before, [(self._version,)] = self._version, db.execute("PRAGMA data_version")
        return bool(before != self._version)

    def _compare(self, db: sqlite3.Connection, listing: Listing, thorough: bool) -> tuple[View, set[File]]:
        """Notes what the index lacks or has too much. Returns the files that must leave the view."""
        if self._others_have_written(db) or not self._view:
            self._view = View(db, listing)
            self._survey.forget()
            _gone, self._missing = self._survey.changes(listing)
            self._doubted = stored_signatures(db).difference(file.signature for file in self._missing)
            self._follow(self._view, set())
            return self._view, set()
        gone, come = self._survey.changes(listing, thorough=thorough)
        self._missing = self._missing - gone | come
        self._doubted.update(file.signature for file in gone)
        self._doubted.difference_update(file.signature for file in come)  # as when a checkpoint is renamed
        return self._view, gone

    def _follow(self, view: View, gone: set[File]) -> None:
        """The missing files that the index has by now join the view."""
        indexed = {file for file in self._missing if is_stored(view.db, file)}
        view.follow(gone, indexed)
        self._missing -= indexed

    def _update_at_once(self, db: sqlite3.Connection, listing: Listing) -> None:
        """On the view's own connection, which is how the view can be kept. Not if another is writing."""
        if self._writing.locked() or not _is_little(listing, self._missing):
            return
        db.rollback()
        with _unless_busy():
            Update(db, listing, self._give_way).run(self._missing, self._doubted)
            self._doubted = set()
        db.execute("BEGIN")

    def _update_apart(self, listing: Listing, missing: set[File], doubted: set[int], wait: bool) -> None:
        def write() -> None:
            try:
                with closing(connect(self.path)) as db:
                    with indexing_many(self.path, listing, missing) as finish:
                        finish()
                    Update(db, listing, self._give_way).run(missing, doubted)
            finally:
                self._writing.release()

        def write_in_background() -> None:
            try:
                write()
            except OSError, sqlite3.Error:
                logger.exception("Cannot index %s", listing.catalog.hub)

        if not self._writing.acquire(timeout=-1 if wait else self._patience()):
            return
        self._patient_until = time.monotonic() + PATIENCE
        if wait:
            write()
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


def _kind_of(error: sqlite3.Error) -> int:
    """SQLite's primary code. An error without one is ours, about the index's format."""
    return int(getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)) & 0xFF


@contextmanager
def _unless_busy() -> Iterator[None]:
    """Gives up on a write while another process is writing."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if _kind_of(error) != sqlite3.SQLITE_BUSY:
            raise


def _is_little(listing: Listing, files: Collection[File]) -> bool:
    size = 0
    for file in files:
        with suppress(OSError):
            size += os.path.getsize(listing.origin(file).path) + 1000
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
