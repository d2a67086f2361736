"""Indexes what is new between prompts, so that the next one finds the index ready."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.files import CLOCK_TICK, SECOND
from memorydash.giving.searching import searchable
from memorydash.search.index import index_of, update_index
from memorydash.search.origins import list_origins
from memorydash.workspaces.workspace import Workspace

_waiting: dict[Path, Workspace] = {}  # by hub
_lock = threading.Lock()
work_waits = threading.Event()


def index_now(workspace: Workspace) -> None:
    if workspace.settings.recall_share:
        update_index(*searchable(workspace), mask_secrets=workspace.settings.mask_secrets)


@contextmanager
def indexing_meanwhile(workspace: Workspace) -> Iterator[Callable[[], None]]:
    """Yields a function that has other processes start to index. The block's end waits for them."""
    waits: list[Callable[[], None]] = []

    def start() -> None:
        time.sleep(2 * CLOCK_TICK / SECOND)  # a file that was written in the last instant would be indexed twice
        with suppress(Refusal), storage_errors_as_refusals():  # `index_now` will mend or report it
            listing = list_origins(*searchable(workspace), mask_secrets=workspace.settings.mask_secrets)
            waits.append(processes.enter_context(index_of(listing.catalog.hub).head_start(listing)))

    with ExitStack() as processes:
        yield start if workspace.settings.recall_share else lambda: None
        for wait in waits:
            wait()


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
