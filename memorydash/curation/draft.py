"""A saved session as it will be written, and the things that can be done to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from memorydash.curation.marks import Mark, mark_of
from memorydash.dialog.pairing import LoggedExchange
from memorydash.hub.document import Document, Exchange
from memorydash.hub.ledger import BehindSummary, Entry, Ledger
from memorydash.hub.normalise import normalise


class Withheld(NamedTuple):
    """Why an exchange must not be saved unless a person puts it back."""

    reason: Literal["paused", "inherited", "elsewhere"]
    answers: int  # how many of its answer messages that reaches


@dataclass
class Draft:
    logged: Sequence[LoggedExchange]
    withheld: Mapping[str, Withheld] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    lead: str = ""
    summarised: int | None = None
    # These four are as in the ledger.
    seen: dict[str, int] = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)
    set_aside: dict[str, Exchange] = field(default_factory=dict)
    behind_summary: BehindSummary = field(default_factory=BehindSummary)

    def add_new(self) -> None:
        """Add what the log has gained since the last save."""
        for logged in self.logged:
            done, withheld = self.seen.get(logged.id), self.withheld.get(logged.id)
            if done is not None and done >= len(logged.answers):
                continue
            if logged.id not in self.left_out and not (withheld and (done is None or withheld.answers > done)):
                _add_or_continue(self.entries, Entry(logged.id, logged.exchange(done or 0)), new=done is None)
            elif done is None:
                self.left_out.add(logged.id)
            self.seen[logged.id] = len(logged.answers)

    def leave_out(self, exchange_id: str) -> None:
        current = [entry.exchange for entry in self.entries if entry.id == exchange_id]
        # The turn that wrote a summary is both behind it and below it, and goes as a whole.
        if current and not self._is_behind_summary(exchange_id):
            self.set_aside[exchange_id] = current[0]
        self.entries = [entry for entry in self.entries if entry.id != exchange_id]
        behind = [entry for entry in self.behind_summary.entries if entry.id != exchange_id]
        self.behind_summary = self.behind_summary.model_copy(update={"entries": behind})
        self.left_out.add(exchange_id)

    def put_back(self, exchange_id: str) -> None:
        if exchange_id not in self.left_out:
            return
        order = self._log_order()
        number = order[exchange_id]
        later = (at for at, entry in enumerate(self.entries) if order.get(entry.id, -1) > number)
        start = self.behind_summary.seen[exchange_id] if self._is_behind_summary(exchange_id) else 0
        exchange = self.set_aside.pop(exchange_id, None) or self.logged[number].exchange(start)
        self.entries.insert(next(later, len(self.entries)), Entry(exchange_id, exchange))
        self.left_out.remove(exchange_id)

    def summarise(self, summary: str) -> None:
        self.restore_dialog()
        self.behind_summary = BehindSummary(entries=self.entries, seen=self.seen, lead=self.lead)
        self.entries, self.lead, self.summarised = [], summary, len(self.logged)

    def restore_dialog(self) -> None:
        if self.summarised is None:
            return
        entries = [entry for entry in self.behind_summary.entries if entry.id not in self.left_out]
        for entry in self.entries:
            _add_or_continue(entries, entry, new=entry.id is None)
        order = self._log_order()
        if all(entry.id in order for entry in entries):
            entries.sort(key=lambda entry: order[entry.id])
        self.entries, self.lead, self.summarised = entries, self.behind_summary.lead, None
        self.behind_summary = BehindSummary()

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.lead)

    @property
    def mark(self) -> Mark:
        return mark_of(self.logged, self.seen)

    def says_the_same_as(self, document: Document) -> bool:
        ours = tuple(entry.exchange for entry in self.entries), self.lead, self.summarised
        return ours == (document.exchanges, document.lead, document.summarised)

    def document(self, source: str, session_id: str) -> Document:
        exchanges = (Exchange(normalise(q), normalise(a), model) for _, (q, a, model) in self.entries)
        return Document(tuple(exchanges), normalise(self.lead), self.summarised, source, session_id)

    def recorded_in(self, ledger: Ledger) -> Ledger:
        changes = {
            "seen": self.seen,
            "left_out": sorted(self.left_out),
            "set_aside": self.set_aside,
            "behind_summary": self.behind_summary,
        }
        return ledger.model_copy(update=changes)

    def _is_behind_summary(self, exchange_id: str) -> bool:
        return any(entry.id == exchange_id for entry in self.behind_summary.entries)

    def _log_order(self) -> dict[str | None, int]:
        return {logged.id: number for number, logged in enumerate(self.logged)}


def _add_or_continue(entries: list[Entry], more: Entry, *, new: bool) -> None:
    """Add the entry, or add its answer to the one that is already there."""
    at = None if new else next((at for at, entry in enumerate(entries) if entry.id == more.id), None)
    if at is None:
        entries.append(more)
        return
    question, answer, model = entries[at].exchange
    models = dict.fromkeys(filter(None, f"{model}, {more.exchange.model}".split(", ")))
    longer = "\n\n".join(filter(None, [answer, more.exchange.answer]))
    entries[at] = Entry(more.id, Exchange(question, longer, ", ".join(models)))
