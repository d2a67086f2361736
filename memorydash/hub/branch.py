"""The hub's own branch, and whether git is in a state in which we may write."""

import shlex

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub.discovery import git_folder
from memorydash.hub.git import Git
from memorydash.presence import exists, is_folder

SETTING = "memorydash.branch"
USUAL_BRANCHES = ("main", "master")
# What git keeps while a command is unfinished, and that command. The first match counts.
UNFINISHED = {
    "rebase-apply/applying": "am",
    "rebase-apply": "rebase",
    "rebase-merge": "rebase",
    "MERGE_HEAD": "merge",
    "REVERT_HEAD": "revert",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "BISECT_LOG": "bisect",
}


def hub_branch(git: Git) -> str:
    """The recorded branch. With none, or if it was renamed, the likeliest one."""
    return _own_branch(git, _current_branch(git))


def record_branch(git: Git, branch: str) -> None:
    if branch != git.setting(SETTING):
        git.configure(SETTING, branch)


def rename_branch(git: Git, name: str) -> None:
    """To the name that the remote has for it, so that git and mh also push to the right one."""
    if name != (own := hub_branch(git)):
        if git.text("for-each-ref", f"refs/heads/{name}"):
            message = _(
                "The remote's branch is %(name)s, which here is not the hub's own. "
                "Rename that one, then sync again: git -C %(hub)s branch -m %(name)s NEW-NAME"
            )
            raise Refusal(message % {"name": shlex.quote(name), "hub": shlex.quote(str(git.hub))}, 409)
        git.run("branch", "--move", "--", own, name)
        record_branch(git, name)


def require_settled(git: Git) -> str:
    """Refuse while the hub's files may not be those of its own branch. Returns that branch."""
    details = {"hub": git.hub, "git": f"git -C {shlex.quote(str(git.hub))}"}
    if command := _unfinished_command(git):
        message = _("A git %(command)s is under way in %(hub)s. Finish it, or give it up with: %(git)s %(abort)s")
        abort = "bisect reset" if command == "bisect" else f"{command} --abort"
        raise Refusal(message % {**details, "command": command, "abort": abort}, 503)
    if git.run("ls-files", "--unmerged"):
        message = _("%(hub)s has files with git conflicts. Resolve them, or give up with: %(git)s reset --merge")
        raise Refusal(message % details, 503)

    current = _current_branch(git)
    own = _own_branch(git, current)
    if not current:
        message = _(
            "%(hub)s is on no branch (a detached HEAD). Go back with: %(git)s switch %(own)s, "
            "or go on from here with: %(git)s switch -c NAME && %(git)s config memorydash.branch NAME"
        )
        raise Refusal(message % {**details, "own": shlex.quote(own)}, 503)
    if current != own:
        message = _(
            "%(hub)s is on the branch %(current)s, and its own is %(own)s. Go back with: %(git)s switch %(own)s, "
            "or make this branch the hub's with: %(git)s config memorydash.branch %(current)s"
        )
        raise Refusal(message % {**details, "own": shlex.quote(own), "current": shlex.quote(current)}, 503)
    return own


def _own_branch(git: Git, current: str) -> str:
    recorded = git.setting(SETTING)
    if recorded and recorded == current:
        return recorded
    branches = git.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()
    if recorded in branches:
        return recorded
    if current in USUAL_BRANCHES:
        return current
    usual = [name for name in USUAL_BRANCHES if name in branches]
    return next(filter(None, [*usual, current, *branches, USUAL_BRANCHES[0]]))


def _current_branch(git: Git) -> str:
    """Empty on a detached HEAD."""
    if _uses_reftable(git):
        return git.text("branch", "--show-current")
    head = (git_folder(git.hub) / "HEAD").read_text(errors="surrogateescape")  # spares every save a process
    return head.partition("ref: refs/heads/")[2].strip()


def _unfinished_command(git: Git) -> str | None:
    data = git_folder(git.hub)
    found = {name for name in UNFINISHED if exists(data / name)}
    if _uses_reftable(git):  # where REVERT_HEAD and CHERRY_PICK_HEAD are not files
        roots = git.text("for-each-ref", "--include-root-refs", "--format=%(refname)", "*_HEAD")
        found.update(roots.split())
    if command := next((command for name, command in UNFINISHED.items() if name in found), None):
        return command
    # Between two commits of a series, this is all there is.
    if exists(todo := data / "sequencer/todo"):
        return "revert" if todo.read_bytes().startswith(b"revert") else "cherry-pick"
    return None


def _uses_reftable(git: Git) -> bool:
    return is_folder(git_folder(git.hub) / "reftable")
