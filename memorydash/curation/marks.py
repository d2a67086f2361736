"""How far into its log a file has got. The file's preamble says so, as in `dsh log up to 14.2`."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memorydash.dialog.pairing import LoggedExchange

WRITTEN = re.compile(r"\w+ log up to (\d+)\.(\d+)")


class Mark(NamedTuple):
    exchanges: int
    answers: int  # answer messages of the last exchange

    def written(self, harness: str) -> str:
        return f"{harness} log up to {self.exchanges}.{self.answers}"


def read_mark(source: str) -> Mark | None:
    found = WRITTEN.fullmatch(source)
    return Mark(int(found[1]), int(found[2])) if found else None


def mark_of(logged: Sequence[LoggedExchange], seen: Mapping[str, int]) -> Mark:
    marks = (Mark(number, seen[one.id]) for number, one in enumerate(logged, 1) if one.id in seen)
    return max(marks, default=Mark(0, 0))


def seen_up_to(logged: Sequence[LoggedExchange], mark: Mark) -> dict[str, int]:
    return {
        one.id: min(mark.answers, len(one.answers)) if number == mark.exchanges else len(one.answers)
        for number, one in enumerate(logged[: mark.exchanges], 1)
    }
