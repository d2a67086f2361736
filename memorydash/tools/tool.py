"""What all tools have in common. A tool is a class: its docstring and fields are what the model is told."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self, override

from msgspec import Meta

from memorydash.arguments import Arguments
from memorydash.errors import Refusal
from memorydash.giving.escaping import escape
from memorydash.giving.fitting import in_bytes
from memorydash.hub.normalise import storable
from memorydash.models import LARGEST_BUDGET
from memorydash.workspaces.session import Session

MOST_NAMED = 10
KEPT_FOR_THE_TEXT = 2000  # bytes, beside a context in the same result
CUT = "\nThe rest would not fit one tool result. Ask for less at a time."

Count = Annotated[int, Meta(ge=1, le=LARGEST_BUDGET)]


class Answer(NamedTuple):
    text: str
    context: str = ""  # a message to add to the conversation, which unlike a tool's result is never cut


class Tool(Arguments, frozen=True):
    tool_name: ClassVar[str]

    @abstractmethod
    def answer(self, session: Session) -> Answer: ...

    def answer_within(self, session: Session, most_bytes: int | None) -> Answer:
        """A tool that gives a context keeps it within `most_bytes`."""
        return self.answer(session)

    @classmethod
    @override
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Unlike a hook, a tool takes no argument that it does not know."""
        parsed, known = super().parse(values), cls.__struct_fields__
        for name, value in values.items():
            if name not in known and value is not None:
                takes = f"Use only: {', '.join(known)}." if known else "Call it with no arguments."
                raise Refusal(f"There is no argument `{storable(name[:80])}`. {takes}")
        return parsed

    @classmethod
    @override
    def json_schema(cls) -> dict[str, Any]:
        return super().json_schema() | {"additionalProperties": False}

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
