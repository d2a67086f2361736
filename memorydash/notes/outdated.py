"""What no longer holds, kept in a file beside the notes, and the passages that still say it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.notes.entries import Entry, wording
from memorydash.notes.files import LONG_TERM, NoteFile, beside, note_files, read_note
from memorydash.notes.statements import MOST, Statement, sentences_in, statement_of, terms_in
from memorydash.notes.writing import LARGEST_EDITED
from memorydash.search.cues import CHANGE, cues_in
from memorydash.search.terms import chunks_of
from memorydash.workspaces.workspace import Workspace

NAME = "outdated.txt"  # not Markdown, so that it is never given or recalled as a note
FORMAT = 1
HEADER = (
    f"What no longer holds (memorydash, format {FORMAT}).\n"
    "Earlier passages that say these things are marked as outdated. Delete a paragraph to end its marks.\n"
)
RECORD = re.compile(
    r"^When: (\d{4}-\d\d-\d\d \d\d:\d\d) *\nNo longer holds: (.+)\n(?:Removed note: (.+)\n)?Replaced by: (.+)$\n?",
    re.MULTILINE,
)
WORDIER = 5  # a sentence with this many times the words may hold them all by chance
TIME_IN_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:_(\d\d)(\d\d))?")


@dataclass(frozen=True)
class Replacement:
    when: str  # as 2026-03-14 09:30
    words: str  # that no longer hold
    removed: str  # the note that said so, if any, as its file had it
    added: str  # the note that replaces it, likewise

    @cached_property
    def new(self) -> Entry:
        return Entry.of(self.added)

    @property
    def date(self) -> str:
        return self.when[:10]

    @property
    def old_text(self) -> str:
        return Entry.of(self.removed).text or self.words

    @property
    def record(self) -> str:
        removed = f"Removed note: {self.removed}\n" if self.removed else ""
        return f"When: {self.when}\nNo longer holds: {self.words}\n{removed}Replaced by: {self.added}\n"

    @cached_property
    def old(self) -> list[Statement]:
        """A single word that served to pick out a note would match far more than the note said."""
        words = statement_of(self.words)
        of_note = [statement_of(sentence) for sentence in sentences_in(Entry.of(self.removed).text)]
        return [one for one in (words, *of_note) if len(one.terms) > 1] or [words]

    @cached_property
    def _new(self) -> Statement:
        return statement_of(self.new.text)

    def outdates(self, sentence: str) -> bool:
        said = statement_of(sentence)
        same = (old for old in self.old if old.is_said_by(said) and len(said.terms) <= WORDIER * len(old.terms))
        return any(not self._agrees(old, said, sentence) for old in same)

    def is_reinstated_by(self, note: str) -> bool:
        return self.outdates(note) and not _tells_of_a_change(note)

    def _agrees(self, old: Statement, said: Statement, sentence: str) -> bool:
        """Whether a sentence on the same subject takes the new side."""
        gained, lost = self._new.terms - old.terms, old.terms - self._new.terms
        if not (gained or lost):
            return bool(self._new.denied) == bool(old.denied)
        if lost and not lost & said.terms:
            return True
        has = gained & said.terms
        return bool(has) and (2 * len(has) > len(gained) or _tells_of_a_change(sentence))


def _tells_of_a_change(text: str) -> bool:
    return bool(cues_in(text, chunks_of(text)) & CHANGE)


@dataclass(frozen=True)
class Outdated:
    sentence: str
    replacement: Replacement


def outdated_in(text: str, name: str, replacements: Sequence[Replacement]) -> list[Outdated]:
    """`name` is that of the text's session or notes file, which tells when it was begun."""
    if not replacements or name.lower().endswith(f"/{LONG_TERM.lower()}"):  # what stands there holds
        return []
    found = TIME_IN_NAME.search(name.rpartition("/")[2])
    begun = f"{found[1]} {found[2] or '00'}:{found[3] or '00'}" if found else ""
    later = [one for one in replacements if begun <= one.when]
    terms = terms_in(text) if later else frozenset()
    marks = []
    for one in later:
        if any(len(old.terms & terms) >= MOST * len(old.terms) for old in one.old):
            sentence = next(filter(one.outdates, sentences_in(text)), "")
            marks += [Outdated(sentence, one)] if sentence else []
    return marks


def records_in(text: str) -> list[Replacement]:
    return [Replacement(*groups) for groups in RECORD.findall(text)]


def with_record(file: NoteFile, text: str, replacement: Replacement) -> str:
    if text.strip() and not text.startswith(HEADER.partition("\n")[0]):
        message = _("%s was not written by this version of memorydash. Upgrade, or move that file away.")
        raise Refusal(message % file.path, 409)
    return f"{(text.strip() or HEADER).rstrip()}\n\n{replacement.record}"


def without_records(text: str, undone: Sequence[Replacement]) -> str:
    kept = RECORD.sub(lambda found: "" if Replacement(*found.groups("")) in undone else found[0], text)
    return re.sub(r"\n{3,}", "\n\n", kept).rstrip() + "\n"


def replacements_in(workspace: Workspace) -> Sequence[Replacement]:
    """Newest first. Where a replacement was itself replaced, the last word stands in for it."""
    files = (beside(file, NAME) for file in note_files(workspace) if not file.daily)
    return _in_force("\n".join(read_note(file, LARGEST_EDITED).text for file in files))


@lru_cache(maxsize=8)
def _in_force(text: str) -> Sequence[Replacement]:
    last_word: dict[str, Replacement] = {}  # by the wording of the note that was removed
    found = []
    for one in sorted(records_in(text), key=lambda one: one.when)[::-1]:
        last, removed = last_word.get(wording(one.new.text), one), wording(Entry.of(one.removed).text)
        if last is one or not one.is_reinstated_by(last.new.text):
            found.append(replace(one, added=last.added, when=last.when))
        last_word[removed] = last
    return tuple(found)
