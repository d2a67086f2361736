"""Where two versions of a note differ."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Literal, NamedTuple

LINES_AROUND = 2

type Side = Literal["old", "new", "both"]


class Line(NamedTuple):
    side: Side
    before: str
    changed: str = ""  # the part that its counterpart on the other side lacks
    after: str = ""


def differences(old: str, new: str) -> list[list[Line]]:
    """Every changed line, in groups with the lines around them."""
    olds, news = old.split("\n"), new.split("\n")
    return [
        [line for kind, a, b, c, d in group for line in _lines(kind, olds[a:b], news[c:d])]
        for group in SequenceMatcher(None, olds, news).get_grouped_opcodes(LINES_AROUND)
    ]


def _lines(kind: str, olds: list[str], news: list[str]) -> Iterator[Line]:
    if kind == "equal":
        yield from (Line("both", text) for text in olds)
    else:
        yield from (_marked("old", text, other) for text, other in zip_longest(olds, news[: len(olds)], fillvalue=""))
        yield from (_marked("new", text, other) for text, other in zip_longest(news, olds[: len(news)], fillvalue=""))


def _marked(side: Side, text: str, other: str) -> Line:
    start = _shared_length(text, other)
    end = len(text) - _shared_length(text[start:][::-1], other[start:][::-1])
    return Line(side, text[:start], text[start:end], text[end:])


def _shared_length(one: str, other: str) -> int:
    shortest = min(len(one), len(other))
    return next((at for at in range(shortest) if one[at] != other[at]), shortest)
