"""Takes the hub to another commit, all or nothing. Git itself rewrites files in place, one by one."""

import os
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import flush
from memorydash.hub.git import Git, GitError, nul_separated
from memorydash.hub.journal import BranchMove, Step
from memorydash.hub.swap import ChangedMeanwhile, fingerprint, require_hub_path
from memorydash.hub.writer import Writer
from memorydash.presence import is_link


def check_out(writer: Writer, message: str, move: BranchMove) -> None:
    git, hub = writer.git, writer.hub
    changes = _changes(git, move)
    removed = [name for name, status in changes.items() if status == "D"]
    written = [name for name, status in changes.items() if status != "D"]
    for name in changes:
        require_hub_path(hub, name)
    before = {name: fingerprint(hub / name) for name in changes}
    # After the fingerprints, so that none is of an edit.
    if edited := os.fsdecode(git.run("status", "--porcelain", "-z", "--untracked-files=no")):
        raise ChangedMeanwhile.at(edited.split("\0")[0][3:])
    if in_the_way := [name for name in written if changes[name] == "A" and before[name]]:
        advice = _("The remote has %s, and here something else has that name. Move it away, then sync again.")
        raise Refusal(advice % (hub / in_the_way[0]), 409)

    with writer.swapping() as swap:
        index, tree = swap.folder / "index", swap.folder / "tree"
        git.run("read-tree", move.new, index=index)
        git.run("checkout-index", f"--prefix={tree}/", "-z", "--stdin", stdin=nul_separated(written), index=index)
        steps = [Step(path=name, before=before[name], after=None) for name in removed]
        for name in written:
            new_file = (tree / name).rename(swap.new_file(len(steps)))
            if not is_link(new_file):
                flush(new_file)
            steps.append(Step(path=name, before=before[name], after=fingerprint(new_file)))
        writer.carry_out(message, steps, move=move)
        swap.yield_to_others(steps)
    for name in removed:
        _remove_empty_parents(hub, name)
    with suppress(GitError):  # it only spares the next `git status` from reading the files
        git.run("update-index", "-q", "--refresh")


def _changes(git: Git, move: BranchMove) -> dict[str, str]:
    """Git's letter for each file that differs: A for added, D for deleted."""
    options = ["-r", "-z", "--name-status", "--no-renames", "--ignore-submodules"]
    fields = os.fsdecode(git.run("diff-tree", *options, move.old, move.new)).split("\0")
    return dict(zip(fields[1::2], fields[::2], strict=False))


def _remove_empty_parents(hub: Path, name: str) -> None:
    with suppress(OSError):
        for folder in Path(name).parents[:-1]:
            (hub / folder).rmdir()
