"""A saved session as it will be written, and the things that can be done to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from memorydash.curation.todos import RemovedTodos
from memorydash.dialog.marks import Mark, Progress
from memorydash.dialog.pairing import LoggedExchange, mark_of
from memorydash.hub.document import Document, Exchange
from memorydash.hub.ledger import BehindSummary, Entry, Ledger, Proposal
from memorydash.hub.normalise import normalise


class Withheld(NamedTuple):
    """Why an exchange must not be saved unless a person puts it back."""

    reason: Literal["paused", "inherited", "rewound"]
    answers: int  # how many of its answer messages that reaches
    replaced_by: str = ""  # the first exchange after the rewind that took it back


@dataclass
class Draft:
    logged: Sequence[LoggedExchange]
    withheld: Mapping[str, Withheld] = field(default_factory=dict)
    only_talk: Mark = field(default_factory=Mark)
    entries: list[Entry] = field(default_factory=list)
    lead: str = ""
    summarised: int | None = None
    title: str = ""
    # The rest is as in the ledger.
    seen: dict[str, int] = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)
    rewound: set[str] = field(default_factory=set)
    put_back_early: set[str] = field(default_factory=set)
    set_aside: dict[str, Exchange] = field(default_factory=dict)
    stops_at: dict[str, int] = field(default_factory=dict)
    behind_summary: BehindSummary = field(default_factory=BehindSummary)
    proposal: Proposal | None = None
    titled: str = ""

    def add_new(self) -> None:
        """Add what the log has gained since the last save."""
        self._follow_rewinds()
        for logged in self.logged:
            name, done = logged.id, self.seen.get(logged.id)
            if done is not None and done >= len(logged.answers):
                continue
            self.seen[name] = len(logged.answers)
            withheld = None if name in self.put_back_early else self.withheld.get(name)
            if name in self.left_out or self.stops_at.get(name, done) != done:
                continue
            if done is None and withheld:
                self.left_out.add(name)
                if withheld.reason == "rewound":
                    self.rewound.add(name)
            elif done is None:
                self.entries.append(Entry(name, logged.exchange()))
            elif withheld and withheld.answers > done:
                self.stops_at[name] = done
            else:
                self.continue_answer(logged, done)
        self.put_back_early -= self.seen.keys()
        self._drop_removed_todos()

    def continue_answer(self, logged: LoggedExchange, done: int) -> None:
        """Add the answer's messages after the first `done`, as far as they have been seen."""
        self.stops_at.pop(logged.id, None)
        start, stop = self.start_of(logged.id), self.seen[logged.id]
        if (at := self._find_unedited(Entry(logged.id, logged.exchange(start, done)))) is not None:
            self.entries[at] = Entry(logged.id, logged.exchange(start, stop))
        elif done < stop:
            _add_or_continue(self.entries, Entry(logged.id, logged.exchange(done, stop)))

    def leave_out(self, exchange_id: str) -> None:
        # The turn that wrote a summary is both behind it and below it, and goes as a whole.
        if (current := dict(self.entries).get(exchange_id)) and exchange_id not in dict(self.behind_summary.entries):
            self.set_aside[exchange_id] = current
            self.stops_at.setdefault(exchange_id, self.seen[exchange_id])
        self.entries = [entry for entry in self.entries if entry.id != exchange_id]
        behind = [entry for entry in self.behind_summary.entries if entry.id != exchange_id]
        self.behind_summary = self.behind_summary.updated(entries=behind)
        self.left_out.add(exchange_id)
        self.put_back_early.discard(exchange_id)
        self._drop_removed_todos()

    def put_back(self, exchange_id: str) -> None:
        """Puts back that exchange, or the rest of its answer, and adds nothing else."""
        self._restore_removed_todos()
        order = self._log_order()
        logged, seen = self.logged[order[exchange_id]], self.seen.get(exchange_id)
        if seen is None:
            self.put_back_early.add(exchange_id)
        elif exchange_id in self.left_out:
            exchange = self.set_aside.pop(exchange_id, None)
            if exchange is None:
                exchange, self.stops_at[exchange_id] = logged.exchange(self.start_of(exchange_id), seen), seen
            self.stops_at.setdefault(exchange_id, logged.answers_in(exchange.answer))
            later = (at for at, entry in enumerate(self.entries) if order.get(entry.id, -1) > order[exchange_id])
            self.entries.insert(next(later, len(self.entries)), Entry(exchange_id, exchange))
        self.left_out.discard(exchange_id)
        self.rewound.discard(exchange_id)
        if exchange_id in self.stops_at:
            self.continue_answer(logged, self.stops_at[exchange_id])
        self._drop_removed_todos()

    def summarise(self, summary: str, exchanges: int) -> None:
        """Replace the log's first `exchanges` with the summary."""
        self.restore_dialog()
        later = {logged.id for logged in self.logged[exchanges:]}
        self.behind_summary = BehindSummary(
            entries=[entry for entry in self.entries if entry.id not in later],
            seen={name: count for name, count in self.seen.items() if name not in later},
            lead=self.lead,
        )
        self.entries = [entry for entry in self.entries if entry.id in later]
        self.lead, self.summarised, self.proposal = summary, exchanges, None

    def restore_dialog(self) -> None:
        if self.summarised is not None:
            self.entries, self.lead, self.summarised = self.whole_dialog(), self.behind_summary.lead, None
            self.behind_summary = BehindSummary()
            self._drop_removed_todos()

    def whole_dialog(self) -> list[Entry]:
        """The exchanges that are kept, whether behind a summary or in the file."""
        if self.summarised is None:
            return self.entries
        entries = [entry for entry in self.behind_summary.entries if entry.id not in self.left_out]
        behind = {entry.id for entry in entries}
        for entry in self.entries:
            if entry.id in behind:
                _add_or_continue(entries, entry)
            else:
                entries.append(entry)
        order = self._log_order()
        if all(entry.id in order for entry in entries):
            entries.sort(key=lambda entry: order[entry.id])
        return entries

    def start_of(self, exchange_id: str) -> int:
        """How many of the exchange's answer messages are behind the summary."""
        behind = self.behind_summary
        return behind.seen.get(exchange_id, 0) if any(entry.id == exchange_id for entry in behind.entries) else 0

    def lacks_its_end(self, exchange_id: str) -> bool:
        return exchange_id in self.stops_at and self.stops_at[exchange_id] < self.seen.get(exchange_id, 0)

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.lead)

    @property
    def progress(self) -> Progress:
        return Progress(mark_of(self.logged, self.seen), self.only_talk)

    def says_the_same_as(self, document: Document) -> bool:
        ours = tuple(entry.exchange for entry in self.entries), self.lead, self.summarised
        return ours == (document.exchanges, document.lead, document.summarised)

    def document(self) -> Document:
        exchanges = (Exchange(normalise(q), normalise(a), model) for _, (q, a, model) in self.entries)
        return Document(tuple(exchanges), normalise(self.lead), self.summarised)

    def recorded_in(self, ledger: Ledger) -> Ledger:
        sets = {name: sorted(getattr(self, name)) for name in ("left_out", "rewound", "put_back_early")}
        others = ("seen", "set_aside", "stops_at", "behind_summary", "proposal")
        return ledger.updated(**sets, **{name: getattr(self, name) for name in others})

    def _follow_rewinds(self) -> None:
        """Only once, as the exchange after the rewind arrives, so that what a person puts back or has edited stays."""
        for logged in self.logged:
            after = withheld.replaced_by if (withheld := self.withheld.get(logged.id)) else ""
            is_due = after and after not in self.seen and logged.id in self.seen
            if is_due and self._find_unedited(Entry(logged.id, logged.exchange(0, self.seen[logged.id]))) is not None:
                self.leave_out(logged.id)
                self.rewound.add(logged.id)
            elif logged.id in self.rewound and not withheld:  # it turned out to be no rewind
                self.put_back(logged.id)

    def _find_unedited(self, written: Entry) -> int | None:
        listed = self._removed_todos().taken_from
        places = (at for at, entry in enumerate(self.entries) if entry.id == written.id)
        return next((at for at in places if listed(self.entries[at]) == listed(written)), None)

    def _removed_todos(self) -> RemovedTodos:
        """What a fork inherited is not removed, but saved elsewhere."""
        inherited = {name for name, withheld in self.withheld.items() if withheld.reason == "inherited"}
        return RemovedTodos(self.logged, self.left_out - inherited)

    def _drop_removed_todos(self) -> None:
        self.entries = list(map(self._removed_todos().taken_from, self.entries))

    def _restore_removed_todos(self) -> None:
        removed, order, ends = self._removed_todos(), self._log_order(), self.seen | self.stops_at
        for at, entry in enumerate(self.entries):
            if entry.id and removed.affect(entry):
                whole = Entry(entry.id, self.logged[order[entry.id]].exchange(self.start_of(entry.id), ends[entry.id]))
                self.entries[at] = whole if removed.taken_from(whole) == entry else entry

    def _log_order(self) -> dict[str | None, int]:
        return {logged.id: number for number, logged in enumerate(self.logged)}


def _add_or_continue(entries: list[Entry], more: Entry) -> None:
    """Add the entry, or add its answer to the one that is already there."""
    at = next((at for at, entry in enumerate(entries) if more.id and entry.id == more.id), None)
    if at is None:
        entries.append(more)
        return
    question, answer, model = entries[at].exchange
    models = dict.fromkeys(filter(None, f"{model}, {more.exchange.model}".split(", ")))
    longer = "\n\n".join(filter(None, [answer, more.exchange.answer]))
    entries[at] = Entry(more.id, Exchange(question, longer, ", ".join(models)))
