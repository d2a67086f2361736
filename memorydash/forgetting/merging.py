"""Keeps forgotten texts out of a Sync, whichever side forgot them."""

from contextlib import suppress

from memorydash.dialog.forgotten import Forgotten
from memorydash.forgetting.redaction import Redactor
from memorydash.hub.forgotten import marks_in
from memorydash.hub.git import Git, GitError
from memorydash.hub.objects import objects_of
from memorydash.hub.rewriting import Rewriter


def without_forgotten(git: Git, local: str, remote: str | None) -> tuple[str, str | None]:
    """Stand-ins for the two commits, to merge in their place.

    Forgetting gave one side's commits new ids. The same rewriting gives the other side's the same ids,
    so git finds what the two have in common again."""
    tips = [local, *([remote] if remote else [])]
    if not (marks := [mark for tip in tips for mark in marks_in(git, tip)]):
        return local, remote
    start = None if remote else local
    with suppress(GitError):  # they have nothing in common
        start = start or git.text("merge-base", *tips)
    with objects_of(git) as objects:
        rewriter = Rewriter(objects, Redactor(Forgotten.of(marks)))
        rewriter.rewrite(tips, start=start)
    return rewriter.new_ids[local], remote and rewriter.new_ids[remote]
