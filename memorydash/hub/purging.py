"""Puts a rewritten history in the old one's place, and then destroys the old one.

Every step leaves git whole and can be repeated, since rewriting a rewritten commit changes nothing."""

import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import write_atomically
from memorydash.hub.discovery import git_folder
from memorydash.hub.git import Git, GitError
from memorydash.hub.journal import BranchMove, journal_file
from memorydash.hub.leftovers import PARTIAL_OBJECTS, is_being_packed
from memorydash.hub.lock import private_folder
from memorydash.hub.objects import objects_of
from memorydash.hub.rewriting import Edits, Rewriter
from memorydash.hub.writer import Change, Writer
from memorydash.presence import exists, files_under, is_folder

REFLOG_LINE = re.compile(rb"^([0-9a-f]{40,}) ([0-9a-f]{40,}) (.*?)( \d+ [+-]\d+)(\t.*|)$", re.MULTILINE)
# Git needs none of these. They hold old text, or name objects that will be gone.
SCRAPS = (
    *("*_HEAD", "*MSG", "AUTO_MERGE", "MERGE_RR", "rr-cache", "lost-found", "gc.log", "info/refs", "index.stash.*"),
    *("objects/info/commit-graph*", "objects/pack/*.keep", "memorydash/.memorydash-*.tmp"),
)
UNSUITABLE = {
    "reftable": "refs migrate --ref-format=files",
    "shallow": "fetch --unshallow",
    "worktrees/*": "worktree remove FOLDER",
    "objects/pack/*.promisor": "fetch --refetch --no-filter",
}
ATTEMPTS = 3


@dataclass(frozen=True)
class Rewritten:
    refs: dict[str, str]  # as they are now
    branch: str
    staged: str  # the index, as a tree
    new_ids: dict[str, str]
    replaced: set[str]

    @property
    def was_published(self) -> bool:
        return any(self.new_ids[name] != name for ref, name in self.refs.items() if ref.startswith("refs/remotes/"))


def rewrite_everything(git: Git, edits: Edits, *, dry_run: bool) -> Rewritten:
    """All that a ref, a reflog or the index reaches."""
    for pattern, remedy in UNSUITABLE.items():
        if found := next(git_folder(git.hub).glob(pattern), None):
            message = _("The hub's history cannot be rewritten while it has %(file)s. First: git -C %(hub)s %(remedy)s")
            raise Refusal(message % {"file": found, "hub": git.hub, "remedy": remedy}, 409)
    rows = os.fsdecode(git.run("for-each-ref", "--format=%(refname) %(objectname) %(symref)")).splitlines()
    refs = {ref: name for ref, name, target in (row.split(" ") for row in rows) if not target}
    logged = {
        name.decode() for log in _reflogs(git) for row in REFLOG_LINE.findall(log.read_bytes()) for name in row[:2]
    }
    with _locks_ours(git):
        branch, staged = git.text("symbolic-ref", "HEAD"), git.text("write-tree")
    with objects_of(git, dry_run=dry_run) as objects:
        rewriter = Rewriter(objects, edits)
        rewriter.rewrite([*refs.values(), *_existing(git, logged), staged])
    return Rewritten(refs, branch, staged, rewriter.new_ids, rewriter.replaced)


def switch_branch(
    writer: Writer, rewritten: Rewritten, edits: Edits, changes: list[Change], message: str, added: dict[str, bytes]
) -> None:
    """The branch moves together with the files, by the journal. `added` is committed on top of it."""
    git, old = writer.git, rewritten.refs[rewritten.branch]
    new = rewritten.new_ids[old]
    if (tree := _tree_with(writer, new, added)) != git.text("rev-parse", f"{new}^{{tree}}"):
        with objects_of(git) as objects:
            rewriter = Rewriter(objects, edits)  # for the author's name
            rewriter.new_ids[tree] = tree
            new = rewriter.rewrite_one(git.text("commit-tree", tree, "-p", new, "-m", message))
    staged = _tree_with(writer, rewritten.new_ids[rewritten.staged], added)
    writer.commit(message, changes, move=BranchMove(old=old, new=new))
    with _locks_ours(git):
        git.run("read-tree", staged)
        git.run("update-index", "-q", "--refresh")  # or the next save would read every file


def switch_other_refs(git: Git, rewritten: Rewritten, edits: Edits) -> None:
    with _locks_ours(git):
        _move_other_refs(git, rewritten, edits)

    def rewritten_line(line: re.Match[bytes]) -> bytes:
        ids = (rewritten.new_ids.get(name.decode(), name.decode()).encode() for name in line.group(1, 2))
        return b" ".join([*ids, edits.message(line[3])]) + line[4] + edits.message(line[5])

    for log in _reflogs(git):  # kept, since they are the list of stashes and tell which saves were ever on the branch
        write_atomically(log, REFLOG_LINE.sub(rewritten_line, log.read_bytes()), scratch=private_folder(git.hub))


def destroy_unreachable(git: Git, replaced: set[str]) -> None:
    """Packing in the background takes no lock, and may copy an old object into a new pack meanwhile."""
    for attempts_left in reversed(range(ATTEMPTS)):
        _wait_for_packing(git)
        for path in [path for pattern in (*SCRAPS, *PARTIAL_OBJECTS) for path in git_folder(git.hub).glob(pattern)]:
            shutil.rmtree(path) if is_folder(path) else path.unlink(missing_ok=True)
        try:
            git.run("repack", "-a", "-d", "-f", "-n", "-q", "--window=4", "--window-memory=64m")
            git.run("prune", "--expire=now")
        except GitError:
            if not attempts_left:
                raise
            continue
        _wait_for_packing(git)
        for pack in git_folder(git.hub).glob("objects/pack/*.pack"):
            if not exists(pack.with_suffix(".idx")):  # git was killed between the two, and no longer sees it
                pack.unlink()
        if not _existing(git, replaced):
            return
    raise Refusal(_("Git still has old versions with the text. Close what else uses the hub, then forget again."), 503)


@contextmanager
def _locks_ours(git: Git) -> Iterator[None]:
    """After a kill, an empty journal tells the next writer that it may clear git's locks at once."""
    journal_file(git.hub).touch()
    try:
        yield
    finally:
        journal_file(git.hub).unlink()


def _move_other_refs(git: Git, rewritten: Rewritten, edits: Edits) -> None:
    if not exists(git_folder(git.hub) / "packed-refs.lock"):
        (git_folder(git.hub) / "packed-refs.new").unlink(missing_ok=True)  # a killed git's, which stops every later one
    moves, removals = [], []
    for ref, old in rewritten.refs.items():
        new, (kind, name) = rewritten.new_ids[old], re.findall(r"(refs/(?:heads|tags)/|)(.*)", ref)[0]
        renamed = kind + os.fsdecode(edits.message(os.fsencode(name))) if kind else ref
        if ref == rewritten.branch:
            continue
        if renamed != ref:
            moves.append(f"update {renamed} {new}\n")
            removals.append(f"delete {ref} {old}\n")
        elif ref == "refs/stash":  # update-ref would list it twice
            write_atomically(git_folder(git.hub) / ref, f"{new}\n".encode(), scratch=private_folder(git.hub))
        elif new != old:
            moves.append(f"update {ref} {new} {old}\n")
    for lines in (moves, removals):
        git.run("update-ref", "--stdin", stdin=os.fsencode("".join(lines)))
    git.run("pack-refs", "--all")  # or the packed refs would go on naming old commits


def _tree_with(writer: Writer, tree: str, added: dict[str, bytes]) -> str:
    git = writer.git
    with writer.swapping() as swap:
        index = swap.folder / "index"
        git.run("read-tree", tree, index=index)
        for path, data in added.items():
            blob = git.text("hash-object", "-w", "--stdin", stdin=data)
            git.run("update-index", "--add", "--cacheinfo", f"100644,{blob},{path}", index=index)
        return git.run("write-tree", index=index).decode().strip()


def _reflogs(git: Git) -> list[Path]:
    return [path for path in files_under(git_folder(git.hub) / "logs") if path.suffix != ".lock"]


def _existing(git: Git, names: Iterable[str]) -> list[str]:
    rows = git.text("cat-file", "--batch-check=%(objectname)", stdin="".join(f"{name}\n" for name in names).encode())
    return [row for row in rows.splitlines() if not row.endswith("missing")]


def _wait_for_packing(git: Git) -> None:
    give_up = time.monotonic() + git.timeout
    while is_being_packed(git.hub):
        if time.monotonic() > give_up:
            raise Refusal(_("Git is still packing this hub. Forget again when it has finished."), 503)
        time.sleep(0.05)
