"""Scores passages: BM25 for each, plus part of its neighbours' and its block's scores."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

K1, B, BLOCK_K1 = 1.2, 0.9, 0.6
NEIGHBOUR_SHARE, BLOCK_SHARE = 0.3, 0.35
# Words that begin alike count for half: config and configuration, photo and photography.
PREFIX, PREFIX_SHARE = 5, 0.5


class Count(NamedTuple):
    passages: int
    blocks: int


class Scored(NamedTuple):
    block: int
    passage: int  # within the block
    score: float
    terms: tuple[str, ...]


class Candidates:
    """The lines of some blocks, each searched only once for each term."""

    def __init__(self, blocks: list[str]) -> None:
        self.lines: list[str] = []
        self.block_of: list[int] = []
        self.starts: list[int] = []
        for number, block in enumerate(blocks):
            self.starts.append(len(self.lines))
            self.lines += block.split("\n")
            self.block_of += [number] * (len(self.lines) - self.starts[-1])
        self._beginning: dict[str, list[int]] = {}

    @property
    def total(self) -> Count:
        return Count(len(self.lines), len(self.starts))

    def with_prefix(self, term: str) -> list[int]:
        if (needle := f" {term[:PREFIX]}") not in self._beginning:
            self._beginning[needle] = [at for at, line in enumerate(self.lines) if needle in line]
        return self._beginning[needle]

    def with_term(self, term: str) -> list[int]:
        needle = f" {term} "
        return [at for at in self.with_prefix(term) if needle in self.lines[at]]

    def count(self, found: list[int]) -> Count:
        return Count(len(found), len(set(map(self.block_of.__getitem__, found))))

    def score(self, counts: dict[str, Count], similar: list[str], total: Count) -> Iterator[Scored]:
        """Each passage that matches or is next to one, in the blocks that have a term exactly."""
        own: dict[int, float] = defaultdict(float)
        together: dict[int, float] = defaultdict(float)
        matched: dict[int, tuple[str, ...]] = defaultdict(tuple)

        def add(found: list[int], count: Count, share: float) -> None:
            in_passages, in_blocks = (share * _idf(*pair) for pair in zip(count, total, strict=True))
            for at in found:
                own[at] += in_passages
            for block, times in Counter(map(self.block_of.__getitem__, found)).items():
                together[block] += (in_passages + in_blocks) / 2 * times * (BLOCK_K1 + 1) / (times + BLOCK_K1)

        for term, count in counts.items():
            add(found := self.with_term(term), count, 1)
            for at in found:
                matched[at] += (term,)
        for prefix in dict.fromkeys(term[:PREFIX] for term in similar if len(term) > 3 and term.isalpha()):
            # It is at least as common as the terms that it stands for, whose counts cover the whole index.
            known = [count for term, count in counts.items() if term.startswith(prefix)]
            add(found := self.with_prefix(prefix), max([self.count(found), *known]), PREFIX_SHARE)

        usual = sum(map(len, self.lines)) / len(self.lines)
        spread: dict[int, float] = defaultdict(float)
        for at, weight in own.items():
            score = weight * (K1 + 1) / (1 + K1 * (1 - B + B * len(self.lines[at]) / usual))
            spread[at] += score
            for near in (at - 1, at + 1):
                if 0 <= near < len(self.lines) and self.block_of[near] == self.block_of[at]:
                    spread[near] += NEIGHBOUR_SHARE * score
        exact = {self.block_of[at] for at in matched}
        for at, score in spread.items():
            if (block := self.block_of[at]) in exact:
                yield Scored(block, at - self.starts[block], score + BLOCK_SHARE * together[block], matched.get(at, ()))


def _idf(count: int, total: int) -> float:
    return math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5))
