"""Secrets below or beside a cell that names them, in Markdown, CSV or what a database prints."""

import re
from collections.abc import Iterator

from memorydash.dialog.markers import Span, places
from memorydash.dialog.secrets.values import is_password_or_key

COLUMN = re.compile(
    r"[\s*`\"]*(?:[\w ]{0,12}(?:pass(?:wor[dt]|wd)|pwd|密码|口令)|(secret|token|api[ _]?key|密钥))[\s*`\"]*"
)
CUES = {"passw", "pwd", "密", "口令", "secret", "token", "api"}
CELL = re.compile(r"[\s`*\"]*+([^\s\0`*\"]+)[\s`*\"]*")


def table_spans(text: str, lower: str, cues: set[str]) -> Iterator[Span]:
    done = 0
    for place in sorted(place for cue in cues & CUES for place in places(lower, cue)):
        if place < done:
            continue
        start, done = text.rfind("\n", 0, place) + 1, _line_end(text, place)
        divider = next((divider for divider in "|\t,;" if divider in text[start:done]), None)
        if not divider or done - start > 400:
            continue
        cells = lower[start:done].split(divider)
        named = {number for number, cell in enumerate(cells) if len(cell) < 60 and COLUMN.fullmatch(cell)}
        if not named:
            continue
        if divider in "|\t":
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
        if number in columns and (found := CELL.fullmatch(cell)) and is_password_or_key(found[1]):
            yield start + found.start(1), start + found.end(1)
        start += len(cell) + 1
