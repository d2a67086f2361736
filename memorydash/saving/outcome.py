"""Whether a session is saved, and in what words that is told."""

from dataclasses import dataclass

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from memorydash.curation.draft import Draft
from memorydash.curation.titles import shown_title
from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.masking import count_masks
from memorydash.hub.catalog import SavedSession
from memorydash.models import SaveState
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
