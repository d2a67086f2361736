"""What the server does between requests."""

import logging
import threading
import time
from collections.abc import Callable

from django.db import connection

from memorydash.dialog.secret_rules import scanner
from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.giving.indexing import index_soon, index_waiting, work_waits
from memorydash.giving.receipts import forget_old_texts
from memorydash.maps.pool import pool
from memorydash.saving.catch_up import catch_up, save_missed, save_unreported
from memorydash.server.connections import refresh_plugins
from memorydash.server.heap import return_free_memory
from memorydash.server.process import this_server
from memorydash.sharing.upkeep import look_after_hubs
from memorydash.workspaces import configuration
from memorydash.workspaces.pauses import copy_into_projects

CHORES_DELAY = 0.25  # seconds left to the request that started the server
INDEXING_DELAY = 0.1  # seconds left to a request that follows a save
MISSED_AFTER = 20  # seconds after which a save that a hook noted, and never saw done, is made up
logger = logging.getLogger(__name__)


def keep_house(idle_exit: float | None) -> None:
    def end_if_idle() -> None:
        if idle_exit and time.monotonic() - this_server.last_request > idle_exit:
            this_server.end()

    if this_server.ending.wait(CHORES_DELAY):
        return
    threading.Thread(target=_keep_indexing, name="indexing", daemon=True).start()
    _run(refresh_plugins, copy_into_projects, scanner, save_missed, lambda: catch_up(this_server.began))
    _run(look_after_hubs)
    seconds = 0
    while not this_server.ending.wait(1):
        _run(_tidy_pool, end_if_idle)
        if (seconds := seconds + 1) % 3 == 0:
            _run(_save_unreported)
        if seconds % 10 == 0:
            _run(lambda: save_missed(MISSED_AFTER), forget_old_texts, return_free_memory)
    connection.close()


def _keep_indexing() -> None:
    """On a thread of its own, since a large hub's first indexing takes minutes."""
    while work_waits.wait() and not this_server.ending.wait(INDEXING_DELAY):
        _run(index_waiting)


def _save_unreported() -> None:
    for workspace in save_unreported():
        index_soon(workspace)


def _tidy_pool() -> None:
    settings = configuration.current().configuration
    pool.tidy(size=settings.pool_size, idle=settings.map_idle_time)


def _run(*chores: Callable[[], object]) -> None:
    for chore in chores:
        try:
            with storage_errors_as_refusals():
                chore()
        except Refusal as refusal:
            logger.warning("%s", refusal)
        except Exception:
            logger.exception("A chore failed, and the server goes on")
