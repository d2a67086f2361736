"""Saves the turns whose end a harness reports too early, or not at all."""

import time
from dataclasses import replace
from typing import NamedTuple

from memorydash.dialog.messages import Log
from memorydash.errors import Refusal
from memorydash.workspaces.session import Session

ANSWER_PATIENCE = 1  # seconds; Claude Code was measured to write its answer within an eighth of one
SETTLED = 2  # seconds that a log must have rested after its turn, so that the harness's own report comes first
ABANDONED = 600  # seconds after which a turn that has not ended is saved as far as it has got


class Watch(NamedTuple):
    session: Session
    messages: int  # how many of its log's have been dealt with
    since: float


_watches: dict[str, Watch] = {}  # by session id


def expect_turn(session: Session) -> None:
    """At a prompt. After an interrupt or an error of the model, nobody will tell us that its turn is over."""
    if not session.home.harness.reports_every_turn:
        earlier = _watches.get(session.id)
        _watches[session.id] = Watch(session, earlier.messages if earlier else _count(session), time.time())


def await_answer(session: Session, answer: str) -> Session:
    """At a turn's end, before it is saved. What reaches the log later than this is made up by `overdue`."""
    if session.home.harness.reports_every_turn:
        return session
    give_up = time.monotonic() + ANSWER_PATIENCE
    while answer.strip() and not _ends_with(_log_of(session), answer) and time.monotonic() < give_up:
        time.sleep(0.02)
        session = session if session.log_path else session.found_again()
    _watches[session.id] = Watch(session, _count(session), time.time())
    return session


def overdue() -> list[Session]:
    """The sessions that have a finished turn which nobody reported. Each is returned once."""
    sessions = []
    for watch in list(_watches.values()):
        session = watch.session
        path = session.home.find_log(session.id)
        rested = time.time() - max(watch.since, path.stat().st_mtime if path else 0)
        log = _log_of(replace(session, log_path=path)) if rested >= SETTLED else None
        has_more = log is not None and len(log.messages) > watch.messages
        if rested >= ABANDONED or (log and has_more and not log.is_mid_turn):
            if _watches.get(session.id) is watch:
                del _watches[session.id]
            sessions += [session] if has_more else []
    return sessions


def _ends_with(log: Log | None, answer: str) -> bool:
    last = log.messages[-1] if log and log.messages else None
    return bool(last and not last.from_user and last.text and answer.strip().endswith(last.text.strip()))


def _count(session: Session) -> int:
    return len(log.messages) if (log := _log_of(session)) else 0


def _log_of(session: Session) -> Log | None:
    try:
        return session.read_log()
    except Refusal, OSError:  # a save will say why
        return None
