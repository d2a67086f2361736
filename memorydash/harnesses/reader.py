"""What every harness's reader does: it takes a log's records one by one, and adds messages."""

import copy
import json
import re
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, ClassVar, Self

import msgspec

from memorydash.dialog.messages import Log, Message
from memorydash.dialog.work import NO_WORK, Work
from memorydash.harnesses.lines import Unreadable

LARGEST_DIALOG = 64 * 1024**2
LAST_MOMENT = 250e9  # seconds; later ones have no date
# What looking into a value of the wrong shape raises.
WRONG_SHAPE = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)

type Record = dict[str, Any]


@dataclass
class Reader:
    NOT_DIALOG: ClassVar[re.Pattern[bytes]]  # how a line starts that holds no dialog, and so may be any size
    RECORD_START: ClassVar[bytes] = b""  # for a harness that writes on after a line that a crash cut short

    log: Log

    @classmethod
    def parse(cls, line: bytes) -> list[Record]:
        """Its record. Of a line that was cut short, the one that was written straight after it, if any."""
        try:
            return [_decode(line)]
        except ValueError:
            if not (cls.RECORD_START and line.startswith((b"{", b"\0"))):
                raise
        start = line.rfind(cls.RECORD_START)
        return cls.parse(line[start:]) if start > 0 else []

    def take(self, record: Record) -> None:
        raise NotImplementedError

    def copy(self) -> Self:
        """To read on with, since a log that was handed out must not change."""

        def copied(instance: object) -> dict[str, Any]:
            return {name: copy.copy(value) for name, value in vars(instance).items()}

        return replace(self, **copied(self) | {"log": replace(self.log, **copied(self.log))})

    def add(self, time: float, **fields: Any) -> None:
        log = self.log
        message = Message(time=time, cwd=log.cwd, **fields)
        if message.text.strip() or message.attachments or message.work:
            self.append(message)

    def add_to_answer(self, time: float, what: str | Work) -> None:
        """A decision of the person's, or a piece of work."""
        text, work = (what, None) if isinstance(what, str) else ("", what if what != NO_WORK else None)
        self.add(time, from_user=False, text=text, work=work, is_talk=False)

    def add_interrupt(self, time: float) -> None:
        """A message of its own, since the answer before it may have been saved already."""
        self.append(Message(False, "", time, self.log.cwd, interrupted=True))

    def keep_only(self, positions: set[int], *, rewound_at: int) -> None:
        """A rewind, which takes every other message back."""
        log = self.log
        log.rewound = {at: log.rewound.get(at, rewound_at) for at in range(len(log.messages)) if at not in positions}

    def append(self, message: Message) -> None:
        log = self.log
        log.messages.append(message)
        if message.cwd not in log.folders:
            log.folders.append(message.cwd)
        log.characters += len(message.text) + 200
        if log.characters > LARGEST_DIALOG:
            raise Unreadable("its dialog is over 64 million characters")


def _decode(line: bytes) -> Any:
    try:
        return msgspec.json.decode(line)
    except ValueError:  # JavaScript writes half of an emoji that it has cut, which only the slower `json` reads
        return json.loads(line)


def text_of(blocks: list[Record]) -> str:
    return "\n".join(block["text"] for block in blocks if block["type"] in ("text", "Text") and block["text"])


def time_of(record: Record) -> float:
    return dated(datetime.fromisoformat(record["timestamp"]).timestamp())


def dated(seconds: float) -> float:
    if not 0 <= seconds < LAST_MOMENT:
        raise ValueError(seconds)
    return seconds
