"""Turns an edited note back into bytes the way its file had them: same encoding, BOM and line ends."""

import codecs
import re
from collections import Counter, defaultdict, deque

from memorydash.files import decode, guess_encoding

# UTF-32 comes first, since one of its marks begins with one of UTF-16's.
WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
MARKS = WIDE_MARKS | {codecs.BOM_UTF8: "utf-8"}
LINE_END = re.compile(r"(\r\n|\r|\n)")


def encode_like(original: bytes, text: str) -> bytes:
    """`text` has plain newlines. Raises UnicodeError where something would be lost or would read differently."""
    mark = next((mark for mark in MARKS if original.startswith(mark)), b"")
    encoding = MARKS.get(mark) or _encoding_of(original)
    data = mark + _with_line_ends_of(original[len(mark) :].decode(encoding), text).encode(encoding)
    if decode(data) != text:
        raise UnicodeError(encoding)
    return data


def wide_encoding(data: bytes) -> str | None:
    """The UTF-16 or UTF-32 that its byte order mark names, if it has one."""
    return next((name for mark, name in WIDE_MARKS.items() if data.startswith(mark)), None)


def _encoding_of(data: bytes) -> str:
    try:
        data.decode()
    except UnicodeDecodeError:
        return guess_encoding(data)
    return "utf-8"


def _with_line_ends_of(original: str, text: str) -> str:
    """A line that was there keeps its own end, and a new one takes the commonest."""
    if "\r" not in original:
        return text
    pieces = LINE_END.split(original)
    [(usual, _count)] = Counter(pieces[1::2]).most_common(1)
    ends: defaultdict[str, deque[str]] = defaultdict(deque)
    for line, end in zip(pieces[::2], pieces[1::2], strict=False):
        ends[line].append(end)
    *lines, last = text.split("\n")
    return "".join(line + (ends[line].popleft() if ends[line] else usual) for line in lines) + last
