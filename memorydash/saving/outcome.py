"""Whether a session is saved, and in what words that is told."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from memorydash import models
from memorydash.curation.draft import Draft
from memorydash.curation.removed import kept_title
from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.masking import count_masks, mask_outgoing
from memorydash.dialog.messages import Log
from memorydash.errors import Refusal
from memorydash.hub.catalog import SavedSession
from memorydash.hub.document import LONGEST_TITLE, Document
from memorydash.hub.ledger import digest
from memorydash.hub.normalise import storable
from memorydash.models import SaveState
from memorydash.workspaces.records import if_database_allows, record_if_unknown, record_session
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor, Workspace

OBSTACLES = (SaveState.PAUSED, SaveState.NO_HUB, SaveState.SHARED, SaveState.OFF)  # to an automatic save
WAITS_FOR_USER = "The summary is held for the user to accept in the dashboard, since it may restate removed text."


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
    asked_by: Actor = Actor.AUTOMATIC
    not_moved_to: str = ""  # the current checkpoint, where a person may have expected the session to go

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
            sentences = [message % {"id": self.saved.id, "held": self.held}]
        else:
            sentences = [_("%(state)s.") % {"state": self.state.label}]
        if self.not_moved_to:
            stays = _("It stays there. To move it to the current checkpoint, name that: /mh-save %s")
            sentences.append(stays % self.not_moved_to)
        if self.summary_waits and self.asked_by is Actor.PERSON:
            sentences.insert(1, _("A summary is waiting for you in the dashboard."))
        elif self.summary_waits:
            sentences.append(WAITS_FOR_USER)
        return " ".join(sentences)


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


def record_pending(session: Session, failure: Refusal | None = None) -> None:
    """An earlier failure stays on record during the next attempt."""
    is_english = (get_language() or "en").startswith("en")
    fields = {"detail": str(failure) if is_english else "The dashboard shows why."} if failure else {}
    with if_database_allows():
        record_session(session, state=SaveState.PENDING, **fields)


def record_refusal(session: Session, refusal: Refusal | None) -> None:
    """Of a save that someone asked for, until a later one works. It may quote what they typed."""
    cause = mask_outgoing(str(refusal), secrets=session.workspace.settings.mask_secrets) if refusal else ""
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
