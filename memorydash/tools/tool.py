"""What all tools have in common. A tool is a class: its docstring and fields are what the model is told."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from pydantic import ConfigDict

from memorydash.arguments import Arguments
from memorydash.giving.escaping import escape
from memorydash.giving.fitting import in_bytes
from memorydash.workspaces.session import Session

LONGEST_NAME = 400
MOST_NAMED = 10
KEPT_FOR_THE_TEXT = 2000  # bytes, beside a context in the same result
CUT = "\nThe rest would not fit one tool result. Ask for less at a time."


class Answer(NamedTuple):
    text: str
    context: str = ""  # a message to add to the conversation, which unlike a tool's result is never cut


class Tool(Arguments):
    model_config = ConfigDict(extra="forbid")
    tool_name: ClassVar[str]

    @abstractmethod
    def answer(self, session: Session) -> Answer: ...

    def answer_within(self, session: Session, most_bytes: int | None) -> Answer:
        """A tool that gives a context keeps it within `most_bytes`."""
        return self.answer(session)

    @classmethod
    def definition(cls) -> dict[str, object]:
        description = " ".join((cls.__doc__ or "").split())
        return {"name": cls.tool_name, "description": description, "parameters": cls.json_schema()}

    @classmethod
    def call(cls, session: Session, arguments: Mapping[str, Any]) -> Answer:
        text, context = cls.parse(arguments).answer(session)
        text = escape(text)
        if len(text.encode()) > session.home.harness.longest_tool_result and not context:
            return Answer("The result follows as a message of its own.", text)
        return Answer(text, context)

    @classmethod
    def call_for_one_result(cls, session: Session, arguments: Mapping[str, Any]) -> str:
        """For MCP, which cannot add a message. The harness would cut a long result without a word to the model."""
        longest = session.home.harness.longest_tool_result
        text, context = cls.parse(arguments).answer_within(session, longest - KEPT_FOR_THE_TEXT)
        text, room = escape(text), longest - in_bytes(context)
        while (size := in_bytes(text)) > room:
            text = text[: len(text) * room // size - 2 * len(CUT)].rsplit("\n", 1)[0] + CUT
        return f"{text}\n\n{context}" if context else text


def some_of(names: Sequence[str], most: int = MOST_NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
