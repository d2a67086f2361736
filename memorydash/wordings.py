"""Translates a message after it was made, by recognising its wording. It may be stored long before it is read."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from gettext import translation

from django.conf import settings
from django.utils.translation import get_language, gettext
from django.views.i18n import JavaScriptCatalog

PLACEHOLDER = re.compile(r"%(?:\((\w+)\))?s")
SENTENCE_END = re.compile(r"(\.|[.:] %\S*s)$")
SHORTEST = 10  # characters besides the placeholders. A wording with fewer would fit other text too.

type Patterns = list[tuple[str, re.Pattern[str]]]
type Rewording = Callable[[str], str]


def in_readers_language(english: str) -> str:
    return english if _reader_has_english() else reworded(english, _english_patterns(), gettext, in_readers_language)


def in_english(text: str) -> str:
    """Of a message that was made in the reader's language."""
    return text if _reader_has_english() else reworded(text, _chinese_patterns(), sentences().__getitem__, in_english)


def reworded(text: str, patterns: Patterns, new_wording: Rewording, new_value: Rewording) -> str:
    """Sentence by sentence. What is not recognised stays as it is."""
    for wording, pattern in patterns if text else ():
        if found := pattern.match(text):
            named = {name: new_value(value) for name, value in found.groupdict().items()}
            sentence = new_wording(wording) % (named or tuple(map(new_value, found.groups())))
            return f"{sentence} {reworded(text[found.end() :], patterns, new_wording, new_value)}".rstrip()
    return text


def patterns_for(wordings: Iterable[str]) -> Patterns:
    """The longest first. One that opens with a placeholder comes last, since it would swallow the sentences before."""
    ordered = sorted(wordings, key=lambda wording: (wording[0] == "%", -len(wording)))
    return [(wording, _pattern(wording)) for wording in ordered]


@cache
def sentences() -> dict[str, str]:
    """The English of each sentence in the Chinese catalogue."""
    ours = translation("django", settings.LOCALE_PATHS[0], ["zh_Hans"])
    catalogue = JavaScriptCatalog(translation=ours).get_catalog()  # gettext itself cannot list one
    return {chinese: english for english, chinese in catalogue.items() if isinstance(chinese, str) and _fits(english)}


def _fits(wording: str) -> bool:
    words = PLACEHOLDER.sub("", wording)
    return bool(SENTENCE_END.search(wording)) and len(words) >= SHORTEST and "%" not in words


def _reader_has_english() -> bool:
    return (get_language() or "en").startswith("en")


@cache
def _english_patterns() -> Patterns:
    return patterns_for(sentences().values())


@cache
def _chinese_patterns() -> Patterns:
    return patterns_for(sentences())


def _pattern(wording: str) -> re.Pattern[str]:
    opening, *rest = PLACEHOLDER.split(wording)
    pattern = re.escape(opening)
    for name, after in zip(rest[::2], rest[1::2], strict=True):
        value = ".+?" if after else ".+"
        is_first_use = name and f"(?P<{name}>" not in pattern
        pattern += (f"(?P<{name}>{value})" if is_first_use else f"({value})") + re.escape(after)
    return re.compile(pattern + "(?: |$)", re.DOTALL)
