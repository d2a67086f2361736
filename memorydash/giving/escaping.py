"""Keeps saved text from passing for a part of the frame that carries it."""

import re

from memorydash.giving.lookalikes import first_letter, may_spell, spelling_end

TAG = "system-reminder"
# What the frame's own lines start with. Only the letters count, and a colon at the end.
LABELS = (
    "Memory from:",
    "<!-- mh session:",
    "Recalled from",
    "Briefing:",
    "The user's standing notes",
    "Saved sessions left out",
    "Memory auto-loaded by",
    "Memory loaded by",
    "Memory recalled by",
)
QUOTED = "(quoted) "

BRACKETS = "<＜﹤‹˂ᐸ❮❬❰⟨〈\u2329≺⧼"
LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
POSSIBLE_TAG = re.compile(f"[{BRACKETS}](?={may_spell(TAG, BRACKETS)})")
POSSIBLE_LABEL = re.compile(f"[{LINE_BREAKS}](?={'|'.join(may_spell(label, LINE_BREAKS) for label in LABELS)})")
# Whatever is neither ASCII nor Chinese may be a colon's look-alike, or hide one.
COLON = re.compile(r"[ \t*_`]*+(?::|[^\0-\x7f\u4e00-\u9fff])")
WORD_END = re.compile("(?![a-z])")


def escape(text: str) -> str:
    """No spelling of the frame's tag, whatever its letters or spacing, is left able to open or close it."""
    if text.isascii() and "<" not in text:
        return text

    def defuse(bracket: re.Match[str]) -> str:
        return "&lt;" if spelling_end(TAG, bracket.string, bracket.end(), BRACKETS) else bracket[0]

    # File names and notices may hold bytes that are not text.
    return POSSIBLE_TAG.sub(defuse, text.encode(errors="replace").decode())


def escape_saved(text: str) -> str:
    """As `escape`, and a line that would pass for one of the frame's labels is marked as quoted."""

    def defuse(line_break: re.Match[str]) -> str:
        start = first_letter(line_break.string, line_break.end(), LINE_BREAKS)
        is_forged = any(_starts_with(label, line_break.string, start) for label in LABELS)
        return line_break[0] + QUOTED if is_forged else line_break[0]

    return POSSIBLE_LABEL.sub(defuse, "\n" + escape(text))[1:]


def _starts_with(label: str, text: str, start: int) -> bool:
    end = spelling_end(label, text, start, LINE_BREAKS)
    return bool(end and (COLON if label.endswith(":") else WORD_END).match(text, end))
