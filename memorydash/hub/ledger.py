"""What we last wrote for a session, so that the next save can tell what a person has changed since."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from memorydash.files import write_atomically
from memorydash.hub.lock import private_folder


@dataclass(frozen=True)
class Ledger:
    seen: dict[str, int] = field(default_factory=dict)  # exchange id -> answer messages dealt with
    left_out: list[str] = field(default_factory=list)
    # The curated dialog that a summary replaced, as id, question, answer and model.
    folded: list[list[str]] = field(default_factory=list)
    folded_at: dict[str, int] = field(default_factory=dict)  # `seen`, when that summary was written
    folded_lead: str = ""
    set_aside: dict[str, list[str]] = field(default_factory=dict)  # as they were when left out in the tab
    source: str = ""  # as in the file's preamble
    path: str = ""  # from the hub; empty while there is no file
    digest: str = ""  # of the file as last committed
    replaced: list[str] = field(default_factory=list)  # digests of the versions that we wrote over
    placed_in: str = ""  # the checkpoint's creation stamp, while no one has chosen the place


def read_ledger(hub: Path, key: str) -> Ledger:
    try:
        return Ledger(**json.loads(_path(hub, key).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return Ledger()


def write_ledger(hub: Path, key: str, ledger: Ledger) -> None:
    path = _path(hub, key)
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, json.dumps(asdict(ledger)).encode(), mode=0o600, scratch=private_folder(hub))


def _path(hub: Path, key: str) -> Path:
    return private_folder(hub) / "sessions" / f"{key}.json"
