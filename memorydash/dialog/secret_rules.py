"""Where a text has secrets. Offline: the scanner's validation is never called.

The scanner knows vendors' formats. The patterns here are for what it misses: a secret known only by the
name beside it, one in prose, or one whose checksum does not hold.
"""

import re
import threading
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import Any

type Span = tuple[int, int]

# Word boundaries are ASCII, since Chinese has no space before a key. Group 1 is the secret.
BY_SHAPE = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:(?:(?!-----(?:BEGIN|END))[\s\S])*+-----END [A-Z0-9 ]{1,50}-----|(?:\s+[\w+/=]{16,})+))",
        r"\b((?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|[sr]k_(?:live|test)_|AIza|pypi-AgE)[\w-]{20,})",
        r"\b((?:hf|npm|whsec)_[A-Za-z0-9]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16})\b",
        r"(?<![\w-])(eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}+)",
        r"(?<![\w-])(sk-(?=[\w-]{0,40}?[A-Za-z0-9]{16})[\w-]{20,})",
    )
]
IN_URL = re.compile(r"://[^\s/:@]{0,128}:(?!\d{1,5}[/?#])([^\s/]{1,256}|[\w+/=]{1,256})@(?=[\w\[])")
BY_PLACE = [
    IN_URL,
    re.compile(r"curl [^\n]{0,300}?(?<= )(?:-u|--user) ['\"]?([^\s:]{1,64}:(?![$<{])[^\s'\"]{4,256})"),
    re.compile(r"(?:mysql|mariadb)[a-z]{0,5} [^\n]{0,200}?(?<= )-p['\"]?([^\s'\"]{4,256})"),
    re.compile(r"<[Pp]assword>([^<\n]{4,256})</"),
    re.compile(r";(?:Pwd|PWD|Password)=([^;\s'\"]{4,256})"),
]
AFTER_SCHEME = re.compile(
    r"(?:Bearer|[Aa]uthorization[\"']?: ?[\"']?(?:Basic|Token|bearer)) ([\w.~+/-]{16,}=*)", re.ASCII
)
# As in a .env or compose file, where the value runs to the next space whatever it holds.
IN_ENVIRONMENT = re.compile(
    r"(?P<name>PASS(?:WORD|WD|PHRASE)|_PASS|_PWD|SECRET|TOKEN|_KEY(?:_BASE)?)(?:=|: +)(?P<value>[!#-&(-_a-~]{6,512})"
)
AFTER_NAME = re.compile(
    r"(?P<name>pass(?:word|wd|phrase)|(?<!proxy)(?<!cgi)_pass|_pwd|secret|token|密码|密钥|口令|令牌"
    r"|(?:api|access|account|private|secret|encryption|signing)[_ -]?key|(?-i:_KEY))[\"'`*]{0,2}"
    r"(?P<sign>[ \t]{0,20}(?::=|=>|[:=：]|是|为)[ \t*]{0,20}|[ \t]+is:?[ \t]+|(?<=--password) )"
    r"(?:(?P<quote>[\"'`])(?P<quoted>[^\s\"'`][^\n\"'`]{5,511})(?P=quote)|(?P<bare>[!#-&(-+\--:<-_a-~]{6,512}))",
    re.IGNORECASE | re.ASCII,
)
PASSWORD_NAME = re.compile("pass|pwd|密码|口令", re.IGNORECASE)
NO_SECRET = re.compile(
    r"[$%]?[{<(\[].*|\$[A-Za-z_]+|[*x.…]+|%s|.*\.\.\.|your[_-].*|pass(?:word)?|required|optional|string|hidden"
    r"|(?:sha|md|argon|pbkdf|base|utf)-?\d+\w{0,7}|(?-i:[A-Z]+(?:_[A-Z]+)+)",
    re.IGNORECASE,
)
# A call, a lookup, an attribute or a path. Names end in a digit at most, where secrets are full of them.
NAME = r"[A-Za-z_]+(?:\d{1,2}[a-z_]{3,})?\d?"
CODE = re.compile(
    rf"{NAME}(?:\.{NAME})*(?:\[|\((?=[\"')]|{NAME}\b|$)).*|{NAME}(?:\.{NAME})+[),;]*|[.~]{{0,2}}/[a-z_./\d-]+|https?:.*"
)
WORDS = re.compile(r"[a-z]+\d{0,3}(?:[_:.-][a-z]*\d{0,3})+")

_loading = threading.Lock()


def scanner() -> Any:
    """Compiling the rules takes seconds the first time on a machine, so the server asks for this early."""
    with _loading:
        return _load_scanner()


@cache
def _load_scanner() -> Any:
    return import_module("kingfisher_sdk").Scanner(base64=False)


def secret_spans(text: str) -> Iterator[Span]:
    for pattern in BY_SHAPE:
        yield from (found.span(1) for found in pattern.finditer(text))
    for pattern in BY_PLACE:
        yield from (found.span(1) for found in pattern.finditer(text) if not NO_SECRET.fullmatch(found[1]))
    yield from (found.span(1) for found in AFTER_SCHEME.finditer(text) if looks_random(found[1]))
    for found in IN_ENVIRONMENT.finditer(text):
        value = found["value"].rstrip(".,;")
        is_value = not (NO_SECRET.fullmatch(value) or CODE.fullmatch(value))
        if is_value and (PASSWORD_NAME.search(found["name"]) or _is_key(value)):
            yield found.start("value"), found.start("value") + len(value)
    for found in AFTER_NAME.finditer(text):
        value = found["quoted"] or found["bare"].rstrip(".)]}?:*")
        if _is_secret(found, value):
            start = found.start("quoted" if found["quote"] else "bare")
            yield start, start + len(value)
    for value in {finding.secret for finding in scanner().scan(text) if finding.visible}:
        # For a URL the scanner may name the whole address, of which only the password is secret.
        if len(value) >= 12 and not NO_SECRET.fullmatch(value) and not IN_URL.search(value):
            yield from (found.span() for found in re.finditer(re.escape(value), text))


def looks_random(value: str) -> bool:
    has_digit = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return bool(has_digit or len(re.findall(r"[a-z][A-Z]", value)) * 6 > len(value) >= 20)


def _is_secret(found: re.Match[str], value: str) -> bool:
    if NO_SECRET.fullmatch(value) or (CODE.fullmatch(value) and not found["quote"]):
        return False
    if not PASSWORD_NAME.search(found["name"]):
        return " " not in value and _is_key(value)
    if found["quote"]:
        # With spaces, it is more often a label or an error message than a passphrase.
        return " " not in value or (value.islower() and "=" in found["sign"])
    is_variable = found["sign"].strip() == "=" and re.fullmatch(r"[a-z_]*(?:pass|pw)[a-z_]*\d?", value)
    return bool(re.search(r"[\d!@#$%^&*]", value.rstrip("!"))) and not is_variable


def _is_key(value: str) -> bool:
    return len(value) >= 12 and looks_random(value) and not WORDS.fullmatch(value)
