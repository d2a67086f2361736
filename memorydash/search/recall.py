"""What a prompt should bring to mind, best first."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from memorydash.hub.catalog import Catalog, Checkpoint, SavedSession
from memorydash.hub.tokens import QUARTERS
from memorydash.search import gate
from memorydash.search.candidates import ends, find_terms
from memorydash.search.choosing import LEADING, Choice, Chooser, Reason
from memorydash.search.gate import Strictness
from memorydash.search.index import index_of
from memorydash.search.later import LaterWords
from memorydash.search.layout import Floats
from memorydash.search.origins import NotesFile, Origin, list_origins
from memorydash.search.passages import Kind, Passage
from memorydash.search.ranking import Ranking
from memorydash.search.scoring import Scorer
from memorydash.search.terms import query_terms
from memorydash.search.view import View

FEWEST_PASSAGES, MOST_PASSAGES, SHORT_PASSAGE = 30, 120, 33  # tokens; more than could fit would cost time for nothing
AMPLE = 3650  # tokens, beyond which more passages seldom add a fact
SPARE = 500  # tokens of passages beyond the room, to take the place of any that prove too long
# Shares of the best score.
WORTH_GIVING = {Strictness.FIRST_PROMPT: 0.2, Strictness.LATER_PROMPT: 0.45, Strictness.STRONGEST: 0.8}
FOLLOWS_UP = 0.75
PREFERRED = 1.08


@dataclass(frozen=True, kw_only=True)
class Question:
    catalog: Catalog
    prompt: str
    strictness: Strictness = Strictness.FIRST_PROMPT
    scope: Sequence[Checkpoint] | None = None  # None for the whole hub
    preferred: Sequence[Checkpoint] = ()
    branch: str = ""
    never: Collection[str] = ()  # ids of sessions and labels of notes; skipped sessions need not be listed
    own: SavedSession | None = None
    hidden: int = 0  # how many of its own exchanges the model no longer sees
    notes: Sequence[NotesFile] = ()
    mask_secrets: bool = True
    room: int  # in tokens


class Found(NamedTuple):
    origin: Origin
    title: str
    branch: str
    place: int  # orders all passages in time; neighbours differ by one
    passage: Passage
    reason: Reason


class Finding(NamedTuple):
    """A passage must not be given without what came later."""

    found: Found
    later: tuple[Found, ...] = ()


@dataclass(frozen=True)
class Recollection:
    findings: Sequence[Finding] = ()  # best first
    room: int = 0  # the tokens that they deserve
    complete: bool = True  # false while a part of the hub is still being indexed


def recollect(question: Question) -> Recollection:
    if not query_terms(ends(question.prompt)):
        return Recollection()
    listing = list_origins(question.catalog, question.notes, mask_secrets=question.mask_secrets)
    return index_of(question.catalog.hub).ask(listing, lambda view: _recollect(view, question), wait=False)


def _recollect(view: View, question: Question) -> Recollection:
    prompt, strictness = ends(question.prompt), question.strictness
    worth = _worth(view, question)
    terms = find_terms(view, prompt, None if question.scope is None else worth > 0)
    hidden, visible = _own_places(view, question)
    scorer = Scorer(view, terms, prompt)
    ranking = Ranking(scorer, worth, hidden, visible)
    best_visible = scorer.at(np.arange(visible.start, visible.stop)).max(initial=0)
    # A prompt that follows up on what the model is looking at needs little from elsewhere.
    follows_up = best_visible > FOLLOWS_UP * ranking.top and ranking.scores[hidden].max(initial=0) < ranking.top
    if follows_up and strictness is Strictness.LATER_PROMPT:
        strictness = Strictness.STRONGEST

    most = min(max(question.room // SHORT_PASSAGE, FEWEST_PASSAGES), MOST_PASSAGES)
    best = ranking.best(most, WORTH_GIVING[strictness])
    chooser = Chooser(ranking, prompt, terms)
    confidence = gate.confidence(view, prompt, terms, best, strictness)
    if chooser.asks_for_an_edit:
        confidence = max(confidence, gate.FAIR_CONFIDENCE)
    if confidence:
        choice = chooser.choose(best, with_rules=strictness is not Strictness.STRONGEST)
    else:
        choice = {} if question.strictness is Strictness.STRONGEST else chooser.standing_rules()
    room = min(int(max(AMPLE, question.room // 2) * (confidence or gate.LEAST_CONFIDENCE)), question.room)
    findings = _findings(view, _within(view, choice, room + SPARE), LaterWords(ranking), hidden) if choice else []
    return Recollection(findings, room, view.complete)


def _within(view: View, choice: Choice, tokens: int) -> Choice:
    """A passage that stands in several places takes room once."""
    kept: Choice = {}
    rows, left = set(), tokens * QUARTERS
    for place, reason in choice.items():
        if left < 0 and len(kept) >= LEADING:
            break
        kept[place], row = reason, view.row.item(place)
        left -= 0 if row in rows else view.weight.item(place)
        rows.add(row)
    return kept


def _worth(view: View, question: Question) -> Floats:
    """For each file, what its scores are multiplied by: zero where it must not be recalled."""
    worth = np.ones(len(view.files), np.float32)
    if question.scope is not None:
        worth *= view.files_in(question.scope) | view.notes()
    worth[view.files_in(question.preferred)] *= PREFERRED
    if question.branch:
        worth[view.branches.among([question.branch])] *= PREFERRED
    worth[view.files_named(chain(question.never, question.catalog.skips))] = 0
    return worth


def _own_places(view: View, question: Question) -> tuple[slice, slice]:
    """Those that compaction hid, and those that the model still sees. A skip holds for this session too."""
    if not question.own or not (files := view.files_named([question.own.id])):
        return slice(0, 0), slice(0, 0)
    start, end = view.file_starts[files[0] : files[0] + 2].tolist()
    middle = start
    if question.hidden and question.own.id not in question.catalog.skips:
        middle += int(view.number[start:end].searchsorted(question.hidden, "right"))
    return slice(start, middle), slice(middle, end)


def _findings(view: View, choice: Choice, words: LaterWords, hidden: slice) -> list[Finding]:
    passages = view.passages(choice)
    later = words.for_each(choice, passages)
    passages |= view.passages({place for more in later.values() for place in more} - passages.keys())

    files = dict(zip(passages, view.file[list(passages)].tolist(), strict=True))
    origins = {file: view.origin(file) for file in set(files.values())}

    def found(place: int, reason: Reason) -> Found:
        file, passage = files[place], passages[place]
        if reason is Reason.MATCHES and hidden.start <= place < hidden.stop:
            reason = Reason.OWN_SESSION
        elif reason in (Reason.MATCHES, Reason.RULE) and passage.kind is Kind.NOTE:
            reason = Reason.NOTE
        return Found(origins[file], view.entries[file].title, view.entries[file].branch, place, passage, reason)

    return [
        Finding(found(*chosen), tuple(found(*word) for word in later[chosen[0]].items())) for chosen in choice.items()
    ]
