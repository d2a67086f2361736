"""Saved sessions, whole or in part, as the model reads them, and the passages that it has then seen."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from weakref import WeakKeyDictionary

from memorydash.dialog.masking import mask_outgoing
from memorydash.giving.frame import Block, block, tokens_of
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import Contents
from memorydash.hub.document import Document
from memorydash.search.passages import Kind, Passage, cut, exchange_passages

_whole: WeakKeyDictionary[Contents, Block] = WeakKeyDictionary()
_ids: WeakKeyDictionary[Contents, dict[int, tuple[str, ...]]] = WeakKeyDictionary()


def whole_session(session: SavedSession, contents: Contents) -> Block:
    """As `mh load` prints it, so that its tokens agree with the map's."""
    if (known := _whole.get(contents)) is None:
        known = _whole[contents] = block(f"<!-- mh session: {session.id} -->\n\n{contents.text.rstrip()}")
    return known


def session_tokens(session: SavedSession, contents: Contents) -> int:
    return tokens_of(whole_session(session, contents))


def range_heading(session: SavedSession, numbers: range, count: int) -> Block:
    which = f"exchanges {max(numbers[0], 1)} to {numbers[-1]} of {count}" if numbers[-1] else "a part"
    return block(f"<!-- mh session: {session.id} ({which}) -->")


def passage_ids(contents: Contents, numbers: range | None = None) -> tuple[str, ...]:
    """Of those exchanges, or of all. 0 stands for a summary."""
    known, document = _ids.setdefault(contents, {}), contents.document
    numbers = range(len(document.exchanges) + 1) if numbers is None else numbers
    for number in set(numbers) - known.keys():
        known[number] = tuple(passage.id for passage in _passages(document, number))
    return tuple(passage for number in numbers for passage in known[number])


def passages_in(text: str, document: Document, numbers: range) -> tuple[str, ...]:
    """The ids of those passages of the exchanges that a shortened text still has whole."""
    flat = " ".join(text.split())
    passages = (passage for number in numbers for passage in _passages(document, number))
    return tuple(passage.id for passage in passages if " ".join(passage.text.split()) in flat)


def find_passages(
    document: Document, ids: Collection[str], likely: Iterable[int], *, mask_secrets: bool
) -> dict[str, Passage]:
    """Those that it still has. Masking is slow and seldom changes a saved text, so only `likely` exchanges get it."""
    numbers, masked = range(len(document.exchanges) + 1), partial(mask_outgoing, secrets=mask_secrets)
    first = [number for number in sorted({0, *likely}) if number in numbers]
    found: dict[str, Passage] = {}
    for among, change in ((first, str), (first, masked), (numbers, str)):
        for number in among:
            if len(found) < len(ids):
                found |= {one.id: one for one in _passages(document, number, change) if one.id in ids}
    return found


def _passages(document: Document, number: int, change: Callable[[str], str] = str) -> Iterator[Passage]:
    if number:
        yield from exchange_passages(number, *map(change, document.exchanges[number - 1][:2]))
    else:
        yield from (Passage(0, Kind.LEAD, *part) for part in cut(change(document.lead)))
