"""How far a Sync has got, for a page to show and a person to stop."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

SLOW = 5  # seconds


@dataclass
class Progress:
    on_stage: Callable[[str], None] = lambda _stage: None
    is_ending: Callable[[], bool] = lambda: False  # whether the server is stopping
    stopped: threading.Event = field(default_factory=threading.Event)
    stage: str = ""
    notices: list[str] = field(default_factory=list)  # to tell at the end
    _waits_since: float | None = None

    def begin(self, stage: str, *, waits: bool = False) -> None:
        self.stage, self._waits_since = stage, time.monotonic() if waits else None
        self.on_stage(stage)

    def should_stop(self) -> bool:
        return self.stopped.is_set() or self.is_ending()

    def __str__(self) -> str:
        if self._waits_since is None or time.monotonic() - self._waits_since < SLOW:
            return self.stage
        return " ".join([self.stage, _("The remote is slow to answer. A window may be asking you to sign in.")])
