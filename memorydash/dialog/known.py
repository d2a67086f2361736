"""The values that a session must hide wherever they occur, in any letter case.

An entry is a value's kind and then its folded text. Where two overlap the earlier entry wins, so that hiding
them as they become known gives the same text as hiding them all at once.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from memorydash.dialog.common_words import UNSPACED, is_common
from memorydash.dialog.markers import PRIVATE, SECRET, STRUCTURE, blank_markers, fold, places, replace_spans

KINDS = {SECRET: "s", PRIVATE: "p"}
MARKERS = {kind: marker for marker, kind in KINDS.items()}
# A secret this long is no accident even inside a word, as in `-pSECRET`.
UNMISTAKABLE = 10
# Longer values are kept in pieces, which bounds the work at any one place in a text.
PIECE = re.compile(r"[^\0\n]{1,300}")
TWO_LETTERS = re.compile(rf"[^\W_{UNSPACED}]{{2}}")
# Searching for each value in turn is quickest up to about this many. Whole batches of them are indexed.
BATCH = 128
HEAD_WIDTHS = (12, 4, 2)

type Occurrence = tuple[int, int, int]  # the entry's number, the start, the end


def remember(known: list[str], values: list[str], marker: str) -> None:
    if not values:
        return
    whole = "\n".join(dict.fromkeys(values))
    # Where a value holds one that is known already, only the rest of it will be left to find.
    pieces = PIECE.findall(f"{whole}\n{blank_markers(hide(whole, known))}")
    folded = dict.fromkeys(_searchable(piece).strip() for piece in pieces)
    entries = (KINDS[marker] + value for value in sorted(folded, key=len, reverse=True) if not is_common(value))
    present = set(known)
    known.extend(entry for entry in entries if entry not in present)


def hide(text: str, known: list[str]) -> str:
    """Replaces the known values. Markers, and the headings and preamble of a saved session, stay whole."""
    # A marker ends a word, so one replacement can bare another value.
    while known and (found := sorted(_occurrences(_searchable(text), known))):
        taken = bytearray(len(text))
        for line in STRUCTURE.finditer("\n" + text):
            start, end = max(line.start() - 1, 0), line.end() - 1
            taken[start:end] = b"\1" * (end - start)
        spans = []
        for number, start, end in found:
            marker = MARKERS[known[number][0]]
            is_whole = not (_splits_word(text, start, taken) or _splits_word(text, end, taken))
            if (is_whole or (marker == SECRET and end - start >= UNMISTAKABLE)) and taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                spans.append(((start, end), marker))
        if not spans:
            break
        text = replace_spans(text, spans)
    return text


def _searchable(text: str) -> str:
    return fold(blank_markers(text)).replace("\n", " ")


def _occurrences(text: str, known: list[str]) -> Iterator[Occurrence]:
    indexed = len(known) - len(known) % BATCH
    if indexed:
        yield from _look_up(text, tuple(known[:indexed]))
    for number in range(indexed, len(known)):
        if (value := known[number][1:]) in text:
            yield from ((number, start, start + len(value)) for start in places(text, value))


def _splits_word(text: str, position: int, taken: bytearray) -> bool:
    return bool(position and TWO_LETTERS.match(text, position - 1)) and not (taken[position - 1] or taken[position])


def _look_up(text: str, entries: tuple[str, ...]) -> Iterator[Occurrence]:
    numbers, heads = _index(entries)
    for width, lengths in heads.items():
        for start in [start for start in range(len(text)) if text[start : start + width] in lengths]:
            for length in lengths[text[start : start + width]]:
                if start + length <= len(text) and (number := numbers.get(text[start : start + length])) is not None:
                    yield number, start, start + length


@lru_cache(maxsize=4)
def _index(entries: tuple[str, ...]) -> tuple[dict[str, int], dict[int, dict[str, set[int]]]]:
    """Each value's number, and for the first few characters of the values, their lengths."""
    numbers: dict[str, int] = {}
    heads: dict[int, dict[str, set[int]]] = defaultdict(dict)
    for number, entry in enumerate(entries):
        value = entry[1:]
        numbers.setdefault(value, number)
        width = next(width for width in HEAD_WIDTHS if width <= len(value))
        heads[width].setdefault(value[:width], set()).add(len(value))
    return numbers, heads
