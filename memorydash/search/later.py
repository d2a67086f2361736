"""The later word wins: finds what corrected a passage, even where it shares no word with the prompt."""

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
from memorydash.search.terms import subject_terms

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
NOT_STATEMENTS = (Kind.NARRATION, Kind.CHANGED)


class LaterWords:
    def __init__(self, ranking: Ranking) -> None:
        view, ranked = ranking.view, ranking.ranked
        self.view, self.scores, self.allows = view, ranking.scores, ranking.allows
        self.few = min(max(FEW, int(SMALL_SHARE * view.size)), NEVER_FEW)
        self.changes = ranked[view.cues.take(ranked) & (CHANGE | OBJECTION) > 0]

    def for_each(self, choice: Choice, passages: dict[int, Passage]) -> dict[int, Choice]:
        """What must come with each chosen place, the last word first. Only the best are looked into at length."""
        view, places = self.view, list(choice)
        later: dict[int, Choice] = {place: {} for place in places}
        for rank, place in enumerate(places[:CHECKED_FOR_RETIREMENT]):
            if passages[place].kind not in NOT_STATEMENTS:
                found = self._retirement(place, passages[place].text)
                # What replaced it may have been replaced in its turn.
                for word, passage in view.passages(found).items():
                    found = self._retirement(word, passage.text) + found
                if rank < CHECKED_FOR_REVISION and self.scores[place] and choice[place] is not Reason.FILE:
                    found += self._revision(place, passages[place].text)
                later[place] = dict.fromkeys(found, Reason.LATER_WORD)
        for place, (objection, *reply) in self._objections(places, passages).items():
            later[place] |= {objection: Reason.CORRECTION} | dict.fromkeys(reply, Reason.LATER_WORD)
        # Two answers may disagree without saying so, and the room may hold only one.
        best = places[0]
        newest = max(place for place in places[:LEADING] if self.scores[place] >= RIVAL * self.scores[best])
        if view.exchange[newest] > view.exchange[best] and choice[best] is not Reason.FILE:
            later[best] = later[newest] | {newest: choice[newest]} | later[best]
        return later

    def _objections(self, places: Sequence[int], passages: dict[int, Passage]) -> dict[int, list[int]]:
        """For each place that the person's next message objects to: that message, with the start of its reply."""
        view, at = self.view, np.array(places)
        following = np.minimum(view.exchange_starts[view.exchange[at] + 1], view.size - 1)
        objects = (view.cues[following] & OBJECTION > 0) & self.allows(following) & (following > at)
        objects &= (view.file[following] == view.file[at]) & (view.number[following] > view.number[at])
        subjects = {key: set(subject_terms(said.text)) for key, said in view.passages(following[objects]).items()}
        return {
            place: self._with_reply(objection)
            for place, objection in zip(at[objects].tolist(), following[objects].tolist(), strict=True)
            # An objection to a long answer may be to another part of it.
            if len(view.said(place)) <= SHORT_ANSWER
            or len(subjects[objection]) <= FEW_WORDS
            or subjects[objection].intersection(subject_terms(passages[place].text))
        }

    def _retirement(self, place: int, text: str) -> list[int]:
        """The last passage to say that something named in this one was dropped or replaced."""
        view = self.view
        well_read = view.size > WELL_READ
        # In a large hub, an ordinary word is often dropped from one sentence and lives on elsewhere.
        words = things_named(text) if well_read else subject_terms(text)
        words = words[:WORDS_CONSIDERED]
        found = []
        for word in filter(view.may_be_retired, words):
            places = self._after(place, view.places_with([RETIRED + word]))
            if places.size and not view.is_commoner(word, self.few):
                uses = view.places_with([word])
                if well_read or len(uses) > FEW:
                    later_uses = len(uses) - uses.searchsorted(view.file_starts[view.file[places] + 1])
                    places = places[later_uses <= max(LINGERING * len(uses), 2)]
                if places.size:
                    in_last = view.exchange[places] == view.exchange[places[-1]]
                    found.append((len(uses), int(places[in_last][0])))
        return self._with_reply(min(found)[1]) if found else []

    def _revision(self, place: int, text: str) -> list[int]:
        """The last passage that tells of a change and answers the prompt too, on the same subject or files."""
        view, scores = self.view, self.scores
        rivals = self._after(place, self.changes[scores[self.changes] >= RIVAL_IN_THE_SAME_FILE * scores[place]])
        if not rivals.size:
            return []
        same_files = np.isin(view.exchange[rivals], self._exchanges_changing_the_same(place))
        merit = scores[rivals] / scores[place] + same_files * (RIVAL - RIVAL_IN_THE_SAME_FILE)
        best = [at for at in merit.argsort(kind="stable")[-RIVALS:] if merit[at] >= RIVAL]
        subject = set(subject_terms(text))
        likeness = {}
        for rival, passage in view.passages(rivals[best]).items():
            terms = set(subject_terms(passage.text))
            likeness[rival] = len(subject & terms) / (max(len(subject), 1) * max(len(terms), 1)) ** 0.5
        alike = [rival for rival in likeness if likeness[rival] >= ALIKE]
        return self._with_reply(max(alike)) if alike else []

    def _exchanges_changing_the_same(self, place: int) -> list[int]:
        """None where so many files were changed that they say nothing about this passage."""
        view, span = self.view, self.view.span(place)
        records = view.passages(np.flatnonzero(view.kind[span] == Kind.CHANGED) + span.start)
        paths = [path for record in records.values() for path in QUOTED.findall(record.text)]
        if len(paths) > FILES_CONSIDERED:
            return []
        return [exchange for path in paths for exchange in view.exchange[view.edits(path)].tolist()]

    def _after(self, place: int, places: Places) -> Places:
        """A note's lines have no exchanges between them."""
        view = self.view
        start = place + 1 if view.kind[place] == Kind.NOTE else view.exchange_starts[view.exchange[place] + 1]
        places = places[(places >= start) & self.allows(places)]
        return places.compress((view.kind[places] != Kind.NARRATION) & (view.kind[places] != Kind.CHANGED))

    def _with_reply(self, place: int) -> list[int]:
        view = self.view
        if view.kind[place] != Kind.USER or view.weight[place] > SHORT:
            return [place]
        return [place, *view.said(place)[:1]]
