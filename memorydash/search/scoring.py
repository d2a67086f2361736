"""The third stage of ranking: BM25 for each passage, plus parts of the scores of what surrounds it."""

from collections.abc import Sequence

import numpy as np

from memorydash.search.candidates import Term, rarity
from memorydash.search.cues import EXPLANATION
from memorydash.search.dates import nearness, periods_in
from memorydash.search.passages import Kind
from memorydash.search.view import Places, Scores, View

K1, B = 1.2, 0.4
USUAL_WEIGHT = 240
NEIGHBOUR_SHARE, QUESTION_SHARE, EXCHANGE_SHARE, NEXT_SHARE, SESSION_SHARE = 0.2, 0.05, 0.5, 0.15, 0.65
EXCHANGE_B, SESSION_B, GROUP_K1 = 0.75, 0.6, 1.5
DATE_SHARE = 0.5
WORTH = np.ones(len(Kind), np.float32)
WORTH[[Kind.USER, Kind.ANSWERED, Kind.NOTE, Kind.NARRATION, Kind.CHANGED, Kind.WORK]] = 1.1, 1.15, 1.2, 0.5, 0.6, 0.7
EXPLANATION_WORTH = 1.1


def score(view: View, terms: Sequence[Term], text: str) -> Scores:
    """For every place. It is zero unless the passage's exchange, or one beside it, has a term."""
    own = np.zeros(view.size, np.float32)
    for term in terms:
        own[term.places] += term.weight
    own *= (K1 + 1) / (1 + K1 * (1 - B + np.float32(B / USUAL_WEIGHT) * view.weight))

    exchanges = _of_groups(terms, view.exchange, view.exchange_starts, EXCHANGE_B)
    firsts = view.exchange_starts[:-1]
    files = view.file[firsts]
    around = EXCHANGE_SHARE * exchanges + QUESTION_SHARE * own[firsts] + NEXT_SHARE * _beside(exchanges, files)
    sessions = SESSION_SHARE * _of_groups(terms, view.file, view.file_starts, SESSION_B)
    if periods := periods_in(text):
        near = np.array([nearness(periods, origin.date) for origin in view.origins], np.float32)
        sessions += DATE_SHARE * 2 * own.max(initial=0) * near
    around += sessions[files] * (around > 0)
    # In place: in a large hub, each of these arrays is most of a megabyte.
    scores = _beside(own, view.exchange)
    scores *= NEIGHBOUR_SHARE
    scores += own
    scores += np.repeat(around, np.diff(view.exchange_starts))
    scores *= WORTH[view.kind]
    scores[view.cues & EXPLANATION > 0] *= EXPLANATION_WORTH
    return scores


def best_places(scores: Scores, most: int, floor: float = 0) -> list[int]:
    """Best first, and the newer of two that are equal."""
    places = np.flatnonzero(scores > floor)
    if len(places) > most:
        places = places[scores[places] >= np.partition(scores[places], -most)[-most]]
    return [int(place) for place in places[scores[places].argsort(kind="stable")][::-1][:most]]


def _of_groups(terms: Sequence[Term], group_of: np.ndarray, starts: Places, b: float) -> Scores:
    """BM25 for exchanges or sessions, where a term counts once for each passage that has it."""
    sizes = np.diff(starts)
    scores = np.zeros(len(sizes), np.float32)
    damping = GROUP_K1 * (1 - b + b * sizes * len(sizes) / max(starts[-1], 1))
    for term in terms:
        if term.places.size:
            groups = group_of[term.places]
            lasts = np.flatnonzero(np.append(groups[1:] != groups[:-1], True))
            groups, times = groups[lasts], lasts + 1
            times[1:] -= lasts[:-1] + 1
            weight = term.weight * (1 + rarity(len(groups), len(sizes)) / term.rarity) / 2
            scores[groups] += weight * times / (times + damping[groups])
    return scores


def _beside(scores: Scores, group_of: np.ndarray) -> Scores:
    """The sum of each score's two neighbours, within its group."""
    together = group_of[1:] == group_of[:-1]
    beside = np.zeros_like(scores)
    beside[1:] = scores[:-1] * together
    beside[:-1] += scores[1:] * together
    return beside
