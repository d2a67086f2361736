"""Gives salvaged objects their refs again, and commits the hub's files where the latest history is lost."""

import os
import shutil
from bisect import bisect_left
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub.branch import SETTING, USUAL_BRANCHES
from memorydash.hub.git import GitError, nul_separated
from memorydash.hub.remote import TRACKING, address_of
from memorydash.hub.salvage import NewGit, former_tips, head_in
from memorydash.hub.sync import MAYBE_PUBLISHED, PUBLISHED
from memorydash.presence import is_file, is_folder, is_link

# Not every file, or an editor's backup of a session would publish what was deleted from it.
HUB_FILES = ("checkpoints/**/*.md", "deletions/*.json", "forgotten/*.json", "*.toml", "README.md", ".git[ia]*")
# Unlike mh's subjects, this one makes what the files lack count as a person's deletion; see hub/history.py.
SUBJECT = "repair: the files as they were found"
FETCHED = "refs/fetched"
PUBLISHED_COMPARED = 200


def head_of(git: NewGit, old: Path, refs: dict[str, str]) -> str:
    """Where HEAD is lost, or detached at a commit that is, the hub's own branch."""
    if (head := head_in(git.hub, old)).startswith("refs/") or git.is_whole(head):
        return head
    names = [f"refs/heads/{name}" for name in (git.setting(SETTING), *USUAL_BRANCHES) if name]
    return next((ref for ref in (*names, *refs) if ref in refs and ref.startswith("refs/heads/")), names[0])


def rebuild(git: NewGit, old: Path, refs: dict[str, str], head: str) -> bool:
    """Returns whether the branch has kept all of its history."""
    tips = list(dict.fromkeys(filter(None, [refs.get(head), *former_tips(old, head)])))
    tips = tips if head.startswith("refs/") else [head]
    files = _stage(git, _hub_files(git))  # which also brings back the objects of the latest commit
    is_kept = bool(tips) and git.is_whole(tips[0])
    published = [] if is_kept else _published(git, refs, head)
    base = tips[0] if is_kept else _newest_whole(git, tips, published, files)
    is_kept = bool(tips) and base == tips[0]
    tip = base if base and is_kept else _commit_files(git, base)

    kept = {ref: name for ref, name in refs.items() if ref != head and git.is_whole(name, trusting=tip)}
    is_lost = any(ref in refs and ref not in kept for ref in (PUBLISHED, MAYBE_PUBLISHED, _tracking(head)))
    if is_lost and not is_kept:  # so the remote no longer has it either
        kept[MAYBE_PUBLISHED] = tip
    kept |= {head: tip} if head.startswith("refs/") else {}
    git.run("update-ref", "--stdin", stdin=os.fsencode("".join(f"update {r} {n}\n" for r, n in kept.items())))
    (git.folder / "HEAD").write_bytes(os.fsencode(f"ref: {head}\n" if head.startswith("refs/") else f"{head}\n"))
    git.run("read-tree", tip)
    with suppress(GitError):  # it only spares the next save from reading every file
        git.run("update-index", "-q", "--refresh")
    (git.folder / "logs").mkdir(exist_ok=True)
    if is_folder(old / "logs") and is_kept:
        shutil.copytree(old / "logs", git.folder / "logs", dirs_exist_ok=True)
        git.run("reflog", "expire", "--all", "--stale-fix", "--expire=never", "--expire-unreachable=never")
    git.run("repack", "-a", "-d", "-n", "-q", "--window-memory=64m")
    git.run("prune", "--expire=now")
    return is_kept


def _published(git: NewGit, refs: dict[str, str], head: str) -> list[str]:
    """The remote's commits, newest first. A Sync that knew none of them would bring back what was deleted here."""
    if not address_of(git):
        return []
    known = [refs.get(_tracking(head)), *([refs[PUBLISHED]] if PUBLISHED in refs else [])]
    fetched = "" if all(map(git.is_whole, known)) else _fetch(git, head.removeprefix("refs/heads/"))
    tips = [tip for tip in known if tip and git.is_whole(tip)] or list(filter(None, [fetched]))
    return git.text("rev-list", *tips).split() if tips else []


def _tracking(head: str) -> str:
    return f"{TRACKING}/{head.removeprefix('refs/heads/')}"


def _fetch(git: NewGit, branch: str) -> str:
    try:
        git.run("fetch", "--quiet", "--no-tags", "--refmap=", "origin", f"+refs/heads/*:{FETCHED}/*")
    except Refusal as refusal:
        message = _(
            "The repair needs history from the remote, and nothing was changed. Try again once the remote can be "
            "reached. If it is gone for good, take its section out of %(config)s. %(cause)s"
        )
        raise Refusal(message % {"config": git.hub / ".git/config", "cause": refusal}, 503) from refusal
    tip = git.text("for-each-ref", "--format=%(objectname)", f"{FETCHED}/{branch}")
    for folder in (FETCHED, f"logs/{FETCHED}"):
        shutil.rmtree(git.folder / folder, ignore_errors=True)
    return tip


def _newest_whole(git: NewGit, tips: list[str], published: list[str], files: str) -> str | None:
    """Never one from before the last Sync."""
    shared = set(published)
    last_sync = next((number for number, tip in enumerate(tips) if tip in shared), None)
    if last_sync is None and published:
        return _most_like(git, published[:PUBLISHED_COMPARED], files)
    tips = tips if last_sync is None else tips[: last_sync + 1]
    number = bisect_left(tips, True, key=git.is_whole)  # what follows a damaged commit is damaged too
    return tips[number] if number < len(tips) else None


def _most_like(git: NewGit, commits: list[str], files: str) -> str:
    """Of equals the oldest, since a later one would make a teammate's work look undone here."""

    def differences(commit: str) -> int:
        return git.run("diff-tree", "-r", "-z", "--name-only", commit, files).count(b"\0")

    return min(reversed(commits), key=differences)


def _commit_files(git: NewGit, base: str | None) -> str:
    git.run("read-tree", base or "--empty")
    tracked = os.fsdecode(git.run("ls-files", "-z")).split("\0")[:-1]
    # One that a crash cut short stays uncommitted, for the next save to restore.
    tree = _stage(git, [name for name in {*tracked, *_hub_files(git)} if not _may_be_cut_short(git.hub / name)])
    return git.text("commit-tree", tree, *(["-p", base] if base else []), "-m", SUBJECT)


def _may_be_cut_short(path: Path) -> bool:
    return path.suffix == ".md" and is_file(path) and not path.read_bytes().endswith(b"\n")


def _hub_files(git: NewGit) -> list[str]:
    found = (path for pattern in HUB_FILES for path in git.hub.glob(pattern))
    return [str(path.relative_to(git.hub)) for path in found if is_file(path) and not is_link(path.parent)]


def _stage(git: NewGit, names: list[str]) -> str:
    """Returns the tree."""
    git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=nul_separated(sorted(names)))
    return git.text("write-tree")
