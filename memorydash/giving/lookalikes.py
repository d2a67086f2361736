"""Whether a text reads as a given English phrase, however it is disguised.

There is no table of confusable letters: any foreign letter may stand for any of ours. Honest foreign text is told
apart by being in one script, and by not repeating its letters where the phrase does.
"""

import re
import unicodedata
from functools import cache, lru_cache

STAND_INS = {"o": "0", "i": "l1|", "l": "i1|"}
LATIN_BY_NAME = re.compile(r"(?:LATIN|REGIONAL INDICATOR).* (?:LETTER|CAPITAL|DOTLESS|SCRIPT) ([A-Z])(?: WITH .*)?$")


def may_spell(phrase: str, stops: str) -> str:
    """A pattern that rules out most text cheaply: it follows the phrase up to the first unusual character."""
    pattern = ""
    for letter in reversed(_letters(phrase)):
        spellings = letter + STAND_INS.get(letter, "")
        gap = [c for c in map(chr, range(128)) if not c.isalpha() and c not in spellings + stops]
        spelled = f"[{spellings}{spellings.upper()}]"
        rest = spelled + pattern if pattern else f"(?={spelled})"
        pattern = rf"[{re.escape(''.join(gap))}]*+(?:{rest}|(?=[^\0-\x7f]))"
    # Chinese is ruled out once, at the end, because so wide a range is slow to compile.
    return rf"{pattern}(?![\u4e00-\u9fff{stops}])"


def first_letter(text: str, start: int, stops: str) -> int:
    """Where the first character that may be read as a letter is, or the first of `stops`."""
    while start < len(text) and text[start] not in stops and not _may_be_letter(text[start]):
        start += 1
    return start


def spelling_end(phrase: str, text: str, start: int, stops: str) -> int | None:
    """Where the phrase ends, if the text spells it from `start` before any of `stops`. Only letters count."""
    wanted, read = _letters(phrase), ""
    for position in range(start, len(text)):
        if text[position] in stops:
            break
        for seen in _appearance(text[position]):
            letter = wanted[len(read)]
            if seen == letter or seen in STAND_INS.get(letter, ""):
                read += letter
            elif seen.isalpha():
                if seen.isascii() or unicodedata.east_asian_width(seen) == "W":
                    return None
                read += seen
            if len(read) == len(wanted):
                return position + 1 if _is_disguise(read, wanted) else None
    return None


@cache
def _letters(phrase: str) -> str:
    return "".join(filter(str.isalpha, phrase.lower()))


@lru_cache(maxsize=4096)
def _appearance(character: str) -> str:
    """Without case, width, style or accents. Nothing, for the letters that are invisible."""
    name = unicodedata.name(character, "")
    if "FILLER" in name:
        return ""
    if latin := LATIN_BY_NAME.search(name):
        return latin[1].lower()
    return unicodedata.normalize("NFKD", character).lower()


@lru_cache(maxsize=4096)
def _may_be_letter(character: str) -> bool:
    return any(seen.isalpha() or seen in "".join(STAND_INS.values()) for seen in _appearance(character))


def _is_disguise(read: str, wanted: str) -> bool:
    foreign = [letter for letter in read if not letter.isascii()]
    scripts = {unicodedata.name(letter, "").partition(" ")[0] for letter in foreign}
    repeats_alike = len(set(zip(read, wanted, strict=True))) == len(set(wanted)) == len(set(read))
    return len(foreign) <= len(wanted) * 3 // 4 or len(scripts) > 1 or repeats_alike
