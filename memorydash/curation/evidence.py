"""Decides, from a file's revisions, which changes were a person's.

Missing is not deleted. A full disk can cut a file short, an editor can write back an old buffer, and mh
commits either along with whatever it does next. None of those means that a person deleted the missing text.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from memorydash.dialog.marks import Progress, read_progress
from memorydash.hub.document import Document
from memorydash.hub.history import Revision

REVISIONS_WEIGHED = 50
DISK_BLOCK = 4096
SENTENCE_ENDS = tuple(end.encode() for end in (". ", "! ", "? ", "。", "！", "？"))


@dataclass(frozen=True)
class OldBuffer:
    """An earlier version that was written back, perhaps with edits."""

    opened: Document | None  # None if git no longer has it
    written: Document

    def changed_by(self, change: Callable[[str], str]) -> OldBuffer:
        return OldBuffer(self.opened and self.opened.changed_by(change), self.written.changed_by(change))


@dataclass(frozen=True)
class Evidence:
    document: Document  # the newest version that can be trusted
    progress: Progress | None  # beyond the document's own if a person has undone a save
    old_buffer: OldBuffer | None = None
    steps: tuple[Document, ...] = ()  # the trusted versions that led to it, oldest first

    @classmethod
    def of(cls, document: Document) -> Evidence:
        return cls(document, read_progress(document.source))


def weigh(revisions: Sequence[Revision]) -> Evidence:
    """Replays what has happened to the file since our last save. `revisions` is newest first."""
    recent = revisions[:REVISIONS_WEIGHED]
    start = next((number for number, revision in enumerate(recent) if revision.is_our_save), len(recent) - 1)
    trusted, evidence = recent[start], Evidence.of(recent[start].document)
    doubted: list[Revision] = []
    for number in reversed(range(start)):
        revision = recent[number]
        if not revision.is_deliberate and _is_cut_short(revision.data, trusted.data):
            doubted.append(revision)
            continue
        earlier = [one for one in revisions[number + 1 : number + REVISIONS_WEIGHED] if one not in doubted]
        opened = trusted.document if revision.is_deliberate else _opened_from(revision, trusted, earlier, evidence)
        if opened is trusted.document:
            trusted, evidence = revision, _followed_by(evidence, revision.document)
        else:
            doubted.append(revision)
            evidence = replace(evidence, old_buffer=OldBuffer(opened, revision.document))
    return evidence


def summary_was_edited(revisions: Sequence[Revision], summary: str, hide: Callable[[str], str]) -> bool:
    """Whether the summary got these words from anything but a save of ours. Masking it since makes no difference."""

    def says_it(revision: Revision | None) -> bool:
        return revision is not None and hide(revision.document.lead) == hide(summary)

    changes = zip(revisions, [*revisions[1:], None], strict=False)
    return any(not revision.is_our_save and says_it(revision) and not says_it(before) for revision, before in changes)


def _followed_by(evidence: Evidence, document: Document) -> Evidence:
    progress = read_progress(document.source)
    # Undoing a summary deletes nothing, though the save that wrote it may also have added exchanges.
    summary_undone = evidence.document.summarised is not None and document.summarised is None
    reached = [progress] if summary_undone else [progress, evidence.progress]
    return Evidence(document, max(filter(None, reached), default=None), None, (*evidence.steps, evidence.document))


def _is_cut_short(data: bytes, whole: bytes) -> bool:
    """A disk stops at the end of a block. A person who deletes the end of a file stops after a line or a sentence."""
    if len(data) % DISK_BLOCK == 0:
        return not data.endswith(b"\n") or (whole.startswith(data) and data != whole)
    ends_in_mid_line = not data.endswith(b"\n") and whole[len(data) : len(data) + 1] not in (b"", b"\r", b"\n")
    ends_a_sentence = data.endswith(SENTENCE_ENDS) or whole[: len(data) + 1].endswith(SENTENCE_ENDS)
    return whole.startswith(data) and ends_in_mid_line and not (ends_a_sentence and b"\n## " in data)


def _opened_from(
    revision: Revision, trusted: Revision, earlier: Sequence[Revision], evidence: Evidence
) -> Document | None:
    """The version that this one was made from: of those that had got as far into the log, the most alike."""
    document = revision.document
    progress, latest = read_progress(document.source), read_progress(trusted.document.source)
    if not progress or not latest or progress > latest:
        return trusted.document
    if progress == latest and revision.edits_an_exchange and not evidence.old_buffer:
        return trusted.document
    not_older = takewhile(
        lambda one: (read_progress(one.document.source) or Progress()) >= progress, (trusted, *earlier)
    )
    peers = [one for one in not_older if one.document.source == document.source]
    # An editor leaves the preamble's count of exchanges as it was when the file was opened.
    peers = [one for one in peers if _preamble(one) == _preamble(revision)] or peers
    return min((one.document for one in peers), key=lambda version: _differences(version, document), default=None)


def _preamble(revision: Revision) -> list[bytes]:
    return revision.data.split(b"\n", 3)[:3]


def _differences(one: Document, other: Document) -> int:
    lengths = abs(len(one.exchanges) - len(other.exchanges))  # for exchanges that are alike
    return max(len(set(one.exchanges) ^ set(other.exchanges)), lengths) + (one.lead != other.lead)
