"""The durable write that every commit of ours goes through."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock
import psutil
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import stays_inside, sync_folder, write_atomically
from memorydash.hub.discovery import git_folder
from memorydash.hub.git import Git
from memorydash.hub.journal import Journal, journal_file, read_journal, write_journal
from memorydash.hub.lock import hub_lock, private_folder

ABANDONED_AFTER = 30  # seconds, for a git lock that was not ours


@dataclass(frozen=True)
class Change:
    path: Path
    data: bytes | None  # None removes the file
    before: bytes | None  # what the caller read there, which must still be there
    moved_from: Path | None = None


class ChangedMeanwhile(Refusal):
    """Something that does not take our lock, such as an editor, wrote after we read."""


class Writer:
    def __init__(self, git: Git) -> None:
        self.git, self.hub = git, git.hub
        self.private = private_folder(git.hub)
        self.journal = journal_file(git.hub)

    def commit(
        self, message: str, changes: Iterable[Change], *, also: Iterable[Path] = (), empty: bool = False
    ) -> None:
        """Make all the changes and commit them with `also`, or leave the files as they were."""
        changes = list(changes)
        touched = {*also, *(c.path for c in changes), *(c.moved_from for c in changes if c.moved_from)}
        paths = sorted(str(path.relative_to(self.hub)) for path in touched)
        undo: list[Change] = []
        with self.journalled(message, paths):
            try:
                for change in changes:
                    self._apply(change)
                    origin = change.moved_from or change.path
                    undo.append(Change(origin, change.before, change.data, change.moved_from and change.path))
                self._commit(message, paths, empty=empty)
            except (Refusal, OSError):
                for change in reversed(undo):
                    with suppress(Refusal, OSError):
                        self._apply(change)
                with suppress(Refusal, OSError):
                    self._stage(paths)
                raise

    @contextmanager
    def journalled(self, message: str, paths: list[str]) -> Iterator[None]:
        write_journal(self.hub, Journal(message=message, paths=paths))
        try:
            yield
        finally:
            self.journal.unlink(missing_ok=True)

    def recover(self) -> None:
        """Clear what a killed writer left behind, and commit what it had written."""
        data = git_folder(self.hub)
        if any((data / name).exists() for name in ("MERGE_HEAD", "rebase-merge", "rebase-apply")):
            raise Refusal(_("A git merge or rebase is under way in %s. Finish or abort it.") % self.hub, 503)
        killed = self.journal.exists()
        ours_since = self.journal.stat().st_mtime if killed else float("inf")
        locks = [*data.glob("*.lock"), *data.glob("refs/heads/**/*.lock")]
        with suppress(FileNotFoundError):  # its git has finished
            left = [p for p in locks if not time.time() - ABANDONED_AFTER < p.stat().st_mtime < ours_since]
            if left and not _git_is_running(self.hub):
                for path in left:
                    path.unlink()
        if killed:
            for path in self.private.glob(".memorydash-*.tmp"):
                path.unlink()
            if journal := read_journal(self.hub):
                self._commit(journal.message, journal.paths)
            self.journal.unlink()

    def _apply(self, change: Change) -> None:
        """At each instant there is one whole file: its text is replaced first, then its name."""
        origin = change.moved_from or change.path
        if not stays_inside(change.path.parent, self.hub):
            raise Refusal(_("%s is outside the hub, and is not written.") % change.path, 409)
        taken = change.moved_from and os.path.lexists(change.path)
        if taken or (origin.read_bytes() if origin.exists() else None) != change.before:
            raise ChangedMeanwhile(_("%s changed while it was being saved. Try again.") % origin.name, 503)
        if change.data is None:
            origin.unlink()
        elif change.data != change.before:
            write_atomically(origin, change.data, scratch=self.private)
        if change.moved_from:
            origin.rename(change.path)
            sync_folder(change.path.parent)

    def _stage(self, paths: list[str]) -> None:
        # Unlike `git add`, this heeds no ignore rule and scans no other file.
        self.git.run("update-index", "--add", "--remove", "-z", "--stdin", stdin=_nul(paths))

    def _commit(self, message: str, paths: list[str], *, empty: bool = False) -> None:
        git = self.git
        self._stage(paths)
        listing = git.run("diff", "--cached", "--name-only", "--no-renames", "--no-ext-diff", "-z")
        staged = set(os.fsdecode(listing).split("\0")[:-1])
        ours = staged.intersection(paths)
        if ours or empty:
            # --only doubles the time on a large hub, so it is for when the user has staged something.
            only = [] if ours == staged else ["--only", "--pathspec-from-file=-", "--pathspec-file-nul"]
            commit = ["commit", "--quiet", "--allow-empty", "--untracked-files=no", f"--message={message}"]
            git.run(*commit, *only, stdin=_nul(f":(literal){path}" for path in ours))


@contextmanager
def writing(hub: Path, timeout: float) -> Iterator[Writer]:
    """Hold the hub's lock, from the first read that a change rests on until its commit."""
    try:
        with hub_lock(hub, timeout):
            writer = Writer(Git(hub, timeout))
            writer.recover()
            yield writer
    except filelock.Timeout:
        raise Refusal(_("Another save is still writing to this hub. Try again."), 503) from None


def _nul(paths: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def _git_is_running(hub: Path) -> bool:
    processes = (process.info for process in psutil.process_iter(["name", "cwd"]))
    return any(p["name"] == "git" and p["cwd"] and Path(p["cwd"]).is_relative_to(hub) for p in processes)
