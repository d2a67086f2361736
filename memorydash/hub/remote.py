"""Talks to the hub's remote, and says in plain words why that failed."""

import shlex
import time
from collections.abc import Callable

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub.address import repository_at, shown_address, without_password
from memorydash.hub.git import Git, wait_for

PATIENCE = 900  # seconds. A credential helper may be waiting for a person, who can also stop the wait.
TRACKING = "refs/remotes/origin"
EVERY_BRANCH = f"+refs/heads/*:{TRACKING}/*"
MOVED_ON = ("(stale info)", "(fetch first)", "(non-fast-forward)", "cannot lock ref", "incorrect old value")


class Denied(Refusal):
    """The remote said no, so it has taken nothing."""


class MovedOn(Refusal):
    """Someone else pushed since we fetched."""


def address_of(git: Git) -> str:
    return git.setting("remote.origin.url")


def set_address(git: Git, address: str) -> None:
    if address_of(git) != address and "remote.origin.pushurl" in git.config:
        git.run("config", "--local", "--unset-all", "remote.origin.pushurl")
    git.configure("remote.origin.fetch", EVERY_BRANCH)
    git.configure("remote.origin.url", address)


def require_one_repository(git: Git) -> None:
    """What was pushed elsewhere would look, at the next fetch, like something that the remote has dropped."""
    if "remote.origin.pushurl" not in git.config:
        return
    targets = git.text("config", "--get-all", "remote.origin.pushurl").splitlines()
    if repository_at(address_of(git)) not in map(repository_at, targets):
        message = _(
            "Git would fetch from %(address)s but push elsewhere, so nothing was synced. "
            "First run: git -C %(hub)s config --unset-all remote.origin.pushurl"
        )
        raise Refusal(message % {"address": shown_address(address_of(git)), "hub": shlex.quote(str(git.hub))}, 409)


def fetch(git: Git, should_stop: Callable[[], bool]) -> None:
    _call(git, should_stop, "fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "origin", EVERY_BRANCH)


def push(git: Git, should_stop: Callable[[], bool], commit: str, branch: str, onto: str | None) -> None:
    """`commit` descends from `onto`, so the lease forces nothing. It stops a push to a remote rewound meanwhile."""
    options = ["--quiet", "--no-follow-tags", "--no-signed", f"--force-with-lease=refs/heads/{branch}:{onto or ''}"]
    _call(git, should_stop, "push", *options, "origin", f"{commit}:refs/heads/{branch}")
    git.run("update-ref", f"{TRACKING}/{branch}", commit)


def _call(git: Git, should_stop: Callable[[], bool], *args: str) -> None:
    give_up = time.monotonic() + PATIENCE
    with git.start(*args) as child:
        errors = wait_for(child, lambda: should_stop() or time.monotonic() > give_up)
    if errors is None:
        if should_stop():
            raise Refusal(_("Stopped before the remote answered."), 409)
        raise Refusal(_("The remote did not answer within 15 minutes. Try again."), 503)
    if child.returncode:
        raise _explained(errors, address_of(git))


def _explained(errors: str, address: str) -> Refusal:
    def says(*signs: str) -> bool:
        return any(sign in errors for sign in signs)

    cause = " ".join(without_password(errors, address).split())[:400]
    details = {"address": shown_address(address), "cause": cause}
    if says("could not read Username", "could not read Password"):
        message = _(
            "%(address)s wants a name and a password. Store them in git's credential helper, use the remote's SSH "
            "address, or put them in the address, as in https://NAME:PASSWORD@host/path."
        )
    elif says("Authentication failed", "error: 401"):
        message = _("%(address)s refused the name or the password. Correct them; many hosts want a token instead.")
    elif says("error: 403"):
        message = _("%(address)s does not allow you this. Ask its owner for the right to read and write.")
    elif says("Host key verification failed"):
        message = _(
            "SSH does not know the host of %(address)s, or its key has changed. "
            "Connect to it once with ssh in a terminal, check the fingerprint, then try again."
        )
    elif says("Permission denied (", "Too many authentication failures"):
        message = _(
            "%(address)s refused your SSH key. Add your public key there, "
            "and if the key has a passphrase, load it with ssh-add."
        )
    elif says("does not appear to be a git repository", "' not found", "Repository not found"):
        message = _("There is no git repository at %(address)s, or you may not see it. Check the address.")
    elif says(*MOVED_ON):
        return MovedOn(_("The remote is busy with another Sync. Try again. Git said: %(cause)s") % details, 503)
    elif says("[remote rejected]"):
        message = _("%(address)s refused the push. Ask its owner for the right to push. It said: %(cause)s")
    else:
        message = _("%(address)s cannot be reached. Check the address and the network. Git said: %(cause)s")
        return Refusal(message % details, 503)
    return Denied(message % details, 409)
