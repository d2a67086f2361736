"""Pairs a log's messages into exchanges that are safe to store."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace

from memorydash.caching import Cache
from memorydash.dialog.masking import mask
from memorydash.dialog.messages import Log, Message
from memorydash.hub.document import Exchange, model_label
from memorydash.hub.normalise import normalise, storable

CACHED_CHARACTERS = 1_000_000
LONGEST_MESSAGE = 1024**2
INTERRUPTED = "[interrupted]"


@dataclass(frozen=True)
class LoggedExchange:
    """One exchange as the log has it. Its answer may still grow."""

    id: str  # from the question, so it survives a migration or a repair of the log
    question: Message
    answers: tuple[Message, ...]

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
    exchanges: tuple[LoggedExchange, ...]
    secrets: tuple[str, ...]
    mask_secrets: bool

    def clean(self, text: str) -> str:
        """Other text about this session, such as a summary, treated as its messages were."""
        return _clean(text, list(self.secrets), self.mask_secrets)

    @property
    def title(self) -> str:
        title = (
            self.clean(self.log.title) if self.log.title else self.exchanges[0].question.text if self.exchanges else ""
        )
        return " ".join(title[:400].split())[:120]


_dialogs: Cache[tuple[str, bool], Dialog] = Cache(
    CACHED_CHARACTERS, lambda dialog: min(dialog.log.characters + 2000, CACHED_CHARACTERS // 4)
)


def read_dialog(log: Log, *, mask_secrets: bool) -> Dialog:
    key = log.header.id, mask_secrets
    return _dialogs.get(key, lambda known: known.log is log, lambda known: _pair(log, known, mask_secrets))


def _pair(log: Log, known: Dialog | None, mask_secrets: bool) -> Dialog:
    """Masks only the messages that are newer than `known`."""
    if not known or not _continues(log, known.log):
        known = Dialog(replace(log, messages=[]), (), (), mask_secrets)

    exchanges, secrets = list(known.exchanges), list(known.secrets)
    asked = Counter(exchange.id.partition("-")[0] for exchange in exchanges)
    for raw in log.messages[len(known.log.messages) :]:
        notes = (_clean(note, secrets, mask_secrets) for note in raw.attachments)
        parts = [_clean(raw.text, secrets, mask_secrets), *notes, INTERRUPTED if raw.interrupted else ""]
        message = replace(raw, text="\n\n".join(filter(None, parts)))
        if raw.from_user:
            digest = hashlib.sha256(raw.text.encode(errors="replace")).hexdigest()[:12]
            asked[digest] += 1
            exchanges.append(LoggedExchange(f"{digest}-{asked[digest]}", message, ()))
        elif exchanges:
            exchanges[-1] = replace(exchanges[-1], answers=(*exchanges[-1].answers, message))

    return Dialog(log, tuple(exchanges), tuple(secrets), mask_secrets)


def _continues(log: Log, earlier: Log) -> bool:
    return log.messages[: len(earlier.messages)] == earlier.messages


def _clean(text: str, secrets: list[str], mask_secrets: bool) -> str:
    # Masked before it is shortened, or a cut could leave half a secret that no rule knows.
    data = mask(storable(text), secrets, secrets=mask_secrets).encode()
    if len(data) <= LONGEST_MESSAGE:
        return normalise(data.decode())
    keep = LONGEST_MESSAGE // 2 - 1024
    head, tail = data[:keep].decode(errors="ignore"), data[-keep:].decode(errors="ignore")
    cut = len(data) - len(head.encode()) - len(tail.encode())
    return normalise(f"{head}\n\n[shortened by {cut:,} bytes]\n\n{tail}")
