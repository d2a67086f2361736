"""Merges two versions of one session, exchange by exchange. As text they would always clash over the numbering."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from memorydash.curation.alignment import align
from memorydash.dialog.marks import Mark, read_progress
from memorydash.dialog.work import split_work
from memorydash.hub.document import Document, Exchange
from memorydash.sharing.choices import Choices, Conflict
from memorydash.sharing.three_way import changed_one, merge_text

QUESTION, ANSWER = 0, 1  # in an Exchange


@dataclass(frozen=True)
class Changes:
    """What one side has made of the exchanges that both began from."""

    kept: dict[int, Exchange]  # by their place among those
    added: dict[int, list[Exchange]]  # by the place before which they stand
    went_on: bool  # it has got further into the log


def was_edited(base: Document, side: Document) -> bool:
    """Whether a person has written in it. Turns, summaries and deletions do not count."""
    return (side.summarised == base.summarised and side.lead != base.lead) or any(removals(base, side).values())


def removals(base: Document, side: Document) -> dict[int, Exchange | None]:
    """By their place in the base, the exchanges that the side has edited, and None for those that it lacks."""
    changes = _changes(base, side)
    pairs = ((at, old, changes.kept.get(at)) for at, old in enumerate(base.exchanges))
    return {at: left for at, old, left in pairs if not (left and _is_unedited(old, left, changes))}


def shown_exchange(exchange: Exchange | None) -> str | None:
    return (f"{exchange.question}\n\n{exchange.answer}".strip() or None) if exchange else None


@dataclass(frozen=True)
class SessionMerge:
    subject: str
    mine: Document
    theirs: Document
    choices: Choices

    def merged(self, base: Document | None) -> Document | None:
        """None where the two cannot be compared in parts: one is a summary, or has its exchanges in another order."""
        mine, theirs = self.mine, self.theirs
        base = base or Document(summarised=mine.summarised)
        ours, others = _changes(base, mine), _changes(base, theirs)
        is_in_order = all(list(side.kept) == sorted(side.kept) for side in (ours, others))
        if not is_in_order or not base.summarised == mine.summarised == theirs.summarised:
            return None

        exchanges: list[Exchange] = []
        for at, old in enumerate(base.exchanges):
            exchanges += dict.fromkeys([*ours.added[at], *others.added[at]])
            exchanges += self._exchange(old, at, ours, others)
        end = len(base.exchanges)
        exchanges += self._new_exchanges(ours, others, end)

        lead = self._text(_("Summary"), base.lead, mine.lead, theirs.lead)
        title = changed_one(base.given_title, mine.given_title, theirs.given_title)
        # A title may repeat the first question, so it goes when that does.
        openings = [one.question for side in (mine, theirs) if side.given_title == title for one in side.exchanges[:1]]
        if base.summarised is None and not (exchanges and exchanges[0].question in openings):
            title = ""
        further = max(theirs, mine, key=_reached)
        return replace(further, exchanges=tuple(exchanges), lead=lead, given_title=title)

    def _exchange(self, old: Exchange, at: int, ours: Changes, others: Changes) -> list[Exchange]:
        mine, theirs = ours.kept.get(at), others.kept.get(at)
        if mine and theirs:
            question, answer = (merge_text(old[part], mine[part], theirs[part]) for part in (QUESTION, ANSWER))
            if question is not None and answer is not None:
                return [Exchange(question, answer, changed_one(old.model, mine.model, theirs.model))]
        elif not (left := mine or theirs) or _is_unedited(old, left, ours if mine else others):
            return []
        return self._chosen(at + 1, mine, theirs)

    def _new_exchanges(self, ours: Changes, others: Changes, end: int) -> list[Exchange]:
        """If both sides went on, they have the same log, and nothing tells an edit from the original."""
        mine, theirs = ours.added[end], others.added[end]
        if not (ours.went_on and others.went_on):
            return [*theirs, *(one for one in mine if one not in theirs)]
        is_mine_further = _reached(self.mine) > _reached(self.theirs)
        shorter, longer = (theirs, mine) if is_mine_further else (mine, theirs)
        gained = abs(_reached(self.mine).exchanges - _reached(self.theirs).exchanges)
        places, beyond = _places(shorter, longer, gained), len(longer) - gained

        pairs: list[tuple[Exchange | None, Exchange | None]] = []
        for number, (at, exchange) in enumerate(zip(places, longer, strict=True)):
            is_new = number >= beyond if at is None else _continues(shorter[at], exchange)
            pairs.append((exchange if is_new else None if at is None else shorter[at], exchange))
        for at in sorted(set(range(len(shorter))).difference(places)):
            pairs.insert(at, (shorter[at], None))
        exchanges = []
        for number, pair in enumerate(pairs, end + 1):
            exchanges += self._chosen(number, *(pair[::-1] if is_mine_further else pair))
        return exchanges

    def _chosen(self, number: int, mine: Exchange | None, theirs: Exchange | None) -> list[Exchange]:
        if mine and mine == theirs:
            return [mine]
        part = _("Exchange %(number)s") % {"number": number}
        keep = self.choices.ask(Conflict(self.subject, part, shown_exchange(mine), shown_exchange(theirs)))
        return [one for one in keep.of(mine, theirs) if one]

    def _text(self, part: str, base: str, mine: str, theirs: str) -> str:
        if (merged := merge_text(base, mine, theirs)) is not None:
            return merged
        keep = self.choices.ask(Conflict(self.subject, part, mine or None, theirs or None))
        return "\n\n".join(keep.of(mine, theirs))


def _changes(base: Document, side: Document) -> Changes:
    places = _places(base.exchanges, side.exchanges, _reached(side).exchanges - _reached(base).exchanges)
    kept: dict[int, Exchange] = {}
    added: dict[int, list[Exchange]] = defaultdict(list)
    waiting: list[Exchange] = []
    for at, exchange in zip(places, side.exchanges, strict=True):
        if at is None:
            waiting.append(exchange)
        else:
            kept[at], added[at], waiting = exchange, waiting, []
    added[len(base.exchanges)] = waiting
    return Changes(kept, added, _reached(side) > _reached(base))


def _places(old: Sequence[Exchange], new: Sequence[Exchange], gained: int) -> list[int | None]:
    """For each new exchange, which of the old it is. Up to `gained` of the last may be later turns, and these
    must not pass for edits of deleted ones."""
    known, missing = set(old), sorted(set(old).difference(new), key=old.index)
    unedited = list(new)
    for part in (QUESTION, ANSWER):
        for at, one in enumerate(unedited):
            if one not in known and (original := next((o for o in missing if o[part] == one[part] != ""), None)):
                missing.remove(original)
                unedited[at] = original
    while unedited and len(new) - len(unedited) < gained and unedited[-1] not in known:
        unedited.pop()
    ids = align(unedited, {str(at): exchange for at, exchange in enumerate(old)}, set())
    return [None if name is None else int(name) for name in ids] + [None] * (len(new) - len(ids))


def _is_unedited(old: Exchange, new: Exchange, changes: Changes) -> bool:
    return old == new or (changes.went_on and _continues(old, new))


def _continues(old: Exchange, new: Exchange) -> bool:
    """Whether the answer has only grown, as when its turn was first saved in the middle."""
    said, now = split_work(old.answer)[0], split_work(new.answer)[0]
    return old.question == new.question and (not said or f"{now}\n\n".startswith(f"{said}\n\n"))


def _reached(document: Document) -> Mark:
    return progress.reached if (progress := read_progress(document.source)) else Mark()
