"""Where work stopped: the last request of one session, its outcome, the files and the open todos."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memorydash.dialog.work import NO_WORK, Work, open_todos, split_work
from memorydash.hub.document import Document, Exchange
from memorydash.hub.tokens import weight
from memorydash.search.cues import is_narration
from memorydash.search.terms import query_terms

LOOKED_BACK, WORK_LOOKED_BACK = 4, 10  # exchanges that are searched for the last request, and for the work
TELLING_TERMS = 3  # a request with fewer says little
FILES = 8
LONGEST_PART = 20_000  # characters that are masked; far more than is shown


class Line(NamedTuple):
    label: str
    text: str
    share: int  # of the room
    keeps_end: bool = False


def is_only_greeting(document: Document) -> bool:
    exchanges = document.exchanges
    return not document.lead and len(exchanges) <= 2 and not any(_says_something(one, 2) for one in exchanges)


def handoff_lines(document: Document, room: int, safe: Callable[[str], str]) -> str:
    """`room` is in quarter tokens. `safe` masks a text, which must happen before it is cut."""
    lines = [line._replace(text=prose_line(safe(line.text))) for line in _lines(document) if line.text]
    room -= sum(len(line.label) + 4 for line in lines)
    shares, fitted = sum(line.share for line in lines), {}
    # What a short line does not need goes to the longer ones.
    for line in sorted(lines, key=lambda line: weight(line.text) / line.share):
        fitted[line] = cut_line(line.text, room * line.share // shares, keeps_end=line.keeps_end)
        room, shares = room - weight(fitted[line]), shares - line.share
    return "".join(f"\n {line.label}: {fitted[line]}" for line in lines if fitted[line])


def work_lines(exchanges: Sequence[Exchange]) -> Iterator[Line]:
    works, files = _latest_work(exchanges), changed_lately(exchanges)
    more = f" and {len(files) - FILES} more" if len(files) > FILES else ""
    yield Line("Changed", ", ".join(files[:FILES]) + more, 2)
    yield Line("Last commit", next((work.commits[-1] for work in works if work.commits), ""), 1)
    yield Line("Open todos", "; ".join(open_todos(exchanges)), 4)


def changed_lately(exchanges: Sequence[Exchange]) -> list[str]:
    return list(dict.fromkeys(path for work in _latest_work(exchanges) for path in work.changed))


def telling_exchange(exchanges: Sequence[Exchange]) -> Exchange:
    """The latest that says more than "go on" or "thanks"."""
    return next(filter(_says_something, exchanges[: -LOOKED_BACK - 1 : -1]), exchanges[-1])


def _latest_work(exchanges: Sequence[Exchange]) -> list[Work]:
    return [split_work(exchange.answer)[1] for exchange in reversed(exchanges[-WORK_LOOKED_BACK:])]


def _lines(document: Document) -> Iterator[Line]:
    exchanges = document.exchanges
    if not exchanges:
        yield Line("Summary", document.lead[:LONGEST_PART], 1)
        return
    last, telling = exchanges[-1], telling_exchange(exchanges)
    for exchange in dict.fromkeys([telling, last]):
        share = 2 if exchange is telling else 1
        yield Line("Last request" if exchange is last else "Request", exchange.question[:LONGEST_PART], 2 * share)
        yield Line("Outcome", outcome_in(exchange.answer), 3 * share, keeps_end=True)
    yield from work_lines(exchanges)


def _says_something(exchange: Exchange, terms: int = TELLING_TERMS) -> bool:
    return len(query_terms(exchange.question[:1000])) >= terms or split_work(exchange.answer)[1] != NO_WORK


def outcome_in(answer: str) -> str:
    """What the agent said after it had stopped announcing steps."""
    paragraphs = split_work(answer)[0][-LONGEST_PART:].split("\n\n")
    start = max((at + 1 for at, paragraph in enumerate(paragraphs[:-1]) if _announces(paragraph)), default=0)
    return "\n\n".join(paragraphs[start:])


def _announces(paragraph: str) -> bool:
    """Whether a line of prose ends by announcing a step, such as looking at the tests."""
    return "\n" not in paragraph and is_narration(re.split(r"(?<=[.!?] )|(?<=[。！？])(?=.)", paragraph)[-1])


def prose_line(text: str) -> str:
    """On one line, without the marks of code fences."""
    return " ".join(line.strip() for line in text.splitlines() if line.strip() and not line.lstrip().startswith("```"))


def cut_line(text: str, room: int, *, keeps_end: bool) -> str:
    """An answer opens with its result and ends with what is left to do."""
    if weight(text) <= room:
        return text
    size = min(len(text), room - 3) * len(text) // weight(text)
    while size > 0:
        tail = size // 3 if keeps_end else 0
        if weight(short := f"{text[: size - tail].rstrip()} … {text[len(text) - tail :].lstrip()}".rstrip()) <= room:
            return short
        size = size * 9 // 10
    return ""
