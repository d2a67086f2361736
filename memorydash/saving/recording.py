"""Notes in the database how a session's save went, for Home, the header and later retries."""

from datetime import datetime
from typing import NamedTuple

from memorydash import models
from memorydash.dialog.masking import mask_outgoing
from memorydash.dialog.messages import Log
from memorydash.errors import Refusal
from memorydash.hub.normalise import storable
from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome
from memorydash.wordings import in_english
from memorydash.workspaces.records import if_database_allows, record_if_unknown, record_session
from memorydash.workspaces.session import Session


class Known(NamedTuple):
    workspace: str = ""  # its path
    saved_size: int = 0  # of its log, if its last save worked
    active: datetime = datetime.min


def known_sessions() -> dict[str, Known]:
    rows = models.Session.objects.values_list("id", "workspace__path", "state", "log_size", "active")
    return {name: Known(path, size if state == SaveState.SAVED else 0, time) for name, path, state, size, time in rows}


def record_pending(session: Session, failure: Refusal | None = None) -> None:
    """An earlier failure stays on record during the next attempt."""
    fields = {"detail": in_english(str(failure))} if failure else {}
    with if_database_allows():
        record_session(session, state=SaveState.PENDING, **fields)


def record_refusal(session: Session, refusal: Refusal | None) -> None:
    """Of a save that someone asked for, until a later one works. It may quote what they typed."""
    cause = mask_outgoing(in_english(str(refusal)), secrets=session.workspace.settings.mask_secrets) if refusal else ""
    with if_database_allows():
        models.Session.objects.filter(pk=session.id).update(refused=storable(cause))


def record_outcome(session: Session, log: Log, outcome: Outcome, **fields: object) -> None:
    fields |= {"state": outcome.state, "detail": "", "log_size": log.size, "title": outcome.title}
    fields |= {"refused": ""} if outcome.changed else {}
    with if_database_allows():
        record_session(session, **fields, **({"saved": datetime.now()} if outcome.saved else {}))


def record_decision(session: Session, title: str) -> None:
    """A decision about what is not saved yet changes no file that open tabs watch, so they go by `active`."""
    with if_database_allows():
        record_if_unknown(session)
        record_session(session, title=title)
