"""A saved session as it will be written, and the things that can be done to it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memorydash.dialog.pairing import Said
from memorydash.hub.document import Document, Exchange
from memorydash.hub.ledger import Ledger
from memorydash.hub.normalise import normalise

# Why an exchange, from this answer message on, must not be saved unasked; or "".
type Withheld = Callable[[Said, int], str]

MARK = "dsh log up to {}.{}"  # exchanges, and answer messages of the last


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
    folded_lead: str = ""
    set_aside: dict[str, list[str]] = field(default_factory=dict)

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
        edits = [entry.exchange for entry in self.entries if entry.id == exchange_id]
        # The turn that wrote a summary is both behind it and below it, and goes as a whole.
        if edits and not any(entry.id == exchange_id for entry in self.folded):
            self.set_aside[exchange_id] = list(edits[0])
        for entries in (self.entries, self.folded):
            entries[:] = [entry for entry in entries if entry.id != exchange_id]
        self.left_out.add(exchange_id)

    def put_back(self, exchange_id: str) -> None:
        if exchange_id not in self.left_out:
            return
        order = self._log_order()
        number = order[exchange_id]
        later = (at for at, entry in enumerate(self.entries) if order.get(entry.id, -1) > number)
        in_summary = any(entry.id == exchange_id for entry in self.folded)
        exchange = self.said[number].exchange(self.folded_at[exchange_id] if in_summary else 0)
        if exchange_id in self.set_aside:
            exchange = Exchange(*self.set_aside.pop(exchange_id))
        self.entries.insert(next(later, len(self.entries)), Entry(exchange_id, exchange))
        self.left_out.remove(exchange_id)

    def summarise(self, summary: str) -> None:
        self.restore_dialog()
        self.folded, self.entries, self.folded_at = self.entries, [], dict(self.seen)
        self.folded_lead, self.lead, self.summarised = self.lead, summary, len(self.said)

    def restore_dialog(self) -> None:
        if self.summarised is None:
            return
        self.folded = [entry for entry in self.folded if entry.id not in self.left_out]
        order = self._log_order()
        for entry in self.entries:
            _grow(self.folded, entry, new=entry.id is None)
        if all(entry.id in order for entry in self.folded):
            self.folded.sort(key=lambda entry: order[entry.id])
        self.entries, self.lead, self.summarised = self.folded, self.folded_lead, None
        self.folded, self.folded_at, self.folded_lead = [], {}, ""

    def _log_order(self) -> dict[str | None, int]:
        return {said.id: number for number, said in enumerate(self.said)}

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
        source = MARK.format(*max(marks, default=(0, 0)))
        exchanges = (Exchange(normalise(q), normalise(a), model) for _, (q, a, model) in self.entries)
        return Document(tuple(exchanges), normalise(self.lead), self.summarised, source, session_id)

    def record_in(self, ledger: Ledger) -> Ledger:
        folded = [[entry.id or "", *entry.exchange] for entry in self.folded]
        return replace(
            ledger,
            seen=self.seen,
            left_out=sorted(self.left_out),
            folded=folded,
            folded_at=self.folded_at,
            folded_lead=self.folded_lead,
            set_aside=self.set_aside,
        )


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
