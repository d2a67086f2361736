"""Secrets known by where they stand: in an address, a header, a command's options, a call or a table's column."""

import re
from collections.abc import Callable, Iterator

from memorydash.dialog.markers import Span
from memorydash.dialog.secrets.values import is_bare_literal, is_key, is_literal, is_password

WORD = r"['\"]?([^\s\0'\"`]{4,256})"
QUOTED = r"['\"]([^\n\0'\"]{4,256})['\"]"
OPTIONS = r"[^\n|;&]{0,200}? "


def _is_option_value(value: str) -> bool:
    return is_bare_literal(value) and not re.fullmatch(r"[\d.]+:[\d:]+(?:/\w+)?", value)  # Docker's -p is for ports


def _is_either(value: str) -> bool:
    return is_password(value) or is_key(value)


# The pattern is tried wherever its cue stands in the text in lower case. Group 1 is the secret, if it passes the test.
RULES: list[tuple[str, str, Callable[[str], bool]]] = [
    ("://", r"://[^\s/:@]{0,128}:(?!\d{1,5}[/?#])([^\s\0/]{1,256}|[\w+/=]{1,256})@(?=[\w\[])", is_literal),
    ("://", r"://([\w-]{16,256}):?@", is_key),
    ("bearer ", r"bearer ([\w.~+/-]{12,512}=*)", is_key),
    ("auth", r"authorization[\"']?[:,] ?[\"']?[a-z-]{3,12} ([\w.~+/-]{8,512}=*)", _is_either),
    ("auth", rf"auth\w{{0,12}} ?[=(] ?\(?['\"][^\n'\"]{{1,64}}['\"], ?{QUOTED}", is_literal),
    ("auth", rf"(?:(?<![^\n])|(?<=> )|(?<=master))auth {WORD}", is_password),
    ("cookie", r"cookie: [^\n]{0,200}?(?:sess\w*|sid|auth\w*)=([\w.%+/-]{12,512})", is_key),
    ("curl ", rf"curl(?:[^\n]|(?<=\\)\n){{0,300}}? (?:-u ?|--user[ =])['\"]?[^\s:]{{1,64}}:{WORD}", is_literal),
    ("mysql", rf"mysql[a-z]{{0,5}}{OPTIONS}(?-i:-p){WORD}", _is_option_value),
    ("mariadb", rf"mariadb[a-z-]{{0,6}}{OPTIONS}(?-i:-p){WORD}", _is_option_value),
    ("mongo", rf"mongo(?:sh|dump|restore|export|import)?(?= -| mongodb){OPTIONS}-p {WORD}", _is_option_value),
    ("redis-cli", rf"redis-cli{OPTIONS}-a {WORD}", _is_option_value),
    ("pass", rf"(?<=ssh)pass -p ?{WORD}", _is_option_value),
    ("pass", rf"(?<=ht)passwd -\w*b\w* (?:\S+ ){{1,2}}{WORD}(?![^\n`])", _is_option_value),
    ("login", rf"login(?= ){OPTIONS}-p {WORD}", _is_option_value),
    ("login", rf"login\([^\n,()]{{1,64}}, ?{QUOTED}\)", is_literal),
    (" -p ", rf" -p {WORD}", lambda value: is_password(value) and not re.search(r"[/:=_.-]|^[a-z]+\d$", value)),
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
FORWARD = [(cue, re.compile(pattern, re.IGNORECASE | re.ASCII), test) for cue, pattern, test in RULES]
BACKWARD = [(cue, re.compile(rf"{pattern}\Z", re.ASCII), test) for cue, pattern, test in BACKWARD_RULES]
REACH = 160

COLUMN = re.compile(
    r"[\s*`\"]*(?:[\w ]{0,12}(?:pass(?:word|wd)|pwd|密码|口令)|(secret|token|api[ _]?key|密钥))[\s*`\"]*"
)
COLUMN_CUES = ("passw", "pwd", "密", "口令", "secret", "token", "api")
CELL = re.compile(r"[\s`*\"]*+([^\s\0`*\"]+)[\s`*\"]*")


def placed_spans(text: str, lower: str) -> Iterator[Span]:
    for cue, pattern, test in FORWARD:
        if cue in lower:
            found = (pattern.match(text, start) for start in _places(lower, cue))
            yield from (match.span(1) for match in found if match and test(match[1]))
    for cue, pattern, test in BACKWARD:
        if cue in lower:
            found = (pattern.search(text, max(start - REACH, 0), start) for start in _places(lower, cue))
            yield from (match.span(1) for match in found if match and test(match[1]))
    yield from _in_tables(text, lower)


def _places(lower: str, cue: str) -> Iterator[int]:
    start = -1
    while (start := lower.find(cue, start + 1)) >= 0:
        yield start


def _in_tables(text: str, lower: str) -> Iterator[Span]:
    """The cells below or beside one that names a secret, in Markdown, CSV or what a database prints."""
    done = 0
    for place in sorted(place for cue in COLUMN_CUES if cue in lower for place in _places(lower, cue)):
        if place < done:
            continue
        start, done = text.rfind("\n", 0, place) + 1, _line_end(text, place)
        divider = next((divider for divider in "|\t," if divider in text[start:done]), None)
        if not divider or done - start > 400:
            continue
        cells = lower[start:done].split(divider)
        named = {number for number, cell in enumerate(cells) if len(cell) < 60 and COLUMN.fullmatch(cell)}
        if not named:
            continue
        if divider != ",":
            yield from _in_cells(text, start, done, divider, {number + 1 for number in named})
        while done < len(text):
            start, end = done + 1, _line_end(text, done + 1)
            if text.count(divider, start, end) != len(cells) - 1 and not text.startswith(("+-", "--"), start):
                break
            yield from _in_cells(text, start, end, divider, named)
            done = end


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _in_cells(text: str, start: int, end: int, divider: str, columns: set[int]) -> Iterator[Span]:
    for number, cell in enumerate(text[start:end].split(divider)):
        if number in columns and (found := CELL.fullmatch(cell)) and _is_either(found[1]):
            yield start + found.start(1), start + found.end(1)
        start += len(cell) + 1
