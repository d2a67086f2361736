"""Makes up the saves that failed or that the server never heard of."""

import json
import logging
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from django.conf import settings
from django.db import connection

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.harnesses.dsh.homes import find_log
from memorydash.models import SaveState, Session
from memorydash.saving.outcome import Outcome
from memorydash.saving.save import By, save
from memorydash.workspaces.workspace import Caller

logger = logging.getLogger(__name__)
_retrying = threading.Lock()


def end_turn(caller: Caller) -> Outcome:
    """Save this session, and if that works, the workspace's other pending ones behind the answer."""
    outcome = save(caller, By.TURN)
    if outcome.saved:
        stuck = Session.objects.filter(state=SaveState.PENDING, workspace__sessions=caller.session_id)
        others = [Caller.of(session) for session in stuck.exclude(detail="")]
        if others and _retrying.acquire(blocking=False):
            threading.Thread(target=_retry, args=[others], name="catch-up").start()
    return outcome


def catch_up(before: datetime) -> None:
    """Every known session whose log has changed since it was last dealt with. One that has been
    heard from since `before` is in the middle of a turn, and will report its end."""
    for session in list(Session.objects.filter(active__lt=before).order_by("active")):
        log = find_log(session.dsh_home, session.id)
        if log and (session.state == SaveState.PENDING or log.stat().st_size != session.log_size):
            _save_each([Caller.of(session)])


def save_missed(older_than: float = 0) -> None:
    """The plugin leaves a note at each turn's end, and takes it away once the server has answered."""
    for note in sorted(settings.STATE_DIR.glob("missed/*.json")):
        with suppress(FileNotFoundError):
            if time.time() - note.stat().st_mtime >= older_than:
                with suppress(ValueError, TypeError):  # cut short
                    _save_each([Caller(**json.loads(note.read_bytes()))])
                note.unlink()


def _retry(callers: list[Caller]) -> None:
    try:
        _save_each(callers)
    finally:
        connection.close()
        _retrying.release()


def _save_each(callers: Iterable[Caller]) -> None:
    for caller in callers:
        try:
            with storage_errors_as_refusals():
                save(caller, By.TURN)
        except Refusal as refusal:
            logger.info("Still pending: %s", refusal)
