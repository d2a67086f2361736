"""The ways in which configuration, code and prose put a value after a secret's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from memorydash.dialog.markers import Span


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
CLOSE = r"[\"'`*\\\[\]]{0,3}"
TYPE = r"(?:: ?[\w&'\[\]|?. ]{1,24}?| string)(?= ?=)"
# What joins a name to its value: a name and value pair, an assignment, a call's next argument, or only a space.
LINK = re.compile(
    rf"(?P<pair>{CLOSE}(?:,|: \{{)?\s{{1,40}}[\"']?value[\"']? ?[:=] ?|\" \{{\s[^{{}}]{{0,200}}?default *= "
    r"|[\"']>|</(?:key|name)>\s{0,40}<(?:string|value)>)"
    rf"|(?P<sign>{CLOSE}(?:{TYPE})?[ \t]{{0,40}}(?::=|=>|\?=|:-|<-|={{1,3}}|:(?!:)|：|>(?=[^<\n]{{1,200}}</)))"
    r"(?:\*\*)?[ \t]{0,40}(?P<below>(?:[|>][+-]?)?\s{1,40}(?:```\w*\n)?)?"
    r"|(?P<argument>[\"'], ?(?:default=)?|[\"']?[)\]]? ?(?:\|\||\?\?|or) ?|\()(?=[\"'])"
    r"|(?P<space>[ \t]{1,40})"
)
QUOTED = r"(?:[bur@]|\\)?[\"'`“‘「](?P<quoted>[^\s\0\"'`][^\n\0\"'`”’」]{2,511}?)\\?[\"'`”’」]"
VALUE = re.compile(rf"{QUOTED}|(?:\*\*)?(?P<bare>[!#-&(-_a-~]{{4,256}})")
# Where a bare value ends early: at the next field of an address, a connection string or an XML file.
NEXT_FIELD = re.compile(r"[&;,][A-Za-z_ ]{1,30}[=:]|@[\w.-]+\.[a-z]+/|</|\\n")
# In prose, some words later: "the password for the staging database is now X", "把密码改成 X".
SAID = re.compile(
    r"(?:[^\n\0.。，;；=(){}]|\.(?=\w)){0,50}?(?:(?P<is>(?: is| was|'s)(?: now| still| just)?:? |[是为成は]了?[:：]? ?)"
    r"|(?: to| be| as|:| [-–—→]) |用 ?|：\s?)(?=[!-~“‘「])"
)
# "The password field is X" says nothing of the password.
ANOTHER_SUBJECT = re.compile(
    r"\b(?:fix|commit|change|hash|field|column|file|algorithm|policy|test)\b|方式|算法|字段|长度"
)
NOT_IN_PROSE = ("pass", "pwd", "auth")
# A longer value is left to the rules of shape.
LONGEST_BARE = 200
BEFORE = 60


@dataclass(frozen=True)
class Named:
    """A value after a secret's name. It is not yet known to be a secret."""

    kind: Kind
    name: str  # as written
    before: str  # the end of its line up to the name
    form: str  # pair, sign, argument, space, block, below; in prose, is or said
    link: str
    value: str
    span: Span
    is_quoted: bool


def named_values(text: str, lower: str, name: re.Match[str], kind: Kind) -> Iterator[Named]:
    """The values that this name may be for, the nearest first."""
    suffix = SUFFIX.match(lower, name.end())
    if not suffix and name[0].isascii():
        return
    for form, link, position in _links(lower, name, (suffix or name).end()):
        if found := VALUE.match(text, position):
            value = found["quoted"] or NEXT_FIELD.split(found["bare"], 1)[0].rstrip(".,;:)]}?*\\")
            if not found["quoted"] and len(value) > LONGEST_BARE:
                continue
            start = found.start("quoted" if found["quoted"] else "bare")
            before = text[max(name.start() - BEFORE, 0) : name.start()].rpartition("\n")[2]
            written, span = text[name.start() : name.end()], (start, start + len(value))
            yield Named(kind, written, before, form, link, value, span, bool(found["quoted"]))


def _links(lower: str, name: re.Match[str], end: int) -> Iterator[tuple[str, str, int]]:
    """Each link's form, its text, and where its value would start."""
    if link := LINK.match(lower, end):
        form = link.lastgroup or ""
        yield "block" if form == "below" and link[form][0] in "|>" else form, link[0], link.end()
    elif not name[0].isascii():
        yield "space", "", end  # Chinese needs none
    if name[0] in NOT_IN_PROSE or (link and not link["space"]):
        return
    position = name.end()
    for _ in range(2):  # "is set to X" links twice
        if not (link := SAID.match(lower, position)) or ANOTHER_SUBJECT.search(link[0]):
            return
        yield "is" if link["is"] else "said", link[0], link.end()
        position = link.end() - link[0].endswith(" ")
