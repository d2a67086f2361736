"""Short values that the map's page is given with what it shows, and sends back with a write."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from memoryhub.checkpoint import Checkpoint, is_within


def of_exchanges(exchanges: Iterable[tuple[str, str]]) -> list[str]:
    """Each also covers the exchanges before it, since a session may hold the same one twice."""
    chain = [""]
    for exchange in exchanges:
        chain.append(_of_values([chain[-1], *exchange]))
    return chain[1:]


def of_session(path: Path) -> str:
    try:
        return _of_bytes(path.read_bytes())
    except FileNotFoundError:  # a save has just renamed it
        return ""


def of_sessions(checkpoints: list[Checkpoint]) -> dict[str, dict[str, str]]:
    """By checkpoint and file name."""
    return {
        checkpoint.slug: {path.name: of_session(path) for path in checkpoint.sessions} for checkpoint in checkpoints
    }


def of_checkpoint(name: str, sessions: dict[str, dict[str, str]]) -> str:
    """Covers all that would be deleted with it. File names are left out, since a rename loses nothing."""
    return _of_values([(inner, sorted(files.values())) for inner, files in sessions.items() if is_within(inner, name)])


def _of_values(values: object) -> str:
    return _of_bytes(json.dumps(values).encode())


def _of_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
