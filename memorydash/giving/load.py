"""Loads saved sessions into a conversation on request."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from memorydash.giving.frame import ON_REQUEST, Memory, frame, frame_cost
from memorydash.giving.outgoing import read_for_model
from memorydash.giving.pack import pack
from memorydash.giving.receipts import with_receipt
from memorydash.giving.window import Window, window_of
from memorydash.hub.tokens import QUARTERS
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor

ROOM_FOR_ANSWER = 4096


@dataclass(frozen=True)
class Loaded:
    memory: Memory
    checkpoints: list[str]
    selected: int
    window: Window
    window_was_the_limit: bool
    notices: list[str]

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
    saved_ids: Sequence[str],
    budget: int | None,
    *,
    links: bool,
    tree: bool,
) -> Loaded:
    session.workspace.require_may_read(Actor.MODEL)
    catalog = session.workspace.catalog()
    start = [catalog.named(name) for name in checkpoints] or ([] if saved_ids else [catalog.named(None)])
    selected = catalog.select(start, links=links, tree=tree)
    wanted = list(dict.fromkeys([*catalog.loadable(selected), *map(catalog.session, saved_ids)]))
    wanted.sort(key=lambda saved: saved.file, reverse=True)

    window = window_of(session)
    room = max(window.size - window.used - min(ROOM_FOR_ANSWER, window.size // 20), 0)
    limit = min(room, budget or room)
    part = pack(
        iter(wanted),
        partial(read_for_model, catalog.hub, mask_secrets=session.workspace.settings.mask_secrets),
        room=limit * QUARTERS - frame_cost(ON_REQUEST),
        total=len(wanted),
    )
    memory = frame(ON_REQUEST, [part]) if part.sources else Memory(notices=tuple(part.notices))
    if memory.text:
        memory = with_receipt(session, "load", memory)
    notices = [*memory.notices, *catalog.broken.values()]
    return Loaded(memory, [checkpoint.name for checkpoint in selected], len(wanted), window, limit == room, notices)
