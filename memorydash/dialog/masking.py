"""Replaces secrets and <private> spans."""

import re
from collections.abc import Callable, Iterable, Iterator

from memorydash.dialog.secret_rules import Span, looks_random, secret_spans

SECRET, PRIVATE = "[masked secret]", "[masked private]"
MASK = re.compile(r"\[masked (?:secret|private)\]")
PRIVATE_TAG = re.compile(r"<(/?)private\s*>", re.IGNORECASE)
# A tag alone in backticks, or a type such as PKey<Private>.
MENTION = re.compile(r"(?<=`)<private>`|(?<=[A-Za-z:])<Private>")
REMEMBERED = 200


def mask(text: str, known: list[str], *, secrets: bool) -> str:
    """`known` gathers the values found, so that a later message which repeats one bare is masked too."""

    def remember(span: str) -> None:
        value = PRIVATE_TAG.sub("", span).strip()
        if 8 <= len(value) <= 512 and looks_random(value) and value not in known and len(known) < REMEMBERED:
            known.append(value)

    text = _replace(text, _private_spans(text), PRIVATE, remember)
    if secrets:
        text = _replace(text, secret_spans(text), SECRET, remember)
    for value in sorted(known, key=len, reverse=True):
        text = text.replace(value, SECRET)
    return text


def count_masks(text: str) -> int:
    return len(MASK.findall(text))


def _replace(text: str, spans: Iterable[Span], marker: str, found: Callable[[str], None]) -> str:
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts += [text[position:start], marker]
        found(text[start:end])
        position = max(position, end)
    return "".join(parts) + text[position:]


def _private_spans(text: str) -> Iterator[Span]:
    """A span left open runs to the end of the message, unless its tag is only a mention."""
    opened: list[int] = []
    for tag in PRIVATE_TAG.finditer(text):
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            yield opened.pop(), tag.end()
    yield from [(start, len(text)) for start in opened if not MENTION.match(text, start)][:1]
