"""The two questions asked of an index: what does this prompt need, and where was this said?"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from memorydash.errors import Refusal
from memorydash.hub.catalog import Catalog, Checkpoint, SavedSession
from memorydash.hub.contents import Contents, read_contents
from memorydash.search.excerpts import Excerpt, excerpt_of
from memorydash.search.index import Files, files_in, index_of
from memorydash.search.passages import Passage, passages
from memorydash.search.ranking import Hit, Ranking, rank
from memorydash.search.terms import query_terms

# More than this takes long enough that a session should not wait for it.
INDEXED_AT_ONCE = 1_500_000
SPARE_ENTRIES = 50
QUERY_ENDS = 4000
PASSAGES_SHOWN = 2


class StillIndexing(Exception):
    pass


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
            excerpts = filter(None, (excerpt_of(found[hit.passage], ranking.terms) for hit in hits[:PASSAGES_SHOWN]))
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
