"""Indexes many sessions in several processes."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from memorydash.parallel import CORES, Send, in_other_processes
from memorydash.search import terms
from memorydash.search.origins import File, Listing
from memorydash.search.store import Update, connect

MANY_FILES = 100
CHUNKS_KEPT = 150_000


@contextmanager
def indexing_many(path: Path, listing: Listing, files: Collection[File]) -> Iterator[Callable[[], None]]:
    """Yields a function that waits for the processes. Notes, and whatever else they leave, are for the caller."""
    sessions = sorted(file for file in files if file.folder in listing.catalog.by_path)
    shares = [sessions[first::CORES] for first in range(CORES) if len(sessions) >= MANY_FILES]
    with in_other_processes([partial(_index, path, replace(listing, notes=()), share) for share in shares]) as finish:
        yield finish


def _index(path: Path, listing: Listing, files: list[File], _send: Send[None]) -> None:
    terms.keep_chunks(CHUNKS_KEPT)
    with closing(connect(path)) as db:
        db.execute("PRAGMA cache_size=-16000")
        Update(db, listing, lambda: None).run(files, ())
