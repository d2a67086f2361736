"""The stretch of a passage that shows why it was found."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from memorydash.search.passages import Passage
from memorydash.search.terms import WORD, is_wide, word_terms
from memorydash.search.vocabulary import IRREGULAR

EXCERPT = 280


@dataclass(frozen=True)
class Excerpt:
    number: int  # of the exchange
    pieces: tuple[tuple[str, bool], ...]  # text, and whether it matches

    def __str__(self) -> str:
        return "".join(text for text, _ in self.pieces)


def excerpt_of(passage: Passage, terms: frozenset[str]) -> Excerpt:
    """From its start, if it has none of the terms."""
    chunks = passage.text.split()
    text = " ".join(chunks)
    # Stemming every word would take most of a search's time, and a match keeps its term's first letters.
    starts = _starts(terms).search
    likely = " ".join(chunk for chunk in set(chunks) if not chunk.isascii() or starts(chunk))
    words = {word for word in WORD.findall(likely) if not terms.isdisjoint(word_terms(word))}
    needles = {word for word in words if not is_wide(word)} | set(filter(is_wide, terms))
    spans = sorted((at, at + len(needle)) for needle in needles for at in _places(text, needle))

    def variety(start: int) -> int:
        return len({text[a:b].casefold() for a, b in spans if start <= a and b <= start + EXCERPT})

    start = max((max(min(a - EXCERPT // 4, len(text) - EXCERPT), 0) for a, _ in spans[:40]), key=variety, default=0)
    start = text.rfind(" ", max(start - 20, 0), start) + 1 or start
    end = space if (space := text.find(" ", start + EXCERPT, start + EXCERPT + 20)) > 0 else start + EXCERPT
    pieces, at = [("…" if start else "", False)], start
    for a, b in spans:
        if b > at and a < end:
            pieces += [(text[at:a], False), (text[max(a, at) : b], True)]
            at = b
    pieces.append((text[at:end] + ("…" if end < len(text) else ""), False))
    return Excerpt(passage.number, tuple(piece for piece in pieces if piece[0]))


@lru_cache(maxsize=8)
def _starts(terms: frozenset[str]) -> re.Pattern[str]:
    starts = {term.lstrip("_")[:2] for term in terms}
    starts |= {form for form, base in IRREGULAR.items() if not terms.isdisjoint(word_terms(base))}
    return re.compile("|".join(map(re.escape, starts)), re.IGNORECASE)


def _places(text: str, needle: str) -> Iterator[int]:
    at = -1
    while (at := text.find(needle, at + 1)) >= 0:
        edges = text[at - 1 : at] + text[at + len(needle) : at + len(needle) + 1]
        if is_wide(needle) or not any(edge.isascii() and edge.isalnum() for edge in edges):
            yield at
