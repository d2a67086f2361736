"""What all tools have in common. A tool is a class: its docstring and fields are what the model is told."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

from pydantic import ConfigDict

from memorydash.arguments import Arguments
from memorydash.giving.escaping import escape
from memorydash.workspaces.session import Session

LONGEST_NAME = 400
MOST_NAMED = 10


class Answer(NamedTuple):
    text: str
    context: str = ""  # a message to add to the conversation, which unlike a tool's result is never cut


class Tool(Arguments):
    model_config = ConfigDict(extra="forbid")
    tool_name: ClassVar[str]

    @abstractmethod
    def answer(self, session: Session) -> Answer: ...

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


def some_of(names: Sequence[str], most: int = MOST_NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
