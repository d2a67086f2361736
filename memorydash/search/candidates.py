"""The second stage of ranking: where in the hub each of a question's terms occurs."""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memorydash.search.layout import Mask, Places, distinct, spread, steps
from memorydash.search.terms import EVERYDAY_TERMS, SYNONYMS, all_terms, prefix_of, query_terms
from memorydash.search.view import View

QUERY_ENDS = 4000
TERMS_CONSIDERED, TERMS_USED = 120, 32
PREFIX_SHARE, PREFIXES = 0.6, 8  # words that begin alike count for a part
SYNONYM_SHARE, EVERYDAY_SHARE = 0.4, 0.8
SHORT_QUERY = 4
COMMON, MANY = 0.02, 1000
MOST_PLACES, RARE = 10_000, 300


class Term(NamedTuple):
    text: str
    share: float  # of its full weight
    rarity: float
    weight: float
    uses: int  # how many places have it
    places: Places  # of a very common term, only some
    exchanges: tuple[Places, Places]  # of those places, and how many of them each has
    is_loose: bool  # stands for words that only resemble one of the question's

    @property
    def thinned_by(self) -> float:
        return self.uses / len(self.places)

    @property
    def is_word(self) -> bool:
        """Not a lone Chinese character or a doubtful pair."""
        return self.share > 0.5 and not self.is_loose

    @property
    def is_specific(self) -> bool:
        """Whether two texts that share it might be about the same thing."""
        slight = (len(self.text) == 1 and self.text.isascii()) or (self.text.isdigit() and len(self.text) < 3)
        return self.is_word and self.text not in EVERYDAY_TERMS and not slight


def ends(text: str) -> str:
    """Of something long that was pasted, the request and the error are at the ends."""
    return text if len(text) <= 2 * QUERY_ENDS else f"{text[:QUERY_ENDS]}\n{text[-QUERY_ENDS:]}"


def find_terms(view: View, text: str, wanted: Mask | None = None) -> list[Term]:
    """With those that the hub lacks, which tell the gate that the text is about something else."""
    shares = query_terms(text)
    considered = list(shares)
    if len(considered) > TERMS_CONSIDERED:
        considered = considered[: TERMS_CONSIDERED // 2] + considered[-TERMS_CONSIDERED // 2 :]
    finder = _Finder(view, considered, wanted)
    terms = [finder.word(term, shares[term] * (EVERYDAY_SHARE if term in EVERYDAY_TERMS else 1)) for term in considered]
    # A long prompt, such as a stack trace, comes down to its most telling terms.
    known = sorted((term for term in terms if term.uses), key=lambda term: -term.weight)[:TERMS_USED]
    unknown = [term for term in terms if not term.uses]
    # What merely resembles a common word adds nothing but time.
    telling = [term for term in unknown + known if term.uses < max(COMMON * view.size, MANY)]
    prefixes = list(dict.fromkeys(prefix for term in telling if (prefix := prefix_of(term.text))))[:PREFIXES]
    alike = [finder.term(one, PREFIX_SHARE, view.places_with([one], as_prefix=True), is_loose=True) for one in prefixes]
    for at, term in enumerate(terms := known + unknown):
        if others := [other for other in SYNONYMS.get(term.text, ()) if other not in shares]:
            places = view.places_with(others)
            if term.uses:
                alike.append(finder.term(term.text, term.share * SYNONYM_SHARE, places, is_loose=True, synonym_of=term))
            else:
                terms[at] = finder.term(term.text, term.share, places, synonym_of=term)
    return terms + [term for term in alike if term.uses]


def search_terms(view: View, query: str, wanted: Mask | None) -> list[Term]:
    """Unlike a prompt, a query means even its commonest words, and its last may be half typed."""

    def found(words: list[str]) -> Iterable[Term]:
        return map(_Finder(view, words, wanted).word, words)

    terms = find_terms(view, query, wanted) or list(found(all_terms(query)[:TERMS_USED]))
    unknown = [term.text for term in terms if not term.uses and len(term.text) > 2]
    if sum(not term.is_loose for term in terms) <= SHORT_QUERY:
        terms += found([word for start in unknown for word in view.completions(start)])
    return terms


class _Finder:
    """`wanted` has the files that can be in the answer, if not all."""

    def __init__(self, view: View, words: Iterable[str], wanted: Mask | None) -> None:
        self.view, self.wanted = view, wanted
        self.places = {word: view.places_with([word]) for word in words}

    def word(self, text: str, share: float = 1) -> Term:
        return self.term(text, share, self.places[text])

    def term(
        self, text: str, share: float, places: Places, *, is_loose: bool = False, synonym_of: Term | None = None
    ) -> Term:
        count = len(places)
        places = self._thinned(places) if count > MOST_PLACES else places
        exchanges, times = _runs(self.view.exchange.take(places))
        # A word that an exchange comes back to is its subject. A rare word alone is often a chance one.
        recurrence = 1 if synonym_of or not len(places) else min(len(places) / len(exchanges), 4)
        rare = rarity(count + (synonym_of.uses if synonym_of else 0), self.view.size)
        weight = share * 1.6 * math.pow(rare, 0.7) * math.sqrt(recurrence)
        return Term(text, share, rare, weight, count, places, (exchanges, times), is_loose)

    def _thinned(self, places: Places) -> Places:
        """The newest, and those in a file that has one of the question's rare words. This bounds the time."""
        if self.wanted is not None:
            places = places[self.wanted.take(self.view.file.take(places))]
        older, files, starts = places[:-MOST_PLACES], self._files_with_rare_words, self.view.file_starts
        kept = older.take(spread(older.searchsorted(starts[files]), older.searchsorted(starts[files + 1])))
        return np.concatenate([kept, places[-MOST_PLACES:]])

    @cached_property
    def _files_with_rare_words(self) -> Places:
        rare = [places for places in self.places.values() if len(places) <= RARE]
        return distinct(self.view.file.take(np.concatenate([np.zeros(0, np.intp), *rare]))).astype(np.intp)


def _runs(values: NDArray[Any]) -> tuple[Places, Places]:
    """The value and the length of each run of equal ones."""
    if not len(values):
        return values.astype(np.intp), values.astype(np.intp)
    lasts = run_ends(values)
    return values.take(lasts).astype(np.intp), steps(lasts + 1)


def run_ends(values: NDArray[Any], also: Places | None = None) -> Places:
    """The last position of each run of equal values. There must be some."""
    is_last = np.empty(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_last[:-1])
    is_last[-1 if also is None else also] = True
    return is_last.nonzero()[0]


def rarity(count: float, total: int) -> float:
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
