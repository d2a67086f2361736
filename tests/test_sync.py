"""Two clones and a bare remote."""

import shutil
import time

import pytest

from tests.support.git import files_of
from tests.support.logs import Log
from tests.support.project import pairs, run


@pytest.fixture
def remote(project, tmp_path):
    run("git", "init", "-q", "--bare", tmp_path / "remote.git")
    project.git("remote", "add", "origin", tmp_path / "remote.git")
    project.log(packed=False).chat(1, 2)
    project.save()
    return tmp_path / "remote.git"


@pytest.fixture
def sync(person):
    return lambda session="s1", **data: (
        person.post(f"/sessions/{session}/sync/run/", data, headers={"HX-Request": "true"}).text
    )


@pytest.fixture
def teammate(project, remote, sync, new_project):
    sync()
    teammate = new_project("teammate", hub=False)
    run("git", "clone", "-q", remote, teammate.hub)
    teammate.mh("goto", "main")
    teammate.start("t1")
    return teammate


def test_text_deleted_before_the_first_push_is_in_no_commit_on_the_remote(project, remote, sync, person):
    form = person.get("/sessions/s1/dialog/").text.split('name="id" value="')[1]
    person.post("/sessions/s1/curate/", {"id": form.split('"')[0], "keep": "no"})
    assert "4 ahead" in sync(check="yes")
    assert run("git", "rev-list", "--all", cwd=remote) == ""
    assert "0 ahead, 0 behind" in sync()
    published = run("git", "log", "-p", "--all", cwd=remote)
    assert ("q1" in published, "q2" in published) == (True, False)
    assert "q2" in project.git("log", "-p", "--glob=refs/memorydash")


def test_memory_travels_both_ways_and_deletions_hold(project, teammate, remote, sync):
    teammate.log("t1").chat(7)
    teammate.save("t1")
    teammate.mh("rm", teammate.ref(), "-x", "2")
    sync("t1")
    project.log("s2").chat(8, 9)
    project.save("s2")
    project.mh("rm", project.ref("s2"), "-x", "2")
    assert "2 ahead, 1 behind" in sync(check="yes")
    assert "0 ahead, 0 behind" in sync()
    sync("t1")
    project.save()
    for clone in (project, teammate):
        assert [clone.turns(name) for name in ("s1", "t1", "s2")] == [pairs(1), pairs(7), pairs(8)]
        assert "a7" in clone.start()["text"]
        assert clone.git("status", "--porcelain") == ""
    assert "q9" not in run("git", "log", "-p", "--all", cwd=remote)


def test_a_conflict_leaves_the_hub_as_it_was_and_says_so(project, teammate, sync):
    for clone in (teammate, project):
        clone.mh("edit", clone.ref(), "-x", "1", "--agent", clone.path.name)
    sync("t1")
    before = project.git("rev-parse", "HEAD"), project.file().read_text()
    page = sync()
    assert "Nothing is synced until you choose" in page
    assert "q1 (main)" in page
    assert (project.git("rev-parse", "HEAD"), project.file().read_text()) == before
    assert project.git("status", "--porcelain") == ""


def test_a_missing_remote_is_named(project, remote, sync):
    remote.rename(remote.with_name("moved"))
    assert f"There is no git repository at {remote}" in sync()


@pytest.mark.parametrize("action", ["skip", "rm"])
def test_a_teammates_decision_holds_while_the_session_goes_on(project, teammate, sync, action):
    teammate.mh(action, teammate.ref())
    sync("t1")
    project.log(clock=4e9).chat(*range(1, 40))
    project.save()
    assert "0 ahead, 0 behind" in sync()
    sync("t1")
    assert teammate.start()["text"] == ""


@pytest.mark.parametrize(("change", "name"), [("rm", "main"), ("rename", "renamed")])
def test_the_current_checkpoint_survives_being_emptied_or_renamed(project, teammate, sync, change, name):
    teammate.mh(*(["rm", teammate.ref()] if change == "rm" else ["rename", "main", name]))
    sync("t1")
    sync()
    project.log("s2").chat(3)
    assert project.save("s2")["checkpoint"] == name


def test_a_file_that_is_in_the_remotes_way_is_kept(project, teammate, sync):
    theirs = teammate.put("same", ("q", "theirs"))
    teammate.git("add", "-A")
    teammate.git("commit", "-m", "theirs")
    sync("t1")
    ours = project.put("same", ("q", "ours"))
    (project.hub / ".git/info/exclude").write_text(ours.name)
    assert f"{theirs.name}, and here something else has that name" in sync()
    assert "ours" in ours.read_text()


def test_links_and_modes_arrive_as_git_would_make_them(project, teammate, sync):
    (teammate.hub / "link").symlink_to("nowhere")
    (teammate.hub / ".gitignore").chmod(0o755)
    (teammate.hub / "README.md").unlink()
    (teammate.hub / "README.md").mkdir()
    (teammate.hub / "README.md/inside").write_text("now a folder")
    teammate.git("add", "-A")
    teammate.git("commit", "-m", "odd files")
    sync("t1")
    assert "0 ahead, 0 behind" in sync()
    assert files_of(project.hub) == files_of(teammate.hub)
    assert project.git("status", "--porcelain") == ""


def test_a_revert_after_a_sync_holds_though_the_clock_was_set_back(project, remote, sync, monkeypatch):
    project.mh("rm", project.ref(), "-x", "1")
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) - 60} +0000")
    sync()
    log = Log.reopen(project.home, "s1").chat(3)
    project.save()
    project.git("revert", "--no-edit", "HEAD")
    shutil.rmtree(project.hub / ".git/memorydash")
    log.chat(4)
    project.save()
    assert project.turns() == pairs(2, 4)


def test_markers_from_a_pull_that_mh_committed_reach_no_model(project, teammate, sync):
    teammate.mh("edit", teammate.ref(), "-x", "2", "--agent", "edited")
    sync("t1")
    Log.reopen(project.home, "s1").chat(3)
    project.save()
    run("sh", "-c", "! git pull --no-rebase origin main", cwd=project.hub)
    project.mh("checkpoint", "next")
    project.mh("goto", "main")
    assert "<<<<<<<" not in project.start()["text"]
    assert "conflict" in project.refused("/hooks/turn-end")
