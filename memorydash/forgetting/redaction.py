"""Takes forgotten texts out of files, names and commit messages, and leaves each in a form that still works."""

import json
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from memorydash.dialog.forgotten import LAYOUT, Forgotten, mark_for
from memorydash.dialog.markers import Span, fold
from memorydash.files import decode, guess_encoding
from memorydash.hub import deletions, forgotten
from memorydash.hub.document import keeping_title
from memorydash.hub.forgotten import TextMark
from memorydash.hub.history import SWEEPING
from memorydash.hub.naming import slug_of
from memorydash.notes.encoding import wide_encoding

LONGEST_SLUG = 60
CONTEXT = 40  # characters on each side of an occurrence
# What a name is known and ordered by: its stamp, its session's key, its ending.
NAME = (
    r"forgotten\d+|/|\.md\b|\d{4}-\d\d-\d\d(?:_\d{4,6}_(?:\d{5}_)?)?|(?<![^_ ])[a-z]+-[0-9a-f]{16}\b"
    r"|(?<=_)(?:pi-|cx-)?(?:session)?[0-9a-f]{5,12}(?=\.md)"
)
IN_NAMES = re.compile(NAME)
# curation/evidence.py tells by these openings whose change a commit was.
OPENINGS = ("curate: drop exchange", "curate: rewrite exchange", "summary:", "sync:", *SWEEPING)
IN_MESSAGES = re.compile(rf"{NAME}|^(?:{'|'.join(OPENINGS)})|[<>\t]", re.MULTILINE)
IN_SETTINGS = re.compile(rf'{NAME}|^\[+\w+\]+|^\w+ *=|\\.|["\[\],=]|^/current$', re.MULTILINE)
ESCAPES = re.compile(r"(?<!\\)(?:\\u(?!00[0-7])[0-9a-f]{4})+")  # how mh writes a Chinese name into its TOML
SETTINGS = ("current", "skip.toml", "links.toml", "stages.toml", "template.toml", ".gitignore")
WITHOUT_TEXT = (deletions.FOLDER, forgotten.FOLDER)
FIXED_NAMES = {*SETTINGS, *WITHOUT_TEXT, "checkpoints", "README.md", ".gitattributes"}


class Occurrence(NamedTuple):
    before: str
    text: str
    after: str


def to_forget(text: str, known: Sequence[TextMark]) -> Forgotten:
    """With its other spellings: "STRASSE" for "Straße", and "jane-doe" in the name of a checkpoint or a branch."""
    variants = [text, text.upper(), *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))]
    if text[0].isalnum() and text[-1].isalnum() and len(text) <= LONGEST_SLUG:
        variants.append(slug_of(text))
    spellings = sorted({fold(variant) for variant in variants})
    return Forgotten((mark_for(spellings, known),), tuple({max(one.split(" "), key=len) for one in spellings}))


class Redactor:
    """The `Edits` of hub/rewriting.py. With `watch`, it also collects what it replaces."""

    def __init__(self, forgotten: Forgotten, *, watch: bool = False) -> None:
        self.forgotten, self._watch = forgotten, watch
        self._found: list[Occurrence] = []
        self.is_in_layout = False
        self.binary_files: set[str] = set()  # that have the text, and would be damaged by replacing it

    def take_found(self) -> list[Occurrence]:
        found, self._found = self._found, []
        return found

    def text(self, text: str, kept: re.Pattern[str] = LAYOUT) -> str:
        on_found = self._note if self._watch else None
        return self.forgotten.redact(text, kept, is_name=kept is not LAYOUT, on_found=on_found)

    def name(self, name: str) -> str:
        return self.text(name, IN_NAMES)

    def path(self, path: str) -> str:
        """Of a file in the hub."""
        top, slash, rest = path.partition("/")
        return (
            path if top in WITHOUT_TEXT else (top if top in FIXED_NAMES else self.name(top)) + slash + self.name(rest)
        )

    def message(self, data: bytes) -> bytes:
        return os.fsencode(self.text(os.fsdecode(data), IN_MESSAGES))

    def contents(self, path: str, data: bytes) -> bytes:
        """In the file's own encoding, and with its own line ends."""
        if path.partition("/")[0] in WITHOUT_TEXT:
            return data
        for encoding, text in _readings(data):
            if "\0" in text and not path.lower().endswith((".md", ".log")):
                self.binary_files.update([path] if self.forgotten.redact(text) != text else [])
                continue
            text = ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text) if path in SETTINGS else text
            if (new := self.text(text, IN_SETTINGS if path in SETTINGS else LAYOUT)) != text:
                new = keeping_title(decode(data), new) if path.startswith("checkpoints/") else new
                return new.encode(encoding, "surrogateescape")
        return data

    def _note(self, text: str, spans: list[Span], some_stay: bool) -> None:
        self.is_in_layout |= some_stay
        for start, end in spans:
            before = "…" + text[start - CONTEXT : start] if start > CONTEXT else text[:start]
            after = text[end : end + CONTEXT] + ("…" if end + CONTEXT < len(text) else "")
            parts = before.rpartition("\n")[2].lstrip(), text[start:end], after.partition("\n")[0].rstrip()
            self._found.append(Occurrence(*(part.encode(errors="replace").decode() for part in parts)))


def _readings(data: bytes) -> Iterator[tuple[str, str]]:
    """The file in each encoding that it may have, and that gives the same bytes back. A short file misleads chardet."""
    with suppress(UnicodeError):
        if b"\0" not in data[:2]:  # as in UTF-16 with no byte order mark
            text = data.decode()
            yield "utf-8", text
            return
    marked = wide_encoding(data)
    for encoding in (marked,) if marked else (guess_encoding(data), "utf-8", "cp1252", "gb18030"):
        with suppress(UnicodeError, LookupError):
            if (text := data.decode(encoding, "surrogateescape")).encode(encoding, "surrogateescape") == data:
                yield encoding, text
