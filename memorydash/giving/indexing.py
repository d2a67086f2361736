"""Indexes what is new between prompts, so that the next one finds the index ready."""

import threading
from pathlib import Path

from memorydash.giving.searching import searchable
from memorydash.search.index import index_of, update_index
from memorydash.workspaces.workspace import Workspace

_waiting: dict[Path, Workspace] = {}  # by hub
_lock = threading.Lock()
work_waits = threading.Event()


def index_now(workspace: Workspace) -> None:
    if workspace.settings.recall_share:
        update_index(*searchable(workspace), mask_secrets=workspace.settings.mask_secrets)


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
