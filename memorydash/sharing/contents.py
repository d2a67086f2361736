"""Merges the contents of one file that both sides have changed."""

from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.dialog.marks import Progress, read_progress
from memorydash.files import decode
from memorydash.hub import deletions
from memorydash.hub.deletions import Deletions
from memorydash.hub.document import Document, parse, render
from memorydash.hub.layout import Place
from memorydash.hub.ledger import digest
from memorydash.hub.normalise import storable
from memorydash.hub.structure import FIRST_FILES
from memorydash.notes.encoding import wide_encoding
from memorydash.sharing.choices import Choices, Conflict
from memorydash.sharing.sessions import SessionMerge, was_edited
from memorydash.sharing.three_way import changed_one, merge_sets, merge_text


def merge_contents(
    place: Place, base: bytes | None, mine: bytes | None, theirs: bytes | None, choices: Choices
) -> bytes | None:
    """None stands for no file."""
    old, ours, others = (session_in(place, data) for data in (base, mine, theirs))
    left = ours or others
    subject = subject_of(place, left)
    if mine is None or theirs is None:
        if old and left and not was_edited(old, left):
            return None  # as in one hub: a session that goes on stays deleted
    elif ours and others:
        if merged := SessionMerge(subject, ours, others, choices).merged(old):
            return render(merged).encode()
    elif place.id.startswith(f"{deletions.FOLDER}/") and place.id.endswith(".json"):
        return _merge_marks(Path(place.id), base, mine, theirs)
    elif place.id == ".gitignore":
        rules = merge_sets(*(set((data or b"").splitlines()) for data in (base, mine, theirs)))
        return b"".join(rule + b"\n" for rule in dict.fromkeys((theirs + b"\n" + mine).splitlines()) if rule in rules)
    elif (text := _merge_plain(base or FIRST_FILES.get(place.id, b""), mine, theirs)) is not None:
        return text

    divisible = place.file.endswith((".md", ".txt")) and not (ours or others)
    keep = choices.ask(Conflict(subject, _("The whole file"), shown(mine), shown(theirs), divisible))
    kept = [data for data in keep.of(mine, theirs) if data is not None]
    return "\n".join(map(decode, kept)).encode() if len(kept) > 1 else next(iter(kept), None)


def session_in(place: Place, data: bytes | None) -> Document | None:
    document = parse(decode(data)) if data and place.checkpoint and place.file.endswith(".md") else None
    return document if document and document.source else None


def subject_of(place: Place, session: Document | None) -> str:
    """What a conflict calls the file."""
    return storable(f"{session.title} ({'.'.join(place.checkpoint)})" if session and session.title else place.id)


def _merge_plain(*versions: bytes) -> bytes | None:
    """In UTF-8. An encoding that could only be guessed is not made permanent."""
    with suppress(UnicodeError):
        texts = [data.decode(wide_encoding(data) or "utf-8").removeprefix("\ufeff") for data in versions]
        if "\0" not in "".join(texts) and (text := merge_text(*(text.replace("\r\n", "\n") for text in texts))):
            return text.replace("\n", "\r\n" if changed_one(*("\r\n" in text for text in texts)) else "\n").encode()
    return None


def _merge_marks(path: Path, *versions: bytes | None) -> bytes:
    base, mine, theirs = (Deletions.parse(data, path) if data else Deletions() for data in versions)
    merged = Deletions(
        source=max(mine.source, theirs.source, key=lambda source: read_progress(source) or Progress()),
        session_deleted=changed_one(base.session_deleted, mine.session_deleted, theirs.session_deleted),
        was_curated=mine.was_curated or theirs.was_curated,
        left_out=sorted(merge_sets(set(base.left_out), set(mine.left_out), set(theirs.left_out))),
        cut=sorted(merge_sets(set(base.cut), set(mine.cut), set(theirs.cut))),
    )
    return merged.as_bytes() + b"\n"


def shown(data: bytes | None) -> str | None:
    if data and b"\0" in data and not wide_encoding(data):
        return _("%(size)s bytes that are not text (%(digest)s)") % {"size": len(data), "digest": digest(data)}
    return None if data is None else decode(data)
