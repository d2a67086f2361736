"""What a prompt recalls, fitted into its room and set out as the model reads it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.giving.escaping import escape
from memorydash.giving.frame import Part, RecalledPassage, Source, block, tokens_of
from memorydash.giving.outdated import Marker
from memorydash.hub.catalog import SavedSession
from memorydash.hub.tokens import QUARTERS, start_of, weight
from memorydash.search.choosing import Reason
from memorydash.search.passages import Kind
from memorydash.search.recall import Finding, Found, Question, recollect

INTRODUCTION = "Excerpts that may bear on the prompt. #N is the exchange. Where two disagree, the later one holds."
STILL_INDEXING = "The hub is still being indexed, so recall covers only a part of it."
SPEAKERS = {
    Kind.USER: "User",
    Kind.ANSWERED: "Decided",
    Kind.AGENT: "Agent",
    Kind.NARRATION: "Agent",
    Kind.PLAN: "Plan",
    Kind.CHANGED: "Work",
    Kind.WORK: "Work",
    Kind.LEAD: "Summary",
    Kind.NOTE: "Note",
}
REMARKS = {Reason.CORRECTION: " (correction)", Reason.LATER_WORD: " (newer)"}
TITLE, OPENING = 40, 120  # characters
CUT_TO_FIT, SMALLEST_CUT = 3, 15 * QUARTERS  # only the best few are worth giving in part
MISFITS_TRIED = 6


@dataclass(frozen=True, kw_only=True)
class Request(Question):
    seen: Collection[str] = ()  # ids of passages that were given already, or that the person muted
    marker: Marker = field(default_factory=Marker)


class _Shown(NamedTuple):
    found: Found
    name: str  # of its session or note
    label: str
    text: str


def recall_part(request: Request) -> Part:
    """Trouble with the index costs the recall and gives a notice, never an error."""
    if request.room <= 0:
        return Part()
    try:
        with storage_errors_as_refusals():
            recollection = recollect(request)
    except Refusal as refusal:
        return Part(notices=[f"Nothing could be recalled. {refusal}"])
    room = recollection.room * QUARTERS - block(INTRODUCTION).cost
    fitting = _Fitting(room, request.own.id if request.own else "", request.marker)
    fitting.take(recollection.findings)
    part = fitting.set_out(request.seen)
    part.notices += [] if recollection.complete else [STILL_INDEXING]
    return part


class _Fitting:
    """What was seen takes up room as well, so that asking twice does not bring the dregs."""

    def __init__(self, room: int, own: str, marker: Marker) -> None:
        self.room, self.own, self.marker = room, own, marker
        self.taken: dict[str, _Shown] = {}  # by passage id
        self.headings: dict[str, str] = {}  # by session id

    def take(self, findings: Iterable[Finding]) -> None:
        misfits = 0
        for found, later in findings:
            # In this order, the outdated side is the one that is cut or left out.
            misfits += not all(self._add(one) for one in (*later, found))
            if misfits == MISFITS_TRIED:
                return

    def _add(self, found: Found) -> bool:
        key, name = found.passage.id, found.origin.id
        if known := self.taken.get(key):
            if known.found.reason not in REMARKS and 0 < len(remark := REMARKS.get(found.reason, "")) <= self.room:
                self.room -= len(remark)
                found = known.found._replace(reason=found.reason)
                self.taken[key] = known._replace(found=found, label=_label(found))
            return True
        heading, label = self.headings.get(name) or _heading(found, self.own), _label(found)
        room = self.room - len(label) - 1 - (0 if name in self.headings else block(heading).cost)
        text = self.marker.label(found.passage.text, name) + _plain(found.passage.text)
        if len(self.taken) < CUT_TO_FIT and room >= SMALLEST_CUT:
            text = start_of(text, room)
        if (left := room - weight(text)) < 0:
            return False
        self.room, self.taken[key], self.headings[name] = left, _Shown(found, name, label, text), heading
        return True

    def set_out(self, seen: Collection[str]) -> Part:
        unseen = [(key, one) for key, one in self.taken.items() if key not in seen]
        unseen.sort(key=lambda pair: (pair[1].name != self.own, pair[1].found.place))
        part = Part([block(INTRODUCTION)] if unseen else [])
        for name, group in groupby(unseen, key=lambda pair: pair[1].name):
            shown = dict(group)
            part.blocks.append(text := block(self.headings[name] + _dialog(shown.values())))
            numbers = ", ".join(map(str, sorted({one.found.passage.number for one in shown.values()} - {0})))
            detail = f"Exchanges {numbers}." if numbers else ""
            part.sources.append(Source("recalled", name, tokens_of(text), detail, tuple(shown)))
            for key, (found, *_) in shown.items():
                opening = " ".join(found.passage.text[: 2 * OPENING].split())[:OPENING]
                part.passages.append(RecalledPassage(key, name, found.passage.number, opening, found.reason))
        return part


def _dialog(shown: Iterable[_Shown]) -> str:
    pieces, last_label, last_place = [], "", 0
    for found, _name, label, text in shown:
        if label != last_label:
            pieces += ["\n", label, text]
        elif found.place == last_place + 1:
            pieces += [found.passage.joint.replace("\n", "\n "), text]
        else:
            pieces += ["\n … ", text]
        last_label, last_place = label, found.place
    return "".join(pieces)


def _heading(found: Found, own: str) -> str:
    title = (
        start_of(found.title, TITLE if found.title.isascii() else 2 * TITLE)
        if isinstance(found.origin, SavedSession)
        else ""
    )
    facts = [found.origin.date, "earlier in this session" if found.origin.id == own else title, found.branch]
    return f"Recalled from {found.origin.id}" + (f" ({', '.join(filter(None, facts))}):" if any(facts) else ":")


def _label(found: Found) -> str:
    number = f"#{found.passage.number} " if found.passage.number else ""
    return f"{number}{SPEAKERS[found.passage.kind]}{REMARKS.get(found.reason, '')}: "


def _plain(text: str) -> str:
    """Every further line is indented, so none can pass for a label. A lone fence would swallow what follows."""
    lines = [line for line in text.splitlines() if line.strip() and not line.lstrip().startswith(("```", "~~~"))]
    return escape("\n ".join(lines or [" ".join(text.split())]))
