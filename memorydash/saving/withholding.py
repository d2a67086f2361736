"""Finds what must not be saved unless a person puts it back."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from memorydash.curation.draft import Withheld
from memorydash.dialog.messages import Log
from memorydash.dialog.pairing import Dialog
from memorydash.errors import Refusal
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import find_workspace

GENERATIONS = 20


def withheld_in(session: Session, dialog: Dialog, inherited: int = 0) -> dict[str, Withheld]:
    """`inherited` is how many of the first exchanges belong to a saved session that this one was forked from."""
    here = session.workspace

    @cache
    def is_elsewhere(cwd: str) -> bool:
        if cwd == dialog.log.cwd or not os.path.isdir(cwd):
            return False
        there = find_workspace(cwd, here.home, here.asked_hub)
        has_own_hub = there.hub not in (None, here.hub) and not there.needs_consent
        return has_own_hub or not set(there.pauses) <= set(here.pauses)

    def is_paused(time: float) -> bool:
        return any(start < time + 0.001 and time < end - 0.001 for start, end in here.pauses)  # the log has whole ms

    withheld = {}
    for number, logged in enumerate(dialog.exchanges):
        paused = [at for at, message in enumerate((logged.question, *logged.answers)) if is_paused(message.time)]
        if paused:
            withheld[logged.id] = Withheld("paused", paused[-1])
        elif number < inherited:
            withheld[logged.id] = Withheld("inherited", len(logged.answers))
        elif is_elsewhere(logged.last.cwd):
            withheld[logged.id] = Withheld("elsewhere", len(logged.answers))
    return withheld


def ancestors_of(session: Session, log: Log) -> Iterator[tuple[str, int]]:
    """The session that this one was forked from, then its parent, each with how many exchanges came from it."""
    inherited = log.messages[: log.inherited]
    for _generation in range(GENERATIONS):
        if not log.header.parent:
            return
        yield log.header.parent, sum(message.from_user for message in inherited)
        if not (path := session.home.find_log(log.header.parent)):
            return
        with suppress(Refusal):
            log = session.home.harness.read_log(path)
            inherited = inherited[: log.inherited]
