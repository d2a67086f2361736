"""Whether a session is saved, and in what words that is told."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memorydash.curation.draft import Draft
from memorydash.dialog.masking import count_masks
from memorydash.dialog.pairing import Dialog
from memorydash.hub.catalog import SavedSession
from memorydash.hub.document import Document
from memorydash.models import SaveState
from memorydash.workspaces.records import if_database_allows, record_session
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace


@dataclass(frozen=True)
class Outcome:
    state: SaveState
    saved: SavedSession | None = None
    exchanges: int = 0
    masked: int = 0
    summary: bool = False
    changed: bool = False
    title: str = ""

    @property
    def held(self) -> str:
        parts = [_("a summary")] if self.summary else []
        if self.exchanges or not parts:
            parts.append(ngettext("%s exchange", "%s exchanges", self.exchanges) % self.exchanges)
        if self.masked:
            parts.append(ngettext("%s secret masked", "%s secrets masked", self.masked) % self.masked)
        return _(", ").join(parts)

    def __str__(self) -> str:
        if not self.saved:
            return f"{self.state.label}."
        message = _("Saved to %(id)s: %(held)s.") if self.changed else _("Already saved as %(id)s: %(held)s.")
        return message % {"id": self.saved.id, "held": self.held}


def why_not_automatic(workspace: Workspace) -> SaveState | None:
    reasons = {
        SaveState.PAUSED: workspace.paused,
        SaveState.NO_HUB: not workspace.hub,
        SaveState.SHARED: workspace.needs_consent,
        SaveState.OFF: not workspace.settings.save_every_turn,
    }
    return next((state for state, applies in reasons.items() if applies), None)


def outcome_of(dialog: Dialog, draft: Draft, saved: SavedSession | None, *, changed: bool = False) -> Outcome:
    masked = sum(count_masks(text) for _id, exchange in draft.entries for text in exchange) + count_masks(draft.lead)
    state, has_summary = SaveState.SAVED if saved else SaveState.EMPTY, draft.summarised is not None
    return Outcome(state, saved, len(draft.entries), masked, has_summary, changed, title_of(dialog, draft))


def title_of(dialog: Dialog, draft: Draft) -> str:
    """The harness's title comes from the first prompt, so it is used only while that is kept."""
    if dialog.exchanges and dialog.exchanges[0].id not in draft.left_out and dialog.log.title:
        return dialog.title
    return Document(tuple(entry.exchange for entry in draft.behind_summary.entries or draft.entries)).title


def record_pending(session: Session, cause: str = "") -> None:
    with if_database_allows():
        record_session(session, state=SaveState.PENDING, detail=cause)


def record_outcome(session: Session, dialog: Dialog, outcome: Outcome, **fields: object) -> None:
    fields |= {"state": outcome.state, "detail": "", "log_size": dialog.log.size}
    if outcome.saved:
        fields |= {"saved": datetime.now(), "title": outcome.title}
    elif not session.workspace.pauses:
        fields["title"] = dialog.title
    with if_database_allows():
        record_session(session, **fields)
