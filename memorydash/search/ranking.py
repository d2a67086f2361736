"""How each passage stands for one listener: its score, times what its file is worth to them."""

import numpy as np

from memorydash.search.layout import Floats, Mask, Places
from memorydash.search.scoring import Scorer, best_of

EXCHANGES_RANKED = 200
OWN = 1.5


class Ranking:
    """`scores` is known for the `ranked` places, which are those of the most promising exchanges, and for
    any that were passed to `score`."""

    def __init__(self, scorer: Scorer, worth: Floats, hidden: slice, visible: slice) -> None:
        """`worth` is for each file. Of the listener's own places, it cannot see the `hidden` ones."""
        self.view, self._scorer = scorer.view, scorer
        self._worth, self._hidden, self._visible = worth, hidden, visible
        self.scores = np.zeros(self.view.size, np.float32)
        exchanges = scorer.exchanges
        if len(exchanges) > EXCHANGES_RANKED:
            promise = scorer.promise() * self._worth_at(self.view.exchange_starts.take(exchanges))
            exchanges = np.sort(exchanges.take(best_of(promise, EXCHANGES_RANKED)))
        self.ranked = self.view.places_in(exchanges)
        self._of_ranked = self.score(self.ranked)
        self.top = float(self._of_ranked.max(initial=0))

    def score(self, places: Places) -> Floats:
        self.scores[places] = scores = self._scorer.at(places) * self._worth_at(places)
        return scores

    def allows(self, places: Places) -> Mask:
        return self._worth_at(places) > 0

    def best(self, most: int, share: float) -> list[int]:
        """The places that have over this share of the top score."""
        return list(self.ranked.take(best_of(self._of_ranked, most, share * self.top)).tolist())

    def _worth_at(self, places: Places) -> Floats:
        worth = self._worth.take(self.view.file.take(places))
        for own, value in ((self._hidden, OWN), (self._visible, 0)):
            if own.start < own.stop:
                worth[(places >= own.start) & (places < own.stop)] = value
        return worth
