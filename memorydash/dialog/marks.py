"""How far into its log a file has got. The file's preamble says so, as in `dsh log through 14.2`."""

import re
from typing import NamedTuple

NUMBER = r"(\d{1,9})\.(\d{1,9})"
WRITTEN = re.compile(rf"\w+ log through {NUMBER}(?:, only talk through {NUMBER})?")
FORMAT_1 = re.compile(rf"dsh log up to {NUMBER}")


class Mark(NamedTuple):
    exchanges: int = 0
    answers: int = 0  # messages of the last exchange's answer

    def __str__(self) -> str:
        return f"{self.exchanges}.{self.answers}"


END = Mark(10**9, 0)


class Progress(NamedTuple):
    reached: Mark = Mark()
    # Format 1 saved prompts and answers alone. That part of a log is still read so, or its numbers would shift.
    only_talk: Mark = Mark()

    def written(self, harness: str) -> str:
        old_part = f", only talk through {self.only_talk}" if self.only_talk.exchanges else ""
        return f"{harness} log through {self.reached}{old_part}"


def read_progress(source: str) -> Progress | None:
    if found := WRITTEN.fullmatch(source):
        numbers = [int(number or 0) for number in found.groups()]
        return Progress(Mark(*numbers[:2]), Mark(*numbers[2:]))
    if found := FORMAT_1.fullmatch(source):
        return Progress(mark := Mark(*map(int, found.groups())), mark)
    return None
