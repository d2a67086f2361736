"""What must not be saved unless a person puts it back."""

import os
from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from memorydash.dialog.pairing import Dialog, Said
from memorydash.errors import Refusal
from memorydash.harnesses.dsh.homes import find_log
from memorydash.harnesses.dsh.log import read_log
from memorydash.workspaces.workspace import Place, locate

GENERATIONS = 20


class Withholding:
    def __init__(self, place: Place, dialog: Dialog, ever_saved: Callable[[str], bool]) -> None:
        self.place, self.dialog, self.ever_saved = place, dialog, ever_saved
        self.also_saved: Container[str] = ()  # sessions that are being saved along with this one
        self._elsewhere: dict[str, bool] = {dialog.log.cwd: False}

    def __call__(self, said: Said, start: int) -> str:
        messages = said.answers[start:] if start else (said.question, *said.answers)
        if _during(self.place.pauses, [message.time for message in messages]):
            return "paused"
        if said.inherited and said.id in self._saved_by_ancestor:
            return "inherited"
        return "elsewhere" if self._belongs_elsewhere(said.last.cwd) else ""

    @cached_property
    def _saved_by_ancestor(self) -> set[str]:
        """A fork that was never saved may itself be a fork of one that was."""
        log = self.dialog.log
        inherited = log.messages[: log.inherited]
        for _generation in range(GENERATIONS):
            if not log.header.parent:
                break
            if log.header.parent in self.also_saved or self.ever_saved(log.header.parent):
                return {said.id for said in self.dialog.said[: sum(m.from_user for m in inherited)]}
            if not (path := find_log(self.place.caller.dsh_home, log.header.parent)):
                break
            with suppress(Refusal):
                log = read_log(path)
                inherited = inherited[: log.inherited]
        return set()

    def _belongs_elsewhere(self, cwd: str) -> bool:
        """A session that moves to another project leaves behind what it said in the first."""
        if cwd not in self._elsewhere:
            there = locate(replace(self.place.caller, cwd=cwd)) if os.path.isdir(cwd) else self.place
            has_own_hub = there.hub not in (None, self.place.hub) and not there.needs_consent
            self._elsewhere[cwd] = has_own_hub or not set(there.pauses) <= set(self.place.pauses)
        return self._elsewhere[cwd]


def _during(pauses: tuple[tuple[float, float], ...], times: list[float]) -> bool:
    # The log keeps whole milliseconds.
    return any(start < time + 0.001 and time < end - 0.001 for start, end in pauses for time in times)
