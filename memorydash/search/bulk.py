"""Indexes many sessions in several processes."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from memorydash.parallel import CORES, Send, in_other_processes
from memorydash.search import terms
from memorydash.search.origins import File, Listing
from memorydash.search.store import Update, connect

MANY_FILES = 100
CHUNKS_KEPT = 150_000


def index_many(path: Path, listing: Listing, files: Collection[File]) -> None:
    """Notes, and whatever else this leaves undone, are for the caller to index."""
    sessions = sorted(file for file in files if file.folder in listing.catalog.by_path)
    if len(sessions) >= MANY_FILES:
        jobs = [partial(_index, path, replace(listing, notes=()), sessions[first::CORES]) for first in range(CORES)]
        with in_other_processes(jobs) as finish:
            finish()


def _index(path: Path, listing: Listing, files: list[File], _send: Send[None]) -> None:
    terms.keep_chunks(CHUNKS_KEPT)
    with closing(connect(path)) as db:
        db.execute("PRAGMA cache_size=-16000")
        Update(db, listing, lambda: None).run(files, ())
