"""Writes wait while git is in the middle of something, or off the hub's branch."""

import subprocess

import pytest

from memorydash.errors import Refusal
from memorydash.hub.branch import hub_branch
from memorydash.hub.git import Git
from memorydash.hub.sync import divergence
from memorydash.sharing.sync import Sync
from tests.support.git import files_of, use_reftable
from tests.support.project import pairs

UNSETTLED = {
    "merge": ("git merge side", "A git merge is"),
    "revert": ("git revert --no-edit HEAD~", "A git revert is"),
    "revert without a conflict": ("git revert --no-commit HEAD", "A git revert is"),
    "cherry-pick": ("git cherry-pick side", "A git cherry-pick is"),
    "between two picks": ("git cherry-pick side side~; git commit -am resolved", "A git cherry-pick is"),
    "rebase": ("git rebase side", "A git rebase is"),
    "am": ("git format-patch -1 side --stdout | git am", "A git am is"),
    "bisect": ("git bisect start", "A git bisect is"),
    "stash pop": ("git switch side; echo x >file; git stash; git switch main; git stash pop", "git conflicts"),
    "detached": ("git switch --detach", "detached HEAD"),
    "side branch": ("git switch side", "on the branch side"),
    "orphan branch": ("git checkout --orphan new", "on the branch new"),
}


def shell(project, command):
    return subprocess.run(command, shell=True, cwd=project.hub, capture_output=True).returncode


@pytest.fixture(params=["files", "reftable"])
def log(request, project, monkeypatch):
    """One turn is saved and one is not. The branches main and side disagree about a file."""
    if request.param == "reftable":
        use_reftable(project, monkeypatch)
    log = project.log().chat(1)
    project.save()
    commit = "echo {0} >file && git add file && git commit -m {0}".format
    steps = [commit("a"), "git switch -c side", commit("b"), commit("c"), "git switch main", commit("d"), commit("e")]
    assert shell(project, " && ".join(steps)) == 0
    return log.chat(2)


@pytest.mark.parametrize(("command", "cause"), UNSETTLED.values(), ids=UNSETTLED)
def test_a_save_waits_until_the_remedy_is_followed(project, log, command, cause):
    shell(project, command)
    before = files_of(project.hub)
    status, answer = project.request("/hooks/turn-end")
    assert status == 503
    assert cause in answer["error"]
    assert files_of(project.hub) == before
    assert shell(project, answer["error"].split("with: ")[1].split(", or")[0]) == 0
    project.save()
    assert project.turns() == pairs(1, 2)


def test_another_branch_can_be_made_the_hubs(project, log):
    project.git("switch", "side")
    assert shell(project, project.refused("/hooks/turn-end").split("with: ")[2]) == 0
    project.save()
    assert "\n+a2\n" in project.git("show", "side")


def test_a_renamed_branch_stays_the_hubs(project, log):
    project.git("branch", "-m", "memory")
    project.save()
    assert project.git("config", "memorydash.branch") == "memory\n"


@pytest.mark.parametrize(
    ("current", "others", "own"),
    [
        ("master", ["main"], "master"),
        ("trunk", [], "trunk"),
        ("side", ["main", "master"], "main"),
        ("side", ["master"], "master"),
        ("trunk", ["side"], "trunk"),
    ],
)
def test_the_branch_of_an_existing_hub_is_guessed(project, current, others, own):
    project.git("branch", "-M", current)
    for name in others:
        project.git("branch", name)
    assert hub_branch(Git(project.hub, 20)) == own


def test_sync_does_not_publish_a_side_branch(project, log, tmp_path):
    project.git("init", "--bare", tmp_path / "remote")
    project.git("remote", "add", "origin", tmp_path / "remote")
    project.git("switch", "side")
    with pytest.raises(Refusal, match="on the branch side"):
        Sync(project.hub, 20).run()
    assert project.git("ls-remote", "origin") == ""
    assert divergence(Git(project.hub, 20)).branch == "main"
