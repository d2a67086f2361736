"""Exchanges as the JSONL that `mh save --transcript` reads."""

import json
from collections.abc import Iterable
from datetime import UTC, datetime

from memorydash.dialog.messages import Header
from memorydash.hub.document import Exchange


def as_transcript(header: Header, exchanges: Iterable[tuple[Exchange, float]]) -> str:
    """Each exchange comes with its time, in seconds."""
    rows: list[object] = [{"type": "session", "id": header.id, "timestamp": _iso(header.created), "cwd": header.cwd}]
    for (question, answer, model), time in exchanges:
        for role, text in (("user", question), ("assistant", answer)):
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            if role == "assistant" and model:
                message["model"] = model.partition(",")[0]
            if text:
                rows.append({"type": "message", "timestamp": _iso(time), "message": message})
    return "".join(json.dumps(row) + "\n" for row in rows)


def _iso(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
