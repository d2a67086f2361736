"""What fills a session's context window, for the meter in the tab."""

from collections import Counter
from dataclasses import dataclass

from memorydash.giving.receipts import InContext
from memorydash.giving.start import preview
from memorydash.giving.window import Window, window_of
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Workspace

KINDS = ("notes", "briefing", "recalled", "recent", "conversation")
THINNEST = 0.4  # percent; a sliver can still be seen


@dataclass(frozen=True)
class Share:
    kind: str
    tokens: int
    start: float  # percent of the window
    width: float


@dataclass(frozen=True)
class Meter:
    window: Window
    shares: list[Share]

    @property
    def percent_used(self) -> float:
        return self.window.percent(sum(share.tokens for share in self.shares))


def meter_of(workspace: Workspace, session: Session | None) -> Meter:
    """With no session, what the next one would start with."""
    window = window_of(session) if session else Window(workspace.settings.fallback_window)
    tokens: Counter[str] = Counter()
    for source in InContext.of(session).sources if session else preview(workspace).sources:
        tokens[source.kind] += source.tokens
    tokens["conversation"] = max(window.used - tokens.total(), 0)
    shares, start = [], 0.0
    for kind in KINDS:
        width = max(window.percent(tokens[kind]), THINNEST) if tokens[kind] else 0
        shares.append(Share(kind, tokens[kind], start, width))
        start += width
    return Meter(window, shares)
