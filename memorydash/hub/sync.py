"""Exchanges commits with the hub's remote, without publishing text that was deleted first."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import stays_inside
from memorydash.hub.branch import hub_branch
from memorydash.hub.catalog import Checkpoint, read_catalog
from memorydash.hub.checkout import check_out, require_committed
from memorydash.hub.git import Git, GitError
from memorydash.hub.journal import BranchMove
from memorydash.hub.structure import set_current
from memorydash.hub.writer import Writer, writing

UNKNOWN_OPTION = 129  # git's exit code


@dataclass(frozen=True)
class Divergence:
    """Against the remote as last fetched."""

    branch: str
    ahead: int
    behind: int


def divergence(git: Git) -> Divergence | None:
    """None where the hub has no remote."""
    if not _has_remote(git):
        return None
    branch = hub_branch(git)
    local, remote = f"refs/heads/{branch}", _remote_tip(git, branch)
    if not remote:
        return Divergence(branch, int(git.text("rev-list", "--count", local)), 0)
    ahead, behind = git.text("rev-list", "--left-right", "--count", f"{local}...{remote}").split()
    return Divergence(branch, int(ahead), int(behind))


def is_published(git: Git, path: str) -> bool:
    """Git follows a file by its name, and would lose a teammate's deletion or skip across a rename."""
    if not _has_remote(git) or not (remote := _remote_tip(git, hub_branch(git))):
        return False
    return bool(git.text("ls-tree", "--name-only", remote, "--", path))


def fetch(git: Git) -> None:
    if not _has_remote(git):
        raise Refusal(_("This hub has no remote named origin."), 409)
    git.run("fetch", "--quiet", "--prune", "--no-tags", "origin", "+refs/heads/*:refs/remotes/origin/*")


def sync(
    hub: Path,
    timeout: float,
    before_folding: Callable[[Writer, str | None], None] | None = None,
    stand_ins: Callable[[Git, str, str | None], tuple[str, str | None]] | None = None,
) -> None:
    """Fold the unpushed commits into one on top of the remote's, and push that. `before_folding` is given the
    remote's newest commit, and may commit what must outlast the fold. `stand_ins` gives two commits to merge
    in place of ours and the remote's."""
    git = Git(hub, timeout)
    fetch(git)
    with writing(hub, timeout) as writer:
        require_committed(git)
        remote = _remote_tip(git, branch := hub_branch(writer.git))
        if before_folding:
            before_folding(writer, remote)
        if (local := git.text("rev-parse", "HEAD")) == remote:
            return
        ours, theirs = stand_ins(git, local, remote) if stand_ins else (local, remote)
        tree = _merge(git, ours, theirs) if theirs else git.text("rev-parse", f"{ours}^{{tree}}")
        if remote and tree == git.text("rev-parse", f"{remote}^{{tree}}"):
            folded = remote
        else:
            folded = git.text("commit-tree", tree, *(["-p", remote] if remote else []), "-m", "sync: memory")
        is_rewritten = not remote or git.text("rev-list", "--max-count=1", f"{remote}..{local}")
        backup = f"refs/memorydash/before-sync/{time.time_ns()}" if is_rewritten else None
        current = read_catalog(hub).current
        check_out(writer, "sync", BranchMove(old=local, new=folded, keep_old_as=backup))
        if current:
            _keep_current(writer, current)
    if folded != remote:
        git.run("push", "--quiet", "--no-follow-tags", "--no-signed", "origin", f"{folded}:refs/heads/{branch}")
        git.run("update-ref", f"refs/remotes/origin/{branch}", folded)


def _keep_current(writer: Writer, current: Checkpoint) -> None:
    """A teammate may have renamed it, or emptied it, and git removes an empty folder."""
    same = [c for c in read_catalog(writer.hub).checkpoints if c.created == current.created]
    if not same and stays_inside(current.path, writer.hub):
        Path(current.path).mkdir(parents=True, exist_ok=True)
    elif same and current.name not in (checkpoint.name for checkpoint in same):
        set_current(writer, same[0].name)


def _merge(git: Git, local: str, remote: str) -> str:
    """The merged tree, worked out without touching the hub's files."""
    options = ["--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z"]
    try:
        return git.text("merge-tree", *options, local, remote).rstrip("\0")
    except GitError as error:
        if error.code == UNKNOWN_OPTION:
            raise Refusal(_("Sync needs git 2.38 or later. %s") % error, 503) from error
        if error.code != 1 or not error.output:
            raise
        files = ", ".join(dict.fromkeys(filter(None, error.output.split("\0")[1:])))
        message = _(
            "Both sides changed %(files)s. The hub is as it was. "
            "Resolve the conflict with git -C %(hub)s pull --no-rebase origin %(branch)s, then sync again."
        )
        raise Refusal(message % {"files": files, "hub": git.hub, "branch": hub_branch(git)}, 409) from error


def _has_remote(git: Git) -> bool:
    return "remote.origin.url" in git.config


def _remote_tip(git: Git, branch: str) -> str | None:
    with suppress(GitError):
        return git.text("rev-parse", "--verify", "--quiet", f"refs/remotes/origin/{branch}")
    return None
