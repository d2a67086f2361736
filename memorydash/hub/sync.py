"""What the hub's remote has, as last fetched, and what it has ever had."""

import hashlib
import os
from dataclasses import dataclass

from memorydash.hub.address import repository_at, shown_address
from memorydash.hub.branch import hub_branch
from memorydash.hub.commits import commit_at, common_commit, fork_point
from memorydash.hub.git import Git
from memorydash.hub.remote import TRACKING, address_of
from memorydash.hub.unsaved import unsaved_files

# The newest of our commits that the remote has ever had. Unlike git's own record, it outlasts a rewind there.
PUBLISHED = "refs/memorydash-sync/published"
# The files as a repair found them, where the remote had dropped commits that were then lost here too.
MAYBE_PUBLISHED = "refs/memorydash-sync/maybe-published"
PUBLISHED_TO = "memorydash.remote"  # a setting, with a digest of that remote's address


@dataclass(frozen=True)
class Divergence:
    address: str  # without its password
    branch: str
    ahead: int
    behind: int
    unsaved: int  # files that were written or changed by hand, and are in no commit

    @property
    def is_in_step(self) -> bool:
        return not (self.ahead or self.behind or self.unsaved)


def divergence(git: Git) -> Divergence | None:
    """None where the hub has no remote."""
    if not (address := address_of(git)):
        return None
    branch = hub_branch(git)
    local, remote = commit_at(git, f"refs/heads/{branch}"), remote_tip(git, branch)

    def count(tip: str | None, without: str | None) -> int:
        return int(git.text("rev-list", "--count", tip, *([f"^{without}"] if without else []))) if tip else 0

    counts = count(local, remote), count(remote, local), len(unsaved_files(git))
    return Divergence(shown_address(address), branch, *counts)


def is_published(git: Git, path: str) -> bool:
    """Git follows a file by its name, and would lose a teammate's deletion or skip across a rename."""
    if not address_of(git) or not (remote := remote_tip(git, hub_branch(git))):
        return False
    return bool(git.text("ls-tree", "--name-only", remote, "--", path))


def note_published(git: Git) -> None:
    """Call before a fetch or a change of address. What an earlier remote had says nothing about a new one."""
    digest = hashlib.sha256(os.fsencode(repository_at(address_of(git)))).hexdigest()[:8]
    if (known := git.setting(PUBLISHED_TO)) != digest:
        if known:
            forget_remote(git)
        git.configure(PUBLISHED_TO, digest)
    tracking, before = f"{TRACKING}/{hub_branch(git)}", commit_at(git, PUBLISHED)
    # The fork point is for a rewind that the person's own git has fetched.
    tips = [before, commit_at(git, tracking), fork_point(git, tracking)]
    if (newest := common_commit(git, "HEAD", *tips)) and newest != before:
        git.run("update-ref", PUBLISHED, newest)


def note_synced(git: Git) -> None:
    note_published(git)
    git.run("update-ref", "-d", MAYBE_PUBLISHED)


def forget_remote(git: Git) -> None:
    removals = git.run("for-each-ref", "--format=delete %(refname)", TRACKING, PUBLISHED, MAYBE_PUBLISHED)
    git.run("update-ref", "--no-deref", "--stdin", stdin=removals)


def remote_tip(git: Git, branch: str) -> str | None:
    return commit_at(git, f"{TRACKING}/{branch}")
