"""Indexes what is new between prompts, so that the next one finds the index ready."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from django.db import connection

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.files import CLOCK_TICK, SECOND
from memorydash.giving.searching import searchable
from memorydash.search.index import index_of, update_index
from memorydash.workspaces.workspace import Workspace

_waiting: dict[Path, Workspace] = {}  # by hub
_lock = threading.Lock()
work_waits = threading.Event()


def index_now(workspace: Workspace) -> None:
    if workspace.settings.recall_share:
        update_index(*searchable(workspace), mask_secrets=workspace.settings.mask_secrets)


@contextmanager
def indexing_meanwhile(workspace: Workspace) -> Iterator[Callable[[], None]]:
    """Yields a function that starts indexing on another thread. The block's end waits for that, unless it failed."""

    def index() -> None:
        time.sleep(2 * CLOCK_TICK / SECOND)  # a file that was written in the last instant would be indexed twice
        # Whoever next asks the index will meet the same trouble, and report it.
        with suppress(Refusal), storage_errors_as_refusals(), closing(connection):
            index_now(workspace)

    thread = threading.Thread(target=index, name="indexing", daemon=True)
    yield thread.start
    if thread.is_alive():
        thread.join()


def index_soon(workspace: Workspace) -> None:
    if workspace.hub and workspace.gives_memory:
        with _lock:
            _waiting[workspace.hub] = workspace
        work_waits.set()


def index_waiting() -> None:
    work_waits.clear()
    while _waiting:
        with _lock:
            hub, workspace = _waiting.popitem()
        index_now(workspace)
        index_of(hub).pack_common_terms()
