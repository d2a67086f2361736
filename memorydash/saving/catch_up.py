"""Makes up the saves that failed or that the server never heard of."""

import json
import logging
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet
from django.utils import translation

from memorydash import models
from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.harnesses.registry import Home
from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome
from memorydash.saving.recording import record_refusal
from memorydash.saving.save import save_turn
from memorydash.saving.watching import await_answer, overdue
from memorydash.workspaces.caller import Caller
from memorydash.workspaces.session import Session, recorded_session
from memorydash.workspaces.workspace import Workspace

logger = logging.getLogger(__name__)
RETRY_EVERY = 60  # seconds
_retrying = threading.Lock()
_retried: dict[Path, int] = {}  # by hub


def end_turn(session: Session, answer: str = "") -> Outcome:
    """Save this session, whose turn the harness says ended with `answer`. If that works, retry the workspace's
    failed saves in the background."""
    outcome = save_turn(await_answer(session, answer))
    if outcome.saved:
        _start_retrying(_failed().filter(workspace__sessions=session.id))
    return outcome


def retry_if_due(workspace: Workspace) -> None:
    """While a person is looking, so that a failure is not shown for long after its cause has gone. The failed
    saves are tried again in the background when the hub's shape changes, and otherwise once a minute."""
    if workspace.hub:
        moment = hash((time.time() // RETRY_EVERY, *workspace.catalog().stamps.values()))
        if _retried.get(workspace.hub) != moment and _start_retrying(_failed().filter(workspace=workspace.record.pk)):
            _retried[workspace.hub] = moment


def retry_now(session: Session) -> None:
    """After a person has made or chosen a checkpoint, for want of which its save may have failed."""
    record_refusal(session, None)
    if _failed().filter(pk=session.id).exists():
        with _staying_pending(), translation.override(None):
            save_turn(session, is_late=True)


def catch_up(before: datetime) -> None:
    """Save every known session whose log has changed since it was last dealt with. One that has been
    heard from since `before` is in the middle of a turn, and will report its end."""
    for record in list(models.Session.objects.filter(active__lt=before).order_by("active")):
        log = Home.of(record.harness, record.home).find_log(record.id)
        if log and (record.state == SaveState.PENDING or log.stat().st_size != record.log_size):
            with _staying_pending():
                save_turn(recorded_session(record), is_late=True)


def save_unreported() -> list[Workspace]:
    """Returns the workspaces whose hubs have changed."""
    changed = []
    for session in overdue():
        with _staying_pending():
            if save_turn(found := session.found_again()).changed:
                changed.append(found.workspace)
    return changed


def save_missed(older_than: float = 0) -> None:
    """The plugin leaves a note at each turn's end, and takes it away once the server has answered."""
    for note in sorted(settings.STATE_DIR.glob("missed/*.json")):
        with suppress(FileNotFoundError):
            if time.time() - note.stat().st_mtime >= older_than:
                with _staying_pending(), suppress(ValueError, AttributeError):  # cut short
                    save_turn(Caller.parse(json.loads(note.read_bytes())).session(), is_late=True)
                note.unlink()


def _failed() -> QuerySet[models.Session]:
    return models.Session.objects.filter(state=SaveState.PENDING).exclude(detail="")


def _start_retrying(records: Iterable[models.Session]) -> bool:
    """False while another retry is running."""
    if not (failed := list(records)):
        return True
    if is_free := _retrying.acquire(blocking=False):
        threading.Thread(target=_retry, args=[failed], name="catch-up").start()
    return is_free


def _retry(records: Iterable[models.Session]) -> None:
    try:
        for record in records:
            with _staying_pending():
                save_turn(recorded_session(record), is_late=True)
    finally:
        connection.close()
        _retrying.release()


@contextmanager
def _staying_pending() -> Iterator[None]:
    """A save that fails has recorded its cause, and must not stop the others."""
    try:
        with storage_errors_as_refusals():
            yield
    except Refusal as refusal:
        logger.info("Still pending: %s", refusal)
