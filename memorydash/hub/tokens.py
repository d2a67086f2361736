"""Tokens as mh counts them, in quarters, so that the cost of joined pieces is the sum of theirs."""

from memoryhub.load import CJK_RE

QUARTERS = 4
ASCII = bytes(range(128))


def weight(text: str) -> int:
    if text.isascii():
        return len(text)
    others = text.encode(errors="replace").translate(None, ASCII).decode()  # usually a few dashes, and quick to search
    return len(text) + (QUARTERS - 1) * len(CJK_RE.findall(others))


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
