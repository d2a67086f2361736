"""A session's log in a form that is the same for every harness."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple

from memorydash.dialog.work import Work


@dataclass(frozen=True)
class Header:
    id: str
    cwd: str
    created: float
    parent: str  # the session that this one was forked from
    subagent: bool
    takes_memory: bool = True  # False where a message from us would damage the log


class Message(NamedTuple):
    from_user: bool
    text: str
    time: float
    cwd: str
    model: object = None
    attachments: tuple[str, ...] = ()
    interrupted: bool = False
    is_talk: bool = True  # a typed prompt or the model's text, rather than a goal, a decision or work
    work: Work | None = None

    @property
    def fingerprint(self) -> str:
        """The same in every fork and every format of its log."""
        return hashlib.blake2b(f"{self.time} {self.text}".encode(errors="replace"), digest_size=8).hexdigest()


@dataclass
class Log:
    """Never changed once a harness has returned it."""

    header: Header
    cwd: str  # where the session works now
    messages: list[Message] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # those in which something was said, in order
    inherited: int = 0  # how many messages a fork copied from its parent
    compacted: int = 0  # how many of the first messages the model no longer sees
    # A rewind removes no message, so that places in the log keep their meaning. By the position of each message
    # that was taken back, how many messages there were by then.
    rewound: dict[int, int] = field(default_factory=dict)
    title: str = ""
    title_sources: frozenset[float] = frozenset()  # the times of the messages that it was made from, if known
    branch: str = ""  # the project's, if the harness reported it
    window: int = 0  # the model's context window in tokens, if the harness reported it
    last_input: int = 0  # the tokens of the last request
    is_mid_turn: bool = False  # told only by a harness that does not report the end of every turn
    characters: int = 0
    size: int = 0  # of the file, in bytes

    @property
    def began(self) -> float:
        """For a fork, when its first ancestor did."""
        return min(self.header.created, self.messages[0].time) if self.messages else self.header.created
