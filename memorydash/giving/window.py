"""How much of the model's context window a session has used."""

from contextlib import suppress
from dataclasses import dataclass

from memorydash.errors import Refusal
from memorydash.workspaces.session import Session


@dataclass(frozen=True)
class Window:
    size: int
    reported: bool = False  # by the model's adapter; otherwise it is the configured fallback
    used: int = 0  # the last request's input, cached tokens included

    def percent(self, tokens: int) -> float:
        return 100 * tokens / self.size


def window_of(session: Session) -> Window:
    size = used = 0
    with suppress(Refusal, OSError):
        log = session.read_log()
        size, used = log.window, log.last_input
    return Window(size or session.workspace.settings.fallback_window, bool(size), used)
