"""The branch and the changed files of every saved session, which only reading them all can tell."""

import sys
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from memorydash.caching import Cache
from memorydash.dialog.work import split_work
from memorydash.errors import Refusal
from memorydash.files import decode, stamp
from memorydash.hub.catalog import SavedSession
from memorydash.hub.contents import read_bytes
from memorydash.hub.document import parse

READING_TIME = 0.03  # seconds for each call; the next call goes on from there
TELLING = (b"; branch: ", b"- Changed: ")  # a file with neither is not worth parsing


class Tally(NamedTuple):
    branch: str = ""
    changed: tuple[str, ...] = ()


NOTHING = Tally()


@dataclass(frozen=True)
class Tallies:
    counted: list[tuple[SavedSession, Tally]]  # newest first
    total: int

    @property
    def is_complete(self) -> bool:
        return len(self.counted) == self.total

    def by_branch(self) -> dict[str, list[SavedSession]]:
        """Both the branches and their sessions come newest first."""
        branches: dict[str, list[SavedSession]] = {}
        for session, tally in self.counted:
            branches.setdefault(tally.branch, []).append(session)
        return branches

    def most_changed(self, limit: int) -> list[tuple[str, int]]:
        """Each path with the number of sessions that changed it."""
        return Counter([*tally.changed for _session, tally in self.counted]).most_common(limit)


# For each hub, by the hash of a file's stamp: some 200 bytes a session, since names are shared.
_known: Cache[Path, dict[int, Tally]] = Cache(4)


def tally_up(hub: Path, newest_first: Sequence[SavedSession]) -> Tallies:
    """Reads only the files that have changed, and only as many as it has time for."""
    keys = [hash(stamp(session.path)) for session in newest_first]

    def catch_up(old: dict[int, Tally] | None) -> dict[int, Tally]:
        known = {key: old[key] for key in keys if key in old} if old else {}
        stop_at = time.monotonic() + READING_TIME
        for key, session in zip(keys, newest_first, strict=True):
            if key not in known:
                known[key] = _read(hub, session)
                if time.monotonic() > stop_at:
                    break
        return known

    known = _known.get(hub, lambda _old: False, catch_up)
    counted = [(session, known[key]) for key, session in zip(keys, newest_first, strict=True) if key in known]
    return Tallies(counted, len(keys))


def _read(hub: Path, session: SavedSession) -> Tally:
    with suppress(Refusal):
        data = read_bytes(hub, session)
        if any(sign in data for sign in TELLING):
            document = parse(decode(data))
            paths = (path for exchange in document.exchanges for path in split_work(exchange.answer)[1].changed)
            return Tally(sys.intern(document.branch), tuple(map(sys.intern, dict.fromkeys(paths))))
    return NOTHING
