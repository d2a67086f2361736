"""The two questions asked of an index: what does this prompt need, and where was this said?"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from memorydash.errors import Refusal
from memorydash.hub.catalog import Catalog, Checkpoint, SavedSession
from memorydash.hub.contents import Contents, read_contents
from memorydash.search.index import Files, files_in, index_of
from memorydash.search.passages import Passage, passages
from memorydash.search.ranking import Hit, Ranking, rank
from memorydash.search.terms import WORD, is_wide, query_terms, word_terms

# More than this takes long enough that a session should not wait for it.
INDEXED_AT_ONCE = 1_500_000
SPARE_ENTRIES = 50
QUERY_ENDS = 4000
PASSAGES_SHOWN = 2
EXCERPT = 280


class StillIndexing(Exception):
    pass


@dataclass(frozen=True)
class Excerpt:
    number: int  # of the exchange
    pieces: tuple[tuple[str, bool], ...]  # text, and whether it matches

    def __str__(self) -> str:
        return "".join(text for text, _ in self.pieces)


@dataclass(frozen=True)
class Result:
    session: SavedSession
    contents: Contents
    skipped: bool
    excerpts: tuple[Excerpt, ...]


def recall(
    catalog: Catalog, scope: Sequence[Checkpoint], prompt: str, unwanted: set[str]
) -> Iterator[tuple[SavedSession, int, Passage]]:
    """The passages that best answer the prompt, best first, each with its place in its session."""
    prompt = _ends(prompt)
    if not query_terms(prompt, strict=True):
        return
    index, files = index_of(catalog.hub), files_in(scope)

    def ask() -> Ranking:
        missing = index.missing(files)
        if _too_large(missing):
            index.add_in_background(missing)
            raise StillIndexing
        index.add(missing)
        if len(index.ids) > catalog.total + SPARE_ENTRIES:
            index.keep_only(files if len(scope) == len(catalog.checkpoints) else files_in(catalog.checkpoints))
        names = {name.rpartition("/")[2] for name in unwanted}
        out = [key for key, file in files.items() if file[1] in names and SavedSession(*file).id in unwanted]
        wanted = files.copy()
        for key in out:
            del wanted[key]
        return rank(index, wanted, prompt, strict=True)

    ranking = index.using(ask)
    read: dict[SavedSession, list[Passage]] = {}
    for hit in ranking.hits:
        with suppress(Refusal, IndexError):  # changed in the last instant
            if hit.session not in read:
                read[hit.session] = passages(read_contents(catalog.hub, hit.session).document)
            yield hit.session, hit.passage, read[hit.session][hit.passage]


def search(catalog: Catalog, query: str, limit: int) -> list[Result]:
    index = index_of(catalog.hub)
    index.wait_for_background()
    files = files_in(catalog.checkpoints)

    def ask() -> Ranking:
        index.add(index.missing(files))
        if len(index.ids) > len(files):
            index.keep_only(files)
        return rank(index, files, _ends(query), strict=False, sessions=limit)

    ranking = index.using(ask)
    best: dict[SavedSession, list[Hit]] = {}
    for hit in ranking.hits:
        if hit.session in best or len(best) < limit:
            best.setdefault(hit.session, []).append(hit)
    results = []
    for session, hits in best.items():
        with suppress(Refusal, IndexError):  # changed in the last instant
            contents = read_contents(catalog.hub, session)
            found = passages(contents.document)
            excerpts = filter(None, (_excerpt(found[hit.passage], ranking.terms) for hit in hits[:PASSAGES_SHOWN]))
            results.append(Result(session, contents, session.id in catalog.skips, tuple(excerpts)))
    return results


def _ends(text: str) -> str:
    """Of something long that was pasted, the request and the error are at the ends."""
    return text if len(text) <= 2 * QUERY_ENDS else f"{text[:QUERY_ENDS]}\n{text[-QUERY_ENDS:]}"


def _too_large(files: Files) -> bool:
    size = 0
    for file in files.values():
        with suppress(OSError):
            size += os.path.getsize(SavedSession(*file).path) + 1000
        if size > INDEXED_AT_ONCE:
            return True
    return False


def _excerpt(passage: Passage, terms: frozenset[str]) -> Excerpt | None:
    """The stretch of the passage that has the most of the terms."""
    text = " ".join(passage.text.split())
    words = {word for word in set(WORD.findall(text)) if not terms.isdisjoint(word_terms(word))}
    needles = {word for word in words if not is_wide(word)} | set(filter(is_wide, terms))
    spans = sorted((at, at + len(needle)) for needle in needles for at in _places(text, needle))
    if not spans:
        return None

    def variety(start: int) -> int:
        return len({text[a:b].casefold() for a, b in spans if start <= a and b <= start + EXCERPT})

    start = max((max(min(a - EXCERPT // 4, len(text) - EXCERPT), 0) for a, _ in spans[:40]), key=variety)
    start = text.rfind(" ", max(start - 20, 0), start) + 1 or start
    end = space if (space := text.find(" ", start + EXCERPT, start + EXCERPT + 20)) > 0 else start + EXCERPT
    pieces, at = [("…" if start else "", False)], start
    for a, b in spans:
        if b > at and a < end:
            pieces += [(text[at:a], False), (text[max(a, at) : b], True)]
            at = b
    pieces.append((text[at:end] + ("…" if end < len(text) else ""), False))
    return Excerpt(passage.number, tuple(piece for piece in pieces if piece[0]))


def _places(text: str, needle: str) -> Iterator[int]:
    at = -1
    while (at := text.find(needle, at + 1)) >= 0:
        edges = text[at - 1 : at] + text[at + len(needle) : at + len(needle) + 1]
        if is_wide(needle) or not any(edge.isascii() and edge.isalnum() for edge in edges):
            yield at
