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
from memorydash.sharing.choices import Choices, Conflict
from memorydash.sharing.sessions import SessionMerge, was_edited
from memorydash.sharing.three_way import changed_one, merge_sets, merge_text


def merge_contents(
    place: Place, base: bytes | None, mine: bytes | None, theirs: bytes | None, choices: Choices
) -> bytes | None:
    """None stands for no file."""
    old, ours, others = (_session(place, data) for data in (base, mine, theirs))
    subject = (
        f"{title} ({'.'.join(place.checkpoint)})" if (left := ours or others) and (title := left.title) else place.id
    )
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
    keep = choices.ask(Conflict(storable(subject), _("The whole file"), _shown(mine), _shown(theirs), divisible))
    kept = [data for data in keep.of(mine, theirs) if data is not None]
    return "\n".join(map(decode, kept)).encode() if len(kept) > 1 else next(iter(kept), None)


def _session(place: Place, data: bytes | None) -> Document | None:
    document = parse(decode(data)) if data and place.checkpoint and place.file.endswith(".md") else None
    return document if document and document.source else None


def _merge_plain(base: bytes, mine: bytes, theirs: bytes) -> bytes | None:
    with suppress(UnicodeError):
        if b"\0" not in mine + theirs and (text := merge_text(base.decode(), mine.decode(), theirs.decode())):
            return text.encode()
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


def _shown(data: bytes | None) -> str | None:
    if data and b"\0" in data:
        return _("%(size)s bytes that are not text (%(digest)s)") % {"size": len(data), "digest": digest(data)}
    return None if data is None else decode(data)
