"""Indexes many files in several processes. That is quicker, and leaves the server its time and its memory."""

import gc
import os
import pickle
import sys
import threading
from collections.abc import Collection
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

import django

from memorydash.programs import PYTHON
from memorydash.search import terms
from memorydash.search.origins import File, Listing
from memorydash.search.store import Update, connect

MANY_FILES = 100
MOST_PROCESSES = 4  # more would only wait for their turn to write
CHUNKS_KEPT = 150_000


def index_many(path: Path, listing: Listing, files: Collection[File]) -> None:
    """Whatever this leaves undone, the caller indexes, and so meets the error itself."""
    if len(files) < MANY_FILES:
        return
    ordered, count = sorted(files), min(os.cpu_count() or 1, MOST_PROCESSES)
    with suppress(OSError), ExitStack() as stack:
        command = [*PYTHON, __name__]
        workers = [
            stack.enter_context(Popen(command, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL)) for _ in range(count)
        ]
        for number, worker in enumerate(workers):
            assert worker.stdin
            pickle.dump((path, listing, ordered[number::count]), worker.stdin)
            worker.stdin.flush()
        for worker in workers:
            worker.wait()


def _work() -> None:
    django.setup()
    path, listing, files = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.nice(5)
    gc.set_threshold(100_000)
    terms.keep_chunks(CHUNKS_KEPT)
    with closing(connect(path)) as db:
        db.execute("PRAGMA cache_size=-16000")
        Update(db, listing, lambda: None).run(files, ())


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    _work()
