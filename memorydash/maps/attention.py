"""How much a map is wanted, from what the tabs that frame it report."""

import time
from enum import StrEnum

SILENCE = 5  # seconds without a report, after which a tab counts as closed; map.js reports every two


class Report(StrEnum):
    USED = "used"  # the person turned to it, clicked or typed
    SHOWN = "shown"  # it is still on screen
    HIDDEN = "hidden"


class Attention:
    def __init__(self) -> None:
        self.used = self.shown = time.monotonic()
        self._tabs: dict[str, float] = {}  # those that show it, and when each last said so

    def note_use(self) -> None:
        self.used = self.shown = time.monotonic()

    def note(self, tab: str, report: Report) -> None:
        self.shown = time.monotonic()
        if report is Report.USED:
            self.note_use()
        others = {name: when for name, when in self._showing().items() if name != tab}
        self._tabs = others if report is Report.HIDDEN else others | {tab: self.shown}

    @property
    def rank(self) -> tuple[bool, float]:
        """The lowest is stopped first. Among maps on screen, `shown` would tell only which tab reported last."""
        return (True, self.used) if self._showing() else (False, self.shown)

    @property
    def idle_seconds(self) -> float:
        return time.monotonic() - self.shown

    def _showing(self) -> dict[str, float]:
        return {name: when for name, when in self._tabs.items() if time.monotonic() - when < SILENCE}
