"""The `json` module's own parser and encoder, without the regular expressions that it imports."""

from _json import encode_basestring_ascii, make_encoder, make_scanner
lazy from typing import Any

type Json = dict[str, Any]


class _Defaults:
    strict = True
    parse_float = parse_constant = float
    parse_int = int

    def __getattr__(self, _hook: str) -> None:
        """No hook is set. Each release of Python may ask for more of them."""


def loads(data: bytes) -> Json:
    """Raises ValueError for anything but an object."""
    try:
        value, _end = make_scanner(_Defaults())(data.decode(errors="replace").lstrip(), 0)  # type: ignore[arg-type]
    except Exception as error:  # which one it raises depends on whether `json` was imported
        raise ValueError("This is not JSON.") from error
    if not isinstance(value, dict):
        raise ValueError("This is not a JSON object.")
    return value


def dumps(value: Json) -> bytes:
    encode = make_encoder(None, str, encode_basestring_ascii, None, ":", ",", False, False, True)
    return "".join(encode(value, 0)).encode()


def read(path: str) -> Json:
    with open(path, "rb") as file:
        return loads(file.read())
