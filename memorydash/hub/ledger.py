"""What we last wrote for a session, so that the next save can tell what a person has changed since."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, override

from memorydash.files import write_atomically
from memorydash.formats import Shape, Versioned
from memorydash.hub.document import Exchange
from memorydash.hub.lock import private_folder
from memorydash.presence import names_in


class Entry(NamedTuple):
    id: str | None  # of the exchange in the log; None for one that a person wrote
    exchange: Exchange


class Proposal(NamedTuple):
    """A model's summary that waits for the person."""

    summary: str
    exchanges: int  # how many of the log's it stands for


class BehindSummary(Shape, frozen=True):
    """The file as it was when a summary replaced it."""

    entries: list[Entry] = []
    seen: dict[str, int] = {}
    lead: str = ""


class Ledger(Versioned, frozen=True):
    FORMAT = 3

    seen: dict[str, int] = {}  # exchange id -> how many of its answer messages have been dealt with
    left_out: list[str] = []
    rewound: list[str] = []  # those of them that only a rewind left out
    put_back_early: list[str] = []  # before any save had reached them
    set_aside: dict[str, Exchange] = {}  # as they were when left out in the tab
    stops_at: dict[str, int] = {}  # exchange id -> how many answer messages its text has, if later ones are not added
    behind_summary: BehindSummary = BehindSummary()
    proposal: Proposal | None = None
    titled: str = ""  # the digest of the harness's title when we last wrote; any other in the file is the person's
    hidden: int = 0  # how many secret values were known, and masked in all of the above and in the file
    source: str = ""  # as in the file's preamble
    path: str = ""  # from the hub; empty while there is no file
    digest: str = ""  # of the file as last committed
    modified: float = 0  # its time then; with the digest, this shows that nobody has touched it
    log_size: int = 0  # of the log, if all of it had been dealt with then
    masked: bool = False  # whether secrets were being masked then
    placed_in: str = ""  # the checkpoint's creation stamp, while no one has chosen the place

    def is_untouched(self, path: str, data: bytes | None) -> bool:
        """Whether the file, which holds `data`, is just as we left it."""
        return (digest(data), os.path.getmtime(path)) == (self.digest, self.modified)

    def changed_by(self, change: Callable[[str], str]) -> Ledger:
        behind, proposal = self.behind_summary, self.proposal
        entries = [Entry(name, exchange.changed_by(change)) for name, exchange in behind.entries]
        return self.updated(
            set_aside={name: exchange.changed_by(change) for name, exchange in self.set_aside.items()},
            behind_summary=behind.updated(entries=entries, lead=change(behind.lead)),
            proposal=proposal and proposal._replace(summary=change(proposal.summary)),
        )

    @classmethod
    @override
    def upgrade(cls, values: dict[str, Any], version: int) -> dict[str, Any]:
        if version == 1:
            values.pop("replaced", None)
            values["behind_summary"] = {
                "entries": [(name or None, exchange) for name, *exchange in values.pop("folded", [])],
                "seen": values.pop("folded_at", {}),
                "lead": values.pop("folded_lead", ""),
            }
        return values


def digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()[:16]


def read_ledger(hub: Path, key: str) -> Ledger:
    return Ledger.read(_path(hub, key)) or Ledger()


def ledger_keys(hub: Path) -> list[str]:
    return sorted(name.removesuffix(".json") for name in names_in(_path(hub, "any").parent) if name.endswith(".json"))


def write_ledger(hub: Path, key: str, ledger: Ledger) -> None:
    path = _path(hub, key)
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, ledger.as_bytes(), mode=0o600, scratch=private_folder(hub))


def _path(hub: Path, key: str) -> Path:
    return private_folder(hub) / "sessions" / f"{key}.json"
