"""Packs the hubs' git objects in the background. Until then, each save keeps a whole copy of its session."""

import logging
import threading
import time
from pathlib import Path

from memorydash.errors import Refusal
from memorydash.hub.git import Git, GitError, wait_for
from memorydash.hub.leftovers import clear_partial_objects
from memorydash.presence import exists

MOST_LOOSE_KIB = 3072
PAUSE = 0.25  # seconds between looks
RETRY_AFTER = 600
COUNT_TIMEOUT = 60
# Unlike `git gc`, this drops no object, expires no reflog and takes no lock that a save needs.
REPACK = ("repack", "--geometric=2", "-d", "-l", "-n", "-q", "--no-write-bitmap-index", "--threads=1")

logger = logging.getLogger(__name__)
_written: set[Path] = set()


def note_written(hub: Path) -> None:
    _written.add(hub)


def keep_packed(ending: threading.Event) -> None:
    """Runs until `ending` is set, and then leaves no git behind."""
    not_before: dict[Path, float] = {}
    while not ending.wait(PAUSE):
        while _written and not ending.is_set():
            hub = _written.pop()
            try:
                if time.monotonic() >= not_before.get(hub, 0) and exists(hub):
                    _pack_if_needed(Git(hub, COUNT_TIMEOUT), ending)
            except (Refusal, OSError) as error:
                not_before[hub] = time.monotonic() + RETRY_AFTER
                logger.warning("%s could not be packed: %s", hub, error)


def _pack_if_needed(git: Git, ending: threading.Event) -> None:
    loose_kib = int(git.text("count-objects").split()[2])  # "12 objects, 48 kilobytes"
    if loose_kib < MOST_LOOSE_KIB:
        return
    try:
        with git.start(*REPACK, "--window-memory=64m") as child:
            errors = wait_for(child, ending.is_set)
        if errors is not None and child.returncode:
            raise GitError("repack", errors)
    finally:
        clear_partial_objects(git.hub)
