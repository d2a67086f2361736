"""The units that are ranked: an exchange, or one part of a long one."""

import hashlib
from collections.abc import Iterator
from typing import NamedTuple

from memorydash.hub.document import Document, Exchange

LONGEST = 1600


class Passage(NamedTuple):
    number: int  # of its exchange; 0 for the summary or other text above the exchanges
    question: str
    answer: str
    whole: bool

    @property
    def text(self) -> str:
        return f"{self.question}\n{self.answer}".strip()

    @property
    def id(self) -> str:
        """Comes from the text alone, so it outlasts a rename, a move, and changes to other exchanges."""
        return hashlib.blake2b(self.text.encode(errors="replace"), digest_size=8).hexdigest()


def passages(document: Document) -> list[Passage]:
    found = []
    for number, (question, answer, _model) in enumerate([Exchange("", document.lead), *document.exchanges]):
        if len(question) + len(answer) <= LONGEST:
            found += [Passage(number, question, answer, True)] if question or answer else []
            continue
        *openings, closing = list(_parts(question)) or [""]
        first, *others = list(_parts(answer)) or [""]
        found += [Passage(number, part, "", False) for part in openings]
        found.append(Passage(number, closing, first, False))
        found += [Passage(number, "", part, False) for part in others]
    return found


def _parts(text: str) -> Iterator[str]:
    """Cut at the strongest break that is near the limit."""
    start = 0
    while len(text) - start > LONGEST:
        breaks = (text.rfind(mark, start + LONGEST // 2, start + LONGEST) for mark in ("\n\n", "\n", ". ", "。", " "))
        end = next((at + 1 for at in breaks if at >= 0), start + LONGEST)
        yield text[start:end].strip("\n")
        start = end
    if text[start:]:
        yield text[start:].strip("\n")
