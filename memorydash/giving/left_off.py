"""Where a branch's work stopped, for a person to read. It follows the same rules as the briefing's handoff."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memorydash.caching import Memo
from memorydash.dialog.work import open_todos
from memorydash.errors import Refusal
from memorydash.files import stamp
from memorydash.giving.briefing import GREETINGS_PASSED
from memorydash.giving.handoff import (
    LONGEST_PART,
    changed_lately,
    cut_line,
    is_only_greeting,
    outcome_in,
    prose_line,
    telling_exchange,
)
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import read_contents
from memorydash.hub.document import Document, Exchange

REQUEST, OUTCOME = 200, 320  # quarter tokens, which in English are characters
BLOCK_MARK = re.compile(r"^ *(?:#{1,6}|>|[-*]) +", re.MULTILINE)


@dataclass(frozen=True)
class LeftOff:
    title: str
    exchange: int  # the number of the one that is quoted; 0 for a summary
    request: str
    outcome: str  # one paragraph of Markdown
    changed: list[str]
    todos: tuple[str, ...]
    is_greeting: bool


_known: Memo[str, LeftOff] = Memo(64)


def left_off(hub: Path, newest_first: Sequence[SavedSession]) -> tuple[SavedSession, LeftOff] | None:
    """In the newest of these that is more than a greeting. None if none can be read."""
    greeting = None
    for session in newest_first[:GREETINGS_PASSED]:
        with suppress(Refusal):
            if not (found := _read(hub, session)).is_greeting:
                return session, found
            greeting = greeting or (session, found)
    return greeting


def _read(hub: Path, session: SavedSession) -> LeftOff:
    return _known.get(session.path, stamp(session.path), lambda: _end_of(read_contents(hub, session).document))


def _end_of(document: Document) -> LeftOff:
    exchanges = document.exchanges
    telling = telling_exchange(exchanges) if exchanges else Exchange("", "")
    outcome = outcome_in(telling.answer) if exchanges else document.lead[:LONGEST_PART]
    return LeftOff(
        title=document.title,
        exchange=max((number for number, one in enumerate(exchanges, 1) if one is telling), default=0),
        request=cut_line(prose_line(telling.question[:LONGEST_PART]), REQUEST, keeps_end=False),
        outcome=cut_line(prose_line(BLOCK_MARK.sub("", outcome)), OUTCOME, keeps_end=False),
        changed=changed_lately(exchanges),
        todos=open_todos(exchanges),
        is_greeting=is_only_greeting(document),
    )
