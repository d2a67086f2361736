"""Passwords that no name or place points to: a word so jumbled that it can hardly be anything else."""

import re
import string
from collections.abc import Iterator

from memorydash.dialog.markers import Span, places
from memorydash.dialog.secrets.harmless import is_harmless
from memorydash.dialog.secrets.randomness import HEX, is_jumbled
from memorydash.dialog.secrets.values import is_placeholder, is_strong_password

IN_PASSWORD = string.ascii_letters + string.digits + "!@#$%^&*_+-."
SHORTEST, LONGEST = 12, 100
# A capital that starts no word, among small letters or digits. Nearly every generated password has one.
# It is sought in an outline of the text, where every capital is an A, since one letter is far quicker to find than any.
OUTLINE = bytes.maketrans(string.ascii_uppercase.encode(), b"A" * 26)
STRAY_CAPITAL = re.compile(rb"A(?![a-z]{3})(?:(?<=[a-z0-9].)|(?=[^a-z\s][a-z]))")
# With no symbol inside it, a word may be a name in parts (index-Bx7kQ2aZ), or long enough for the rules of shape.
INNER_SYMBOL = re.compile(r"\w[!#$%^&*]+\w")
NAME = re.compile(r"^(?:[a-z]{3,}[._@-]|[A-Z]{3,}_|_|0x)|[._-][a-z]{4,}$|\.[a-z]+$|[._-].*[._-]|[\w+-]{20}")
CODE = re.compile(r"&&|%[0-9A-F]{2}|a-z|A-Z|0-9|\..*\.")
# The word is only a part of a path, an address, some code or a block of base64.
JOINED_BEFORE = re.compile(r"(?:(?:(?<!\w)|/\S*|[\w+]{12})/|\\|://\S*|[\w+/]{60}\s+)\Z")
JOINED_AFTER = re.compile(r"[/(\[=]|\\(?![nrt])")
# What follows a password with no space: a host, the next field of a form, a full stop.
TAIL = re.compile(r"@[a-z0-9-]+\.[a-z0-9]|&[a-z_]+=|\.+(?![!-~])")

CUES = {"passw", "密码"}
THE_WORD = re.compile(r"(?<![\w.])password(?![a-z_.=])|密码", re.ASCII)
NEARBY_WORD = re.compile(r"(?<![!#-&)-_a-~])[A-Za-z0-9!@#$%^&*]{8,30}+(?![\w/=(\[-]|[.:]\w)", re.ASCII)
NEAR = 60


def generated_spans(text: str) -> Iterator[Span]:
    """What a password generator makes, wherever it stands alone."""
    outline, end = text.encode("ascii", "replace").translate(OUTLINE), 0
    while capital := STRAY_CAPITAL.search(outline, end):
        place = capital.start()
        before, after = text[max(place - LONGEST, 0) : place], text[place : place + LONGEST]
        start = place - len(before) + len(before.rstrip(IN_PASSWORD))
        end = place + len(after) - len(after.lstrip(IN_PASSWORD))
        if end - start >= SHORTEST:
            start += text.startswith("\\n", start - 1)  # a line break in a string
            tail = TAIL.search(text, start, end + 1)
            span = start, tail.start() if tail else end
            if _is_generated(text, *span):
                yield span


def _is_generated(text: str, start: int, end: int) -> bool:
    word = text[start:end]
    is_name = NAME.search(word) and not INNER_SYMBOL.search(word)
    if len(word) < SHORTEST or is_name or CODE.search(word) or not is_jumbled(word):
        return False
    is_joined = JOINED_AFTER.match(text, end) or JOINED_BEFORE.search(text[max(start - LONGEST, 0) : start])
    return not (is_joined or is_placeholder(word) or is_harmless(text, start, end))


def nearby_spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    """In a line that speaks of a password, a shorter and plainer word is enough."""
    for place in (place for cue in sorted(cues & CUES) for place in places(lower, cue) if THE_WORD.match(lower, place)):
        for word in NEARBY_WORD.finditer(text, max(place - NEAR, 0), place + 2 * NEAR):
            between = text[min(word.end(), place) : max(word.start(), place)]
            has_digits = re.search(r"\d", word[0]) and not HEX.fullmatch(word[0])
            if len(between) < NEAR and "\n" not in between and has_digits and is_strong_password(word[0]):
                yield word.span()
