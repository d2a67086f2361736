"""Secrets known by where they stand: in an address, a header, a command's options or a call."""

import re
from collections.abc import Callable, Iterator

from memorydash.dialog.markers import Span, places
from memorydash.dialog.secrets.randomness import looks_random
from memorydash.dialog.secrets.values import (
    is_bare_literal,
    is_key,
    is_literal,
    is_password,
    is_password_or_key,
    is_strong_password,
)

WORD = r"['\"]?([^\s\0'\"`]{4,256})"
QUOTED = r"['\"]([^\n\0'\"]{4,256})['\"]"
OPTIONS = r"[^\n|;&]{0,200}? "
LAST_ARGUMENT = rf"\((?:[^\n,()]{{1,200}}, ?){{1,4}}{QUOTED} ?\)"
USER_AND_PASSWORD = r"[^\n\0/]{0,30}?[ :：是`][\w.@-]{2,40}(?: ?/ ?|:)(?!/)([!#-&*-.0-_a-~]{6,64})(?![!-~])"
WALLET_WORDS = r"(?: is)?[\"']? ?[:=：是]\s{0,4}[\"']?((?:[a-z]{3,8} ){11,23}[a-z]{3,8})"


def _is_option_value(value: str) -> bool:
    return is_bare_literal(value) and not re.fullmatch(r"[\d.]+:[\d:]+(?:/\w+)?", value)  # Docker's -p is for ports


def _is_login_password(value: str) -> bool:
    return is_strong_password(value) or (is_password(value) and value[-2:].isdigit())


# The pattern is tried wherever its cue stands in the text in lower case. Group 1 is the secret, if it passes the test.
RULES: list[tuple[str, str, Callable[[str], bool]]] = [
    ("://", r"://[^\s/:@]{0,128}:(?!\d{1,5}[/?#])([^\s\0/]{1,256}|[\w+/=]{1,256})@(?=[\w\[])", is_literal),
    ("://", r"://([\w-]{16,256}):?@", is_key),
    ("bearer ", r"bearer ([\w.~+/-]{12,512}=*)", is_key),
    ("auth", r"authorization[\"']?[:,] ?[\"']?[a-z-]{3,12} ([\w.~+/-]{8,512}=*)", is_password_or_key),
    ("auth", rf"auth\w{{0,12}} ?[=(] ?\(?['\"][^\n'\"]{{1,64}}['\"], ?{QUOTED}", is_literal),
    ("auth", rf"(?:(?<![^\n])|(?<=> )|(?<=master))auth {WORD}", is_password),
    ("cookie", r"cookie: [^\n]{0,200}?(?:sess\w*|sid|auth\w*)=([\w.%+/-]{12,512})", is_key),
    ("curl ", rf"curl(?:[^\n]|(?<=\\)\n){{0,300}}? (?:-u ?|--user[ =])['\"]?[^\s:]{{1,64}}:{WORD}", is_literal),
    *((cue, rf"{cue}[a-z-]{{0,6}}{OPTIONS}(?-i:-p){WORD}", _is_option_value) for cue in ("mysql", "mariadb")),
    ("mongo", rf"mongo(?:sh|dump|restore|export|import)?(?= -| mongodb){OPTIONS}-p {WORD}", _is_option_value),
    ("redis-cli", rf"redis-cli{OPTIONS}-a {WORD}", _is_option_value),
    ("pass", rf"(?<=ssh)pass -p ?{WORD}", _is_option_value),
    ("pass", rf"(?<=ht)passwd -\w*b\w* (?:\S+ ){{1,2}}{WORD}(?![^\n`])", _is_option_value),
    ("login", rf"login(?= ){OPTIONS}-p {WORD}", _is_option_value),
    ("login", rf"login\([^\n,()]{{1,64}}, ?{QUOTED}\)", is_literal),
    (" -", rf" -[pwk] {WORD}", lambda value: is_strong_password(value) and not re.search("[/:=_.-]", value)),
    ("sqlcmd", rf"sqlcmd{OPTIONS}-p ?{WORD}", _is_option_value),
    ("zip ", rf"zip(?:{OPTIONS}| )(?-i:-P) {WORD}", _is_option_value),
    ("ldap", rf"ldap[a-z]+{OPTIONS}(?-i:-w) {WORD}", _is_option_value),
    ("openssl ", rf"openssl{OPTIONS}-k {WORD}", _is_option_value),
    (" -", rf" -u ['\"]?[\w.\\/-]{{1,64}}[%:]{WORD}", is_password),
    ("sqlplus ", r"sqlplus (?:-\w )?\w+/([^\s\0@]{4,256})", is_bare_literal),
    ("net use", rf"net user? \S+ {WORD}", is_password),
    ("-securestring ", rf"-securestring (?:-string )?{QUOTED}", is_literal),
    (":5432:", r":5432:[\w*-]+:[\w-]+:([^\s\0]{4,256})", is_literal),
    *((cue, rf"{cue}\w{{0,20}}{LAST_ARGUMENT}", is_strong_password) for cue in ("connect", "auth", "sign")),
    *((cue, rf"{cue}\w{{0,20}}{LAST_ARGUMENT}", is_password) for cue in ("cred", "getconnection", "wifi.begin")),
    ("add_user ", rf"add_user \S+ {WORD}", is_password),
    *((cue, rf"{cue}{USER_AND_PASSWORD}", _is_login_password) for cue in ("login", "log in", "cred", "账号", "登录")),
    ("pin", r"(?<![a-z])pin(?: code|码)?(?: is |[\"']? ?[:=：是] ?)[\"']?(\d{4,8})(?![\w.-]\w)", is_literal),
    ("pass", r"password(?: is|:) ((?:[a-z]{4} ){3}[a-z]{4})(?![\w ])", looks_random),
    *((cue, rf"{cue}{WALLET_WORDS}", is_literal) for cue in ("mnemonic", " phrase", "助记词")),
    ("identified ", rf"identified (?:with \w+ )?by {QUOTED}", is_literal),
    ("pass", rf"(?:(?<=with )|(?<=encrypted )|(?<=login ))password {QUOTED}", is_literal),
    ("pass", rf"(?<=-)pass(?:in|out)? pass:{WORD}", is_literal),
]
# The same, for a secret that comes before its cue. The pattern ends at the cue.
BACKWARD_RULES: list[tuple[str, str, Callable[[str], bool]]] = [
    ("@tcp(", r"\w:([^\s\0:]{4,100})", is_literal),
    ("chpasswd", r"\w:([^\s\0:'\"]{4,100})['\"]? ?\| ?(?:sudo )?", is_literal),
    ("sudo -s", r"echo ['\"]?([^\s\0'\"]{4,100})['\"]? ?\| ?", is_literal),
    ("--password-stdin", r"echo (?:-n )?['\"]?([^\s\0'\"]{4,100})['\"]? ?\|[^\n|]*", is_literal),
    ("password", r"(?<!\S)[\"'`]?([^\s\0\"'`]{6,100})[\"'`]? (?:as|is) (?:the|my|your|our) (?:\w+ )?", is_password),
]
FORWARD = {
    cue: [(re.compile(pattern, re.IGNORECASE | re.ASCII), test) for its_cue, pattern, test in RULES if its_cue == cue]
    for cue in dict.fromkeys(cue for cue, _, _ in RULES)
}
BACKWARD = {cue: [(re.compile(rf"{pattern}\Z", re.ASCII), test)] for cue, pattern, test in BACKWARD_RULES}
CUES = {*FORWARD, *BACKWARD}
REACH = 160


def placed_spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    for cue in sorted(cues & CUES):
        for start in places(lower, cue):
            for pattern, test in FORWARD.get(cue, ()):
                if (match := pattern.match(text, start)) and test(match[1]):
                    yield match.span(1)
            for pattern, test in BACKWARD.get(cue, ()):
                if (match := pattern.search(text, max(start - REACH, 0), start)) and test(match[1]):
                    yield match.span(1)
