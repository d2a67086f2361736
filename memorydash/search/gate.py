"""The last stage of ranking: is the prompt about anything in the hub? A ranking always has a first place.

Its measures are ratios, so they mean the same in a hub of any size or subject.
"""

import re
from collections.abc import Sequence
from enum import Enum

import numpy as np

from memorydash.search.candidates import Term, rarity
from memorydash.search.cues import ASKS_IN_GENERAL, SPEAKS_OF_OUR_WORK
from memorydash.search.layout import Mask
from memorydash.search.terms import PART, is_identifier, is_wide, query_terms
from memorydash.search.view import View

# A word with a capital in mid-sentence, one in backticks, or a Latin one amid Chinese.
NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}|(?<=`)\w+(?=`)|(?<=[\u4e00-\u9fff]) ?[A-Za-z]{3,}")


PLACES_WEIGHED = 20
EVERYDAY_EVIDENCE = 0.5
OVERLAP = 0.8  # Chinese terms overlap, so each is less evidence than an English word
OURS, GENERAL, NAMED, RECURRING = 0.5, -0.8, 0.4, 0.25
NEW_HUB, LONE_WORD, FEW = 0.25, 0.5, 30
RECURS = 2.5  # passages for each session that has the term at all
UNSEEN = 500  # passages imagined besides: in a new hub, the one subject is in every passage and still rare
WELL_READ = 3000  # passages: a hub of this size has met most of its project's words
SURE_AFTER = 0.8
LEAST_CONFIDENCE, FAIR_CONFIDENCE = 0.1, 0.5


class Strictness(Enum):
    """The values are the strength that a prompt's best match needs."""

    FIRST_PROMPT = 1.3
    LATER_PROMPT = 1.5
    STRONGEST = 2.8


def confidence(view: View, prompt: str, terms: Sequence[Term], best: Sequence[int], strictness: Strictness) -> float:
    """From 0, to recall nothing, to 1, to recall all that matches."""
    spare = strength(view, prompt, terms, best) - strictness.value
    return 0 if spare < 0 else min(LEAST_CONFIDENCE + spare / SURE_AFTER, 1)


def strength(view: View, prompt: str, terms: Sequence[Term], best: Sequence[int]) -> float:
    """For the best match: how unlikely it is by chance, counted in words that occur once, plus its share of
    the prompt, less the share of the prompt that the hub has never heard of."""
    if not best:
        return 0
    # That a name is new says nothing, if its parts are known.
    parts = {} if all(term.uses for term in terms) else query_terms(" ".join(PART.findall(prompt)))
    terms = [term for term in terms if not term.is_loose and (term.uses or term.text in parts)]
    if not terms:
        return 0
    has = _terms_near(view, terms, best[:PLACES_WEIGHED])
    specific = np.array([term.is_specific for term in terms])
    known = np.array([term.uses > 0 for term in terms])
    size = view.size + UNSEEN
    ours = bool(SPEAKS_OF_OUR_WORK.search(prompt))
    surprise = min(view.size / WELL_READ, 1) ** 0.5 / (2 if ours else 1)
    # Most unknown pairs of Chinese characters merely straddle two words.
    unheard = np.array([0.15 if is_wide(term.text) else 1 for term in terms]) * max(surprise, 0.25)
    weights = np.array([term.share * rarity(term.uses, size) for term in terms]) * np.where(
        specific, 1, EVERYDAY_EVIDENCE
    )
    weights *= np.where(known, [OVERLAP if is_wide(term.text) else 1 for term in terms], unheard)

    names = query_terms(" ".join(NAME.findall(prompt)))
    named = specific & [term.text in names or is_identifier(term.text) for term in terms]
    # A subject comes up again and again in a session, where a chance word comes up once.
    sessions = np.array([_sessions(view, term) if term.is_specific else 0 for term in terms])
    recurring = specific & ([len(term.places) for term in terms] >= RECURS * sessions)
    matched = weights @ has
    strengths = matched / rarity(1, size) + (matched - surprise * weights[~known].sum()) / weights.sum()
    strengths += NAMED * has[named].any(axis=0) + RECURRING * np.minimum(has[recurring].sum(axis=0), 2)

    # One word that the hub is full of, as in "update the README", points nowhere.
    telling = specific & (named | [term.uses <= FEW for term in terms] | (sessions <= 2))
    strengths -= LONE_WORD * (not ours) * ((has[specific].sum(axis=0) < 2) & ~has[telling].any(axis=0))

    # "Run the tests" matches an old "run the tests" perfectly, and is about nothing.
    about_something = has[specific].any(axis=0) | (ours & (has.sum(axis=0) >= 2))
    cue = OURS if ours else GENERAL if ASKS_IN_GENERAL.search(prompt) else 0
    # In a new hub a chance match is rare, and costs little.
    return float(strengths.max(where=about_something, initial=0)) + cue + NEW_HUB / (1 + view.size / 100)


def _terms_near(view: View, terms: Sequence[Term], best: Sequence[int]) -> Mask:
    """For each term and place, whether the passage or one beside it in its exchange has the term."""
    places = np.array(best)
    exchanges = view.exchange[places]
    starts = np.maximum(places - 1, view.exchange_starts[exchanges])
    ends = np.minimum(places + 2, view.exchange_starts[exchanges + 1])
    edges = np.array([starts, ends])
    found = np.array([term.places.searchsorted(edges) for term in terms])
    return np.less(found[:, 0], found[:, 1])


def _sessions(view: View, term: Term) -> int:
    files = view.file.take(term.places)
    return int(np.count_nonzero(files[1:] != files[:-1])) + 1
