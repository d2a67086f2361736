"""What a save is asked to do. Each request changes the draft, and may choose the session's checkpoint."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from memorydash.curation.draft import Draft
from memorydash.errors import NotFound, Refusal
from memorydash.hub.catalog import Checkpoint
from memorydash.models import SaveState
from memorydash.saving.reading import SavedState
from memorydash.workspaces.workspace import Actor


class SessionDeleted(Refusal):
    def __init__(self) -> None:
        message = _("This session was deleted from the hub. Only the Save button or /mh-save brings it back.")
        super().__init__(message, 409)


@dataclass(frozen=True)
class AddTurns:
    """The automatic save."""

    def apply(self, state: SavedState, draft: Draft) -> Checkpoint | None:
        if state.deleted:
            raise SessionDeleted
        draft.add_new()
        return None


@dataclass(frozen=True)
class SaveNow:
    actor: Actor
    checkpoint: str | None
    summary: str | None

    def apply(self, state: SavedState, draft: Draft) -> Checkpoint | None:
        if state.deleted and self.actor is not Actor.PERSON:
            raise SessionDeleted
        draft.add_new()
        if self.summary is None:
            draft.restore_dialog()
        else:
            draft.summarise(state.dialog.clean(self.summary))
        if self.checkpoint is not None or not state.saved:
            return state.catalog.named(self.checkpoint)
        return (state.placed_automatically and state.catalog.current) or state.saved.checkpoint


@dataclass(frozen=True)
class Curate:
    """Leave one exchange out, or put it back."""

    exchange_id: str
    keep: bool

    def apply(self, state: SavedState, draft: Draft) -> Checkpoint | None:
        if state.deleted:
            raise SessionDeleted
        if not any(logged.id == self.exchange_id for logged in draft.logged):
            raise NotFound(_("This session has no such exchange."))
        if state.dialog.log.header.subagent:
            raise Refusal(f"{SaveState.SUBAGENT.label}.", 409)
        if self.keep:
            if not state.saved:
                state.session.workspace.require_consent()
            draft.add_new()
            draft.put_back(self.exchange_id)
        else:
            draft.leave_out(self.exchange_id)
        return None


type Request = AddTurns | SaveNow | Curate
