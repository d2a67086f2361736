"""How much of the model's context window a session has used."""

from contextlib import suppress
from dataclasses import dataclass

from memorydash.errors import Refusal
from memorydash.harnesses.dsh.homes import find_log
from memorydash.harnesses.dsh.log import read_log
from memorydash.workspaces.workspace import Place


@dataclass(frozen=True)
class Window:
    size: int
    reported: bool  # by the model's adapter; otherwise it is the configured fallback
    used: int  # the last request's input, cached tokens included

    def percent(self, tokens: int) -> float:
        return 100 * tokens / self.size


def window_of(place: Place) -> Window:
    size = used = 0
    with suppress(Refusal, OSError):
        if path := find_log(place.caller.dsh_home, place.caller.session_id):
            log = read_log(path)
            size, used = log.window, log.last_input
    return Window(size or place.settings.fallback_window, bool(size), used)
