"""Text as search terms: stemmed English, Chinese in pairs, identifiers and paths both split and whole."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise

import Stemmer

from memorydash.search.vocabulary import CHINESE_FILLERS, CHINESE_PARTICLES, EVERYDAY, IRREGULAR, STOPWORDS

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f"
# Bounded, since words are cached.
WORD = re.compile(rf"[^\W{CJK}]{{1,64}}(?:[./-][^\W{CJK}]{{1,64}}){{0,12}}|[{CJK}]{{1,200}}")
WIDE = re.compile(f"[{CJK}]")
PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")

_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()


def index_terms(text: str) -> dict[str, None]:
    return dict.fromkeys(chain.from_iterable(map(word_terms, dict.fromkeys(WORD.findall(text)))))


def query_terms(text: str, *, strict: bool) -> list[str]:
    """The terms that say what the text is about. Unless `strict`, all of them where none does."""
    words = WORD.findall(CHINESE_FILLERS.sub(" ", text))
    telling = [term for word in words for term in _telling(word) if term not in STOP_TERMS]
    if telling or strict:
        return list(dict.fromkeys(telling))
    return list(index_terms(text))


def word_terms(word: str) -> tuple[str, ...]:
    if not word.isascii() and WIDE.match(word):
        return (*word, *map("".join, pairwise(word)))
    return _latin_terms(word)


def is_identifier(term: str) -> bool:
    return term.startswith("_")


def is_wide(term: str) -> bool:
    return WIDE.match(term) is not None


def _telling(word: str) -> Iterator[str]:
    if not WIDE.match(word):
        yield from word_terms(word)
    elif len(word) == 1:
        yield from word.strip(CHINESE_PARTICLES)
    else:
        yield from ("".join(pair) for pair in pairwise(word) if not set(pair) & set(CHINESE_PARTICLES))


@lru_cache(maxsize=16_000)
def _latin_terms(word: str) -> tuple[str, ...]:
    if not word.isascii():
        word = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    parts = [part.casefold() for part in PART.findall(word)]
    terms = [_stem(part) for part in parts]
    # Whole names, spelled alike for get_user_by_id and getUserById, and marked as names.
    for name in dict.fromkeys([word, *word.split("/"), *re.split(r"[./]", word)]):
        if len(pieces := PART.findall(name)) > 1:
            whole = "".join(pieces).casefold()
            terms.append(_stem(whole))  # so that "sqlite" finds SQLite
            if not name.replace("-", "").islower() or not name.replace("-", "").isalpha():
                terms.append(f"_{whole}")
    return tuple(terms)


def _stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(IRREGULAR.get(word, word)))


STOP_TERMS = frozenset(map(_stem, STOPWORDS))
EVERYDAY_TERMS = frozenset(map(_stem, EVERYDAY))
