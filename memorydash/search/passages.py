"""The units that are ranked and recalled: a few lines of one speaker."""

import hashlib
import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import groupby
from typing import NamedTuple

from memorydash.dialog.work import APPROVED_PLAN, ASKED, CHANGED, NO_WORK, USER_ANSWERED, Work, render_work, split_work
from memorydash.hub.tokens import weight
from memorydash.search.cues import is_narration

USUAL, LONGEST = 280, 420  # characters of English; a Chinese character says as much as about three
PATHS_TOGETHER = 6
BREAKS = (("\n\n",), ("\n",), (". ", "? ", "! ", "。", "？", "！"), ("; ", "；"), (", ", "，"), (" ",))
JOINTS = ("\n", " ", "")
HEADING = re.compile(r"\n(?=#{1,6} )")


class Kind(IntEnum):
    USER = 0
    ANSWERED = 1  # the agent's question with the person's answer
    AGENT = 2
    NARRATION = 3
    PLAN = 4
    CHANGED = 5
    WORK = 6  # commits, failures and todos
    LEAD = 7  # a summary, or other text above the exchanges
    NOTE = 8


class Passage(NamedTuple):
    number: int  # of its exchange; 0 for a summary or a note
    kind: Kind
    text: str
    joint: str = "\n"  # what stood between it and the passage before

    @property
    def id(self) -> str:
        """Comes from the text alone, so it outlasts a rename, a move, and changes to other exchanges."""
        return hashlib.blake2b(self.text.encode(errors="replace"), digest_size=8).hexdigest()


def exchange_passages(number: int, question: str, answer: str) -> list[Passage]:
    prose, work = split_work(answer)
    stretches = [(Kind.USER, question), *_stretches(prose)]
    found = [Passage(number, kind, *part) for kind, text in stretches for part in cut(text)]
    if work != NO_WORK:
        for at in range(0, len(work.changed), PATHS_TOGETHER):
            paths = ", ".join(f"`{path}`" for path in work.changed[at : at + PATHS_TOGETHER])
            found.append(Passage(number, Kind.CHANGED, CHANGED + paths))
        others = render_work(Work((), 0, work.commits, work.failures, work.todos or None))
        found += [Passage(number, Kind.WORK, line) for line in others.split("\n")[1:]]
    return found


def cut(text: str) -> Iterator[tuple[str, str]]:
    """At headings, and otherwise at the strongest break that is near the usual length. Each with its joint."""
    sections = HEADING.split(text) if "\n#" in text else [text]
    opening = ""
    for number, section in enumerate(sections, 1):
        if len(opening) + len(section) < USUAL // 4 and number < len(sections):
            opening += section + "\n"
        else:
            yield from _parts((opening + section).strip())
            opening = ""


def _parts(text: str) -> Iterator[tuple[str, str]]:
    scale = 1 if text.isascii() else (len(text) / weight(text)) ** 0.75
    usual, longest, start = int(USUAL * scale), int(LONGEST * scale), 0
    while start < len(text):
        rest = len(text) - start
        end = _break(text, start + usual // 3, start + usual, start + longest) if rest > longest else len(text)
        if part := text[start:end].strip():
            edge = text[start - 1 : start + 1] if start else "\n"
            yield part, "\n" if "\n" in edge else " " if " " in edge else ""
        start = end


def _break(text: str, first: int, usual: int, last: int) -> int:
    for marks in BREAKS:
        if (at := max(text.rfind(mark, first, usual) for mark in marks)) >= 0:
            return at + 1
        if later := [at for mark in marks if (at := text.find(mark, usual - 1, last)) >= 0]:
            return min(later) + 1
    return usual


def _stretches(answer: str) -> Iterator[tuple[Kind, str]]:
    """Runs of paragraphs of one kind. Nothing marks a plan's end, so it lasts until the agent narrates again."""
    labelled, in_plan, asking = [], False, False
    for paragraph in answer.split("\n\n"):
        if paragraph.startswith(ASKED) or asking:
            kind, asking = Kind.ANSWERED, USER_ANSWERED not in paragraph and USER_ANSWERED in answer
        elif paragraph.startswith(APPROVED_PLAN):
            kind, in_plan = Kind.PLAN, True
        elif is_narration(paragraph):
            kind, in_plan = Kind.NARRATION, False
        else:
            kind = Kind.PLAN if in_plan else Kind.AGENT
        labelled.append((kind, paragraph))
    for kind, run in groupby(labelled, key=lambda pair: pair[0]):
        text = "\n\n".join(paragraph for _, paragraph in run)
        if kind is Kind.ANSWERED:
            yield from ((kind, one) for one in text.replace(f"\n\n{ASKED}", f"\0{ASKED}").split("\0"))
        else:
            yield kind, text
