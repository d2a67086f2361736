"""Tokens as mh counts them, in quarters, so that the cost of joined pieces is the sum of theirs."""

from memoryhub.load import CJK_RE

QUARTERS = 4
START_NO_WIDE = bytes({*range(0xE3), *range(0xF0, 0x100)})  # in UTF-8; so dashes and emoji need no search


def weight(text: str) -> int:
    if text.isascii() or not text.encode(errors="replace").translate(None, START_NO_WIDE):
        return len(text)
    return len(text) + (QUARTERS - 1) * len(CJK_RE.findall(text))


def tokens(text: str) -> int:
    return weight(text) // QUARTERS


def shorten(text: str, room: int) -> str:
    """The text's two ends, within `room` quarters."""
    gap = "\n\n[… cut to fit the budget …]\n\n"
    half = min(len(text), room - weight(gap)) // 2
    while half > 0:
        short = text[:half] + gap + text[-half:]
        if weight(short) <= room:
            return short
        half = half * 9 // 10
    return ""


def start_of(text: str, room: int) -> str:
    """Within `room` quarters."""
    if weight(text) <= room:
        return text
    text = text[: room - 1]
    while text and (over := weight(text) + 1 - room) > 0:
        text = text[: -max(over // QUARTERS, 1)]
    return text.rstrip() + "…"
