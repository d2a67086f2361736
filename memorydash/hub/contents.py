"""What saved sessions say, read from disk again only when a file's stamp has moved."""

import os
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.caching import Cache
from memorydash.errors import Refusal
from memorydash.files import Stamp, decode, stamp, stays_inside
from memorydash.hub.catalog import SavedSession
from memorydash.hub.conflicts import has_conflict
from memorydash.hub.document import Document, parse

LARGEST_FILE = 320 * 1024**2  # room for the longest dialog that a log may hold, at four bytes a character
CACHED_BYTES = 600_000


@dataclass(frozen=True, eq=False)
class Contents:
    text: str
    stamp: Stamp | None

    @cached_property
    def document(self) -> Document:
        return parse(self.text)


def _weight(contents: Contents) -> int:
    """One emoji makes a text take four bytes a character. A long session with one is kept all the same."""
    return max(len(contents.text), min(sys.getsizeof(contents.text), CACHED_BYTES * 3 // 4)) + 500


_cache: Cache[str, Contents] = Cache(CACHED_BYTES, _weight)


def read_contents(hub: Path, session: SavedSession) -> Contents:
    now = stamp(session.path)
    return _cache.get(
        session.path, lambda known: known.stamp == now, lambda _old: Contents(decode(read_bytes(hub, session)), now)
    )


def read_bytes(hub: Path, session: SavedSession) -> bytes:
    path = session.path
    if os.path.islink(path) and not stays_inside(path, hub):
        raise Refusal(_("%s links to a file outside the hub, and is not read.") % session.id, 409)
    try:
        if os.path.getsize(path) > LARGEST_FILE:
            raise Refusal(_("%s is over 320 MiB, and is not read.") % session.id, 413)
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        details = {"name": session.id, "cause": error.strerror}
        raise Refusal(_("%(name)s cannot be read: %(cause)s.") % details, 503) from error
    if has_conflict(hub, path, data):
        raise Refusal(_("%s has a git conflict, and is not read. Resolve it, or give up the merge.") % session.id, 503)
    return data
