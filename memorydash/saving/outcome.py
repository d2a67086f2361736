"""Whether a session is saved, and in what words that is told."""

from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memorydash.curation.draft import Draft
from memorydash.dialog.masking import count_masks
from memorydash.dialog.pairing import Dialog
from memorydash.hub.catalog import SavedSession
from memorydash.hub.document import Document
from memorydash.models import SaveState
from memorydash.saving.reading import Stored
from memorydash.workspaces.workspace import Place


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


def why_not_automatic(place: Place) -> SaveState | None:
    reasons = {
        SaveState.PAUSED: place.paused,
        SaveState.NO_HUB: not place.hub,
        SaveState.SHARED: place.needs_consent,
        SaveState.OFF: not place.settings.save_every_turn,
    }
    return next((state for state, applies in reasons.items() if applies), None)


def outcome_of(stored: Stored, saved: SavedSession | None, *, changed: bool = False) -> Outcome:
    draft = stored.draft
    masked = sum(count_masks(text) for _id, exchange in draft.entries for text in exchange) + count_masks(draft.lead)
    state = SaveState.SAVED if saved else SaveState.EMPTY
    return Outcome(
        state, saved, len(draft.entries), masked, draft.summarised is not None, changed, title_of(stored.dialog, draft)
    )


def title_of(dialog: Dialog, draft: Draft) -> str:
    """The harness's title comes from the first prompt, so it is used only while that is kept."""
    if dialog.said and dialog.said[0].id not in draft.left_out and dialog.log.title:
        return dialog.title
    return Document(tuple(entry.exchange for entry in draft.folded or draft.entries)).title
