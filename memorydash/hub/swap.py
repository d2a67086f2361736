"""Replaces several of a hub's files, all or none.

The new files are written in full beforehand and the old ones are kept, so the change and its undoing are both
only renames, which a full disk does not cut short."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import flush
from memorydash.hub.journal import Step, is_hub_path
from memorydash.hub.lock import private_folder
from memorydash.presence import exists, is_folder, is_link, is_taken

FOLDER = "folder"  # as a fingerprint


class ChangedMeanwhile(Refusal):
    """Something that does not take our lock, such as an editor, wrote after we read."""

    @classmethod
    def at(cls, name: str) -> ChangedMeanwhile:
        return cls(_("%s changed while it was being saved. Try again.") % os.path.basename(name), 503)


def fingerprint_of(data: bytes | None) -> str | None:
    return None if data is None else hashlib.sha256(data).hexdigest()


def fingerprint(path: Path) -> str | None:
    """What is at the path, links not followed. None if nothing is."""
    if is_link(path):
        return f"link to {os.readlink(path)}"
    try:
        return fingerprint_of(path.read_bytes())
    except FileNotFoundError, NotADirectoryError:
        return None
    except IsADirectoryError:
        return FOLDER


def require_hub_path(hub: Path, name: str) -> None:
    if not is_hub_path(hub, name):
        raise Refusal(_("%s is outside the hub, and is not written.") % (hub / name), 409)


class Swap:
    """All its state is on disk, so a new one can undo what a killed one began."""

    def __init__(self, hub: Path) -> None:
        self.hub = hub
        self.folder = private_folder(hub) / "swap"
        # One empty file, which has the first name while only some of the steps may hold.
        self._partial, self._whole = self.folder / "partial", self.folder / "whole"

    def open(self) -> None:
        self.folder.mkdir()
        self._partial.touch()

    def close(self) -> None:
        if exists(self.folder):
            self._partial.unlink(missing_ok=True)  # first, since a missing new file counts as swapped in
            shutil.rmtree(self.folder)

    @property
    def is_partial(self) -> bool:
        return exists(self._partial)

    def new_file(self, number: int) -> Path:
        """Where the file for the step with this number waits."""
        return self.folder / f"{number}.new"

    def apply(self, steps: Sequence[Step]) -> None:
        for number, step in enumerate(steps):
            self._apply(number, step)
        for folder in {(self.hub / name).parent for step in steps for name in (step.path, step.origin)}:
            flush(folder)
        self._partial.rename(self._whole)

    def undo(self, steps: Sequence[Step], new_folders: Sequence[str]) -> None:
        """Safe to repeat. A file that someone has changed since stays as they left it."""
        if exists(self._whole):
            self._whole.rename(self._partial)
        for number, step in reversed(list(enumerate(steps))):
            if not is_taken(self.new_file(number)) and is_hub_path(self.hub, step.path):
                self._undo(number, step, new_folders)
        self._remove_if_empty(new_folders)

    def yield_to_others(self, steps: Sequence[Step]) -> None:
        """After `apply`: if someone else wrote meanwhile, leave their version in place and say so."""
        changed = []
        ours = {name: step.after if name == step.path else None for step in steps for name in (step.origin, step.path)}
        for name, expected in ours.items():
            if fingerprint(self.hub / name) not in (expected, FOLDER):
                changed.append(name)
        for number, step in enumerate(steps):
            # They opened the file before we replaced it, so they wrote to the one that we keep.
            if step.path not in changed and fingerprint(self._old_file(number)) != step.before:
                os.replace(self._old_file(number), self.hub / step.path)
                changed.append(step.path)
        if changed:
            raise ChangedMeanwhile.at(changed[0])

    def _old_file(self, number: int) -> Path:
        return self.folder / f"{number}.old"

    def _apply(self, number: int, step: Step) -> None:
        """At each instant there is one whole file: its text is replaced first, then its name."""
        path, origin, old = self.hub / step.path, self.hub / step.origin, self._old_file(number)
        require_hub_path(self.hub, step.path)  # an earlier step may have put a link in the way
        path.parent.mkdir(parents=True, exist_ok=True)
        if (step.moved_from and is_taken(path)) or fingerprint(origin) != step.before:
            raise ChangedMeanwhile.at(step.origin)
        if step.after is None:
            origin.rename(old)
        else:
            if step.before:
                _keep(origin, old)
            os.replace(self.new_file(number), origin)
        if fingerprint(old) != step.before:
            raise ChangedMeanwhile.at(step.origin)
        if step.moved_from:
            origin.rename(path)

    def _undo(self, number: int, step: Step, new_folders: Sequence[str]) -> None:
        path, origin, old = self.hub / step.path, self.hub / step.origin, self._old_file(number)
        if step.moved_from and is_taken(path):
            if not is_taken(origin):
                path.rename(origin)
            elif fingerprint(path) == step.after:
                path.unlink()
        if step.before and not is_taken(old):
            return  # not done yet, or undone already
        if is_folder(origin):  # it took the place of a file that this step removed
            self._remove_if_empty(new_folders)
        if fingerprint(origin) == step.after:
            if step.before:
                os.replace(old, origin)
            else:
                origin.unlink(missing_ok=True)

    def _remove_if_empty(self, folders: Sequence[str]) -> None:
        """mh would take an empty folder for a checkpoint."""
        for name in sorted(folders, reverse=True):
            with suppress(OSError):
                (self.hub / name).rmdir()


def _keep(path: Path, kept: Path) -> None:
    """As a second name for the same file, so that we see what is written through a handle that is still open."""
    try:
        os.link(path, kept, follow_symlinks=False)
    except OSError:  # FAT and some shared folders have no hard links
        shutil.copy2(path, kept, follow_symlinks=False)
