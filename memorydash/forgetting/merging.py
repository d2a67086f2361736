"""Keeps forgotten texts out of a Sync, whichever side forgot them."""

from collections.abc import Sequence
from contextlib import suppress

from memorydash.dialog.forgotten import Forgotten
from memorydash.forgetting.redaction import Redactor
from memorydash.hub.forgotten import TextMark, marks_in
from memorydash.hub.git import Git, GitError
from memorydash.hub.objects import objects_of
from memorydash.hub.rewriting import Rewriter


def without_forgotten(git: Git, commits: list[str], more_marks: Sequence[TextMark]) -> dict[str, str]:
    """A stand-in for each commit, to merge in its place.

    Forgetting gave one side's commits new ids. The same rewriting gives the other side's the same ids,
    so git finds what the two have in common again."""
    if not (marks := [*more_marks, *(mark for commit in commits for mark in marks_in(git, commit))]):
        return {commit: commit for commit in commits}
    start = None
    with suppress(GitError):  # they have nothing in common
        start = git.text("merge-base", "--octopus", *commits)
    with objects_of(git) as objects:
        rewriter = Rewriter(objects, Redactor(Forgotten.of(marks)))
        rewriter.rewrite(commits, start=start)
    return {commit: rewriter.new_ids[commit] for commit in commits}
