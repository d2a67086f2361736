"""Our own JSON files. One that is damaged, or newer than we know, is refused and never counts as empty."""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

import msgspec
from django.utils.translation import gettext as _

from memorydash.errors import Refusal


class Shape(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    @classmethod
    def from_json(cls, values: object) -> Self:
        """Raises ValueError if they do not fit."""
        return msgspec.convert(values, cls)

    def as_json(self) -> dict[str, Any]:
        values: dict[str, Any] = msgspec.to_builtins(self)
        return values

    def updated(self, **values: object) -> Self:
        return msgspec.structs.replace(self, **values)


class Versioned(Shape, frozen=True):
    FORMAT: ClassVar[int] = 1

    @classmethod
    def upgrade(cls, values: dict[str, Any], version: int) -> dict[str, Any]:
        """The values of an older format, as the present one has them."""
        return values

    @classmethod
    def read(cls, path: Path) -> Self | None:
        try:
            return cls.parse(path.read_bytes(), path)
        except FileNotFoundError, NotADirectoryError:
            return None

    @classmethod
    def parse(cls, data: bytes, path: Path) -> Self:
        try:
            values = json.loads(data)
            version = values.pop("format", 1)
            if version > cls.FORMAT:
                raise Refusal(_("%s was written by a newer memorydash. Upgrade this one.") % path, 409)
            return cls.from_json(cls.upgrade(values, version))
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            message = _(
                "%s is damaged, so nothing is saved that depends on it. "
                "Restore it, or delete it to go on without your choices that it recorded."
            )
            raise Refusal(message % path, 409) from error

    def as_bytes(self) -> bytes:
        return json.dumps({"format": self.FORMAT, **self.as_json()}).encode()
