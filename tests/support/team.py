"""People who share a hub, each with a project of their own, pressing the buttons of its tab."""

import html
import re

import pytest

from memorydash.hub.catalog import read_catalog
from memorydash.models import Workspace
from tests.support.project import Project, run

IN_STEP = "The hub and its remote are in step."


class Member(Project):
    def __init__(self, path, home, post, browser):
        super().__init__(path, home, post)
        self.browser, self.logs = browser, {}
        run("git", "init", "-q", self.path)
        self.tab = f"/workspaces/{Workspace.objects.get_or_create(path=str(self.path))[0].pk}"

    def press(self, action, **fields):
        """What the page then says."""
        answer = self.browser.post(f"{self.tab}/{action}/", fields, headers={"HX-Request": "true"})
        return html.unescape(answer.text) + answer.headers.get("HX-Trigger", "")

    def create_hub(self, remote=None, stamp=None):
        """`stamp` is when its first checkpoint was made."""
        self.press("create-hub")
        if stamp:
            self.folder().rename(self.hub / f"checkpoints/{stamp}_main")
        if remote:
            self.git("remote", "add", "origin", remote)
        return self

    def join(self, remote):
        assert self.press("join", address=str(remote)) == ""
        return self

    def try_sync(self, **choices):
        return self.press("sync/run", **choices)

    def sync(self, keep=None):
        page = self.try_sync()
        if keep:
            assert conflicts_in(page), page
            page = self.try_sync(**dict.fromkeys(conflicts_in(page), keep))
        assert IN_STEP in page, " ".join(re.sub("<.*?>", " ", page).split())
        assert self.git("status", "--porcelain", "--untracked-files=no") == ""
        return self

    def talk(self, session, *numbers):
        if session not in self.logs:
            self.logs[session] = self.log(session)
        self.logs[session].chat(*numbers)
        self.save(session)
        return self

    def folder(self, name="main"):
        [folder] = self.hub.glob(f"checkpoints/**/*_{name}")
        return folder

    def checkpoints(self):
        return sorted(checkpoint.name for checkpoint in read_catalog(self.hub).checkpoints)

    def skips(self):
        return read_catalog(self.hub).skips


def conflicts_in(page):
    return re.findall(r'name="(\w{20})" value="mine"', page)


def published(remote):
    """All that any of its commits has ever held."""
    return run("git", "log", "--all", "--patch", "-m", cwd=remote)


def settle(*members):
    for member in (*members, *members[:-1]):
        member.sync()


@pytest.fixture(name="remote")
def bare_remote(tmp_path):
    run("git", "init", "-q", "--bare", remote := tmp_path / "the remote.git")
    return remote


@pytest.fixture(name="member")
def new_member(tmp_path, post, person):
    return lambda name: Member(tmp_path / f"{name}'s shop", tmp_path / "dsh", post, person)


@pytest.fixture(name="ann")
def first_member(member, remote):
    """She has shared the session "a", of three exchanges."""
    return member("ann").create_hub(remote).talk("a", 1, 2, 3).sync()


@pytest.fixture(name="bob")
def second_member(member, remote, ann):
    return member("bob").join(remote)
