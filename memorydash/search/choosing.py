"""Which of the scored passages a prompt is given, in what order, and why."""

from enum import StrEnum
from functools import cached_property
from itertools import compress, islice, zip_longest

import numpy as np

from memorydash.search.candidates import Term
from memorydash.search.cues import ASKS_A_QUESTION, ASKS_FOR_THE_LATEST, RULE, STANDING_RULE
from memorydash.search.edits import files_named_in
from memorydash.search.last_edit import last_edit
from memorydash.search.layout import Mask
from memorydash.search.passages import Kind
from memorydash.search.ranking import Ranking
from memorydash.search.scoring import best_of

LEADING = 5  # the best matches, which come before rules and files
RULES, CHIEF_RULES, STANDING_RULES, AHEAD_OF_OTHER_RULES = 12, 4, 2, 14
STRONG, RULE_WORTH_GIVING = 0.5, 0.15  # of the best score
STANDING_RULE_COVERS = 0.6  # of the prompt's terms
GIVEN_IN_FULL, FROM_ANSWER, SHORT_QUESTION = 3, 2, 160
FILES, EDITS_BESIDE_MATCHES = 3, 3
SAME_EXCHANGE = 0.97  # each further passage of an exchange is worth this much of the one before


class Reason(StrEnum):
    MATCHES = "matches"
    FILE = "file"
    RULE = "rule"
    CORRECTION = "correction"
    LATER_WORD = "later-word"
    OWN_SESSION = "own-session"
    NOTE = "note"


type Choice = dict[int, Reason]  # by place, best first


class Chooser:
    def __init__(self, ranking: Ranking, prompt: str, terms: list[Term]) -> None:
        self.ranking, self.view, self.scores = ranking, ranking.view, ranking.scores
        self.prompt, self.terms = prompt, terms
        self.rules = ranking.view.with_cue(RULE)
        self.rules = self.rules[ranking.score(self.rules) > 0]
        named = islice(filter(None, (last_edit(ranking, name, prompt) for name in files_named_in(prompt))), FILES)
        self.edits = [place for places in zip_longest(*named) for place in places if place is not None]
        self.asks_for_an_edit = bool(self.edits and ASKS_FOR_THE_LATEST.search(prompt))

    def choose(self, best: list[int], *, with_rules: bool) -> Choice:
        best = self._varied(self._on_the_subject(best))
        standing, stated = self.standing_rules(), self._on_the_subject(self._rules()) if with_rules else []
        # An order is more likely than a question to run into a rule.
        if ASKS_A_QUESTION.search(self.prompt):
            chief, others = [*standing], stated[:CHIEF_RULES]
        else:
            chief, others = [*standing, *stated[:CHIEF_RULES]], stated[CHIEF_RULES:]
        first = self.edits if self.asks_for_an_edit else []
        edits = first or self.edits[:EDITS_BESIDE_MATCHES]
        leading = [*first, *self._with_other_side(best), *chief, *edits]
        order = [*leading, *best[LEADING:AHEAD_OF_OTHER_RULES], *others, *best, *self._answers_to(best)]
        reasons = dict.fromkeys(order, Reason.MATCHES)
        return reasons | dict.fromkeys(chief + others, Reason.RULE) | dict.fromkeys(edits, Reason.FILE)

    def _with_other_side(self, best: list[int]) -> list[int]:
        """The leading matches. A question is no use without its answer, nor a short answer without its question."""
        view, places = self.view, []
        for place in best[:GIVEN_IN_FULL]:
            places.append(place)
            said, first = view.said(place), view.span(place).start
            if view.kind.item(place) == Kind.USER and set(said).isdisjoint(best[: 2 * LEADING]):
                places += sorted(said, key=lambda at: (-self.scores.item(at), -at))[:FROM_ANSWER]
            elif len(said) <= FROM_ANSWER and view.is_short_message(first, SHORT_QUESTION):
                places.append(first)
        return places + best[GIVEN_IN_FULL:LEADING]

    def _answers_to(self, best: list[int]) -> list[int]:
        """For room that is left over: where the answer to each short question begins."""
        view = self.view
        asked = (place for place in best if view.is_short_message(place, SHORT_QUESTION))
        return [said for place in asked for said in view.said(place)[:1]]

    def standing_rules(self) -> Choice:
        """A prompt such as "commit this" is about nothing in particular, yet "always sign commits" bears on it."""
        if not (rules := self.rules[self.view.cues[self.rules] & STANDING_RULE > 0]).size:
            return {}
        terms = [term for term in self.terms if term.is_word]
        edges = np.array([rules, rules + 1])
        before, after = sum((term.places.searchsorted(edges) for term in terms), np.zeros_like(edges))
        merit = self.scores[rules] * (after - before >= max(STANDING_RULE_COVERS * len(terms), 1))
        return {int(rules[at]): Reason.RULE for at in best_of(merit, STANDING_RULES)}

    def _rules(self) -> list[int]:
        """A rule is short. In a long message, the same words are usually about that day's task."""
        view = self.view
        stated = self.rules[self.scores[self.rules] > RULE_WORTH_GIVING * self.ranking.top]
        lengths = np.where(view.kind[stated] == Kind.NOTE, view.weight[stated], view.message_weights(stated))
        merit = (
            self.scores[stated] * lengths.clip(80, 1000) ** -0.4 * np.where(view.cues[stated] & STANDING_RULE, 1.5, 1)
        )
        return [int(stated[at]) for at in best_of(merit, RULES)]

    def _on_the_subject(self, best: list[int]) -> list[int]:
        """A weak match is left out unless a specific word is in its exchange or the one before."""
        exchanges, specific = self.view.exchange[best], self._specific_exchanges
        kept = specific[exchanges] | specific[exchanges - 1] | (self.scores[best] >= STRONG * self.ranking.top)
        return list(compress(best, kept))

    @cached_property
    def _specific_exchanges(self) -> Mask:
        having = np.zeros(len(self.view.exchange_starts), bool)
        for term in self.terms:
            if term.is_specific:
                having[term.exchanges[0]] = True
        return having

    def _varied(self, best: list[int]) -> list[int]:
        """One long answer must not crowd out all the others."""
        shares: dict[int, float] = {}
        merit = {}
        exchanges, scores = self.view.exchange[best].tolist(), self.scores[best].tolist()
        for place, exchange, score in zip(best, exchanges, scores, strict=True):
            shares[exchange] = shares.get(exchange, 1) * SAME_EXCHANGE
            merit[place] = score * shares[exchange]
        return sorted(best, key=lambda place: -merit[place])
