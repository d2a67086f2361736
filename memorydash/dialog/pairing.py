"""Pairs a log's messages into exchanges that are safe to store."""

import hashlib
import json
import threading
from collections import Counter
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from cachetools import LRUCache

from memorydash.dialog.masking import mask
from memorydash.harnesses.dsh.log import CACHED_CHARACTERS, Log, Message
from memorydash.hub.document import Exchange, model_label
from memorydash.hub.normalise import normalise, storable

LONGEST_MESSAGE = 1024**2
INTERRUPTED = "[interrupted]"


@dataclass(frozen=True)
class Said:
    """One exchange as the log has it. Its answer may still grow."""

    id: str  # from the question, so it survives a migration or a repair of the log
    question: Message
    answers: tuple[Message, ...]
    inherited: bool

    @property
    def last(self) -> Message:
        return self.answers[-1] if self.answers else self.question

    def exchange(self, start: int = 0, stop: int | None = None) -> Exchange:
        answers = self.answers[start:stop]
        models = dict.fromkeys(filter(None, (model_label(answer.model) for answer in answers)))
        return Exchange(self.question.text, "\n\n".join(answer.text for answer in answers), ", ".join(models))


@dataclass(frozen=True)
class Dialog:
    log: Log
    said: tuple[Said, ...]
    secrets: tuple[str, ...]
    mask_secrets: bool

    def clean(self, text: str) -> str:
        """Other text about this session, such as a summary, treated as its messages were."""
        return _clean(text, list(self.secrets), self.mask_secrets)

    @property
    def title(self) -> str:
        title = self.clean(self.log.title) if self.log.title else self.said[0].question.text if self.said else ""
        return " ".join(title[:400].split())[:120]


_dialogs: LRUCache[str, Dialog] = LRUCache(
    CACHED_CHARACTERS, lambda dialog: min(dialog.log.characters + 2000, CACHED_CHARACTERS // 4)
)
_lock = threading.Lock()


def read_dialog(log: Log, *, mask_secrets: bool) -> Dialog:
    """Masks only the messages that are new since the last call."""
    with _lock:
        known = _dialogs.get(log.header.id)
    if known and known.mask_secrets == mask_secrets and known.log is log:
        return known
    if not known or known.mask_secrets != mask_secrets or not _continues(log, known.log):
        known = Dialog(replace(log, messages=[]), (), (), mask_secrets)

    said, secrets = list(known.said), list(known.secrets)
    asked = Counter(exchange.id.partition("-")[0] for exchange in said)
    for number in range(len(known.log.messages), len(log.messages)):
        raw = log.messages[number]
        notes = (_clean(note, secrets, mask_secrets) for note in raw.attachments)
        parts = [_clean(raw.text, secrets, mask_secrets), *notes, INTERRUPTED if raw.interrupted else ""]
        message = replace(raw, text="\n\n".join(filter(None, parts)))
        if raw.from_user:
            digest = hashlib.sha256(raw.text.encode(errors="replace")).hexdigest()[:12]
            asked[digest] += 1
            said.append(Said(f"{digest}-{asked[digest]}", message, (), number < log.inherited))
        elif said:
            said[-1] = replace(said[-1], answers=(*said[-1].answers, message))

    dialog = Dialog(log, tuple(said), tuple(secrets), mask_secrets)
    with _lock:
        _dialogs[log.header.id] = dialog
    return dialog


def pi_transcript(dialog: Dialog, exchanges: list[tuple[Exchange, float]]) -> str:
    """The JSONL that `mh save --transcript` reads."""

    def when(seconds: float) -> str:
        return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    header = dialog.log.header
    rows: list[object] = [{"type": "session", "id": header.id, "timestamp": when(header.created), "cwd": header.cwd}]
    for (question, answer, model), time in exchanges:
        for role, text in (("user", question), ("assistant", answer)):
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            if role == "assistant" and model:
                message["model"] = model.partition(",")[0]
            if text:
                rows.append({"type": "message", "timestamp": when(time), "message": message})
    return "".join(json.dumps(row) + "\n" for row in rows)


def _continues(log: Log, earlier: Log) -> bool:
    return log.inherited == earlier.inherited and log.messages[: len(earlier.messages)] == earlier.messages


def _clean(text: str, secrets: list[str], mask_secrets: bool) -> str:
    # Masked before it is shortened, or a cut could leave half a secret that no rule knows.
    data = mask(storable(text), secrets, secrets=mask_secrets).encode()
    if len(data) <= LONGEST_MESSAGE:
        return normalise(data.decode())
    keep = LONGEST_MESSAGE // 2 - 1024
    head, tail = data[:keep].decode(errors="ignore"), data[-keep:].decode(errors="ignore")
    cut = len(data) - len(head.encode()) - len(tail.encode())
    return normalise(f"{head}\n\n[shortened by {cut:,} bytes]\n\n{tail}")
