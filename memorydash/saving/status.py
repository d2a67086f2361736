"""Is this session saved?"""

from dataclasses import dataclass
from datetime import datetime

from memorydash import models
from memorydash.errors import NoLog, Refusal, storage_errors_as_refusals
from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome, why_not_automatic
from memorydash.saving.preview import preview_save
from memorydash.workspaces.session import Session


@dataclass(frozen=True)
class SaveStatus:
    state: SaveState
    outcome: Outcome | None = None
    when: datetime | None = None
    failure: str = ""


def save_status(session: Session) -> SaveStatus:
    when, failure = models.Session.objects.filter(pk=session.id).values_list("saved", "detail").first() or (None, "")
    try:
        with storage_errors_as_refusals():
            preview = preview_save(session)
    except NoLog:
        return SaveStatus(why_not_automatic(session.workspace) or SaveState.NEW)
    except Refusal as refusal:
        return SaveStatus(SaveState.PENDING, failure=str(refusal))
    return SaveStatus(preview.state, preview.outcome, when, failure if preview.state is SaveState.PENDING else "")
