"""Ranks passages: BM25 for each, plus part of its neighbours' and its block's scores."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from memorydash.hub.catalog import SavedSession
from memorydash.search.dates import nearness, periods_in
from memorydash.search.index import Files, Index
from memorydash.search.relevance import is_particular
from memorydash.search.terms import is_wide, query_terms

SCORED_WHOLE = 80  # up to this many files, every block is scored; above it, FTS5 picks the candidates
CANDIDATE_BLOCKS = 40
TERMS_CONSIDERED, TERMS_USED = 200, 16
K1, B, BLOCK_K1 = 1.2, 0.9, 0.6
NEIGHBOUR_SHARE, BLOCK_SHARE = 0.3, 0.35
# Words that begin alike count for half: config and configuration, photo and photography.
PREFIX, PREFIX_SHARE = 5, 0.5
DATE_BONUS = 9.0  # about two rare terms


class Hit(NamedTuple):
    score: float
    session: SavedSession
    passage: int


class Needle(NamedTuple):
    text: str  # to look for in a passage's line of terms
    term: str  # empty for a prefix
    weight: float
    block_weight: float


@dataclass(frozen=True)
class Ranking:
    hits: list[Hit]  # best first
    terms: frozenset[str]


def rank(index: Index, files: Files, text: str, *, strict: bool, sessions: int = 0) -> Ranking:
    """`strict` is for a prompt: it ranks nothing unless some passage is about the same thing."""
    terms = query_terms(text, strict=strict)
    if len(terms) > TERMS_CONSIDERED:
        terms = terms[: TERMS_CONSIDERED // 2] + terms[-TERMS_CONSIDERED // 2 :]
    with index.lock:
        if not strict and terms and len(terms[-1]) > 2 and not is_wide(terms[-1]):
            terms[-1:] = index.completions(terms[-1])  # it may be half typed
        if len(files) <= SCORED_WHOLE:
            blocks = list(index.all_blocks(files))
            totals = sum(lines.count("\n") + 1 for _, _, lines in blocks), len(blocks)
            counts = _rarest({term: _frequency(f" {term} ", blocks) for term in terms})
        else:
            totals = index.passage_count, len(index.ids)
            counts = _rarest({term: index.frequency(term) for term in terms})
            blocks = list(index.best_blocks(files, list(counts), max(CANDIDATE_BLOCKS, 2 * sessions))) if counts else []
    if not counts or not blocks:
        return Ranking([], frozenset())

    needles = [_needle(f" {term} ", term, count, totals, 1) for term, count in counts.items()]
    for prefix in dict.fromkeys(f" {term[:PREFIX]}" for term in terms[:TERMS_USED] if len(term) > 3 and term.isalpha()):
        # It is at least as common as the terms that it stands for, which were counted over the whole index.
        known = (count for term, count in counts.items() if f" {term}".startswith(prefix))
        needles.append(_needle(prefix, "", max(_frequency(prefix, blocks), *known, (0, 0)), totals, PREFIX_SHARE))

    usual = sum(len(lines) for _, _, lines in blocks) / sum(lines.count("\n") + 1 for _, _, lines in blocks)
    periods, hits, matches = periods_in(text), [], set()
    for signature, first, lines in blocks:
        session = SavedSession(*files[signature])
        bonus = DATE_BONUS * nearness(periods, session.date) if periods else 0
        for number, score, matched in _score(lines, needles, usual):
            hits.append(Hit(score + bonus, session, first + number))
            matches.add(matched)
    if strict and not is_particular(text, terms, matches):
        return Ranking([], frozenset())
    hits.sort(key=lambda hit: (hit.score, hit.session.file, -hit.passage), reverse=True)
    return Ranking(hits, frozenset(counts))


def _frequency(needle: str, blocks: list[tuple[int, int, str]]) -> tuple[int, int]:
    counts = [lines.count(needle) for _, _, lines in blocks]
    return sum(counts), len(counts) - counts.count(0)


def _rarest(counts: dict[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
    """A long prompt, such as a stack trace, comes down to its most telling terms."""
    known = sorted((count, term) for term, count in counts.items() if count[0])
    return {term: count for count, term in known[:TERMS_USED]}


def _needle(text: str, term: str, counts: tuple[int, int], totals: tuple[int, int], share: float) -> Needle:
    in_passages, in_blocks = (
        share * math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
        for count, total in zip(counts, totals, strict=True)
    )
    return Needle(text, term, in_passages, (in_passages + in_blocks) / 2)


def _score(block: str, needles: list[Needle], usual_length: float) -> Iterator[tuple[int, float, tuple[str, ...]]]:
    """Each passage that matches or is next to one: its number, its score and the terms that it has."""
    present = [needle for needle in needles if needle.text in block]
    if not any(needle.term for needle in present):
        return
    lines = block.split("\n")
    own = [0.0] * (len(lines) + 1)  # the spare one is the neighbour of both ends
    matched: dict[int, tuple[str, ...]] = defaultdict(tuple)
    together = 0.0
    for text, term, weight, block_weight in present:
        numbers = [number for number, line in enumerate(lines) if text in line]
        together += block_weight * len(numbers) * (BLOCK_K1 + 1) / (len(numbers) + BLOCK_K1)
        for number in numbers:
            own[number] += weight * (K1 + 1) / (1 + K1 * (1 - B + B * len(lines[number]) / usual_length))
            if term:
                matched[number] += (term,)
    for number in range(len(lines)):
        if score := own[number] + NEIGHBOUR_SHARE * (own[number - 1] + own[number + 1]):
            yield number, score + BLOCK_SHARE * together, matched[number]
