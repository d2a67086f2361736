"""Saved sessions, whole or in part, as the model reads them."""

from weakref import WeakKeyDictionary

from memorydash.giving.frame import Block, block, tokens_of
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import Contents
from memorydash.search.passages import Passage, passages

_whole: WeakKeyDictionary[Contents, Block] = WeakKeyDictionary()
_passages: WeakKeyDictionary[Contents, list[tuple[int, str]]] = WeakKeyDictionary()


def whole_session(session: SavedSession, contents: Contents) -> Block:
    """As `mh load` prints it, so that its tokens agree with the map's."""
    if (known := _whole.get(contents)) is None:
        known = _whole[contents] = block(f"<!-- mh session: {session.id} -->\n\n{contents.text.rstrip()}")
    return known


def passage_ids(contents: Contents, first_exchange: int = 0) -> tuple[str, ...]:
    if (known := _passages.get(contents)) is None:
        known = _passages[contents] = [(passage.number, passage.id) for passage in passages(contents.document)]
    return tuple(passage_id for number, passage_id in known if number >= first_exchange)


def session_tokens(session: SavedSession, contents: Contents) -> int:
    return tokens_of(whole_session(session, contents))


def end_heading(session: SavedSession) -> Block:
    return block(f"<!-- mh session: {session.id} (only its end) -->")


def recalled_heading(session: SavedSession) -> Block:
    return block(f"Recalled from {session.id}:")


def recalled_passage(passage: Passage) -> Block:
    if not passage.number:
        return block(passage.answer if passage.whole else f"(part) {passage.answer}")
    label = f"{passage.number}" if passage.whole else f"{passage.number} (part)"
    sides = (("User", passage.question), ("Agent", passage.answer))
    return block("\n".join(f"{role} {label}: {text}" for role, text in sides if text))
