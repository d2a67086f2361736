"""Finds forgotten texts by their marks, and replaces them. Letter case and the kind of white space do not count."""

import hashlib
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from memorydash.dialog import work
from memorydash.dialog.cleaning import INTERRUPTED
from memorydash.dialog.markers import MASK, Span, fold, replace_spans
from memorydash.dialog.private import TAG
from memorydash.hub.forgotten import Spelling, TextMark

MARKER = "[forgotten]"
LABELS = (work.ASKED, work.USER_ANSWERED, work.APPROVED_PLAN, work.WORK, work.CHANGED, work.COMMITTED, work.FAILED)
OUR_SOURCE = r"\w+ log (?:through|up to) [\d.]+(?:, only talk through [\d.]+)?"
# What mh or we read a saved session or a note by. Each is within one line, and stays whatever is forgotten.
LAYOUT = re.compile(
    "|".join(
        [
            re.escape(MARKER),
            MASK.pattern,
            f"(?i:{TAG.pattern})",
            re.escape(INTERRUPTED),
            rf"^\\?(?:{'|'.join(map(re.escape, LABELS))}|{work.TODO}(?:{work.NO_TODOS}$)?)",
            r"(?<=`) and \d+ more$",
            r"^\\?## (?:User|Agent|Q|A) ?\d+(?: — `[^`\n]+`)?\s*$",
            r"^(?:---|# Session Context(?: — (?:Compacted|Q&A))?|\\?_\(no textual reply captured\)_)\r?$",
            r"^[ \t]*(?:```|~~~)",
            r"^(?:No longer holds: |Removed note: |Replaced by: )?- \d{4}-\d\d-\d\d(?: \(noted by the model\))?: ",
            r"^(?:No longer holds: |Removed note: |Replaced by: |When: [\d-]{10} [\d:]{5})",
            r"^What no longer holds \(memorydash, format \d+\)\.",
            rf"^_(?:Pure dialog extracted from|Compacted summary of) `(?:{OUR_SOURCE}(?:` \(session `[^`;]*)?)?",
            r"` \(session `(?:(?:session-)?[0-9a-f-]{8,})?|; branch: |; title: ",
            r"(?: #[0-9a-f]{6})?`\)?\. (?:\*\*Q\*\* = user, \*\*A\*\* = assistant\. )?\d+ exchanges?"
            r"(?:\. Tool calls, results, and internal reasoning removed"
            r"| compacted\. Written by the agent at save time, not a mechanical extraction)\._",
        ]
    ),
    re.MULTILINE,
)
WITHIN_A_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
WIDE_SPACE = re.compile(r"[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")
SPACE = 0x20


class _Letters:
    """A text's folded characters, with each run of white space as one space."""

    def __init__(self, text: str) -> None:
        codes = np.frombuffer(WIDE_SPACE.sub(" ", fold(text)).encode("utf-32-le", "surrogatepass"), "<u4")
        is_space = codes <= SPACE
        self._counts = np.ones(len(codes), bool)
        self._counts[1:] = ~(is_space[1:] & is_space[:-1])
        self.codes = codes[self._counts]
        self.codes[is_space[self._counts]] = SPACE
        self._sums = np.zeros(len(self.codes) + 1, np.uint16)
        np.cumsum((self.codes * self.codes * np.uint32(2654435761)) >> 16, dtype=np.uint16, out=self._sums[1:])

    def spelling(self, salt: str) -> Spelling:
        length = len(self.codes)
        return Spelling(length=length, checksum=int(self._sums[-1]), digest=self._digest(salt, 0, length))

    def find(self, mark: TextMark) -> Iterator[Span]:
        for spelling in mark.spellings:
            if 0 < (length := spelling.length) <= len(self.codes):
                likely = np.flatnonzero(self._sums[length:] - self._sums[:-length] == spelling.checksum)
                for start in likely.tolist():
                    if self._digest(mark.salt, start, length) == spelling.digest:
                        yield int(self._places[start]), int(self._places[start + length - 1]) + 1

    @cached_property
    def _places(self) -> np.ndarray:
        return np.flatnonzero(self._counts)

    def _digest(self, salt: str, start: int, length: int) -> str:
        return hashlib.sha256(salt.encode() + self.codes[start : start + length].tobytes()).hexdigest()


def mark_for(spellings: Sequence[str], known: Sequence[TextMark]) -> TextMark:
    """The known mark of a text that was forgotten before, or else a new one."""

    def made(number: int, salt: str) -> TextMark:
        return TextMark(number=number, salt=salt, spellings=tuple(_Letters(one).spelling(salt) for one in spellings))

    same = (mark for mark in known if mark == made(mark.number, mark.salt))
    return next(same, None) or made(max((mark.number for mark in known), default=0) + 1, secrets.token_hex(16))


@dataclass(frozen=True)
class Forgotten:
    marks: tuple[TextMark, ...] = ()
    clues: tuple[str, ...] = ()  # while the text is at hand, folded words of which every occurrence has one

    @classmethod
    def of(cls, marks: Iterable[TextMark]) -> Forgotten:
        """Oldest first, so that every clone comes to the same text."""
        return cls(tuple(sorted(set(marks), key=lambda mark: (mark.number, mark.salt))))

    def redact(
        self,
        text: str,
        kept: re.Pattern[str] = LAYOUT,
        *,
        is_name: bool = False,
        on_found: Callable[[str, list[Span], bool], None] | None = None,
    ) -> str:
        """What `kept` matches stays. A name gets a marker that mh accepts in a checkpoint's name.
        `on_found` is given the text, what is replaced in it, and whether an occurrence stays."""
        if not text or (self.clues and not any(map(fold(text).__contains__, self.clues))):
            return text
        letters = None
        for mark in self.marks:
            letters = letters or _Letters(text)
            spans = list(_outside(kept, text, found := sorted(set(letters.find(mark)))))
            if found and on_found:
                on_found(text, spans, len(spans) < len(found))
            if spans:
                marker = f"forgotten{mark.number}" if is_name else MARKER
                text, letters = replace_spans(text, ((span, marker) for span in spans)), None
        return text


def _outside(kept: re.Pattern[str], text: str, spans: list[Span]) -> Iterator[Span]:
    """The parts of the spans that hold neither a line end nor anything that is kept."""
    is_kept, read_to = bytearray(len(text) if spans else 0), 0
    for start, end in spans:
        if end > read_to:  # only the lines concerned are read, which is many times quicker
            first = max(text.rfind("\n", 0, start) + 1, read_to)
            read_to = line_end if (line_end := text.find("\n", end)) >= 0 else len(text)
            for found in kept.finditer(text, first, read_to):
                is_kept[found.start() : found.end()] = b"\1" * len(found[0])
        free = "".join("\n" if is_kept[at] else text[at] for at in range(start, end))
        yield from ((start + part.start(), start + part.end()) for part in WITHIN_A_LINE.finditer(free))
