"""What a hook or a tool is called with: declared once, checked by msgspec, and described as JSON Schema."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta

from memorydash.errors import Refusal

TYPE_NAMES = {
    "string": "a string",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list of strings",
    "object": "an object",
}
ONLY_TEXT = Meta(pattern=r"\A[^\0\ud800-\udfff]*\Z")  # which neither a path nor the database could hold otherwise

Name = Annotated[str, ONLY_TEXT, Meta(max_length=400)]
PathText = Annotated[str, ONLY_TEXT, Meta(max_length=4096)]


class Arguments(msgspec.Struct, frozen=True):
    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Null counts as absent. A mistake is refused in words that a model can act on."""
        given = {name: values[name] for name in cls.__struct_fields__ if values.get(name) is not None}
        try:
            return msgspec.convert(given, cls)
        except ValueError:
            advice = (_advice(field, given.get(field.name)) for field in msgspec.structs.fields(cls))
            raise Refusal(next(filter(None, advice))) from None

    @classmethod
    def json_schema(cls) -> dict[str, Any]:
        fields = msgspec.structs.fields(cls)
        return {
            "required": [field.name for field in fields if field.required],
            "properties": {field.name: _schema_of(field) for field in fields},
            "type": "object",
        }


def _schema_of(field: msgspec.structs.FieldInfo) -> dict[str, Any]:
    """Without nulls and patterns, which would cost tokens in every request and tell a model nothing."""
    schema = msgspec.json.schema(field.type)
    schema |= schema.pop("anyOf", [{}])[0]
    return {key: schema[key] for key in sorted(schema) if key != "pattern"}


def _advice(field: msgspec.structs.FieldInfo, value: object) -> str:
    """Empty if the value will do."""
    schema = _schema_of(field)
    if value is None:
        return f"`{field.name}` is missing. Pass it as {TYPE_NAMES[schema['type']]}." if field.required else ""
    try:
        msgspec.convert(value, field.type)
    except ValueError:
        return f"`{field.name}` {_problem(value, schema)}"
    return ""


def _problem(value: object, schema: dict[str, Any]) -> str:
    match value, schema:
        case _, {"enum": choices}:
            return f"must be one of: {', '.join(choices)}."
        case int(), {"minimum": least, "maximum": most} if not isinstance(value, bool):
            return f"must be from {least:,} to {most:,}."
        case "", {"minLength": _}:
            return "is empty."
        case str(text), {"maxLength": most} if len(text) > most:
            return f"is over {most:,} characters. Shorten it."
        case str(), {"type": "string"}:
            return "holds a character that is not text."
        case list(items), {"maxItems": most} if len(items) > most:
            return f"has over {most} items. Ask for fewer at a time."
    return f"must be {TYPE_NAMES[schema['type']]}. Correct it and try again."
