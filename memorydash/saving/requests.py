"""What a save is asked to do. Each request changes the draft, and may choose the session's checkpoint."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from memorydash.curation.draft import Draft
from memorydash.curation.removed import has_removals
from memorydash.dialog.work import quote_labels
from memorydash.errors import NotFound, Refusal
from memorydash.hub.catalog import Checkpoint
from memorydash.hub.ledger import Proposal
from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome, why_not_automatic
from memorydash.saving.state import SavedState
from memorydash.workspaces.workspace import Actor


class SessionDeleted(Refusal):
    def __init__(self) -> None:
        message = _("This session was deleted from the hub. Only Save on its page, or /mh-save in dsh, brings it back.")
        super().__init__(message, 409)


class Stale(Refusal):
    def __init__(self) -> None:
        super().__init__(_("The session has changed since this page showed it, so nothing was done. Look again."), 409)


class Request:
    verb = "save"  # opens the commit's subject
    revives = False  # a deleted session
    is_late = False  # long after the turn that it saves

    def apply_to(self, state: SavedState, draft: Draft) -> Checkpoint | None:
        if state.deleted and not self.revives:
            raise SessionDeleted
        return self._change(state, draft)

    def _change(self, state: SavedState, draft: Draft) -> Checkpoint | None:
        raise NotImplementedError


@dataclass
class AddTurns(Request):
    """The automatic save."""

    is_late: bool = False

    def _change(self, state: SavedState, draft: Draft) -> None:
        draft.add_new()


@dataclass
class SaveNow(Request):
    actor: Actor
    checkpoint: str | None
    summary: str | None

    def __post_init__(self) -> None:
        self.revives = self.actor is Actor.PERSON

    def _change(self, state: SavedState, draft: Draft) -> Checkpoint:
        draft.add_new()
        if self.summary is not None:
            proposal = Proposal(state.dialog.clean(quote_labels(self.summary)), len(draft.logged))
            # The model has seen the whole session, and may restate what the person kept out of the save.
            if has_removals(draft) or state.has_edited_summary():
                draft.proposal = proposal
            else:
                draft.summarise(*proposal)
        elif (self.actor is Actor.PERSON and self.checkpoint is None) or not state.has_edited_summary():
            draft.restore_dialog()
        if self.checkpoint is not None or not state.saved:
            return state.catalog.named(self.checkpoint)
        return (state.placed_automatically and state.catalog.current) or state.saved.checkpoint


@dataclass
class DecideSummary(Request):
    """Accept a summary that was held, in the person's own wording, or discard it."""

    verb = "summary"
    accepted: str | None

    def _change(self, state: SavedState, draft: Draft) -> None:
        if not draft.proposal:
            raise NotFound(_("No summary is waiting."))
        if self.accepted is not None:
            draft.summarise(state.dialog.clean(self.accepted), draft.proposal.exchanges)
        draft.proposal = None


@dataclass
class Curate(Request):
    """Leave one exchange out, or put it back."""

    exchange_id: str
    keep: bool

    def _change(self, state: SavedState, draft: Draft) -> None:
        if not any(logged.id == self.exchange_id for logged in draft.logged):
            raise NotFound(_("This session has no such exchange."))
        if state.dialog.log.header.subagent:
            raise Refusal(str(Outcome(SaveState.SUBAGENT)), 409)
        if not self.keep:
            draft.leave_out(self.exchange_id)
            return
        if not state.saved:
            state.session.workspace.require_consent()
        if why_not_automatic(state.session.workspace) is not SaveState.OFF:
            draft.add_new()
        draft.put_back(self.exchange_id)
