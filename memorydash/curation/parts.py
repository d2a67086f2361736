"""The parts of a saved session that a person can edit, each with a fingerprint by which a form names it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from memorydash.hub.document import Document, Exchange
from memorydash.hub.ledger import digest

LEAD = "lead"


class Part(NamedTuple):
    """An exchange, or with number 0 the text above the exchanges, held as an answer to no question."""

    number: int
    exchange: Exchange
    fingerprint: str


def parts_of(document: Document) -> list[Part]:
    """A fingerprint outlasts changes to the other parts, unless they have the very same text."""
    parts = [Part(0, Exchange("", document.lead), f"{LEAD}-{_short(document.lead)}")] if document.lead else []
    names = [f"{_short(question)}-{_short(answer)}" for question, answer, _model in document.exchanges]
    alike, met = Counter(names), Counter[str]()
    for number, (name, exchange) in enumerate(zip(names, document.exchanges, strict=True), 1):
        met[name] += 1
        parts.append(Part(number, exchange, f"{name}-{met[name]}of{alike[name]}"))
    return parts


def newest_version(parts: Sequence[Part], fingerprint: str, number: int) -> Part | None:
    """The part with this fingerprint, or else the one nearest to `number` that still has one of its two sides."""
    sides = fingerprint.split("-")[:2]

    def shared_sides(part: Part) -> int:
        return sum(ours == theirs for ours, theirs in zip(sides, part.fingerprint.split("-"), strict=False))

    def likeness(part: Part) -> tuple[bool, int, int]:
        return part.fingerprint == fingerprint, shared_sides(part), -abs(part.number - number)

    return max(filter(shared_sides, parts), key=likeness, default=None)


def with_part(document: Document, number: int, exchange: Exchange | None) -> Document:
    """None takes the part out."""
    if not number:
        return replace(document, lead=exchange.answer if exchange else "")
    exchanges = (*document.exchanges[: number - 1], *([exchange] if exchange else []), *document.exchanges[number:])
    # As with mh's edits, a title goes with the first question, which it may repeat.
    first_stays = number > 1 or (exchange and exchange.question == document.exchanges[0].question)
    keeps_title = first_stays or document.summarised is not None
    return replace(document, exchanges=exchanges, given_title=document.given_title if keeps_title else "")


def whole_fingerprint(text: str) -> str:
    return digest(text.encode(errors="replace"))


def _short(text: str) -> str:
    return whole_fingerprint(text)[:10]
