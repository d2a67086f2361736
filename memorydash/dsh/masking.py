"""Replaces secrets and <private> spans. Offline: the scanner's validation is never called."""

import re
import threading
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import Any

SECRET, PRIVATE = "[masked secret]", "[masked private]"
MASK = re.compile(r"\[masked (?:secret|private)\]")
PRIVATE_TAG = re.compile(r"(?<!`)<(/?)private\s*>|<(/?)private\s*>(?!`)", re.IGNORECASE)
REMEMBERED = 200

# What the scanner misses: secrets with no vendor's prefix, in prose, or with a checksum that does not
# hold. Word boundaries are ASCII, since Chinese has no space before a key. Group 1 is the secret.
CERTAIN = [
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
IN_URL = re.compile(r"://[^\s/:@]{0,128}:(?!\d{1,5}[/?#])([^\s/]{1,256})@(?=[\w\[])")
NAMES = r"pass(?:word|wd|phrase)|_pass|_pwd|secret|token|(?:api|access|account|private|secret)[_ -]?key"
AFTER_NAME = re.compile(
    rf"(?P<name>{NAMES}|密码|密钥|口令|令牌)[\"'`*]{{0,2}}"
    r"(?P<sign>[ \t]{0,20}(?::=|=>|[:=：]|是|为)[ \t*]{0,20}|[ \t]+is:?[ \t]+|(?<=--password) )"
    r"(?:(?P<quote>[\"'`])(?P<quoted>[^\s\"'`]{6,512})(?P=quote)|(?P<bare>[!#-&(-+\--:<-_a-~]{6,512}))",
    re.IGNORECASE | re.ASCII,
)
AFTER_SCHEME = re.compile(r"(?:\bBearer|(?i:authorization)[\"']?: ?[\"']?(?:Basic|Token)) ([\w.~+/-]{16,}=*)", re.ASCII)
PLACEHOLDER = re.compile(r"[$%]?[{<(\[].*|\$[A-Za-z_]+|[*x.…]+|%s|pass(?:word)?|.*\.\.\.|your[_-].*", re.IGNORECASE)
# A call, a lookup, an attribute or a path.
CODE = re.compile(r"[A-Za-z_][\w.]*[(\[<].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+\)*|[.~]{0,2}/[a-z_./\d-]+|https?:.*")

_loading = threading.Lock()


def scanner() -> Any:
    """Compiling the rules takes seconds the first time on a machine, so the server asks for this early."""
    with _loading:
        return _load_scanner()


@cache
def _load_scanner() -> Any:
    return import_module("kingfisher_sdk").Scanner(base64=False)


def mask(text: str, known: list[str], *, secrets: bool) -> str:
    """`known` gathers the values found, so that a later message which repeats one bare is masked too."""

    def remember(value: str) -> None:
        if 8 <= len(value) <= 512 and _looks_random(value) and value not in known and len(known) < REMEMBERED:
            known.append(value)

    text = _replace(text, _private_spans(text), PRIVATE, lambda span: remember(PRIVATE_TAG.sub("", span).strip()))
    if secrets:
        text = _replace(text, _secret_spans(text), SECRET, remember)
    for value in sorted(known, key=len, reverse=True):
        text = text.replace(value, SECRET)
    return text


def count_masks(text: str) -> int:
    return len(MASK.findall(text))


def _replace(text: str, spans: Iterator[tuple[int, int]], marker: str, found: Callable[[str], None]) -> str:
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts += [text[position:start], marker]
        found(text[start:end])
        position = max(position, end)
    return "".join(parts) + text[position:]


def _private_spans(text: str) -> Iterator[tuple[int, int]]:
    """A span left open runs to the end of the message. A tag alone in backticks is only a mention."""
    depth = start = 0
    for tag in PRIVATE_TAG.finditer(text):
        if not (tag[1] or tag[2]):
            start, depth = start if depth else tag.start(), depth + 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end()
    if depth:
        yield start, len(text)


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    for pattern in CERTAIN:
        yield from (found.span(1) for found in pattern.finditer(text))
    yield from (found.span(1) for found in IN_URL.finditer(text) if not PLACEHOLDER.fullmatch(found[1]))
    yield from (found.span(1) for found in AFTER_SCHEME.finditer(text) if _looks_random(found[1]))
    for found in AFTER_NAME.finditer(text):
        value = found["quoted"] or found["bare"].rstrip(".)]}?:*")
        if _is_secret(found, value):
            start = found.start("quoted" if found["quote"] else "bare")
            yield start, start + len(value)
    for value in {finding.secret for finding in scanner().scan(text) if finding.visible}:
        # For a URL the scanner may name the whole address, of which only the password is secret.
        if len(value) >= 12 and not PLACEHOLDER.fullmatch(value) and not IN_URL.search(value):
            yield from (found.span() for found in re.finditer(re.escape(value), text))


def _is_secret(found: re.Match[str], value: str) -> bool:
    if PLACEHOLDER.fullmatch(value) or (CODE.fullmatch(value) and not found["quote"]):
        return False
    is_password = re.search("pass|pwd|密码|口令", found["name"], re.IGNORECASE)
    in_environment = found["name"].isupper() and found["sign"] == "="
    if is_password and (found["quote"] or in_environment):
        return not re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value)  # the name of a variable that holds it
    if is_password:
        is_variable = found["sign"].strip() == "=" and re.fullmatch(r"[a-z_]*(?:pass|pw)[a-z_]*\d?", value)
        return bool(re.search(r"[\d!@#$%^&*]", value)) and not is_variable
    return len(value) >= 12 and _looks_random(value) and not re.fullmatch(r"[a-z]+\d{0,3}(?:[_-][a-z]*\d{0,3})+", value)


def _looks_random(value: str) -> bool:
    has_digit = re.search(r"\d", value) and re.search(r"[A-Za-z]", value)
    return bool(has_digit or len(re.findall(r"[a-z][A-Z]", value)) * 6 > len(value) >= 20)
