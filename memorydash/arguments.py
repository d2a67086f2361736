"""What a hook or a tool is called with: declared once, checked by pydantic, and described as JSON Schema."""

from collections.abc import Mapping
from typing import Any, Self, override

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import ErrorDetails, core_schema

from memorydash.errors import Refusal

TYPE_NAMES = {
    "string": "a string",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list of strings",
    "object": "an object",
}


class Arguments(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Null counts as absent. A mistake is refused in words that a model can act on."""
        try:
            return cls.model_validate({name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            raise Refusal(_advice(error.errors()[0], cls.json_schema()["properties"])) from None

    @classmethod
    def json_schema(cls) -> dict[str, Any]:
        return {"required": [], **cls.model_json_schema(schema_generator=_PlainSchema)}


class _PlainSchema(GenerateJsonSchema):
    """Leaves out titles and nulls, which would cost tokens in every request and tell a model nothing."""

    @override
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    @override
    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    @override
    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    @override
    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return {k: v for k, v in super().model_schema(schema).items() if k not in ("title", "description")}


def _advice(error: ErrorDetails, fields: dict[str, Any]) -> str:
    name = str(error["loc"][0])[:80] if error["loc"] else ""
    if name not in fields:
        takes = f"Use only: {', '.join(fields)}." if fields else "Call it with no arguments."
        return f"There is no argument `{name}`. {takes}"
    field = fields[name]
    match error["type"]:
        case "missing":
            problem = f"is missing. Pass it as {TYPE_NAMES[field['type']]}."
        case "greater_than_equal" | "less_than_equal":
            problem = f"must be from {field['minimum']:,} to {field['maximum']:,}."
        case "string_too_short":
            problem = "is empty."
        case "string_too_long":
            problem = f"is over {field['maxLength']:,} characters. Shorten it."
        case "too_long":
            problem = f"has over {field['maxItems']} items. Ask for fewer at a time."
        case "literal_error":
            problem = f"must be one of: {', '.join(field['enum'])}."
        case "string_unicode":
            problem = "holds a character that is not text."
        case "value_error":
            problem = str(error["ctx"]["error"])
        case _:
            problem = f"must be {TYPE_NAMES[field['type']]}. Correct it and try again."
    return f"`{name}` {problem}"
