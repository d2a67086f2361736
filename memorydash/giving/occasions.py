"""When in its conversation each of a session's receipts was given."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

from memorydash.errors import Refusal
from memorydash.models import Receipt
from memorydash.workspaces.session import Session


@dataclass(frozen=True)
class Occasions:
    first_answer: float = math.inf  # its time
    exchanges: dict[str, int] = field(default_factory=dict)  # by a prompt's digest, the first that has it

    @classmethod
    def of(cls, session: Session, exchanges: dict[str, int]) -> Occasions:
        with suppress(Refusal, OSError):
            answers = (message.time for message in session.read_log().messages if not message.from_user)
            return cls(next(answers, math.inf), exchanges)
        return cls()

    def name(self, receipt: Receipt) -> str:
        """A harness says "startup" whenever a session has no memory yet, as after the server was down."""
        exchange = self.exchanges.get(receipt.prompt, 0)
        had_begun = self.first_answer < receipt.given.timestamp() or exchange > 1
        if receipt.reason == "startup" and had_begun:
            return "mid-session"
        if receipt.reason == "prompt" and exchange == 1 and not had_begun:
            return "first-prompt"
        return receipt.reason
