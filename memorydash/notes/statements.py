"""Tells whether a sentence says what a statement says, in English or Chinese, by their words alone."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from memorydash.search.terms import PART, STOP_TERMS, WORD, is_wide, query_terms, word_terms

SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)\s+|(?<=[。！？])|\n")
CLAUSE_END = re.compile(r"[,;，；—(（]|\b(?:but|because|since|so)\b")
NEGATION = re.compile(
    r"\b(?:no|not|never|avoid|stop|cannot|dont)\b|n['’]t\b|不[要用再许准得能应加写]|禁止|(?<![特分区识级类])别|勿",
    re.IGNORECASE,
)
# They fit any rule, and say nothing of its subject.
EMPHASIS = re.compile(
    r"\b(?:always|please|from now on|going forward|ever|remember|use[sd]?|using)\b"
    r"|以后|今后|一律|始终|永远|务必|必须|记住|统一|使用",
    re.IGNORECASE,
)
FEW_TERMS, MOST = 3, 0.75  # a sentence must have all of a statement's few terms, or this share of more


@dataclass(frozen=True)
class Statement:
    terms: frozenset[str]  # of all words but the commonest
    denied: frozenset[str]  # those in a clause with "not", "never" or the like

    def is_said_by(self, other: Statement) -> bool:
        shared = self.terms & other.terms
        needed = len(self.terms) if len(self.terms) <= FEW_TERMS else MOST * len(self.terms)
        return bool(shared) and len(shared) >= needed and bool(shared & self.denied) == bool(shared & other.denied)


def sentences_in(text: str) -> list[str]:
    return [sentence.strip() for sentence in SENTENCE_END.split(text) if sentence.strip()]


def statement_of(text: str) -> Statement:
    denials = " ".join(clause for clause in CLAUSE_END.split(text) if NEGATION.search(clause))
    return Statement(*(terms_in(NEGATION.sub(" ", EMPHASIS.sub(" ", part))) for part in (text, denials)))


def terms_in(text: str) -> frozenset[str]:
    return frozenset(term for word in set(WORD.findall(text)) for term in _terms_of(word))


def _terms_of(word: str) -> Iterable[str]:
    """A name such as getUserById is one term, or else it would outweigh the rest of a statement."""
    if is_wide(word):
        return (term for term, share in query_terms(word).items() if share == 1)
    terms = word_terms(word)
    return ["".join(PART.findall(word)).casefold()] if len(terms) > 1 else set(terms) - STOP_TERMS
