"""The later word wins: finds what corrected a passage, even where it shares no word with the prompt."""

import math
from collections.abc import Sequence

import numpy as np

from memorydash.dialog.work import QUOTED
from memorydash.search.choosing import LEADING, Choice, Reason
from memorydash.search.cues import CHANGE, OBJECTION
from memorydash.search.gate import WELL_READ
from memorydash.search.layout import Places
from memorydash.search.passages import Kind, Passage
from memorydash.search.ranking import Ranking
from memorydash.search.retired import RETIRED, things_named

# A term names a subject if no more than this many passages have it, or this share of them up to a limit.
FEW, SMALL_SHARE, NEVER_FEW = 30, 0.01, 2000
LINGERING = 0.15  # the share of its uses that may come after the session that dropped a thing
CHECKED_FOR_RETIREMENT, CHECKED_FOR_REVISION = 6, 3
WORDS_CONSIDERED, FILES_CONSIDERED, RIVALS = 30, 3, 5
# Shares of the earlier passage's score.
RIVAL, RIVAL_IN_THE_SAME_FILE = 0.6, 0.45
ALIKE = 0.3  # the share of their terms that two passages on one subject have in common
SHORT_ANSWER, FEW_WORDS = 6, 3
SHORT = 160  # a message this short says little without its reply
IS_STATEMENT = np.array([kind not in (Kind.NARRATION, Kind.CHANGED) for kind in Kind])


class LaterWords:
    def __init__(self, ranking: Ranking) -> None:
        view, ranked = ranking.view, ranking.ranked
        self.view, self.scores, self.allows = view, ranking.scores, ranking.allows
        self.few = min(max(FEW, int(SMALL_SHARE * view.size)), NEVER_FEW)
        changes = ranked[view.cues.take(ranked) & (CHANGE | OBJECTION) > 0]
        self.changes = changes[IS_STATEMENT.take(view.kind.take(changes))]
        self._subjects: dict[int, list[str]] = {}

    def for_each(self, choice: Choice, passages: dict[int, Passage]) -> dict[int, Choice]:
        """What must come with each chosen place, the last word first. Only the best are looked into at length."""
        view, places = self.view, list(choice)
        later: dict[int, Choice] = {place: {} for place in places}
        for rank, place in enumerate(places[:CHECKED_FOR_RETIREMENT]):
            if IS_STATEMENT[passages[place].kind]:
                found = self._retirement(place, passages[place].text)
                # What replaced it may have been replaced in its turn.
                for word, passage in view.passages(found).items():
                    found = self._retirement(word, passage.text) + found
                if rank < CHECKED_FOR_REVISION and self.scores[place] and choice[place] is not Reason.FILE:
                    found += self._revision(place)
                later[place] = dict.fromkeys(found, Reason.LATER_WORD)
        for place, (objection, *reply) in self._objections(places).items():
            later[place] |= {objection: Reason.CORRECTION} | dict.fromkeys(reply, Reason.LATER_WORD)
        # Two answers may disagree without saying so, and the room may hold only one.
        best = places[0]
        newest = max(place for place in places[:LEADING] if self.scores[place] >= RIVAL * self.scores[best])
        if view.exchange[newest] > view.exchange[best] and choice[best] is not Reason.FILE:
            later[best] = later[newest] | {newest: choice[newest]} | later[best]
        return later

    def _objections(self, places: Sequence[int]) -> dict[int, list[int]]:
        """For each place that the person's next message objects to: that message, with the start of its reply."""
        view, at = self.view, np.array(places)
        following = np.minimum(view.exchange_starts[view.exchange[at] + 1], view.size - 1)
        objects = (view.cues[following] & OBJECTION > 0) & self.allows(following) & (following > at)
        objects &= (view.file[following] == view.file[at]) & (view.number[following] > view.number[at])
        objected = dict(zip(at[objects].tolist(), following[objects].tolist(), strict=True))
        subjects = view.subjects([*{*objected, *objected.values()}])
        return {
            place: self._with_reply(objection)
            for place, objection in objected.items()
            # An objection to a long answer may be to another part of it.
            if len(view.said(place)) <= SHORT_ANSWER
            or len(subjects[objection]) <= FEW_WORDS
            or not set(subjects[objection]).isdisjoint(subjects[place])
        }

    def _retirement(self, place: int, text: str) -> list[int]:
        """The last passage to say that something named in this one was dropped or replaced."""
        view = self.view
        well_read = view.size > WELL_READ
        # In a large hub, an ordinary word is often dropped from one sentence and lives on elsewhere.
        words = things_named(text) if well_read else view.subjects([place])[place]
        words = words[:WORDS_CONSIDERED]
        found = []
        for word in filter(view.may_be_retired, words):
            places = self._after(place, view.places_with([RETIRED + word]))
            if places.size and not view.is_commoner(word, self.few):
                places = places[IS_STATEMENT.take(view.kind.take(places)) & self.allows(places)]
                uses = view.places_with([word])
                if well_read or len(uses) > FEW:
                    later_uses = len(uses) - uses.searchsorted(view.file_starts[view.file[places] + 1])
                    places = places[later_uses <= max(LINGERING * len(uses), 2)]
                if places.size:
                    in_last = view.exchange[places] == view.exchange[places[-1]]
                    found.append((len(uses), int(places[in_last][0])))
        return self._with_reply(min(found)[1]) if found else []

    def _revision(self, place: int) -> list[int]:
        """The last passage that tells of a change and answers the prompt too, on the same subject or files."""
        view, score = self.view, float(self.scores[place])
        rivals = self._after(place, self.changes)
        rivals = rivals[self.scores.take(rivals) >= RIVAL_IN_THE_SAME_FILE * score]
        if not rivals.size:
            return []
        merit = self.scores.take(rivals) / score
        if same_files := self._exchanges_changing_the_same(place):
            merit[[one in same_files for one in view.exchange.take(rivals).tolist()]] += RIVAL - RIVAL_IN_THE_SAME_FILE
        best = [rivals.item(at) for at in merit.argsort(kind="stable")[-RIVALS:].tolist() if merit.item(at) >= RIVAL]
        self._subjects |= view.subjects([one for one in (place, *best) if best and one not in self._subjects])
        alike = [rival for rival in best if _likeness(self._subjects[place], self._subjects[rival]) >= ALIKE]
        return self._with_reply(max(alike)) if alike else []

    def _exchanges_changing_the_same(self, place: int) -> set[int]:
        """None where so many files were changed that they say nothing about this passage."""
        view, span = self.view, self.view.span(place)
        records = view.passages((view.kind[span] == Kind.CHANGED).nonzero()[0] + span.start)
        paths = [path for record in records.values() for path in QUOTED.findall(record.text)]
        if len(paths) > FILES_CONSIDERED:
            return set()
        return {exchange for path in paths for exchange in view.exchange[view.edits(path)].tolist()}

    def _after(self, place: int, places: Places) -> Places:
        """A note's lines have no exchanges between them."""
        start = place + 1 if self.view.kind.item(place) == Kind.NOTE else self.view.span(place).stop
        return places[places.searchsorted(start) :]

    def _with_reply(self, place: int) -> list[int]:
        return [place, *self.view.said(place)[:1]] if self.view.is_short_message(place, SHORT) else [place]


def _likeness(one: list[str], other: list[str]) -> float:
    return len(set(one).intersection(other)) / math.sqrt(max(len(one), 1) * max(len(other), 1))
