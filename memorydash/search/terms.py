"""Text as search terms: stemmed English, Chinese in pairs, identifiers and paths both split and whole."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse, pairwise

import Stemmer

from memorydash.search.synonyms import GROUPS
from memorydash.search.vocabulary import CHINESE_FILLERS, EVERYDAY, IRREGULAR, STOPWORDS

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f"
# Bounded, since words are cached.
WORD = re.compile(rf"[^\W{CJK}]{{1,64}}(?:[./-][^\W{CJK}]{{1,64}}){{0,12}}|[{CJK}]{{1,200}}")
WIDE = re.compile(f"[{CJK}]")
PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
PUNCTUATION_AS_SPACES = bytes(b if b > 127 or chr(b).isalnum() or chr(b) in "_./-" else ord(" ") for b in range(256))
CHUNKS_KEPT = 10_000
PREFIX = 5  # letters
CHARACTER_SHARE, DOUBTFUL_SHARE = 0.2, 0.3

# Another release of either may give a text other terms.
LIBRARIES = f"stemmer {Stemmer.version()}, Unicode {unicodedata.unidata_version}"

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


class _ChunkTerms(dict[str, str]):
    """The terms of what stands between two spaces. Nearly all of indexing is looking these up."""

    most = CHUNKS_KEPT

    def __missing__(self, chunk: str) -> str:
        if (bare := chunk.strip("./-")) != chunk:
            terms = self[bare]
        else:
            terms = " ".join([*word_terms(word) for word in WORD.findall(chunk)])
        if len(self) >= self.most:
            for _ in range(self.most // 3):  # the newest, since the commonest were met first
                with suppress(KeyError):  # another thread has emptied it
                    self.popitem()
        if len(chunk) < 60:
            self[chunk] = terms
        return terms


_chunk_terms = _ChunkTerms()


def chunks_of(text: str) -> list[str]:
    """Its words and paths, roughly but fast."""
    return text.encode(errors="replace").translate(PUNCTUATION_AS_SPACES).decode().split()


def terms_of(chunks: list[str]) -> str:
    """For the index: with spaces between them, and with repeats."""
    return " ".join(map(_chunk_terms.__getitem__, chunks))


def all_terms(text: str) -> list[str]:
    return terms_of(chunks_of(text)).split()


def keep_chunks(most: int) -> None:
    _chunk_terms.most = most


def forget_words() -> None:
    _chunk_terms.clear()
    _latin_terms.cache_clear()
    name_terms.cache_clear()


def query_terms(text: str) -> dict[str, float]:
    """The terms that say what the text is about, each with the share of its weight that it deserves."""
    if not has_wide(text):
        terms = [*_latin_terms(word) for word in WORD.findall(text)]
        return dict.fromkeys(filterfalse(STOP_TERMS.__contains__, terms), 1.0)
    shares: dict[str, float] = {}
    for word in WORD.findall(text):
        for term, share in _chinese_terms(word) if is_wide(word) else ((term, 1.0) for term in word_terms(word)):
            if term not in STOP_TERMS:
                shares[term] = max(share, shares.get(term, 0))
    return shares


def subject_terms(text: str, indexed: str = "") -> list[str]:
    """Those that could name what a passage is about. `indexed` has all its terms, if they are at hand."""
    if has_wide(text):
        terms = [term for term, share in query_terms(text).items() if share == 1]
    else:
        terms = indexed.split() or all_terms(text)
    return list(dict.fromkeys(filterfalse(NO_SUBJECTS.__contains__, terms)))


@lru_cache(maxsize=1000)
def name_terms(name: str) -> tuple[str, ...]:
    """A name counts only whole: dropping get_user says nothing about users."""
    terms = tuple(subject_terms(name))
    return terms if not name.isascii() or len(terms) == 1 else tuple(filter(is_identifier, terms))[:1]


def word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii() and WIDE.match(word):
        return (*word, *map("".join, pairwise(word)))
    return _latin_terms(word)


def prefix_of(term: str) -> str:
    """How words that resemble it begin: config and configuration, photo and photography. Empty if it is no word."""
    return term[:PREFIX] if len(term) >= PREFIX - 1 and term.isascii() and term.isalpha() else ""


def is_identifier(term: str) -> bool:
    return term.startswith("_")


def is_wide(term: str) -> bool:
    return WIDE.match(term) is not None


def has_wide(text: str) -> bool:
    return not text.isascii() and WIDE.search(text) is not None


def _chinese_terms(run: str) -> Iterator[tuple[str, float]]:
    """A pair that overlaps a filler or a known word may still be a word itself, so it is doubted but kept."""
    filler = [False] * len(run)
    inside: set[int] = set()
    for found in CHINESE_FILLERS.finditer(run):
        if not found["word"]:
            filler[found.start() : found.end()] = [True] * len(found[0])
            inside.update(range(found.start(), found.end() - 1))
    words = [at for at in range(len(run) - 1) if run[at : at + 2] in KNOWN_PAIRS]
    straddling = {at + step for at in words for step in (-1, 1)}.difference(words)
    for at, character in enumerate(run):
        if not filler[at]:
            yield character, 1.0 if len(run) == 1 else CHARACTER_SHARE
        if at + 1 < len(run) and at not in inside and not (filler[at] and filler[at + 1]):
            yield run[at : at + 2], DOUBTFUL_SHARE if filler[at] or filler[at + 1] or at in straddling else 1.0


@lru_cache(maxsize=2000)
def _latin_terms(word: str) -> tuple[str, ...]:
    if word.isascii() and word.isalpha() and (word.islower() or word.istitle()):
        return (_stem(word.lower()),)
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    terms = [_stem(part.casefold()) for part in PART.findall(word)]
    # Whole names, spelled alike for get_user_by_id and getUserById, and marked as names.
    for name in dict.fromkeys([word, *word.split("/"), *word.replace(".", "/").split("/")]):
        if not (name.islower() and name.isalpha()) and len(pieces := PART.findall(name)) > 1:
            whole = "".join(pieces).casefold()
            terms.append(_stem(whole))  # so that "sqlite" finds SQLite
            if not name.replace("-", "").islower() or not name.replace("-", "").isalpha():
                terms.append(f"_{whole}")
    return tuple(terms)


def _stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(IRREGULAR.get(word, word)))


STOP_TERMS = frozenset(map(_stem, STOPWORDS))
_GROUPS = [sorted({word_terms(word)[-1] for word in group}) for group in GROUPS]
SYNONYMS = {term: [other for other in group if other != term] for group in _GROUPS for term in group}
EVERYDAY_TERMS = frozenset(map(_stem, EVERYDAY))
NO_SUBJECTS = STOP_TERMS | EVERYDAY_TERMS
KNOWN_PAIRS = frozenset(filter(is_wide, EVERYDAY_TERMS | SYNONYMS.keys()))
