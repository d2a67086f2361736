"""The third stage of ranking: BM25 for each passage, plus parts of the scores of what surrounds it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memorydash.search.candidates import Term, rarity, run_ends
from memorydash.search.cues import EXPLANATION
from memorydash.search.dates import nearness, periods_in
from memorydash.search.layout import Floats, Places, steps
from memorydash.search.passages import Kind
from memorydash.search.view import View

K1, B = 1.2, 0.4
USUAL_WEIGHT = 240
NEIGHBOUR_SHARE, QUESTION_SHARE, EXCHANGE_SHARE, NEXT_SHARE, SESSION_SHARE = 0.2, 0.05, 0.5, 0.15, 0.65
EXCHANGE_B, SESSION_B, GROUP_K1 = 0.75, 0.6, 1.5
DATE_SHARE = 0.5
WORTH = np.ones(len(Kind), np.float32)
WORTH[[Kind.USER, Kind.ANSWERED, Kind.NOTE, Kind.NARRATION, Kind.CHANGED, Kind.WORK]] = 1.1, 1.15, 1.2, 0.5, 0.6, 0.7
EXPLANATION_WORTH = 1.1


class Scorer:
    """Scores the exchanges at once, and passages only when asked, since a large hub has millions.

    A score is zero unless the passage's exchange, or one beside it, has a term."""

    def __init__(self, view: View, terms: Sequence[Term], text: str) -> None:
        self.view = view
        # With a spare element at the end, which also stands before the first.
        self._own = np.zeros(view.size + 1, np.float32)
        self._around = np.zeros(len(view.exchange_starts), np.float32)
        self._hits = self.exchanges = np.zeros(0, np.intp)  # those with a score
        if terms := [term for term in terms if term.places.size]:
            self._score_own(terms)
            self._score_around(terms, text)

    def at(self, places: Places) -> Floats:
        view, own = self.view, self._own
        exchanges = view.exchange.take(places).astype(np.intp)
        scores = own.take(places - 1) * (places > view.exchange_starts.take(exchanges))
        scores += own.take(after := places + 1) * (after < view.exchange_starts[1:].take(exchanges))
        scores *= NEIGHBOUR_SHARE
        scores += own.take(places)
        scores += self._around.take(exchanges)
        scores *= WORTH.take(view.kind.take(places))
        scores[view.cues.take(places) & EXPLANATION > 0] *= EXPLANATION_WORTH
        return scores

    def promise(self) -> Floats:
        """For each of `exchanges`, nearly the score of its best passage."""
        best = self._around.copy()
        np.maximum.at(best, at := self.view.exchange.take(self._hits), self._own.take(self._hits) + best.take(at))
        return best.take(self.exchanges)

    def _score_own(self, terms: Sequence[Term]) -> None:
        self._hits = hits = np.concatenate([term.places for term in terms])
        weights = np.array([term.weight for term in terms], np.float32).repeat([len(term.places) for term in terms])
        weights *= (K1 + 1) / (1 + K1 * (1 - B) + np.float32(K1 * B / USUAL_WEIGHT) * self.view.weight.take(hits))
        np.add.at(self._own, hits, weights)

    def _score_around(self, terms: Sequence[Term], text: str) -> None:
        view, starts = self.view, self.view.exchange_starts
        exchanges, times = (np.concatenate(parts) for parts in zip(*(term.exchanges for term in terms), strict=True))
        term_ends = np.cumsum([len(term.exchanges[0]) for term in terms])
        of_exchanges = _of_groups(terms, term_ends, exchanges, times, starts, EXCHANGE_B)

        files = view.file.take(starts.take(exchanges))
        lasts = run_ends(files, also=term_ends - 1)
        times = steps(times.cumsum().take(lasts))
        files = files.take(lasts).astype(np.intp)
        sessions = SESSION_SHARE * _of_groups(
            terms, lasts.searchsorted(term_ends), files, times, view.file_starts, SESSION_B
        )
        if periods := periods_in(text):
            in_time = view.days.rated(lambda day: nearness(periods, day))
            sessions[:-1] += DATE_SHARE * 2 * self._own.take(self._hits).max() * in_time

        is_near = of_exchanges > 0
        is_near[:-1] |= is_near[1:]
        is_near[1:] |= of_exchanges[:-1] > 0
        near = is_near[:-1].nonzero()[0]
        firsts = starts.take(near)
        files = view.file.take(firsts).astype(np.intp)
        around = of_exchanges.take(near - 1) * (firsts > view.file_starts.take(files))
        around += of_exchanges.take(near + 1) * (starts[1:].take(near) < view.file_starts[1:].take(files))
        around *= NEXT_SHARE
        around += EXCHANGE_SHARE * of_exchanges.take(near) + QUESTION_SHARE * self._own.take(firsts)
        around += sessions.take(files) * (around > 0)
        self._around[near], self.exchanges = around, near[around > 0]


def best_of(scores: NDArray[Any], most: int, floor: float = 0) -> Places:
    """Positions in the array: best first, and the later of two that are equal."""
    found = (scores > floor).nonzero()[0]
    if len(found) > most:
        kept = scores.take(found)
        found = found[kept >= np.partition(kept, -most)[-most]]
    return found.take(scores.take(found).argsort(kind="stable"))[::-1][:most]


def _of_groups(
    terms: Sequence[Term], term_ends: Places, groups: Places, times: Places, starts: Places, b: float
) -> Floats:
    """BM25 for exchanges or sessions. `groups` lists those of each term in turn, and `times` how often each has it."""
    total, counts = len(starts) - 1, steps(term_ends)
    weights = [
        term.weight * (1 + rarity(count * term.thinned_by, total) / term.rarity) / 2
        for term, count in zip(terms, counts.tolist(), strict=True)
    ]
    parts = (starts[1:].take(groups) - starts.take(groups)).astype(np.float32)
    parts *= GROUP_K1 * b * total / int(starts[-1])
    parts += GROUP_K1 * (1 - b)
    parts += (often := times.astype(np.float32))
    np.divide(often, parts, out=parts)
    parts *= np.array(weights, np.float32).repeat(counts)
    scores = np.zeros(total + 1, np.float32)
    np.add.at(scores, groups, parts)
    return scores
