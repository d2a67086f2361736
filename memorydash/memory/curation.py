"""Merges a log into a saved file so that curation wins.

The file is the truth for all that it has once held: a save only adds what was never written to it.
The ledger knows which exchanges those are. The file's preamble also says how far into the log it had
got, so a lost ledger or a crash between the two writes costs nothing.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memorydash.dsh.bridge import Said
from memorydash.hub.document import Document, Exchange
from memorydash.hub.ledger import Ledger
from memorydash.hub.normalise import normalise
from memorydash.memory.alignment import align, infer_seen, seen_up_to

# Why an exchange, from this answer message on, must not be saved unasked; or "".
type Withheld = Callable[[Said, int], str]

MARK = re.compile(r"dsh log up to (\d+)\.(\d+)")


class Entry(NamedTuple):
    id: str | None
    exchange: Exchange


@dataclass
class Draft:
    said: Sequence[Said]
    entries: list[Entry] = field(default_factory=list)
    lead: str = ""
    summarised: int | None = None
    seen: dict[str, int] = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)
    folded: list[Entry] = field(default_factory=list)
    folded_at: dict[str, int] = field(default_factory=dict)

    def extend(self, withheld: Withheld) -> None:
        """Add what is new in the log."""
        for said in self.said:
            done = self.seen.get(said.id)
            if done is not None and done >= len(said.answers):
                continue
            if said.id not in self.left_out and not withheld(said, done or 0):
                _grow(self.entries, Entry(said.id, said.exchange(done or 0)), new=done is None)
            elif done is None:
                self.left_out.add(said.id)
            self.seen[said.id] = len(said.answers)

    def leave_out(self, exchange_id: str) -> None:
        self.entries = [entry for entry in self.entries if entry.id != exchange_id]
        self.left_out.add(exchange_id)

    def put_back(self, exchange_id: str) -> None:
        if exchange_id not in self.left_out:
            return
        order: dict[str | None, int] = {said.id: number for number, said in enumerate(self.said)}
        number = order[exchange_id]
        later = (at for at, entry in enumerate(self.entries) if order.get(entry.id, -1) > number)
        in_summary = any(entry.id == exchange_id for entry in self.folded)
        exchange = self.said[number].exchange(self.folded_at[exchange_id] if in_summary else 0)
        self.entries.insert(next(later, len(self.entries)), Entry(exchange_id, exchange))
        self.left_out.remove(exchange_id)

    def summarise(self, summary: str) -> None:
        self.restore_dialog()
        self.folded, self.entries, self.folded_at = self.entries, [], dict(self.seen)
        self.lead, self.summarised = summary, len(self.said)

    def restore_dialog(self) -> None:
        if self.summarised is None:
            return
        self.left_out -= {entry.id for entry in self.folded}
        order: dict[str | None, int] = {said.id: number for number, said in enumerate(self.said)}
        for entry in self.entries:
            _grow(self.folded, entry, new=entry.id is None)
        if all(entry.id in order for entry in self.folded):
            self.folded.sort(key=lambda entry: order[entry.id])
        self.entries, self.folded, self.folded_at, self.lead, self.summarised = self.folded, [], {}, "", None

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.lead)

    def says_the_same_as(self, document: Document) -> bool:
        exchanges = tuple(entry.exchange for entry in self.entries)
        return (exchanges, self.lead, self.summarised) == (
            document.exchanges,
            document.lead,
            document.summarised,
        )

    def document(self, session_id: str) -> Document:
        marks = ((n, self.seen[said.id]) for n, said in enumerate(self.said, 1) if said.id in self.seen)
        source = "dsh log up to {}.{}".format(*max(marks, default=(0, 0)))
        exchanges = (Exchange(normalise(q), normalise(a), model) for _, (q, a, model) in self.entries)
        return Document(tuple(exchanges), normalise(self.lead), self.summarised, source, session_id)

    def record_in(self, ledger: Ledger) -> Ledger:
        folded = [[entry.id or "", *entry.exchange] for entry in self.folded]
        return replace(ledger, seen=self.seen, left_out=sorted(self.left_out), folded=folded, folded_at=self.folded_at)


def reconcile(
    said: Sequence[Said],
    document: Document,
    ledger: Ledger,
    *,
    reverted: bool,
    earlier: Callable[[], Iterator[Document]],
    withheld: Withheld,
) -> Draft:
    """The file as it stands, tied to the log. `earlier` gives its past versions, for where the ledger is silent."""
    seen = _seen(said, document, ledger, reverted, earlier)
    draft = Draft(said, [], document.lead, document.summarised, seen, set(ledger.left_out))
    if document.summarised is not None and ledger.folded_at:
        draft.folded = [Entry(name or None, Exchange(*exchange)) for name, *exchange in ledger.folded]
        draft.folded_at = ledger.folded_at
    elif document.summarised is not None:
        _recover_folded(draft, document, earlier, withheld)

    starts = {entry.id: draft.folded_at.get(entry.id, 0) for entry in draft.folded if entry.id}
    written = {
        one.id: one.exchange(starts.get(one.id, 0), seen[one.id])
        for one in said
        if one.id in seen and seen[one.id] > starts.get(one.id, -1)
    }
    ids = align(document.exchanges, written, draft.left_out)
    draft.entries = [Entry(*pair) for pair in zip(ids, document.exchanges, strict=True)]
    draft.left_out = (draft.left_out | written.keys()).difference(ids)
    return draft


def _seen(
    said: Sequence[Said],
    document: Document,
    ledger: Ledger,
    reverted: bool,
    earlier: Callable[[], Iterator[Document]],
) -> dict[str, int]:
    mark, recorded = _mark(document.source), _mark(ledger.source)
    if not mark:
        if ledger.seen or document == Document():
            return dict(ledger.seen)
        return infer_seen(said, [document, *earlier()])
    if not recorded or mark > recorded:
        return ledger.seen | seen_up_to(said, mark)
    if mark < recorded and not reverted:
        # An editor wrote back a copy from before our last save. What it never held was not deleted.
        return {name: ledger.seen[name] for name in ledger.left_out if name in ledger.seen} | seen_up_to(said, mark)
    return dict(ledger.seen)


def _recover_folded(
    draft: Draft, summary: Document, earlier: Callable[[], Iterator[Document]], withheld: Withheld
) -> None:
    """Without the ledger, the dialog behind a summary is what git has from before it."""
    covered = list(draft.said[: summary.summarised])
    if covered and summary.exchanges and summary.exchanges[0].question == covered[-1].question.text:
        covered.pop()  # it went on after the summary, and the file has it
    older = [v for v in earlier() if v.summarised is None or v.summarised < (summary.summarised or 0)]
    before = reconcile(
        covered,
        older[0] if older else Document(),
        Ledger(left_out=sorted(draft.left_out)),
        reverted=False,
        earlier=lambda: iter(older[1:]),
        withheld=withheld,
    )
    before.extend(withheld)
    before.restore_dialog()
    draft.folded, draft.folded_at = before.entries, before.seen
    draft.seen.update(before.seen)


def _mark(source: str) -> tuple[int, int] | None:
    found = MARK.fullmatch(source)
    return (int(found[1]), int(found[2])) if found else None


def _grow(entries: list[Entry], more: Entry, *, new: bool) -> None:
    """Add the entry, or add its answer to the one that is already there."""
    at = None if new else next((at for at, entry in enumerate(entries) if entry.id == more.id), None)
    if at is None:
        entries.append(more)
        return
    question, answer, model = entries[at].exchange
    models = dict.fromkeys(filter(None, f"{model}, {more.exchange.model}".split(", ")))
    longer = "\n\n".join(filter(None, [answer, more.exchange.answer]))
    entries[at] = Entry(more.id, Exchange(question, longer, ", ".join(models)))
