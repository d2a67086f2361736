"""Secrets known by the name beside them, in configuration, code, options and prose."""

import re
from collections.abc import Iterator
from enum import Enum

from memorydash.dialog.markers import Span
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


class Kind(Enum):
    PASSWORD = "a person chose it, so it may be any word"
    SECRET = "a password or a key"
    KEY = "a machine drew it"


# Each cue is searched for as plain text. Its pattern then reads the name from there, in lower case.
NAMES = {
    cue: (kind, re.compile(pattern))
    for cue, kind, pattern in (
        (
            "pass",
            Kind.PASSWORD,
            r"pass(?:wor[dt]|wd|phrase|code|(?<=de pass)e)s?|(?<!proxy.)(?<!cgi.)(?<!by)(?<!com)(?<!proxy)pass",
        ),
        ("pw", Kind.PASSWORD, r"pwd|(?<![a-z])pw"),
        ("psk", Kind.PASSWORD, r"(?<![a-z])psk"),
        *((word, Kind.PASSWORD, word) for word in ("パスワード", "비밀번호", "пароль", "contraseña")),
        ("secret", Kind.SECRET, r"secret(?:[_ -]?(?:access[_-]?)?key(?:_base)?)?"),
        ("cred", Kind.SECRET, r"cred(?:ential)?s?"),
        ("key", Kind.KEY, r"(?<!pub)(?<!public)(?<!public.)(?<!cache.)(?<!cache)(?<!idempotency.)(?<!primary.)key"),
        ("token", Kind.KEY, r"(?<!page)(?<!page.)(?<!next)(?<!next.)token"),
        ("auth", Kind.KEY, r"auth(?:orization)?"),
        ("密", Kind.PASSWORD, "密[码碼]"),
        ("令", Kind.PASSWORD, "(?<=口)令|令牌"),
        ("钥", Kind.SECRET, "(?<!公)钥"),
    )
}
# More of the name, unless that makes it a fact about the secret.
SUFFIX = re.compile(
    r"\d?(?![a-z])(?:[_-](?!file|path|dir|id|name|ref|hash|len|min|max|ur[li]|type|field|label|stdin|env|var|arn|policy"
    r"|regex|pattern|prompt|expir|ttl|time|count|reset|re[qs]|algo|enc|method|auth|header|prefix|sha|err)[a-z0-9]+)?+"
    r"(?![a-z0-9_])"
)
CLOSE = r"[\"'`*\\\]]{0,3}"
TYPE = r"(?:: ?[\w&'\[\]|?. ]{1,24}?| string)(?= ?=)"
# What joins a name to its value: a name and value pair, an assignment, a call's next argument, or only a space.
LINK = re.compile(
    rf"(?P<pair>{CLOSE},?\s{{1,40}}[\"']?value[\"']? ?[:=] ?|\" \{{\s[^{{}}]{{0,200}}?default *= "
    r"|[\"']>|</(?:key|name)>\s{{0,40}}<(?:string|value)>)"
    rf"|(?P<sign>{CLOSE}(?:{TYPE})?[ \t]{{0,40}}(?::=|=>|\?=|:-|<-|={{1,3}}|:(?!:)|：|>(?=[^<\n]{{1,200}}</)))"
    r"(?:\*\*)?[ \t]{0,40}(?P<next_line>(?:[|>][+-]?)?\s{1,40}(?:```\w*\n)?)?"
    r"|(?P<argument>[\"'], ?(?:default=)?|[\"']?[)\]]? ?(?:\|\||\?\?|or) ?|\()(?=[\"'])"
    r"|(?P<space>[ \t]{1,40})"
)
QUOTED = r"(?:[bur@]|\\)?[\"'`“‘「](?P<quoted>[^\s\0\"'`][^\n\0\"'`”’」]{2,511}?)\\?[\"'`”’」]"
VALUE = re.compile(rf"{QUOTED}|(?:\*\*)?(?P<bare>[!#-&(-_a-~]{{4,512}})")
# Where a bare value ends early: at the next field of an address, a connection string or an XML file.
NEXT_FIELD = re.compile(r"[&;,][A-Za-z_ ]{1,30}=|@[\w.-]+\.[a-z]+/|</|\\n|;[A-Za-z]+$")
LINE_END = re.compile(r"[ \t\r]*(?:\n|\Z|#)")
SENTENCE_END = re.compile(r"[ \t\r]*(?:\n|\Z)|[.,;!)](?:\s|\Z)|[，。；！]")
# In prose, some words later: "the password for the staging database is now X", "把密码改成 X".
SAID = re.compile(
    r"(?:[^\n\0.。，;；=(){}]|\.(?=\w)){0,50}?(?:(?P<is>(?: is| was|'s)(?: now| still| just)?:? |[是为成は]了?[:：]? ?)"
    r"|(?: to| be| as|:| [-–—→]) |[：用] ?)(?=[!-~“‘「])"
)
# "The password field is X" says nothing of the password.
ANOTHER_SUBJECT = re.compile(
    r"\b(?:fix|commit|change|hash|field|column|file|algorithm|policy|test)\b|方式|算法|字段|长度"
)
# What makes the name an option or a directive, whose value follows after a space.
OPTION = re.compile(r"(?:(?<!\S)--?[a-z-]*|(?:^|\n)[ \t]*(?:require|env \w*|#define \w*)|login \S+\s+)\Z")


def named_spans(text: str, lower: str) -> Iterator[Span]:
    for cue, (kind, pattern) in NAMES.items():
        start = -1
        while (start := lower.find(cue, start + 1)) >= 0:
            if (name := pattern.match(lower, start)) and (span := _value_after(text, lower, name, kind)):
                yield span
                start = span[1] - 1


def _value_after(text: str, lower: str, name: re.Match[str], kind: Kind) -> Span | None:
    suffix = SUFFIX.match(lower, name.end())
    if not suffix and name[0].isascii():
        return None
    end = suffix.end() if suffix else name.end()
    link = LINK.match(lower, end)
    # Chinese sets a value right after its name.
    if (link or not name[0].isascii()) and (value := VALUE.match(text, link.end() if link else end)):
        span = _trimmed(value)
        if _is_secret(text, name, kind, link, value, text[slice(*span)]):
            return span
    if name[0] not in ("pass", "pwd", "auth") and (not link or link["space"]):
        return _said_value(text, lower, name, kind)
    return None


def _is_secret(
    text: str, name: re.Match[str], kind: Kind, link: re.Match[str] | None, found: re.Match[str], value: str
) -> bool:
    if is_key(value):
        return _can_be_key(name, value)
    if kind is Kind.KEY:
        is_short_key = is_password(value) if _is_api_key(name) else name[0] != "key" and is_strong_password(value)
        return bool(link and not link["space"]) and len(value) >= 8 and is_short_key
    if name[0] == "pass" and not text[name.start() - 1].isalpha() and text[name.start() - 1] != "_":
        # The plain word is mostly a verb, or a test's result.
        is_assigned = link and link["sign"] and not link["next_line"] and not value.startswith("Test")
        return bool(is_assigned) and is_password(value)
    if is_password(value) and not (link and link["space"] and name[0] == "pass" and not _is_option(name)):
        return True
    if not link or link["next_line"] or link["space"]:
        is_block = link and (link["next_line"] or "").startswith(("|", ">"))
        is_sure = is_block or (link and link["space"] and _is_option(name))
        return bool(is_sure or (value.isdigit() and len(value) >= 6)) and _is_whole(found, value, kind)
    return _is_assigned_word(text, name, kind, link, found, value)


def _is_assigned_word(
    text: str, name: re.Match[str], kind: Kind, link: re.Match[str], found: re.Match[str], value: str
) -> bool:
    """A value that looks like nothing much counts only where a variable or a label could not stand."""
    is_constant = text[name.start() : name.end()].isupper()
    if kind is Kind.SECRET and ((JOINED_WORDS.fullmatch(value) and not is_constant) or name[0].startswith("cred")):
        return False
    if found["quoted"]:
        if " " in value:  # more often a label or an error message than a passphrase
            return value.islower() and "=" in link[0] and "pass" not in value and is_literal(value)
        is_label = not is_constant and (link["argument"] or ABOUT_A_SECRET.fullmatch(value))
        return is_literal(value) and not (is_label or value.startswith("/") or (link["argument"] and value.isupper()))
    before = text[max(name.start() - 60, 0) : name.start()].rpartition("\n")[2]
    is_tight = link[0] in ("=", ":-", ">") or link["pair"]
    if is_constant or link[0] == ">" or (is_tight and re.search(r"(?:[?&;.]|--[\w-]*|=\w+ )\Z", before)):
        return is_bare_literal(value) and not (link[0].endswith("= ") and not value.isdigit())
    if value.isdigit() or not name[0].isascii():
        return is_bare_literal(value)
    is_own_line = re.fullmatch(r"[\s*-]*[\w.-]*", before) and LINE_END.match(text, found.start() + len(value))
    is_in_function = "=" in link[0] and before[:1].isspace()
    return bool(is_own_line) and not is_in_function and is_lone_word(value)


def _said_value(text: str, lower: str, name: re.Match[str], kind: Kind) -> Span | None:
    position = name.end()
    for _ in range(2):  # "is set to X" links twice
        if not (link := SAID.match(lower, position)) or ANOTHER_SUBJECT.search(link[0]):
            break
        position = link.end() - link[0].endswith(" ")
        if found := VALUE.match(text, link.end()):
            start, end = _trimmed(found)
            value = text[start:end]
            if is_key(value) and _can_be_key(name, value):
                return start, end
            if kind is not Kind.KEY and is_password(value):
                return start, end
            is_plain = found["quoted"] or SENTENCE_END.match(text, end)
            if kind is Kind.PASSWORD and link["is"] and is_plain and " " not in value and is_lone_word(value):
                return start, end
    return None


def _is_whole(found: re.Match[str], value: str, kind: Kind) -> bool:
    if found["quoted"]:
        return is_literal(value)
    return kind is Kind.PASSWORD and is_lone_word(value)


def _is_option(name: re.Match[str]) -> bool:
    return bool(OPTION.search(name.string, max(name.start() - 40, 0), name.start()))


def _is_api_key(name: re.Match[str]) -> bool:
    before = name.string[max(name.start() - 12, 0) : name.start()]
    return bool(re.search(r"(?:api|app|access|auth|bot|admin|master|license|encryption|signing)[ _-]?\Z", before))


def _can_be_key(name: re.Match[str], value: str) -> bool:
    """A plain "key" is as often a map's or a row's, and those are UUIDs and short hashes."""
    is_in_address = name.string.endswith(("?", "&"), 0, name.start())
    return name[0] != "key" or is_in_address or _is_api_key(name) or (len(value) >= 16 and not UUID.search(value))


def _trimmed(found: re.Match[str]) -> Span:
    if found["quoted"]:
        return found.span("quoted")
    value = NEXT_FIELD.split(found["bare"], 1)[0].rstrip(".,;:)]}?*\\")
    return found.start("bare"), found.start("bare") + len(value)
