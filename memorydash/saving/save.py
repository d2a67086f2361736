"""Saves a session: read, merge, plan, commit. The turn-end hook, mh_save, /mh-save and the tab all come here."""

from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.dialog.pairing import Dialog
from memorydash.errors import NoLog, Refusal, storage_errors_as_refusals
from memorydash.hub.history import History
from memorydash.hub.ledger import read_ledger, write_ledger
from memorydash.hub.writer import ChangedMeanwhile, Writer
from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome, outcome_of, record_outcome, record_pending, why_not_automatic
from memorydash.saving.plan import commit_plans, plan_save
from memorydash.saving.reading import dialog_of, digest, read_saved
from memorydash.saving.requests import AddTurns, Curate, Request, SaveNow, SessionDeleted
from memorydash.saving.withholding import withheld_in
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor

ATTEMPTS = 4


def save_turn(session: Session) -> Outcome:
    return _save_and_record(session, AddTurns())


def save(session: Session, actor: Actor, *, checkpoint: str | None = None, summary: str | None = None) -> Outcome:
    if summary is not None and not summary.strip():
        raise Refusal(_("The summary is empty. Write one, or leave it out to save the dialog."))
    catalog = session.workspace.catalog()
    session.workspace.require_may_write(actor)
    if checkpoint is not None:
        catalog.named(checkpoint)
    outcome = _save_and_record(session, SaveNow(actor, checkpoint, summary))
    if outcome.state is SaveState.DELETED:
        raise SessionDeleted
    if not outcome.saved:
        raise Refusal(str(outcome), 409)
    return outcome


def curate(session: Session, exchange_id: str, *, keep: bool) -> None:
    _write(session, dialog_of(session), Curate(exchange_id, keep))


def _save_and_record(session: Session, request: Request) -> Outcome:
    """The session counts as pending from before the write until after it, so a crash is made up later."""
    workspace = session.workspace
    try:
        with storage_errors_as_refusals():
            dialog = dialog_of(session)
            if dialog.log.header.subagent:
                return Outcome(SaveState.SUBAGENT)
            if isinstance(request, AddTurns) and (obstacle := why_not_automatic(workspace)):
                outcome = Outcome(obstacle)
                if obstacle is SaveState.PAUSED and workspace.hub and not workspace.needs_consent:
                    _remember_paused(session, dialog)
            else:
                record_pending(session)
                outcome = _write(session, dialog, request)
    except SessionDeleted:
        outcome = Outcome(SaveState.DELETED)
    except NoLog:
        raise
    except Refusal as refusal:
        record_pending(session, str(refusal))
        raise
    record_outcome(session, dialog, outcome)
    return outcome


def _write(session: Session, dialog: Dialog, request: Request) -> Outcome:
    with session.workspace.writing() as writer:
        for _attempt in range(ATTEMPTS - 1):
            try:
                return _attempt_write(writer, session, dialog, request)
            except ChangedMeanwhile:
                continue
        return _attempt_write(writer, session, dialog, request)


def _attempt_write(writer: Writer, session: Session, dialog: Dialog, request: Request) -> Outcome:
    state = read_saved(session, dialog, History(writer.git))
    draft = state.merged()
    chosen = request.apply(state, draft)
    plan = plan_save(state, draft, writer.git, chosen)
    # An edit by hand that a summary or the dialog is about to replace must be in git first.
    if state.saved and draft.lead != state.document.lead and digest(state.data) != state.ledger.digest:
        writer.commit(f"curate: edit {state.saved.file}", [], also=[Path(state.saved.path)])
    commit_plans(writer, f"save: {plan.saved and plan.saved.id}", [plan])
    session.workspace.catalog()  # listed now, while nobody waits, rather than at the next session's start
    return outcome_of(dialog, draft, plan.saved, changed=bool(plan.changes))


def _remember_paused(session: Session, dialog: Dialog) -> None:
    """The pause is in the database. Noted with the hub as well, it holds even if that is lost."""
    paused = {name for name, withheld in withheld_in(session, dialog).items() if withheld.reason == "paused"}
    with session.workspace.writing() as writer:
        ledger = read_ledger(writer.hub, session.key)
        left_out = sorted(paused.difference(ledger.seen).union(ledger.left_out))
        write_ledger(writer.hub, session.key, ledger.model_copy(update={"left_out": left_out}))
