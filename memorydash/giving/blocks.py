"""Saved sessions, whole or in part, as the model reads them."""

from weakref import WeakKeyDictionary

from memorydash.giving.frame import Block, block, tokens_of
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import Contents
from memorydash.search.passages import Passage

_whole: WeakKeyDictionary[Contents, Block] = WeakKeyDictionary()


def whole_session(session: SavedSession, contents: Contents) -> Block:
    """As `mh load` prints it, so that its tokens agree with the map's."""
    if (known := _whole.get(contents)) is None:
        known = _whole[contents] = block(f"<!-- mh session: {session.id} -->\n\n{contents.text.rstrip()}")
    return known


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
