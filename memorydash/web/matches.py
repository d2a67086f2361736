"""Carries a search hit to the page of its session, and marks it there.

An address holds the words that matched, but of the text around them only checksums: a browser's history is a
copy that Forget cannot reach.
"""

import re
import zlib
from dataclasses import dataclass
from html import escape, unescape
from itertools import accumulate
from urllib.parse import urlencode

from django.http import QueryDict
from django.utils.safestring import SafeString, mark_safe

from memorydash.search.excerpts import Excerpt
from memorydash.search.terms import CJK

AROUND = 70  # characters on each side of a match, by which it is told from the word's other occurrences
MOST_WORDS, MOST_WEIGHED = 8, 2000
TAG = re.compile(r"(<h4>.*?</h4>|<dt>.*?</dt>|<[^>]*>)")  # with our own labels, which are no part of the session
TOKEN = re.compile(rf"[^\W_{CJK}]+|[{CJK}]")

type Span = tuple[int, int, int]  # which of the texts between the tags, and from where to where in it


@dataclass(frozen=True)
class Match:
    words: tuple[str, ...] = ()  # the first is the one to open at
    near: frozenset[str] = frozenset()

    @classmethod
    def asked_in(cls, query: QueryDict) -> Match:
        words = tuple(word for word in query.getlist("mark")[:MOST_WORDS] if word.strip())
        return cls(words, frozenset(query.get("near", "").split("-")))


def address_of(excerpt: Excerpt) -> str:
    """The part of a query string that opens a session at this excerpt."""
    text, pieces = str(excerpt), excerpt.pieces
    # A file's history matches a list of paths. An answer that is shown with its question may match nothing.
    words = [word for piece, matches in pieces if matches for word in piece.split(", ")] or TOKEN.findall(text)[:1]
    first = next((at for at, (_piece, matches) in enumerate(pieces) if matches), 0)
    near = _checksums_around(text, sum(len(piece) for piece, _matches in pieces[:first]))
    marks = list(dict.fromkeys(words))[:MOST_WORDS]
    return urlencode({"exchange": excerpt.number, "mark": marks, "near": "-".join(sorted(near))}, doseq=True)


def marked(html: str, match: Match | None) -> SafeString:
    """Marks the words in a card's HTML. The hit, or failing that the card's first text, gets the id `match`."""
    if not match:
        return mark_safe(html)
    pieces = TAG.split(html)
    texts = [unescape(piece) for piece in pieces[::2]]
    spans = _spans(texts, match.words)
    hit = _hit(texts, spans, match)
    if not hit:
        first = next(at for at, text in enumerate(texts) if text.strip())
        spans.append(hit := (first, 0, len(texts[first])))
    written, ends = [list[str]() for _text in texts], [0] * len(texts)
    for span in spans:
        at, start, end = span
        opening = '<mark id="match" tabindex="-1">' if span == hit else "<mark>"
        written[at] += [escape(texts[at][ends[at] : start]), opening, escape(texts[at][start:end]), "</mark>"]
        ends[at] = end
    pieces[::2] = ("".join(parts) + escape(text[end:]) for parts, text, end in zip(written, texts, ends, strict=True))
    return mark_safe("".join(pieces))


def _spans(texts: list[str], words: tuple[str, ...]) -> list[Span]:
    if not words:
        return []
    wanted = "|".join(map(_whole, sorted(words, key=len, reverse=True)))
    return [(at, *found.span()) for at, text in enumerate(texts) for found in re.finditer(wanted, text)]


def _whole(word: str) -> str:
    """Chinese has no spaces, so its words count anywhere."""
    return rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])" if word.isascii() else re.escape(word)


def _hit(texts: list[str], spans: list[Span], match: Match) -> Span | None:
    whole, starts = " ".join(texts), [0, *accumulate(len(text) + 1 for text in texts)]

    def likeness(span: Span) -> tuple[bool, int]:
        at, start, end = span
        return texts[at][start:end] == match.words[0], len(match.near & _checksums_around(whole, starts[at] + start))

    return max(spans[:MOST_WEIGHED], key=likeness, default=None)


def _checksums_around(text: str, place: int) -> set[str]:
    tokens = TOKEN.findall(text[max(place - AROUND, 0) : place + AROUND])
    return {f"{zlib.crc32(token.encode(errors='replace')) % 4096:x}" for token in tokens}
