"""Picks the terms and the candidates for a question, and puts the passages in order."""

from dataclasses import dataclass
from typing import NamedTuple

from memorydash.hub.catalog import SavedSession
from memorydash.search.dates import nearness, periods_in
from memorydash.search.index import Files, Index
from memorydash.search.relevance import is_particular
from memorydash.search.scoring import Candidates, Count
from memorydash.search.terms import query_terms

SCORED_WHOLE = 80  # up to this many files, every block is scored; above it, FTS5 picks the candidates
CANDIDATE_BLOCKS = 40
TERMS_CONSIDERED, TERMS_USED = 200, 16
SHORT_QUERY = 4
DATE_BONUS = 9.0  # about two rare terms


class Hit(NamedTuple):
    score: float
    session: SavedSession
    passage: int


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
        if not strict and len(terms) <= SHORT_QUERY:
            # A word that the hub lacks may be half typed or cut short, as postgres is.
            terms = [word for term in terms for word in (index.completions(term) if len(term) > 2 else [term])]
        if len(files) <= SCORED_WHOLE:
            blocks = list(index.all_blocks(files))
            candidates = Candidates([lines for _, _, lines in blocks])
            total = candidates.total
            counts = _rarest({term: candidates.count(candidates.with_term(term)) for term in terms})
        else:
            total = Count(index.passage_count, len(index.ids))
            counts = _rarest({term: Count(*index.frequency(term)) for term in terms})
            blocks = _best_blocks(index, files, counts, total, max(CANDIDATE_BLOCKS, 2 * sessions))
            candidates = Candidates([lines for _, _, lines in blocks])

    scored = list(candidates.score(counts, terms[:TERMS_USED], total)) if counts and blocks else []
    if strict and not is_particular(text, terms, {passage.terms for passage in scored}):
        return Ranking([], frozenset())
    periods = periods_in(text)
    owners = [SavedSession(*files[signature]) for signature, _, _ in blocks]
    bonus = [DATE_BONUS * nearness(periods, session.date) if periods else 0 for session in owners]
    hits = [Hit(score + bonus[block], owners[block], blocks[block][1] + at) for block, at, score, _ in scored]
    hits.sort(key=lambda hit: (hit.score, hit.session.file, -hit.passage), reverse=True)
    return Ranking(hits, frozenset(counts))


def _rarest(counts: dict[str, Count]) -> dict[str, Count]:
    """A long prompt, such as a stack trace, comes down to its most telling terms."""
    known = sorted((count, term) for term, count in counts.items() if count.passages)
    return {term: count for count, term in known[:TERMS_USED]}


def _best_blocks(
    index: Index, files: Files, counts: dict[str, Count], total: Count, limit: int
) -> list[tuple[int, int, str]]:
    """FTS5 gives no weight to a term that half of the blocks have, yet spends most of its time on it."""
    rare = [term for term, count in counts.items() if count.blocks < total.blocks / 2]
    blocks = list(index.best_blocks(files, rare, limit)) if rare else []
    if len(blocks) < limit and len(rare) < len(counts):
        return list(index.best_blocks(files, list(counts), limit))
    return blocks
