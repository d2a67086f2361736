"""What the first lines of a saved session tell, for lists of many sessions."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memorydash.caching import Cache
from memorydash.errors import Refusal
from memorydash.files import Stamp, stamp
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import read_contents
from memorydash.hub.document import Document, parse

HEAD = 3000  # bytes
OPENING = 600  # characters: more than a title, so that a secret at its end can still be recognised


class Glance(NamedTuple):
    stamp: Stamp | None
    opening: str  # its title, or else the start of its text; not masked
    branch: str
    is_summary: bool


_glances: Cache[str, Glance] = Cache(2000)


def glance_at(hub: Path, session: SavedSession) -> Glance:
    now = stamp(session.path)

    def read(_old: Glance | None) -> Glance:
        document = _start_of(hub, session)
        is_summary = document.summarised is not None or bool(document.lead and not document.source)
        return Glance(now, document.opening[:OPENING], document.branch, is_summary)

    return _glances.get(session.path, lambda known: known.stamp == now, read)


def _start_of(hub: Path, session: SavedSession) -> Document:
    """Empty for a file that cannot be read. Anything unusual is left to a whole reading."""
    with suppress(OSError, UnicodeError):
        if not os.path.islink(session.path):
            with open(session.path, "rb") as file:
                head = file.read(HEAD)
            text = (head if len(head) < HEAD else head[: head.rfind(b"\n")]).decode()
            document = parse(text)
            has_opening = document.given_title or ("; title: " not in text and document.title)
            if has_opening and "<<<<<<< " not in text and "\r" not in text:
                return document
    with suppress(Refusal):
        return read_contents(hub, session).document
    return Document()
