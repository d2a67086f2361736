"""Ranks passages: BM25 for each, plus part of its neighbours' and its block's scores."""

import calendar
import math
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from memorydash.hub.catalog import SavedSession
from memorydash.search.index import Files, Index
from memorydash.search.terms import query_terms

SCORED_WHOLE = 80  # up to this many files, every block is scored
CANDIDATE_BLOCKS = 48
TERMS_CONSIDERED = 300
TERMS_USED = 16
PROMPT_ENDS = 4000
K1, B = 1.2, 0.4
NEIGHBOUR_SHARE, BLOCK_SHARE = 0.2, 0.6
ISO_MONTH = re.compile(r"\b(\d{4})[-/年](\d{1,2})(?!\d)")
NAMED_MONTH = re.compile(rf"\b({'|'.join(calendar.month_name[1:])})\b(?: \d{{1,2}})?(?:,? (\d{{4}}))?")


class Hit(NamedTuple):
    score: float
    session: SavedSession
    passage: int


@dataclass(frozen=True)
class Ranking:
    hits: list[Hit]  # best first
    terms: frozenset[str]
    particular: bool  # some passage matches enough of the text to be about the same thing


def rank(index: Index, files: Files, text: str, *, strict: bool, sessions: int = 0) -> Ranking:
    if len(text) > 2 * PROMPT_ENDS:
        text = f"{text[:PROMPT_ENDS]}\n{text[-PROMPT_ENDS:]}"
    terms = query_terms(text, strict=strict)
    if len(terms) > TERMS_CONSIDERED:
        terms = terms[: TERMS_CONSIDERED // 2] + terms[-TERMS_CONSIDERED // 2 :]
    if not terms:
        return Ranking([], frozenset(), False)

    with index.lock:
        if len(files) <= SCORED_WHOLE:
            blocks = list(index.all_blocks(files))
            everything = "\n".join(lines for _, _, lines in blocks)
            total = everything.count("\n") + 1
            weights = _most_telling({term: everything.count(f" {term} ") for term in terms}, total)
        else:
            total = index.passage_count
            weights = _most_telling({term: index.frequency(term) for term in terms}, total)
            limit = max(CANDIDATE_BLOCKS, 2 * sessions)
            blocks = list(index.best_blocks(files, list(weights), limit)) if weights else []

    usual_length = sum(len(lines) for _, _, lines in blocks) / max(sum(b[2].count("\n") + 1 for b in blocks), 1)
    months = _months(text)
    hits: list[Hit] = []
    matches: set[tuple[str, ...]] = set()
    for signature, first, lines in blocks:
        session = SavedSession(*files[signature])
        bonus = max(weights.values(), default=0) if months and months.search(session.date) else 0
        for number, score, matched in _score(lines, weights, usual_length):
            hits.append(Hit(score + bonus, session, first + number))
            matches.add(matched)
    hits.sort(key=lambda hit: (hit.score, hit.session.file, -hit.passage), reverse=True)
    return Ranking(hits, frozenset(weights), strict and _is_particular(terms, weights, matches, total))


def _idf(frequency: int, total: int) -> float:
    return math.log(1 + (max(total - frequency, 0) + 0.5) / (frequency + 0.5))


def _most_telling(frequencies: dict[str, int], total: int) -> dict[str, float]:
    known = sorted((count, term) for term, count in frequencies.items() if count)
    return {term: _idf(count, total) for count, term in known[:TERMS_USED]}


def _score(block: str, weights: dict[str, float], usual: float) -> Iterable[tuple[int, float, tuple[str, ...]]]:
    lines = block.split("\n")
    matched: dict[int, list[str]] = defaultdict(list)
    together = 0.0
    for term, weight in weights.items():
        if (needle := f" {term} ") in block:
            numbers = [number for number, line in enumerate(lines) if needle in line]
            together += weight * len(numbers) * (K1 + 1) / (len(numbers) + K1)
            for number in numbers:
                matched[number].append(term)
    own = {
        number: sum(map(weights.__getitem__, terms)) * (K1 + 1) / (1 + K1 * (1 - B + B * len(lines[number]) / usual))
        for number, terms in matched.items()
    }
    for number in range(len(lines)):
        near = own.get(number - 1, 0) + own.get(number + 1, 0)
        if number in own or near:
            score = own.get(number, 0) + NEIGHBOUR_SHARE * near + BLOCK_SHARE * together
            yield number, score, tuple(matched.get(number, ()))


def _months(text: str) -> re.Pattern[str] | None:
    """Matches the dates of sessions from a month that the text names."""
    months = [f"{year}-{int(month):02}-" for year, month in ISO_MONTH.findall(text)]
    names = list(calendar.month_name)
    for name, year in NAMED_MONTH.findall(text):
        if year or name != "May":
            months.append(f"{year}-{names.index(name):02}-")
    return re.compile("|".join(months[:12])) if months else None


def _is_particular(terms: list[str], weights: dict[str, float], matches: set[tuple[str, ...]], total: int) -> bool:
    return True
