"""The durable write that every commit of ours goes through."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import filelock
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import stamp, write_new, write_together
from memorydash.hub import contents
from memorydash.hub.branch import record_branch, require_settled
from memorydash.hub.discovery import git_folder
from memorydash.hub.git import WHOLE_HISTORY_TIMEOUT, Git, GitError, nul_separated, version_in
from memorydash.hub.guard import keep_guard
from memorydash.hub.journal import BranchMove, Journal, Step, journal_file, read_journal, write_journal
from memorydash.hub.ledger import read_ledger, write_ledger
from memorydash.hub.leftovers import clear_locks, clear_partial_objects, clearing_locks_if_killed
from memorydash.hub.lock import hub_lock, private_folder
from memorydash.hub.naming import is_our_key, key_of
from memorydash.hub.packing import note_written
from memorydash.hub.swap import ChangedMeanwhile, Swap, fingerprint, fingerprint_of, require_hub_path
from memorydash.presence import exists, is_folder, is_link, is_taken

__all__ = ["Change", "ChangedMeanwhile", "Writer", "locked", "writing"]

MANY_FILES = 100
# Git then writes one pack and waits for the disk once, not once for each file.
AS_ONE_PACK = {"core.bigFileThreshold": "1", "pack.compression": "1"}
OLDEST_GIT_FOR_ONE_PACK = (2, 38)  # git 2.34 would write a pack for each file


@dataclass(frozen=True)
class Change:
    path: Path
    data: bytes | None  # None removes the file
    before: bytes | None  # what the caller read there, which must still be there
    moved_from: Path | None = None

    @property
    def origin(self) -> Path:
        return self.moved_from or self.path


class Writer:
    def __init__(self, git: Git) -> None:
        self.git, self.hub = git, git.hub
        self.private = private_folder(git.hub)
        self._journal = journal_file(git.hub)
        self._swap = Swap(git.hub)

    def commit(
        self,
        message: str,
        changes: Collection[Change],
        *,
        also: Iterable[Path] = (),
        empty: bool = False,
        move: BranchMove | None = None,
        once_in_place: Callable[[], object] = lambda: None,
    ) -> None:
        """Make all the changes and commit them with `also`, or leave the files as they were.

        An outside write that shows only after the commit also raises ChangedMeanwhile. That file is then left
        as the other writer made it, and the rest stays committed.

        `once_in_place` is called when the files can be read, and before git has them."""
        with self.swapping() as swap:
            steps = list(map(self._step_of, changes))
            writes = [
                partial(write_new, swap.new_file(number), change.data, mode_of=change.origin)
                for number, change in enumerate(changes)
                if change.data is not None
            ]
            write_together(writes)
            self.carry_out(
                message, steps, also=map(self._name, also), empty=empty, move=move, once_in_place=once_in_place
            )
            swap.yield_to_others(steps)

    @contextmanager
    def swapping(self) -> Iterator[Swap]:
        """Within this, write each step's new file where the swap says, then call `carry_out`."""
        self._finish_or_undo()
        try:
            self._swap.open()
            yield self._swap
        finally:
            if not exists(self._journal):
                self._swap.close()

    def carry_out(
        self,
        message: str,
        steps: list[Step],
        *,
        also: Iterable[str] = (),
        empty: bool = False,
        move: BranchMove | None = None,
        once_in_place: Callable[[], object] = lambda: None,
    ) -> None:
        """Swap the files in, then commit them, or with `move` go to a commit that has them."""
        paths = sorted({*also, *(name for step in steps for name in (step.origin, step.path))})
        for name in paths:
            require_hub_path(self.hub, name)
        folders = {folder for step in steps for folder in Path(step.path).parents}
        new_folders = sorted(str(folder) for folder in folders if not is_folder(self.hub / folder))
        journal = Journal(message=message, paths=paths, steps=steps, new_folders=new_folders, move=move)
        index_before, is_staged = self._index_version(), False
        try:
            with clearing_locks_if_killed(self.hub):
                write_journal(self.hub, journal)
                self._swap.apply(steps)
                once_in_place()
                self._update_index(journal)
                is_staged = True
                self._update_branch(journal, empty=empty)
        except Refusal, OSError:
            # Should git fail here too, the journal stays and the next writer finishes or undoes the write.
            if not (is_staged and self._is_on_the_branch(journal)):
                self._undo(journal, index_changed=is_staged or self._index_version() != index_before)
                raise
        self._journal.unlink()
        note_written(self.hub)

    def recover(self) -> None:
        """Clear what a killed writer left behind."""
        killed = exists(self._journal)
        clear_locks(self.hub, ours_since=self._journal.stat().st_mtime if killed else float("inf"))
        if killed:
            clear_partial_objects(self.hub)
            for path in self.private.glob(".memorydash-*.tmp"):
                path.unlink()
        self._finish_or_undo()

    def _is_on_the_branch(self, journal: Journal) -> bool:
        """Git may be stopped after it has moved the branch. To undo the files then would look like a deletion."""
        if move := journal.move:
            return self.git.text("rev-parse", "HEAD") == move.new != move.old
        if not journal.paths or not self._staged().isdisjoint(journal.paths):
            return False
        self._stage(journal.paths)  # a person's `git reset` also leaves nothing staged
        return self._staged().isdisjoint(journal.paths)

    def _index_version(self) -> tuple[int, ...] | None:
        """Git may be stopped after it has replaced its index."""
        return (now := stamp(git_folder(self.hub) / "index")) and now[:3]

    def _undo(self, journal: Journal, *, index_changed: bool) -> None:
        self._swap.undo(journal.steps, journal.new_folders)
        clear_partial_objects(self.hub)
        if index_changed:
            self._restore_index(journal)
        self._journal.unlink(missing_ok=True)

    def _finish_or_undo(self) -> None:
        """Undo a write that had swapped in only some of its files, and finish one that had swapped in all."""
        if exists(self._journal):
            if journal := read_journal(self.hub):
                if self._swap.is_partial:
                    self._swap.undo(journal.steps, journal.new_folders)
                    self._restore_index(journal)
                elif journal.move and self.git.text("rev-parse", "HEAD") == journal.move.old:
                    self._update_index(journal)
                    self._update_branch(journal)
                elif not journal.move or self.git.text("rev-parse", "HEAD") != journal.move.new:
                    self._note_deleted_since(journal)
                    self._stage(journal.paths)
                    self._commit(journal.message, journal.paths)
            self._journal.unlink()
        self._swap.close()

    def _note_deleted_since(self, journal: Journal) -> None:
        """Git never sees a new session that was deleted before its commit, so only its ledger can keep it deleted."""
        for step in journal.steps:
            is_gone = step.after and not is_taken(self.hub / step.path)
            if is_gone and is_our_key(key := key_of(os.path.basename(step.path))):
                with suppress(Refusal):  # a damaged ledger stops that session's saves, and need not stop the others'
                    ledger = read_ledger(self.hub, key)
                    write_ledger(self.hub, key, ledger.updated(path=ledger.path or step.path))

    def _step_of(self, change: Change) -> Step:
        origin = change.origin
        if len(change.data or b"") > contents.LARGEST_FILE:
            message = _(
                "%s would be over 320 MiB and could not be read again, so it stays as last saved. "
                "Save a summary in its place, or go on in a new session."
            )
            raise Refusal(message % origin.name, 413)
        before = fingerprint_of(change.before)
        if is_link(origin) and fingerprint(origin.resolve()) == before:
            before = fingerprint(origin)
        moved_from = self._name(change.moved_from) if change.moved_from else None
        return Step(
            path=self._name(change.path), moved_from=moved_from, before=before, after=fingerprint_of(change.data)
        )

    def _name(self, path: Path) -> str:
        return str(path.relative_to(self.hub))

    def _update_index(self, journal: Journal) -> None:
        if journal.move:
            self.git.run("read-tree", "--reset", journal.move.new)
            return
        try:
            self._stage(journal.paths)
        except GitError:
            self._swap.yield_to_others(journal.steps)  # git fails on a file that shrinks as it reads
            raise

    def _restore_index(self, journal: Journal) -> None:
        if journal.move:  # whose steps may include files that git does not track
            self.git.run("read-tree", "--reset", "HEAD")
        else:
            self._stage(journal.paths)

    def _update_branch(self, journal: Journal, *, empty: bool = False) -> None:
        if move := journal.move:
            if move.keep_old_as:
                self.git.run("update-ref", move.keep_old_as, move.old)
            self.git.run("update-ref", "-m", journal.message, "HEAD", move.new, move.old)
        else:
            self._commit(journal.message, journal.paths, empty=empty)

    def _stage(self, paths: list[str]) -> None:
        git = self.git
        if len(paths) >= MANY_FILES:
            can_pack = version_in(git.text("--version")) >= OLDEST_GIT_FOR_ONE_PACK
            git = Git(self.hub, max(git.timeout, WHOLE_HISTORY_TIMEOUT), AS_ONE_PACK if can_pack else {})
        # Unlike `git add`, this heeds no ignore rule and scans no other file.
        git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=nul_separated(paths))

    def _staged(self) -> set[str]:
        listing = self.git.run("diff", "--cached", "--name-only", "--no-renames", "--no-ext-diff", "-z")
        return set(os.fsdecode(listing).split("\0")[:-1])

    def _commit(self, message: str, paths: list[str], *, empty: bool = False) -> None:
        git, staged = self.git, self._staged()
        ours = staged.intersection(paths)
        if ours or empty:
            # --only doubles the time on a large hub, so it is for when the user has staged something.
            only = [] if ours == staged else ["--only", "--pathspec-from-file=-", "--pathspec-file-nul"]
            commit = ["commit", "--quiet", "--allow-empty", "--untracked-files=no", f"--message={message}"]
            git.run(*commit, *only, stdin=nul_separated(f":(literal){path}" for path in ours))


@contextmanager
def locked(hub: Path, timeout: float) -> Iterator[None]:
    try:
        with hub_lock(hub, timeout):
            yield
    except filelock.Timeout:
        raise Refusal(_("Another save is still writing to this hub. Try again."), 503) from None


@contextmanager
def writing(hub: Path, timeout: float) -> Iterator[Writer]:
    """Hold the hub's lock, from the first read that a change rests on until its commit."""
    with locked(hub, timeout), clearing_locks_if_killed(hub):
        writer = Writer(Git(hub, timeout))
        branch = require_settled(writer.git)
        writer.recover()
        record_branch(writer.git, branch)
        keep_guard(writer.git)
        yield writer
