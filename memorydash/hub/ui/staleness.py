"""Refuses a write that was made from a page which no longer shows the hub as it is.

mh finds an exchange by its number, and a checkpoint or a file by any prefix of its name, so it would change another.
"""

from pathlib import Path
from typing import Any

from memoryhub import curate, templates
from memoryhub.checkpoint import Checkpoint, list_checkpoints

from memorydash.hub.naming import key_of
from memorydash.hub.ui import fingerprints

type Json = dict[str, Any]

CHECKPOINT_FIELDS = ("ckpt", "slug", "to", "under", "a", "b")


class Stale(Exception):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"{what} has changed since this page showed it, so nothing was done. Look at it again, then try once more."
        )


def find_session(checkpoints: list[Checkpoint], checkpoint_name: str, file: str) -> Path:
    """A save may rename the file, but keeps the key at the end of its name."""
    files = [path for checkpoint in checkpoints if checkpoint.slug == checkpoint_name for path in checkpoint.sessions]
    key = key_of(file)
    found = [path for path in files if path.name == file] or [
        path for path in files if key and key_of(path.name) == key
    ]
    if len(found) != 1:
        raise Stale("This session")
    return found[0]


def checked(hub: Path, route: str, write: Json) -> Json:
    """The write as mh should get it. Its `seen` is what the page showed; see follow.js."""
    seen, checkpoints = write.get("seen", {}), list_checkpoints(hub)
    created = {checkpoint.slug: checkpoint.created for checkpoint in checkpoints}
    for name in filter(None, map(write.get, CHECKPOINT_FIELDS)):
        if name not in created or created[name] != seen.get("created", {}).get(name):
            raise Stale(f"Checkpoint {name}")

    if route.startswith(("/api/exchange/", "/api/session/")):
        path = find_session(checkpoints, write["ckpt"], write["file"])
        if route.startswith("/api/exchange/"):
            _check_exchange(path, write["index"], seen.get("exchange"))
        elif seen.get("session") != fingerprints.of_session(path):
            raise Stale("This session")
        return write | {"file": path.name}
    if route == "/api/checkpoint/delete":
        if seen.get("checkpoint") != fingerprints.of_checkpoint(write["slug"], fingerprints.of_sessions(checkpoints)):
            raise Stale(f"Checkpoint {write['slug']}")
    elif route == "/api/template/stages":
        if seen.get("stages") != (templates.read(hub) or {}).get("stages"):
            raise Stale("The list of stages")
    elif route.startswith("/api/live/"):
        # With no session named, mh takes whichever transcript is the newest by now.
        if not (session := write.get("sid") or seen.get("live")):
            raise Stale("The live session")
        return write | {"sid": session}
    return write


def _check_exchange(path: Path, number: int, seen: str | None) -> None:
    parsed = curate.parse(path.read_text(encoding="utf-8", errors="replace"))
    if fingerprints.of_exchanges(parsed.turns if parsed else [])[number - 1 : number] != [seen]:
        raise Stale(f"Exchange {number}")
