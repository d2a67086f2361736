"""The second stage of ranking: where in the hub each of a question's terms occurs."""

import math
from typing import NamedTuple

import numpy as np

from memorydash.search.terms import EVERYDAY_TERMS, SYNONYMS, all_terms, query_terms
from memorydash.search.view import Places, View

QUERY_ENDS = 4000
TERMS_CONSIDERED, TERMS_USED = 120, 32
# Words that begin alike count for a part: config and configuration, photo and photography.
PREFIX, PREFIX_SHARE, PREFIXES = 5, 0.6, 8
SYNONYM_SHARE, EVERYDAY_SHARE = 0.4, 0.8
SHORT_QUERY = 4
COMMON, MANY = 0.02, 1000


class Term(NamedTuple):
    text: str
    share: float  # of its full weight
    rarity: float
    places: Places
    recurrence: float = 1  # passages for each exchange that has the term at all
    is_loose: bool = False  # stands for words that only resemble one of the question's

    @property
    def is_word(self) -> bool:
        """Not a lone Chinese character or a doubtful pair."""
        return self.share > 0.5 and not self.is_loose

    @property
    def is_specific(self) -> bool:
        """Whether two texts that share it might be about the same thing."""
        slight = (len(self.text) == 1 and self.text.isascii()) or (self.text.isdigit() and len(self.text) < 3)
        return self.is_word and self.text not in EVERYDAY_TERMS and not slight

    @property
    def weight(self) -> float:
        """A word that an exchange comes back to is its subject. A rare word alone is often a chance one."""
        return self.share * 1.6 * math.pow(self.rarity, 0.7) * math.sqrt(min(self.recurrence, 4))


def ends(text: str) -> str:
    """Of something long that was pasted, the request and the error are at the ends."""
    return text if len(text) <= 2 * QUERY_ENDS else f"{text[:QUERY_ENDS]}\n{text[-QUERY_ENDS:]}"


def find_terms(view: View, text: str) -> list[Term]:
    """With those that the hub lacks, which tell the gate that the text is about something else."""
    shares = list(query_terms(text).items())
    if len(shares) > TERMS_CONSIDERED:
        shares = shares[: TERMS_CONSIDERED // 2] + shares[-TERMS_CONSIDERED // 2 :]
    terms = [find_term(view, term, share * (EVERYDAY_SHARE if term in EVERYDAY_TERMS else 1)) for term, share in shares]
    # A long prompt, such as a stack trace, comes down to its most telling terms.
    known = sorted((term for term in terms if term.places.size), key=lambda term: -term.weight)[:TERMS_USED]
    unknown = [term for term in terms if not term.places.size]
    # What merely resembles a common word adds nothing but time.
    telling = [term for term in unknown + known if len(term.places) < max(COMMON * view.size, MANY)]
    words = (term.text for term in telling if term.text.isascii() and term.text.isalpha())
    prefixes = dict.fromkeys(word[:PREFIX] for word in words if len(word) >= PREFIX - 1)
    alike = [find_term(view, prefix, PREFIX_SHARE, as_prefix=True) for prefix in list(prefixes)[:PREFIXES]]
    for at, term in enumerate(terms := known + unknown):
        if others := [other for other in SYNONYMS.get(term.text, ()) if other not in dict(shares)]:
            places = view.places_with(others)
            weight = rarity(len(places) + len(term.places), view.size)
            if term.places.size:
                alike.append(Term(term.text, term.share * SYNONYM_SHARE, weight, places, is_loose=True))
            else:
                terms[at] = term._replace(rarity=weight, places=places)
    return terms + [term for term in alike if term.places.size]


def search_terms(view: View, query: str) -> list[Term]:
    """Unlike a prompt, a query means even its commonest words, and its last may be half typed."""
    terms = find_terms(view, query) or [find_term(view, term) for term in all_terms(query)[:TERMS_USED]]
    unknown = [term.text for term in terms if not term.places.size and len(term.text) > 2]
    if sum(not term.is_loose for term in terms) <= SHORT_QUERY:
        terms += [find_term(view, word) for start in unknown for word in view.completions(start)]
    return terms


def find_term(view: View, text: str, share: float = 1, *, as_prefix: bool = False) -> Term:
    places = view.places_with([text], as_prefix=as_prefix)
    exchanges = np.count_nonzero(np.diff(view.exchange[places])) + 1
    return Term(text, share, rarity(len(places), view.size), places, max(len(places) / exchanges, 1), as_prefix)


def rarity(count: int, total: int) -> float:
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
