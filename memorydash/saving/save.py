"""Saves a session. The turn-end hook, mh_save, /mh-save and the Save button all come here."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from enum import Enum, auto
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.dialog.pairing import Dialog, read_dialog
from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.harnesses.dsh.homes import find_log
from memorydash.harnesses.dsh.log import read_log
from memorydash.hub.ledger import read_ledger, write_ledger
from memorydash.hub.naming import session_key
from memorydash.hub.writer import ChangedMeanwhile, Writer
from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome, outcome_of, why_not_automatic
from memorydash.saving.plan import Plan, carry_out, plan_save
from memorydash.saving.reading import Stored, digest
from memorydash.saving.withholding import Withholding
from memorydash.workspaces.records import if_possible, note_session
from memorydash.workspaces.workspace import Caller, Place, locate

ATTEMPTS = 4


class By(Enum):
    TURN = auto()
    MODEL = auto()
    PERSON = auto()


def save(caller: Caller, by: By, *, checkpoint: str | None = None, summary: str | None = None) -> Outcome:
    if summary is not None and not summary.strip():
        raise Refusal(_("The summary is empty. Write one, or leave it out to save the dialog."))
    place = locate(caller)
    if by is not By.TURN:
        if checkpoint is not None:
            place.catalog().named(checkpoint)
        place.require_hub()
    if by is By.MODEL:
        place.require_unpaused()
        place.require_consent()

    def change(stored: Stored) -> Plan | None:
        if stored.deleted and by is not By.PERSON:
            return None
        stored.draft.extend(stored.withheld)
        if by is By.TURN:
            return plan_save(stored)
        if summary is not None:
            stored.draft.summarise(stored.dialog.clean(summary))
        else:
            stored.draft.restore_dialog()
        follows_current = stored.catalog.current if stored.placed_automatically else None
        return plan_save(
            stored, follows_current if checkpoint is None else stored.catalog.named(checkpoint), chosen=True
        )

    outcome = _recorded(place, change, automatic=by is By.TURN)
    if by is not By.TURN and outcome.state is SaveState.DELETED:
        raise Refusal(_("This session was deleted from the hub. Only the Save button or /mh-save brings it back."), 409)
    if by is not By.TURN and not outcome.saved:
        raise Refusal(str(outcome), 409)
    return outcome


def curate(caller: Caller, exchange_id: str, *, keep: bool) -> None:
    """Leave one exchange out of the save, or put it back."""

    def change(stored: Stored) -> Plan:
        if stored.deleted:
            raise Refusal(_("This session was deleted from the hub. Save it first to bring it back."), 409)
        if not any(said.id == exchange_id for said in stored.dialog.said):
            raise Refusal(_("This session has no such exchange."), 404)
        if stored.dialog.log.header.subagent:
            raise Refusal(f"{SaveState.SUBAGENT.label}.", 409)
        if keep:
            if not stored.saved:
                place.require_consent()
            stored.draft.extend(stored.withheld)
            stored.draft.put_back(exchange_id)
        else:
            stored.draft.leave_out(exchange_id)
        return plan_save(stored)

    place = locate(caller)
    _write(place, dialog_of(place), change)


def dialog_of(place: Place) -> Dialog:
    caller = place.caller
    if not (path := find_log(caller.dsh_home, caller.session_id)):
        message = _("The session %(id)s has no log under %(home)s. Send a prompt first, or check dsh_home.")
        raise Refusal(message % {"id": caller.session_id, "home": caller.dsh_home}, 404)
    return read_dialog(read_log(path), mask_secrets=place.settings.mask_secrets)


def _recorded(place: Place, change: Callable[[Stored], Plan | None], *, automatic: bool) -> Outcome:
    """The session counts as pending from before the write until after it, so a crash is made up later."""
    try:
        with storage_errors_as_refusals():
            dialog = dialog_of(place)
            if dialog.log.header.subagent:
                return Outcome(SaveState.SUBAGENT)
            if automatic and (state := why_not_automatic(place)):
                outcome = Outcome(state)
                if state is SaveState.PAUSED and place.hub and not place.needs_consent:
                    _remember_paused(place, dialog)
            else:
                with if_possible([]):
                    note_session(place, state=SaveState.PENDING, detail="")
                outcome = _write(place, dialog, change)
    except Refusal as refusal:
        if refusal.status != 404:
            with if_possible([]):
                note_session(place, state=SaveState.PENDING, detail=str(refusal))
        raise
    fields: dict[str, object] = {"state": outcome.state, "detail": "", "log_size": dialog.log.size}
    if outcome.saved:
        fields["saved"] = datetime.now()
    if outcome.saved or not place.pauses:
        fields["title"] = outcome.title if outcome.saved else dialog.title
    with if_possible([]):
        note_session(place, **fields)
    return outcome


def _write(place: Place, dialog: Dialog, change: Callable[[Stored], Plan | None]) -> Outcome:
    def attempt(writer: Writer) -> Outcome:
        stored = Stored(place, dialog, place.catalog(), writer.git)
        if not (plan := change(stored)):
            return Outcome(SaveState.DELETED)
        # An edit by hand that a summary or the dialog is about to replace must be in git first.
        replaces_text = stored.draft.lead != stored.document.lead
        if stored.saved and replaces_text and digest(stored.data) != stored.ledger.digest:
            writer.commit(f"curate: edit {stored.saved.file}", [], also=[Path(stored.saved.path)])
        carry_out(writer, f"save: {plan.saved and plan.saved.id}", [plan])
        place.catalog()  # listed now, while nobody waits, rather than at the next session's start
        return outcome_of(stored, plan.saved, changed=bool(plan.changes))

    with place.writing() as writer:
        for _attempt in range(ATTEMPTS - 1):
            try:
                return attempt(writer)
            except ChangedMeanwhile:
                continue
        return attempt(writer)


def _remember_paused(place: Place, dialog: Dialog) -> None:
    """The pause is in the database. Noted with the hub as well, it holds even if that is lost."""
    key, withheld = session_key(place.caller.session_id), Withholding(place, dialog, lambda _id: False)
    with place.writing() as writer:
        ledger = read_ledger(writer.hub, key)
        paused = {said.id for said in dialog.said if said.id not in ledger.seen and withheld(said, 0) == "paused"}
        write_ledger(writer.hub, key, replace(ledger, left_out=sorted(paused.union(ledger.left_out))))
