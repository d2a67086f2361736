"""Saves a session: read, merge, plan, commit. The turn-end hook, mh_save, /mh-save and the tab all come here."""

from dataclasses import replace

from django.utils.translation import gettext as _

from memorydash.dialog.cleaning import Dialog
from memorydash.errors import NoLog, Refusal, storage_errors_as_refusals
from memorydash.hub.history import History
from memorydash.hub.writer import ChangedMeanwhile, Writer
from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome, outcome_of, why_not_automatic
from memorydash.saving.plan import commit_plans, plan_save
from memorydash.saving.preview import preview_save
from memorydash.saving.reading import Reader, dialog_of
from memorydash.saving.recording import record_decision, record_outcome, record_pending, record_refusal
from memorydash.saving.requests import AddTurns, Curate, DecideSummary, Request, SaveNow, SessionDeleted, Stale
from memorydash.workspaces.forwarding import forwarded
from memorydash.workspaces.pausing import note_paused_turn
from memorydash.workspaces.records import if_database_allows, record_if_unknown
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor

ATTEMPTS = 4


def save_turn(session: Session, *, is_late: bool = False) -> Outcome:
    return _save_and_record(session, AddTurns(is_late))


def save(session: Session, actor: Actor, *, checkpoint: str | None = None, summary: str | None = None) -> Outcome:
    try:
        with storage_errors_as_refusals():
            outcome = _save_now(session, SaveNow(actor, checkpoint, summary))
    except Refusal as refusal:
        if actor is Actor.PERSON:
            with if_database_allows():
                record_if_unknown(session)
        record_refusal(session, refusal)
        raise
    record_refusal(session, None)
    return outcome


def curate(session: Session, exchange_id: str, *, keep: bool) -> None:
    _write(session, dialog_of(session), Curate(exchange_id, keep))
    record_decision(session, preview_save(session).title)


def decide_summary(session: Session, accepted: str | None) -> None:
    _require_words(accepted)
    _write(session, dialog_of(session), DecideSummary(accepted))
    record_decision(session, preview_save(session).title)


def _save_now(session: Session, request: SaveNow) -> Outcome:
    _require_words(request.summary)
    catalog = session.workspace.catalog()
    session.workspace.require_may_write(request.actor)
    if request.checkpoint is not None:
        catalog.named(request.checkpoint)
    outcome = replace(_save_and_record(session, request), asked_by=request.actor)
    if outcome.state is SaveState.DELETED:
        raise SessionDeleted
    if not outcome.saved and not outcome.summary_waits:
        raise Refusal(str(outcome), 409)
    is_elsewhere = outcome.saved and catalog.current and outcome.saved.checkpoint.name != catalog.current.name
    if is_elsewhere and request.actor is Actor.PERSON and request.checkpoint is None:
        return replace(outcome, not_moved_to=catalog.current_name)
    return outcome


def _require_words(summary: str | None) -> None:
    if summary is not None and not summary.strip():
        raise Refusal(_("The summary is empty. Write one, or leave it out to save the dialog."))


def _save_and_record(session: Session, request: Request) -> Outcome:
    """The session counts as pending from before the write until after it, so a crash is made up later."""
    try:
        with storage_errors_as_refusals():
            dialog = dialog_of(session)
            if dialog.log.header.subagent:
                return Outcome(SaveState.SUBAGENT)
            note_paused_turn(session, dialog.log)
            if isinstance(request, AddTurns) and (obstacle := why_not_automatic(session.workspace)):
                outcome = Outcome(obstacle, title=preview_save(session).title)
            else:
                record_pending(session)
                outcome = _write(session, dialog, request)
    except Stale:
        return _save_and_record(session.found_again(), request)
    except SessionDeleted:
        outcome = Outcome(SaveState.DELETED)
    except NoLog:
        raise
    except Refusal as refusal:
        record_pending(session, refusal)
        raise
    record_outcome(session, dialog.log, outcome)
    return outcome


def _write(session: Session, dialog: Dialog, request: Request) -> Outcome:
    with session.workspace.writing() as writer:
        if forwarded(session.workspace, session.key).hub != writer.hub:  # moved during the wait for the lock
            raise Stale
        for _attempt in range(ATTEMPTS - 1):
            try:
                return _attempt_write(writer, session, dialog, request)
            except ChangedMeanwhile:
                continue
        return _attempt_write(writer, session, dialog, request)


def _attempt_write(writer: Writer, session: Session, dialog: Dialog, request: Request) -> Outcome:
    state = Reader(History(writer.git), is_late=request.is_late).read(session, dialog)
    draft = state.merged()
    chosen = request.apply_to(state, draft)
    plan = plan_save(state, draft, writer.git, chosen)
    commit_plans(writer, f"{request.verb}: {plan.saved.id if plan.saved else session.key}", [plan])
    session.workspace.catalog()  # listed now, while nobody waits, rather than at the next session's start
    return outcome_of(state.dialog, draft, plan.saved, changed=bool(plan.changes))
