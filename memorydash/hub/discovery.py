"""Which project a folder belongs to, and which hub serves it."""

import os
from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _
from memoryhub import hub as mh

from memorydash.presence import may_exist

HUB_DIR: str = mh.HUB_DIR


@dataclass(frozen=True)
class Project:
    root: Path  # the workspace; for a linked worktree, the main checkout
    folders: tuple[str, ...]  # from the working directory up to the root
    enclosing: tuple[str, ...]  # with neither git nor a hub to mark the root, the folders above it
    around: tuple[str, ...]  # the folders whose pause holds here: its own, and those above but below the home
    hub: Path | None
    shared: bool  # the hub serves other projects too
    problem: str  # why the nearest hub cannot be used


def find_project(cwd: str) -> Project:
    """Paths stay strings in here: this runs on every request, and pathlib would triple its cost."""
    upwards = _upwards(os.path.realpath(cwd))
    home = os.path.realpath(os.path.expanduser("~"))
    # A home folder kept in git does not make everything under it one project.
    git_root = next((f for f in upwards if f != home and may_exist(f"{f}/.git")), None)
    if git_root:
        folders = upwards[: upwards.index(git_root) + 1]
        if main := _main_checkout(git_root):
            folders.append(main)
        outside = [folder for folder in upwards if folder not in folders]
    else:
        limit = upwards.index(home) if home in upwards else len(upwards)
        folders, outside = upwards[:limit], upwards[limit:]

    holder = next((f for f in (*folders, *outside) if _holds_hub(f)), None)
    enclosing: list[str] = []
    if holder in folders:
        folders = folders[: folders.index(holder) + 1]
    elif not git_root:
        folders, enclosing = upwards[:1], folders[1:]
    problem = _distrust(f"{holder}/{HUB_DIR}") if holder else ""
    hub = Path(holder, HUB_DIR) if holder and not problem else None
    home_and_above = _upwards(home)
    above = (folder for folder in (*upwards, *_upwards(folders[-1])) if folder not in home_and_above)
    around = tuple(dict.fromkeys([*folders, *above]))
    return Project(Path(folders[-1]), tuple(folders), tuple(enclosing), around, hub, holder in outside, problem)


def named_hub(path: str, cwd: str) -> tuple[Path | None, str]:
    """A hub that the user named, which may therefore be a link, or why it is none."""
    hub = Path(os.path.realpath(os.path.join(cwd, os.path.expanduser(path))))
    # Naming the project in place of its hub is an easy slip, and we would commit to the project.
    looks_right = hub.name == HUB_DIR or (os.path.isdir(hub / "checkpoints") and not _holds_hub(str(hub)))
    if not looks_right or not os.path.exists(hub / ".git"):
        return None, _("%s is not a hub. Correct MH_HUB or the workspace's hub path.") % hub
    return hub, ""


def git_folder(checkout: str | Path) -> Path:
    """Where git keeps a checkout's data: `.git`, or the folder that a `.git` file names."""
    if not os.path.isfile(dot_git := f"{checkout}/.git"):
        return Path(dot_git)
    return Path(checkout, os.fsdecode(Path(dot_git).read_bytes()).removeprefix("gitdir:").strip()).resolve()


def _upwards(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _main_checkout(git_root: str) -> str | None:
    if not os.path.isfile(f"{git_root}/.git"):
        return None
    data = git_folder(git_root)
    if data.parent.name == "worktrees" and data.parent.parent.name == ".git" and os.path.isdir(data):
        return str(data.parents[2])
    return None


def _holds_hub(folder: str) -> bool:
    return may_exist(f"{folder}/{HUB_DIR}")


def _distrust(hub: str) -> str:
    for path in (hub, f"{hub}/.git"):
        if os.path.islink(path):
            return _("%s is a symbolic link, which is not followed. Remove it, or set a hub path.") % path
    if not os.path.exists(f"{hub}/.git"):
        if may_exist(f"{hub}/.git"):
            return _("%s cannot be read. Check its permissions, and those of the folders above it.") % hub
        return _("%s is not a git repository. If you trust its contents, run `mh init` there.") % hub
    return ""
