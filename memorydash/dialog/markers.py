"""The markers that replace masked text, the lines that must stay, and the text handling that all rules share."""

import re
from collections.abc import Iterable, Iterator

type Span = tuple[int, int]

SECRET, PRIVATE = "[masked secret]", "[masked private]"
MASK = re.compile(r"\[masked (?:secret|private)\]")
BLANK = "\0"
# The lines by which mh reads a saved session, each with the line break before it.
STRUCTURE = re.compile(
    r"(\n(?:(?:\r?\n)?---[\r\n]{1,4})?## (?:User|Agent|Q|A) ?\d+(?: — `[\w.:@/+, -]+`)?[ \t\r]*+(?=\n|\Z)"
    r"|\n# Session Context\b"
    r"|\n_(?:Pure dialog extracted from|Compacted summary of) `[^`\n]*`(?: \(session `[^`\n]*`\))?\. "
    r"(?:[^`\n]{0,200}_(?=\r?\n|\Z))?)"
)


def blank_markers(text: str) -> str:
    """Of the same length, so that no rule reads a marker as a name or a value."""
    if "[" not in text:
        return text
    return text.replace(SECRET, BLANK * len(SECRET)).replace(PRIVATE, BLANK * len(PRIVATE))


def fold(text: str) -> str:
    """In lower case and of the same length, which `lower` alone is not for the Turkish İ."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def places(text: str, wanted: str) -> Iterator[int]:
    start = -1
    while (start := text.find(wanted, start + 1)) >= 0:
        yield start


def replace_spans(text: str, spans: Iterable[tuple[Span, str]]) -> str:
    """Spans that overlap become one marker."""
    parts, position = [], 0
    for (start, end), marker in sorted(spans):
        if start >= position:
            parts += [text[position:start], marker]
        position = max(position, end)
    return "".join(parts) + text[position:]
