"""Is this session saved, and what fills its context window?"""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.giving.frame import Source
from memorydash.giving.start import preview
from memorydash.giving.window import Window, window_of
from memorydash.models import Receipt, SaveState, Session
from memorydash.saving.outcome import Outcome, why_not_automatic
from memorydash.saving.preview import look_at
from memorydash.workspaces.workspace import Place


@dataclass(frozen=True)
class SaveStatus:
    state: SaveState
    outcome: Outcome | None = None
    when: datetime | None = None
    failure: str = ""


@dataclass(frozen=True)
class Share:
    kind: str
    tokens: int
    start: float  # percent of the window
    width: float


@dataclass(frozen=True)
class Status:
    save: SaveStatus | None  # None for a workspace with no session
    window: Window
    shares: list[Share]

    @property
    def percent_used(self) -> float:
        return self.window.percent(sum(share.tokens for share in self.shares))


def save_status(place: Place) -> SaveStatus:
    record = Session.objects.filter(pk=place.caller.session_id).values_list("saved", "detail").first()
    when, failure = record or (None, "")
    try:
        with storage_errors_as_refusals():
            live = look_at(place)
    except Refusal as refusal:
        if refusal.status == 404:  # no log yet
            return SaveStatus(why_not_automatic(place) or SaveState.NEW)
        return SaveStatus(SaveState.PENDING, failure=str(refusal))
    return SaveStatus(live.state, live.outcome, when, failure if live.state is SaveState.PENDING else "")


def status_of(place: Place) -> Status:
    window, session_id = window_of(place), place.caller.session_id
    tokens: Counter[str] = Counter()
    for source in _in_context(session_id) if session_id else preview(place).sources:
        tokens[source.kind] += source.tokens
    tokens["conversation"] = max(window.used - tokens.total(), 0)
    shares, start = [], 0.0
    for kind in ("notes", "recalled", "recent", "conversation"):
        width = max(window.percent(tokens[kind]), 0.4) if tokens[kind] else 0  # a sliver can still be seen
        shares.append(Share(kind, tokens[kind], start, width))
        start += width
    return Status(save_status(place) if session_id else None, window, shares)


def _in_context(session_id: str) -> list[Source]:
    """The last session start, and the loads since."""
    sources: list[Source] = []
    for reason, given in Receipt.objects.filter(session=session_id).order_by("-pk").values_list("reason", "sources"):
        sources += map(Source._make, given)
        if reason != "load":
            break
    return sources
