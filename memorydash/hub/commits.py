"""Finds commits, and how they descend from each other."""

from contextlib import suppress

from memorydash.hub.git import Git, GitError


def commit_at(git: Git, ref: str) -> str | None:
    return _answer(git, "rev-parse", "--verify", "--quiet", ref)


def common_commit(git: Git, commit: str, *others: str | None) -> str | None:
    """The newest in the past of the first that any of the others has too."""
    return _answer(git, "merge-base", commit, *filter(None, others)) if any(others) else None


def is_ancestor(git: Git, commit: str, of: str) -> bool:
    return _answer(git, "merge-base", "--is-ancestor", commit, of) is not None


def fork_point(git: Git, ref: str) -> str | None:
    """The newest commit of HEAD's that the ref has ever had, by git's reflog."""
    return _answer(git, "merge-base", "--fork-point", ref, "HEAD")


def _answer(git: Git, *args: str) -> str | None:
    """For the questions to which git says no by failing."""
    with suppress(GitError):
        return git.text(*args)
    return None
