"""Tells whether a sentence says what a statement says, in English or Chinese, by their words alone."""

import re
from dataclasses import dataclass

from memorydash.search.terms import query_terms, subject_terms

SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)\s+|(?<=[。！？])|\n")
CLAUSE_END = re.compile(r"[,;，；—(（]|\b(?:but|because|since|so)\b")
NEGATION = re.compile(
    r"\b(?:no|not|never|avoid|stop|cannot|dont)\b|n['’]t\b|不[要用再许准得能应加写]|禁止|(?<![特分区识级类])别|勿",
    re.IGNORECASE,
)
# They say how firmly a thing is meant, and nothing of what it is.
EMPHASIS = re.compile(
    r"\b(?:always|please|from now on|going forward|ever|remember)\b|以后|今后|一律|始终|永远|务必|必须|记住|统一|使用",
    re.IGNORECASE,
)
FEW_TERMS, MOST = 3, 0.7


@dataclass(frozen=True)
class Statement:
    terms: frozenset[str]  # of all words but the commonest
    subject: frozenset[str]  # those that name what it is about
    denied: frozenset[str]  # those in a clause with "not", "never" or the like

    def is_said_by(self, other: "Statement") -> bool:
        shared = self.subject & other.terms
        needed = len(self.subject) if len(self.subject) <= FEW_TERMS else MOST * len(self.subject)
        return bool(shared) and len(shared) >= needed and bool(shared & self.denied) == bool(shared & other.denied)


def sentences_in(text: str) -> list[str]:
    return [sentence.strip() for sentence in SENTENCE_END.split(text) if sentence.strip()]


def statement_of(text: str) -> Statement:
    text = EMPHASIS.sub(" ", text)
    plain = NEGATION.sub(" ", text)
    terms = terms_in(plain)
    subject = terms.intersection(subject_terms(plain))
    denials = " ".join(clause for clause in CLAUSE_END.split(text) if NEGATION.search(clause))
    return Statement(terms, subject if len(subject) > 1 else terms, terms & terms_in(NEGATION.sub(" ", denials)))


def terms_in(text: str) -> frozenset[str]:
    return frozenset(term for term, share in query_terms(text).items() if share == 1)
