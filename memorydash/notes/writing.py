"""Writes changed text into a notes folder. An editor may be saving the same file at any moment."""

import os
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
from filelock import BaseFileLock, FileLock

from memorydash.errors import Refusal
from memorydash.files import decode, flush, write_new
from memorydash.notes.encoding import encode_like
from memorydash.notes.files import NoteFile, read_note

LARGEST_EDITED = 4 * 1024**2
ATTEMPTS, LOCK_TIMEOUT = 5, 30


@dataclass(frozen=True)
class Original:
    """A file as it was read before a change."""

    file: NoteFile
    data: bytes

    @classmethod
    def of(cls, file: NoteFile) -> Original:
        if file.escapes:
            raise Refusal(_("%s is outside the project, and is not written. Remove the link.") % file.path, 409)
        if problem := read_note(file, LARGEST_EDITED).problem:
            raise Refusal(problem, 409)
        return cls(file, _bytes_of(file))

    @cached_property
    def text(self) -> str:
        return decode(self.data)

    def encode(self, text: str) -> bytes:
        try:
            return encode_like(self.data, text)
        except UnicodeError:
            message = _("The encoding of %s cannot hold this text. Save that file as UTF-8, then try again.")
            raise Refusal(message % self.file.path, 409) from None


type Changes = Mapping[Original, str]  # each file's new text


def notes_lock() -> BaseFileLock:
    return FileLock(settings.STATE_DIR / "notes.lock", timeout=LOCK_TIMEOUT, poll_interval=0.005)


def change_notes[T](plan: Callable[[], tuple[Changes, T]]) -> T:
    """`plan` reads the files and says what they should hold. It runs again if one of them changed meanwhile."""
    with notes_lock():
        for _attempt in range(ATTEMPTS):
            changes, result = plan()
            if _write_if_unchanged({original: original.encode(text) for original, text in changes.items()}):
                return result
    raise Refusal(_("Another program keeps changing the notes, so nothing was written. Try again."), 503)


def _write_if_unchanged(changes: Mapping[Original, bytes]) -> bool:
    """All the slow work comes before the comparison, so that a full disk or an editor's save loses nothing."""
    staged: dict[Path, Path] = {}
    try:
        for original, data in changes.items():
            path = Path(original.file.path).resolve()
            if path.exists() and not os.access(path, os.W_OK):
                raise Refusal(_("%s is read-only. Make it writable, then try again.") % original.file.path, 409)
            path.parent.mkdir(parents=True, exist_ok=True)
            staged[path] = path.with_name(f".memorydash-{secrets.token_hex(8)}.tmp")
            write_new(staged[path], data, mode_of=path)
        if any(_bytes_of(original.file) != original.data for original in changes):
            return False
        for path, temporary in staged.items():
            os.replace(temporary, path)
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
    for folder in {path.parent for path in staged}:
        flush(folder)
    return True


def _bytes_of(file: NoteFile) -> bytes:
    try:
        return Path(file.path).read_bytes()
    except FileNotFoundError:
        return b""
