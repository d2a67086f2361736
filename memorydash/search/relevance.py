"""Is a prompt about anything that the hub holds? A ranking always has a first place, so it cannot say."""

import re
from collections.abc import Collection, Iterable

from memorydash.search.terms import EVERYDAY_TERMS, is_identifier, is_wide, query_terms

# A word with a capital in mid-sentence, one in backticks, or a Latin one amid Chinese.
NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}|(?<=`)\w+(?=`)|(?<=[\u4e00-\u9fff]) ?[A-Za-z]{3,}")
ENOUGH_OF_THE_PROMPT = 0.45
TERMS_PER_CHANCE_MATCH = 25


def is_particular(prompt: str, terms: Collection[str], matches: Iterable[Collection[str]]) -> bool:
    """`matches` holds, for each passage, the prompt's terms that it has."""
    specific = {term for term in terms if term not in EVERYDAY_TERMS and not _is_slight(term)}
    # About every second pair of Chinese characters straddles two words, and can match nothing.
    size = sum(0.5 if is_wide(term) else 1 for term in specific)
    needed = 2 + size // TERMS_PER_CHANCE_MATCH
    names = set(filter(is_identifier, specific)).union(query_terms(" ".join(NAME.findall(prompt)), strict=True))
    for matched in matches:
        telling = specific.intersection(matched)
        if telling & names or len(telling) >= needed:
            return True
        # Everyday words add a little to a match that has a specific one.
        if telling and len(telling) + (len(matched) - len(telling)) / 2 >= ENOUGH_OF_THE_PROMPT * size:
            return True
        if len(matched) >= max(2, len(terms) * 0.75):
            return True
    return False


def _is_slight(term: str) -> bool:
    return len(term) == 1 or (term.isdigit() and len(term) < 3)
