"""Loads saved sessions into a conversation on request."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from memorydash.errors import Refusal
from memorydash.giving.fitting import fitted, in_bytes
from memorydash.giving.frame import ON_REQUEST, Memory, Part, frame, frame_cost
from memorydash.giving.outdated import Marker
from memorydash.giving.outgoing import read_for_model
from memorydash.giving.pack import CUT, Read, pack, pack_exchanges
from memorydash.giving.receipts import with_receipt
from memorydash.giving.window import Window, window_of
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.tokens import QUARTERS
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor

ROOM_FOR_ANSWER = 4096
MOST_UNASKED = 50_000  # tokens, when no budget is passed
RANGE = re.compile(r"(\d{1,9})(?:\s*[-–]\s*#?(\d{1,9}))?")

type Limit = Literal["window", "budget", "default", "result"]


@dataclass(frozen=True)
class Loaded:
    memory: Memory
    checkpoints: list[str]
    sessions: int  # how many were asked for whole
    window: Window
    stopped_by: Limit | None

    @property
    def whole(self) -> int:
        return sum(not source.detail for source in self.memory.sources)

    @property
    def receipt(self) -> str:
        tokens, window = sum(source.tokens for source in self.memory.sources), self.window
        origin = "adapter-reported" if window.reported else "configured fallback"
        return (
            f"[memoryhub] memory ≈ {tokens:,} tokens ≈ {window.percent(tokens):.1f}% of the {window.size:,}-token "
            f"context window ({origin}); session total after load ≈ {window.percent(window.used + tokens):.1f}%"
        )


def load(
    session: Session,
    checkpoints: Sequence[str],
    ids: Sequence[str],
    budget: int | None,
    *,
    links: bool,
    tree: bool,
    most_bytes: int | None = None,
) -> Loaded:
    """An id may end in `#3` or `#3-5`, for those exchanges alone."""
    workspace = session.workspace
    workspace.require_may_read(Actor.MODEL)
    catalog, window = workspace.catalog(), window_of(session)
    read = partial(read_for_model, catalog.hub, mask_secrets=workspace.settings.mask_secrets)
    start = [catalog.named(name) for name in checkpoints] or ([] if ids else [catalog.named(None)])
    selected = catalog.select(start, links=links, tree=tree)
    named = list(dict.fromkeys(_named(catalog, name, read) for name in ids))
    wanted = dict.fromkeys([*catalog.loadable(selected), *(saved for saved, numbers in named if not numbers)])
    ranges = [(saved, numbers) for saved, numbers in named if numbers and saved not in wanted]

    free = max(window.size - window.used - min(ROOM_FOR_ANSWER, window.size // 20), 0)
    limit = min(free, budget or MOST_UNASKED)
    limited_by: Limit = "window" if limit == free else "budget" if budget else "default"
    is_complete = True

    def fill(room: int) -> list[Part]:
        nonlocal is_complete
        part, is_complete = Part(), True
        for saved, numbers in ranges:
            exchanges = pack_exchanges(saved, read(saved), numbers, room - part.cost)
            is_complete &= len(exchanges.blocks) == len(numbers) + 1 and exchanges.sources[0].detail != CUT
            part.extend(exchanges)
        if wanted:
            newest_first = sorted(wanted, key=lambda saved: saved.file, reverse=True)
            part.extend(pack(newest_first, read, room=room - part.cost, total=len(wanted)))
            is_complete &= sum(not source.detail for source in part.sources) == len(wanted)
        part.notices += catalog.broken.values()
        return [part if part.sources else Part(notices=part.notices)]

    def within(tokens: int) -> Memory:
        nonlocal limited_by
        limited_by = "result" if tokens < limit else limited_by
        return frame(ON_REQUEST, Marker.of(workspace).with_warnings(fill, tokens * QUARTERS - frame_cost(ON_REQUEST)))

    if (memory := fitted(within, limit, most_bytes, in_bytes)).sources:
        memory = with_receipt(session, "load", memory)
    return Loaded(memory, [one.name for one in selected], len(wanted), window, None if is_complete else limited_by)


def _named(catalog: Catalog, name: str, read: Read) -> tuple[SavedSession, range | None]:
    saved_id, has_range, numbers = name.strip().rpartition("#")
    if not has_range or name.strip().endswith(".md"):
        return catalog.session(name.strip()), None
    saved = catalog.session(saved_id.strip())
    found = RANGE.fullmatch(numbers.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise Refusal(f"“#{numbers[:40]}” names no exchanges. End the id in #3 for one, or #3-5 for several.")
    if int(found[1]) > (count := len(read(saved).document.exchanges)):
        remedy = f"End the id in a range within #1-{count}" if count else "Pass the id alone"
        raise Refusal(f"{saved.id} has {count} exchanges. {remedy}.")
    return saved, range(int(found[1]), min(int(found[2] or found[1]), count) + 1)
