"""Secrets known by the name beside them. The surer the link, the less the value has to look like one."""

import re
from collections.abc import Iterator

from memorydash.dialog.markers import Span
from memorydash.dialog.secrets.naming import NAMES, Kind, Named, named_values
from memorydash.dialog.secrets.randomness import UUID
from memorydash.dialog.secrets.values import (
    ABOUT_A_SECRET,
    JOINED_WORDS,
    is_bare_literal,
    is_key,
    is_literal,
    is_lone_word,
    is_password,
    is_strong_password,
)

CUES = NAMES.keys()
LINE_END = re.compile(r"[ \t\r]*(?:\n|\Z|#)")
SENTENCE_END = re.compile(r"[ \t\r]*(?:\n|\Z)|[.,;!)](?:\s|\Z)|[，。；！]")
# What stands before a name tells what sort of name it is.
OPTION = re.compile(r"(?:(?<!\S)--?[a-z-]*|^[ \t]*(?:require|env \w*|#define \w*)|login \S+\s+)\Z", re.IGNORECASE)
FIELD = re.compile(r"(?:[?&;.]|--[\w-]*|=\w+ )\Z")
SETTING = re.compile(r"[\s*-]*[\w.-]*")
API = re.compile(r"(?:api|app|access|auth|bot|admin|master|license|encryption|signing)[ _-]?\Z", re.IGNORECASE)
LONGER_NAME = re.compile(r"[A-Za-z_]\Z")


def named_spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    for cue in sorted(cues & CUES):
        (kind, pattern), start = NAMES[cue], -1
        while (start := lower.find(cue, start + 1)) >= 0:
            name = pattern.match(lower, start)
            for named in named_values(text, lower, name, kind) if name else ():
                if _is_secret(named, text):
                    yield named.span
                    start = named.span[1] - 1
                    break


def _is_secret(named: Named, text: str) -> bool:
    name, value = named.name.lower(), named.value
    if is_key(value):
        # A plain "key" is as often a map's, a row's or a cache's.
        is_plain_key = name == "key" and not (API.search(named.before) or named.before.endswith(("?", "&")))
        is_id = len(value) < 16 or UUID.search(value) or "cache" in named.before.lower()
        return not (is_plain_key and is_id)
    if named.kind is Kind.KEY:
        is_short_key = is_password(value) if API.search(named.before) else name != "key" and is_strong_password(value)
        return is_short_key and len(value) >= 8 and named.form not in ("space", "is", "said")
    if name == "pass" and not LONGER_NAME.search(named.before):
        # The plain word is mostly a verb, or a test's result.
        return named.form == "sign" and not value.startswith("Test") and is_password(value)
    if name == "pass" and named.form == "space" and not OPTION.search(named.before):
        return False
    return is_password(value) or _is_word_password(named, text)


def _is_word_password(named: Named, text: str) -> bool:
    """A value that looks like nothing much counts only where a variable or a description could not stand."""
    value = named.value
    if named.form in ("sign", "pair", "argument"):
        is_resource = JOINED_WORDS.fullmatch(value) and not named.name.isupper()
        if named.kind is Kind.SECRET and (is_resource or named.name.lower().startswith("cred")):
            return False
        return _is_quoted_password(named) if named.is_quoted else _is_bare_password(named, text)
    if named.kind is not Kind.PASSWORD or named.form == "said":
        return False
    if named.form == "is":
        return (
            bool(named.is_quoted or SENTENCE_END.match(text, named.span[1]))
            and " " not in value
            and is_lone_word(value)
        )
    if named.form == "block" or (named.form == "space" and OPTION.search(named.before)):
        return is_literal(value) if named.is_quoted else is_lone_word(value)
    return value.isdigit() and is_lone_word(value)


def _is_quoted_password(named: Named) -> bool:
    value = named.value
    if not is_literal(value) or value.startswith("/"):
        return False
    if " " in value:  # more often a label or an error message than a passphrase
        return value.islower() and "=" in named.link and "pass" not in value
    if named.form == "argument":  # or the next in a list of names
        return named.name.isupper() and not value.isupper()
    return named.name.isupper() or not ABOUT_A_SECRET.fullmatch(value)


def _is_bare_password(named: Named, text: str) -> bool:
    is_field = (named.form == "pair" or named.link in ("=", ":-")) and FIELD.search(named.before)
    is_environment = named.name.isupper() and not named.link.endswith("= ")
    if is_field or is_environment or named.link == ">" or named.value.isdigit() or not named.name.isascii():
        return is_bare_literal(named.value)
    is_own_line = SETTING.fullmatch(named.before) and LINE_END.match(text, named.span[1])
    is_in_function = "=" in named.link and named.before[:1].isspace()
    return bool(is_own_line) and not is_in_function and is_lone_word(named.value)
