"""The shape of what the harness sends: described to the model as JSON Schema, and checked here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from memorydash.errors import Refusal
from memorydash.models import LARGEST_BUDGET

TYPES: dict[str, Any] = {"string": str, "integer": int, "boolean": bool, "array": list, "object": dict}
WORDS = {
    "string": "a string",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list of strings",
    "object": "an object",
}
LONGEST_LIST = 200


@dataclass(frozen=True)
class Field:
    name: str
    type: Literal["string", "integer", "boolean", "array", "object"]
    description: str = ""
    required: bool = False
    low: int = 0
    high: int = LARGEST_BUDGET  # of a number, or of a string's length
    choices: tuple[str, ...] = ()

    def schema(self) -> dict[str, object]:
        items = {"items": {"type": "string"}} if self.type == "array" else {}
        return {"type": self.type, "description": self.description, **items}

    def check(self, value: Any) -> None:
        wrong_items = isinstance(value, list) and not all(isinstance(item, str) for item in value)
        if type(value) is not TYPES[self.type] or wrong_items:
            raise Refusal(f"`{self.name}` must be {WORDS[self.type]}. Correct it and try again.")
        if self.type == "integer" and not self.low <= value <= self.high:
            raise Refusal(f"`{self.name}` must be from {self.low:,} to {self.high:,}.")
        if self.type == "string" and len(value) > self.high:
            raise Refusal(f"`{self.name}` is over {self.high:,} characters. Shorten it.")
        if self.type == "array" and len(value) > LONGEST_LIST:
            raise Refusal(f"`{self.name}` has over {LONGEST_LIST} items. Ask for fewer at a time.")
        if self.choices and value not in self.choices:
            raise Refusal(f"`{self.name}` must be one of: {', '.join(self.choices)}.")


def checked(values: Mapping[str, Any], fields: Sequence[Field]) -> dict[str, Any]:
    """The values of these fields. Null counts as absent."""
    found = {}
    for field in fields:
        if (value := values.get(field.name)) is not None:
            field.check(value)
            found[field.name] = value
        elif field.required:
            raise Refusal(f"`{field.name}` is missing. Pass it as {WORDS[field.type]}.")
    return found
