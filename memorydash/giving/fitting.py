"""Makes memory fit what a harness will carry, which is counted in characters or bytes rather than tokens."""

import json
from collections.abc import Callable

from memorydash.giving.frame import Memory

NOTHING = Memory()


def characters(text: str) -> int:
    """As JavaScript counts them."""
    return len(text.encode("utf-16-le")) // 2


def in_bytes(text: str) -> int:
    """Within JSON, which is how Codex shows a tool's result to the model."""
    return len(json.dumps(text, ensure_ascii=False).encode())


def fitted(
    make: Callable[[int], Memory],
    room: int,
    longest: int | None,
    size: Callable[[str], int] = characters,
    fixed: Memory = NOTHING,
) -> Memory:
    """Calls `make` with less and less room, in tokens, until its text fits. `fixed` is what it gives in any case."""
    memory = make(room)
    while longest and size(memory.text) > longest and room > 0:
        share = (longest - size(fixed.text)) / max(size(memory.text) - size(fixed.text), 1)
        room = max(min(int(min(room, memory.tokens - fixed.tokens) * share * 0.98), room - 1), 0)
        memory = make(room)
    return memory
