"""Is this session saved?"""

import time
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from memorydash import models
from memorydash.dialog.messages import Log
from memorydash.errors import NoLog, Refusal, storage_errors_as_refusals
from memorydash.models import SaveState
from memorydash.saving.outcome import OBSTACLES, Outcome, why_not_automatic
from memorydash.saving.preview import preview_save
from memorydash.saving.watching import ABANDONED
from memorydash.workspaces.session import Session


@dataclass(frozen=True)
class SaveStatus:
    state: SaveState  # if the file lacks newer turns, the state of those
    outcome: Outcome | None = None
    when: datetime | None = None
    failure: str = ""  # why it is pending
    refused: str = ""  # why the last save that someone asked for failed
    awaits_save: bool = False  # nothing is in the way, but no save is coming either

    @property
    def of_the_rest(self) -> str:
        """The label for the unsaved turns of a session that has a file, where "Not saved" would mislead."""
        sentences = {
            SaveState.SAVED: "",
            SaveState.NEW: _("The rest is not saved yet"),
            SaveState.PAUSED: _("The rest waits: the workspace is paused"),
            SaveState.OFF: _("The rest waits: saving after every turn is off"),
            SaveState.SHARED: _("The rest waits: the hub is shared with other projects"),
        }
        return sentences.get(self.state, str(self.state.label))


def save_status(session: Session) -> SaveStatus:
    record = models.Session.objects.filter(pk=session.id).first()
    when, failure, refused = (record.saved, record.detail, record.refused) if record else (None, "", "")
    try:
        with storage_errors_as_refusals():
            preview = preview_save(session)
    except NoLog:
        return SaveStatus(why_not_automatic(session.workspace) or SaveState.NEW, refused=refused)
    except Refusal as refusal:
        return SaveStatus(SaveState.PENDING, failure=str(refusal))
    if preview.state is not SaveState.PENDING:
        return SaveStatus(preview.state, preview.outcome, when, refused=refused)
    if record and _is_coming(record, preview.dialog.log):
        return SaveStatus(SaveState.PENDING, preview.outcome, when, failure, refused)
    return SaveStatus(SaveState.NEW, preview.outcome, when, refused=refused, awaits_save=True)


def _is_coming(record: models.Session, log: Log) -> bool:
    """Whether a save is being tried, or a turn is under way whose end will bring one."""
    if record.state == SaveState.PENDING:
        return True
    spoken = log.messages[-1].time if log.messages else 0
    was_turned_down = record.state in OBSTACLES and spoken <= record.active.timestamp()
    return log.size != record.log_size and time.time() - spoken < ABANDONED and not was_turned_down
