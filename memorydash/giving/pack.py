"""Fits saved sessions into a hard token budget: what the prompt needs, then the newest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from memorydash.errors import Refusal
from memorydash.giving.blocks import end_heading, passage_ids, recalled_heading, recalled_passage, whole_session
from memorydash.giving.frame import JOINT, Block, Part, Source, block, tokens_of
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import Contents
from memorydash.hub.tokens import QUARTERS, shorten
from memorydash.search.passages import Passage

# Given the ids of the sessions that are already in, the passages to add, best first.
type Recall = Callable[[set[str]], Iterable[tuple[SavedSession, int, Passage]]]

LEFT_OUT = "Saved sessions left out or cut: {:,}. Use mh_search to find what they hold."
SMALLEST_CUT = 100 * QUARTERS
MISFITS_TRIED = 8
NOTICES = 10


@dataclass
class _Packer:
    """Costs are in quarter tokens."""

    newest_first: Iterator[SavedSession]
    read: Callable[[SavedSession], Contents]
    room: int
    whole: list[tuple[SavedSession, Block, Contents]] = field(default_factory=list)
    recalled: dict[SavedSession, dict[int, tuple[Passage, Block]]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    misfit: tuple[SavedSession, Contents] | None = None

    def take_whole(self, keep_free: int = 0) -> None:
        """Sessions until the first that does not fit. One that was recalled from gives that room back."""
        waiting, self.misfit = [self.misfit[0]] if self.misfit else [], None
        for session in chain(waiting, self.newest_first):
            try:
                contents = self.read(session)
            except Refusal as refusal:
                self.notices.append(str(refusal))
                continue
            room = self.room + self._recalled_cost(session) - keep_free
            if len(contents.text) - 1000 > room or (text := whole_session(session, contents)).cost > room:
                self.misfit = session, contents
                return
            self.room = room + keep_free - text.cost
            self.recalled.pop(session, None)
            self.whole.append((session, text, contents))

    def take_recalled(self, recall: Recall, share: int) -> None:
        misfits = 0
        for session, place, passage in recall({session.id for session, *_ in self.whole}):
            text = recalled_passage(passage)
            cost = text.cost + (0 if session in self.recalled else recalled_heading(session).cost)
            if cost <= min(share, self.room):
                self.recalled.setdefault(session, {})[place] = passage, text
                share, self.room = share - cost, self.room - cost
            elif (misfits := misfits + 1) == MISFITS_TRIED:
                return

    def take_end(self, session: SavedSession, contents: Contents) -> tuple[list[Block], str]:
        """The newest exchanges of the session that did not fit."""
        document, heading = contents.document, end_heading(session)
        found = self.recalled.get(session, {})
        room, taken, detail = self.room - heading.cost, [], ""
        for number in range(len(document.exchanges), -1 if document.lead else 0, -1):
            source = document.exchanges[number - 1].render(number) if number else document.lead
            overlap = [place for place, (passage, _) in found.items() if passage.number == number]
            refund = sum(found[place][1].cost for place in overlap)
            if len(source) <= room + refund and (text := block(source)).cost <= room + refund:
                room += refund - text.cost
                taken.append(text)
                detail = f"Only its newest {len(taken)} of {len(document.exchanges)} exchanges fit the budget."
                for place in overlap:
                    del found[place]
                continue
            if not taken and not overlap and room >= SMALLEST_CUT:
                taken.append(block(shorten(block(source).text, room - len(JOINT))))
                detail = "Only part of its newest text fits the budget."
            break
        return [heading, *reversed(taken)] if taken else [], detail

    def _recalled_cost(self, session: SavedSession) -> int:
        if session not in self.recalled:
            return 0
        return recalled_heading(session).cost + sum(text.cost for _, text in self.recalled[session].values())


def pack(
    newest_first: Iterator[SavedSession],
    read: Callable[[SavedSession], Contents],
    *,
    room: int,
    total: int,
    recall: Recall | None = None,
    share: int = 0,
    elsewhere: bool = False,
) -> Part:
    """`room` and `share` are in quarter tokens. `total` counts every session that could have been given,
    and `elsewhere` says that recall may find some that `newest_first` does not hold."""
    room -= block(LEFT_OUT.format(total)).cost
    if room < 0:
        return Part(notices=["The budget is too small for any saved session."] if total else [])
    packer = _Packer(newest_first, read, room)
    packer.take_whole(keep_free=share if recall else 0)
    if recall and (packer.misfit or elsewhere):
        packer.take_recalled(recall, share)
        packer.take_whole()
    end, detail = packer.take_end(*packer.misfit) if packer.misfit else ([], "")

    part = Part(notices=packer.notices[:NOTICES])

    def add(kind: str, session: SavedSession, blocks: list[Block], ids: Iterable[str], detail: str = "") -> None:
        part.blocks += blocks
        part.sources.append(Source(kind, session.id, tokens_of(*blocks), detail, tuple(ids)))

    for session, found in sorted(packer.recalled.items(), key=lambda item: item[0].file):
        if found:
            numbers = ", ".join(map(str, sorted({passage.number for passage, _ in found.values() if passage.number})))
            blocks = [recalled_heading(session), *(found[place][1] for place in sorted(found))]
            ids = (passage.id for passage, _ in found.values())
            add("recalled", session, blocks, ids, f"Exchanges {numbers}." if numbers else "")
    if packer.misfit and end:
        session, contents = packer.misfit
        add("recent", session, end, passage_ids(contents, len(contents.document.exchanges) - len(end) + 2), detail)
        part.notices.append(f"Cut {session.id}. {detail}")
    for session, text, contents in reversed(packer.whole):
        add("recent", session, [text], passage_ids(contents))
    if (left_out := total - len(packer.whole)) > 0:
        part.blocks.append(block(LEFT_OUT.format(left_out)))
        if packer.misfit:
            part.notices.append(LEFT_OUT.format(left_out))
    return part
