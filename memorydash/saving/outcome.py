"""Whether a session is saved, and in what words that is told."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memorydash import models
from memorydash.curation.draft import Draft
from memorydash.curation.removed import kept_title
from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.masking import count_masks
from memorydash.dialog.messages import Log
from memorydash.hub.catalog import SavedSession
from memorydash.hub.document import LONGEST_TITLE, Document
from memorydash.hub.ledger import digest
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
    summary_waits: bool = False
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
        if self.saved:
            message = _("Saved to %(id)s: %(held)s.") if self.changed else _("Already saved as %(id)s: %(held)s.")
            message %= {"id": self.saved.id, "held": self.held}
        else:
            message = f"{self.state.label}."
        waits = _("The summary is held for the user to accept in the dashboard, since it may restate removed text.")
        return f"{message} {waits}" if self.summary_waits else message


def why_not_automatic(workspace: Workspace) -> SaveState | None:
    reasons = {
        SaveState.PAUSED: workspace.paused,
        SaveState.NO_HUB: not workspace.hub,
        SaveState.SHARED: workspace.needs_consent,
        SaveState.OFF: not workspace.settings.save_every_turn,
    }
    return next((state for state, applies in reasons.items() if applies), None)


def outcome_of(dialog: Dialog, draft: Draft, saved: SavedSession | None, *, changed: bool = False) -> Outcome:
    return Outcome(
        state=SaveState.SAVED if saved else SaveState.EMPTY,
        saved=saved,
        exchanges=len(draft.entries),
        masked=sum(count_masks(text) for _id, exchange in draft.entries for text in exchange) + count_masks(draft.lead),
        summary=draft.summarised is not None,
        summary_waits=draft.proposal is not None,
        changed=changed,
        title=shown_title(dialog, draft),
    )


def title_of(dialog: Dialog, draft: Draft) -> str:
    """The file keeps its own, which a person may have edited, until the harness has another."""
    return dialog.clean(draft.title) if offer_digest(dialog, draft) == draft.titled else offered_title(dialog, draft)


def offer_digest(dialog: Dialog, draft: Draft) -> str:
    """Of the harness's own words, since masking or forgetting a part of them makes no new title."""
    return digest((offered_title(dialog, draft) and dialog.log.title).encode(errors="replace"))


def offered_title(dialog: Dialog, draft: Draft) -> str:
    """The harness's title for the session, if it may be kept."""
    title = dialog.log.title and " ".join(dialog.clean(dialog.log.title[:10_000]).replace("`", "'").split())
    return kept_title(draft, title[:LONGEST_TITLE].rstrip(), dialog.log.title_sources)


def shown_title(dialog: Dialog, draft: Draft) -> str:
    return title_of(dialog, draft) or Document(tuple(entry.exchange for entry in draft.entries[:1]), draft.lead).title


def record_pending(session: Session, cause: str = "") -> None:
    with if_database_allows():
        record_session(session, state=SaveState.PENDING, detail=cause)


def record_outcome(session: Session, log: Log, outcome: Outcome, **fields: object) -> None:
    fields |= {"state": outcome.state, "detail": "", "log_size": log.size, "title": outcome.title}
    with if_database_allows():
        record_session(session, **fields, **({"saved": datetime.now()} if outcome.saved else {}))


def record_title(session: Session, title: str) -> None:
    with if_database_allows():
        models.Session.objects.filter(pk=session.id).update(title=title)
