"""Search: where was this said, and when was this file changed?"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from memorydash.dialog.work import CHANGED, QUOTED
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.tokens import QUARTERS, weight
from memorydash.search.candidates import Term, ends, run_ends, search_terms
from memorydash.search.edits import is_path_of
from memorydash.search.excerpts import Excerpt, excerpt_of
from memorydash.search.index import index_of
from memorydash.search.layout import Mask, Places
from memorydash.search.origins import NotesFile, list_origins
from memorydash.search.passages import Kind
from memorydash.search.scoring import Scorer, best_of
from memorydash.search.view import View

EXCERPTS, EDITS_SHOWN = 2, 3
SESSION_HEADING = "<!-- mh session: {} -->\n\n"


@dataclass(frozen=True)
class Result:
    id: str  # a session's id, or a notes file's label
    session: SavedSession | None  # None for a notes file
    title: str
    date: str
    branch: str
    tokens: int
    skipped: bool
    excerpts: tuple[Excerpt, ...]


def search(
    catalog: Catalog,
    query: str,
    limit: int,
    *,
    skip: int = 0,
    file: str = "",
    branch: str = "",
    since: date | None = None,
    until: date | None = None,
    notes: Sequence[NotesFile] = (),
    mask_secrets: bool = True,
) -> list[Result]:
    """Best first, or with `file`, newest first. Both dates are included. It waits until all is indexed."""

    def ask(view: View) -> list[Result]:
        wanted = _files_wanted(view, file, branch, since, until)
        terms = search_terms(view, ends(query), None if wanted.all() else wanted)
        scorer = Scorer(view, terms, ends(query))
        part = slice(skip, skip + limit)
        if file:
            hits = _edits(view, file, wanted, terms if query.strip() else None, scorer, part)
        else:
            hits = _matches(view, wanted, terms, scorer, part)
        return [_result(view, number, excerpts) for number, excerpts in hits.items()]

    return index_of(catalog.hub).ask(list_origins(catalog, notes, mask_secrets=mask_secrets), ask, wait=True)


def _files_wanted(view: View, file: str, branch: str, since: date | None, until: date | None) -> Mask:
    wanted = view.branches.among([branch]) if branch else np.ones(len(view.files), bool)
    if file:
        wanted &= np.bincount(view.file[view.edits(file)], minlength=len(wanted)) > 0
    if since or until:
        first, last = (since or date.min).isoformat(), (until or date.max).isoformat()
        wanted &= view.days.rated(lambda day: first <= day <= last) > 0
    return wanted


def _having(terms: Sequence[Term]) -> Places:
    places = np.concatenate([np.zeros(0, np.intp), *(term.places for term in terms if not term.is_loose)])
    places.sort()
    return places.take(run_ends(places)) if places.size else places


def _matches(view: View, wanted: Mask, terms: Sequence[Term], scorer: Scorer, part: slice) -> dict[int, list[Excerpt]]:
    scores = scorer.at(places := _having(terms))
    files = np.zeros(len(view.files), np.float32)
    np.maximum.at(files, view.file.take(places), scores)
    words = frozenset(term.text for term in terms if term.is_word and term.uses)
    hits = {}
    for number in best_of(files * wanted, part.stop)[part].tolist():
        inside = slice(*places.searchsorted(view.file_starts[number : number + 2]))
        shown = places[inside][best_of(scores[inside], EXCERPTS)].tolist()
        if len(shown) < EXCERPTS and view.kind[shown[0]] == Kind.USER:  # a question says little without its answer
            shown += view.said(shown[0])[:1]
        hits[number] = [excerpt_of(passage, words) for passage in view.passages(shown).values()]
    return hits


def _edits(
    view: View, name: str, wanted: Mask, terms: Sequence[Term] | None, scorer: Scorer, part: slice
) -> dict[int, list[Excerpt]]:
    """With terms, only the edits whose exchange has one of them."""
    edits = view.edits(name)
    edits = edits[wanted[view.file[edits]]]
    if terms is not None:
        edits = edits[np.isin(view.exchange[edits], view.exchange[_having(terms)], kind="table")]
    by_file: dict[int, dict[int, int]] = {}
    for edit in edits[::-1]:
        if (number := int(view.file[edit])) not in by_file and len(by_file) == part.stop:
            break
        by_file.setdefault(number, {})[int(view.exchange[edit])] = int(edit)
    return {
        number: [_edit_excerpt(view, name, edit, terms or (), scorer) for edit in list(found.values())[:EDITS_SHOWN]]
        for number, found in list(by_file.items())[part]
    }


def _edit_excerpt(view: View, name: str, edit: int, terms: Sequence[Term], scorer: Scorer) -> Excerpt:
    """The paths, then what the query matched or else what the person asked for."""
    span = view.span(edit)
    telling = span.start + int(
        (scorer.at(np.arange(span.start, span.stop)) * (view.kind[span] != Kind.CHANGED)).argmax()
    )
    passages = view.passages([edit, telling])
    paths = ", ".join(path for path in QUOTED.findall(passages[edit].text) if is_path_of(name, path))
    why = excerpt_of(passages[telling], frozenset(term.text for term in terms if not term.is_loose))
    label = (CHANGED.removeprefix("- "), False)
    return Excerpt(why.number, (label, (paths, True), *(((" — ", False), *why.pieces) if telling != edit else ())))


def _result(view: View, number: int, excerpts: list[Excerpt]) -> Result:
    origin, (title, branch, size) = view.origin(number), view.entries[number]
    if not isinstance(origin, SavedSession):
        return Result(origin.id, None, origin.id, origin.date, "", size // QUARTERS, False, tuple(excerpts))
    tokens = (weight(SESSION_HEADING.format(origin.id)) + size + 1) // QUARTERS  # as `mh load` counts it
    skipped = origin.id in view.listing.catalog.skips
    return Result(origin.id, origin, title, origin.date, branch, tokens, skipped, tuple(excerpts))
