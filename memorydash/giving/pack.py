"""Fits saved sessions, newest first, into a hard token budget. Rooms and costs are in quarter tokens."""

import os
from collections.abc import Callable, Iterable

from memorydash.errors import Refusal
from memorydash.giving.blocks import passage_ids, passages_in, range_heading, whole_session
from memorydash.giving.frame import JOINT, Block, Part, Source, block, tokens_of
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import Contents
from memorydash.hub.tokens import QUARTERS, shorten

type Read = Callable[[SavedSession], Contents]

LEFT_OUT = "Saved sessions left out or cut: {:,}. Use mh_search to find what they hold."
CUT = "Only the two ends of one exchange."
SMALLEST_CUT = 100 * QUARTERS
NOTICES = 10


def pack(newest_first: Iterable[SavedSession], read: Read, *, room: int, total: int) -> Part:
    """Whole sessions, then the end of the first that does not fit. `total` counts all that could have been given."""
    room -= block(LEFT_OUT.format(total)).cost
    if room < 0:
        return Part(notices=["The budget is too small for any saved session."] if total else [])
    whole, misfit = _whole_sessions(newest_first, read, room)
    part = Part()
    if misfit:
        contents = read(misfit)
        numbers = range(len(contents.document.exchanges), -1 if contents.document.lead else 0, -1)
        part = pack_exchanges(misfit, contents, numbers, room - whole.cost)
        part.notices += [f"Cut {misfit.id}. {source.detail}" for source in part.sources]
    part.extend(whole)
    if (left_out := total - len(whole.sources)) > 0:
        part.blocks.append(block(LEFT_OUT.format(left_out)))
        part.notices += [LEFT_OUT.format(left_out)] if misfit else []
    return part


def all_that_fit(newest_first: Iterable[SavedSession], read: Read, room: int) -> Part | None:
    """None unless every one of them fits."""
    sessions, size = [], 0
    for session in newest_first:  # sizes first, which spares reading and masking what will not be given
        sessions.append(session)
        if (size := size + _size(session)) > 2 * room:
            return None
    whole, misfit = _whole_sessions(sessions, read, room)
    return None if misfit else whole


def pack_exchanges(session: SavedSession, contents: Contents, numbers: range, room: int) -> Part:
    """As many as fit, taken in the order of `numbers`, in which 0 stands for a summary."""
    document, count = contents.document, len(contents.document.exchanges)
    room -= range_heading(session, range(count, count + 2), count).cost
    taken: dict[int, Block] = {}
    for number in numbers:
        source = document.exchanges[number - 1].render(number) if number else document.lead
        if len(source) > room or (text := block(source)).cost > room:
            break
        room, taken[number] = room - text.cost, text
    if taken:
        given = range(min(taken), max(taken) + 1)
        detail, ids = f"Exchanges {max(given[0], 1)} to {given[-1]} of {count}.", passage_ids(contents, given)
    elif numbers and room >= SMALLEST_CUT:
        given, detail = numbers[:1], CUT
        taken[given[0]] = block(shorten(block(source).text, room - len(JOINT)))
        ids = passages_in(taken[given[0]].text, document, given)
    else:
        return Part()
    blocks = [range_heading(session, given, count), *(taken[number] for number in sorted(taken))]
    return Part(blocks, [Source("recent", session.id, tokens_of(*blocks), detail, ids)])


def _whole_sessions(newest_first: Iterable[SavedSession], read: Read, room: int) -> tuple[Part, SavedSession | None]:
    """Oldest first, and the first that does not fit."""
    part, misfit = Part(), None
    for session in newest_first:
        try:
            contents = read(session)
        except Refusal as refusal:
            part.notices += [str(refusal)][: NOTICES - len(part.notices)]
            continue
        if len(contents.text) - 1000 > room or (text := whole_session(session, contents)).cost > room:
            misfit = session
            break
        room -= text.cost
        part.blocks.append(text)
        part.sources.append(Source("recent", session.id, tokens_of(text), passages=passage_ids(contents)))
    return Part(part.blocks[::-1], part.sources[::-1], part.notices), misfit


def _size(session: SavedSession) -> int:
    try:
        return os.path.getsize(session.path)
    except OSError:
        return 0
