"""Which of the remote's branches holds the hub. A remote that holds something else is refused."""

import re
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub.address import repository_at, shown_address
from memorydash.hub.branch import USUAL_BRANCHES, hub_branch
from memorydash.hub.catalog import CHECKPOINT_FOLDER
from memorydash.hub.commits import is_ancestor
from memorydash.hub.git import Git, GitError
from memorydash.hub.remote import TRACKING, address_of
from memorydash.hub.sync import forget_remote
from memorydash.presence import exists

# What a host offers to put in a new repository.
STARTER_FILE = re.compile(r"(readme|licen[cs]e|copying|unlicense)([._-].*)?|\.git(ignore|attributes)", re.IGNORECASE)
HUB_FILE = re.compile(r"checkpoints|deletions|forgotten|(skip|links|stages|template)\.toml")


def hub_branches(git: Git, project: Path) -> list[str]:
    """The branch to share through, as last fetched. Clones that disagreed on its name have left a second one."""
    names = [n for n in git.text("for-each-ref", "--format=%(refname:lstrip=3)", TRACKING).split() if n != "HEAD"]
    own, (beginnings, addresses) = hub_branch(git), _project_repository(Git(project, git.timeout), git.hub)
    names.sort(key=lambda name: (name != own or own in USUAL_BRANCHES, name != "main", name != "master"))

    def is_code(name: str) -> bool:
        return any(is_ancestor(git, commit, f"{TRACKING}/{name}") for commit in beginnings)

    hubs = (name for name in names if _holds_hub(git, f"{TRACKING}/{name}") and not is_code(name))
    if first := next(hubs, None):
        return [first, *(name for name in hubs if {first, name} <= set(USUAL_BRANCHES))]
    if any(map(is_code, names)) or repository_at(address_of(git)) in map(repository_at, addresses):
        message = _("%s is the project's own repository, so nothing was synced. Give the hub an empty one of its own.")
    elif not all(STARTER_FILE.fullmatch(file) for name in names for file in _listing(git, f"{TRACKING}/{name}")):
        message = _("%s holds something other than a hub, so nothing was synced. Use an empty repository, or a hub's.")
    else:
        return names[:1] or [own]
    forget_remote(git)
    raise Refusal(message % shown_address(address_of(git)), 409)


def _holds_hub(git: Git, commit: str) -> bool:
    """By two signs of three, since a hub may be empty or have files of a person's own."""
    signs = (
        any(CHECKPOINT_FOLDER.fullmatch(Path(path).name) for path in _listing(git, commit, "checkpoints/")),
        "/current" in _ignored(git, commit),
        all(HUB_FILE.fullmatch(name) or STARTER_FILE.fullmatch(name) for name in _listing(git, commit)),
    )
    return sum(signs) >= 2


def _ignored(git: Git, commit: str) -> list[str]:
    with suppress(GitError):
        return git.text("cat-file", "blob", f"{commit}:.gitignore").split()
    return []


def _listing(git: Git, commit: str, *folder: str) -> list[str]:
    return git.text("ls-tree", "--name-only", "-z", commit, *folder).split("\0")[:-1]


def _project_repository(project: Git, hub: Path) -> tuple[list[str], list[str]]:
    """Its first commits, and the addresses at which it is found."""
    if not exists(project.hub / ".git") or project.hub == hub:
        return [], []
    urls = [value for key, (_scope, value) in project.config.items() if re.fullmatch(r"remote\..*\.url", key)]
    beginnings: list[str] = []
    with suppress(GitError):  # it has no commit yet
        beginnings = project.text("rev-list", "--max-parents=0", "HEAD").split()
    return beginnings, [str(project.hub), *urls]
