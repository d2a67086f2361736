"""From nothing to a shared hub, whatever the remote holds and whoever began."""

import shutil

import pytest

from memorydash.sharing.upkeep import look_after_hubs
from tests.support.git import files_of
from tests.support.project import pairs, run
from tests.support.team import IN_STEP, bare_remote, first_member, new_member, published, second_member, settle  # noqa: F401

EARLY, LATE = "2026-01-01_090000", "2026-02-02_090000"


def push_files(remote, folder, files, branch="main"):
    run("git", "init", "-q", folder)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    run("git", "add", *files, cwd=folder)
    run("git", "commit", "-qm", "first", cwd=folder)
    run("git", "push", "-q", remote, f"HEAD:refs/heads/{branch}", cwd=folder)


def branches(remote):
    return run("git", "for-each-ref", "--format=%(refname:short)", cwd=remote).split()


@pytest.mark.parametrize("stamps", [(EARLY, LATE), (LATE, EARLY)])
def test_two_new_hubs_get_one_main(member, remote, stamps):
    ann = member("ann").create_hub(remote, stamps[0]).talk("a", 1)
    bob = member("bob").create_hub(remote, stamps[1]).talk("b", 2)
    settle(ann, bob)
    settle(ann.talk("a", 3), bob.talk("b", 4))
    assert ann.checkpoints() == ["main"]
    assert [ann.turns("a"), ann.turns("b")] == [pairs(1, 3), pairs(2, 4)]
    assert files_of(ann.hub) == files_of(bob.hub)


def test_an_empty_main_becomes_one_with_the_remotes(ann, member, remote):
    assert member("bob").create_hub(remote, EARLY).sync().checkpoints() == ["main"]


def test_checkpoints_that_both_create_become_one(ann, bob):
    for who, session, stamp in ((ann, "a2", "2099-01-01_000000"), (bob, "b", "2099-02-02_000000")):
        (who.hub / f"checkpoints/{stamp}_release/{stamp}_notes").mkdir(parents=True)
        who.mh("goto", "release.notes")
        who.talk(session, 5)
    settle(ann, bob)
    assert ann.checkpoints() == bob.checkpoints() == ["main", "release", "release.notes"]
    assert bob.file("a2").parent == bob.file("b").parent


def test_a_session_still_follows_a_new_checkpoint_after_two_mains_became_one(member, remote):
    member("ann").create_hub(remote, EARLY).sync()
    bob = member("bob").create_hub(remote, LATE).talk("b", 2).sync()
    bob.mh("checkpoint", "next")
    bob.tool("mh_save", "b")
    assert bob.ref("b").startswith("next/")


@pytest.fixture
def twins(ann):
    """As 0.1.0 left it: a second "main", pushed."""
    (folder := ann.hub / f"checkpoints/{EARLY}_main").mkdir()
    [own] = set(ann.hub.glob("checkpoints/*")) - {folder}
    for home in (folder, own):
        (home / "notes.md").write_text(f"notes of {home.name}")
    ann.git("add", "-A")
    ann.git("commit", "-m", "sync: memory")
    ann.git("push", "origin", "main")
    return {f"notes of {home.name}" for home in (folder, own)}


@pytest.mark.parametrize("mend", ["sync", "start", "join"])
def test_a_hub_that_has_two_mains_is_mended(ann, twins, member, remote, mend):
    who = member("bob").join(remote) if mend == "join" else ann.sync() if mend == "sync" else ann
    if mend == "start":
        look_after_hubs()
    assert who.checkpoints() == ["main"]
    assert {path.read_text() for path in who.folder().glob("notes*.md")} == twins
    assert who.turns("a") == pairs(1, 2, 3)
    assert who.git("status", "--porcelain") == ""


def test_an_untracked_file_does_not_keep_a_second_main_alive(ann, member, remote):
    bob = member("bob").create_hub(remote, "2099-01-01_000000").talk("b", 1)
    (bob.folder() / ".DS_Store").write_text("finder")
    assert (bob.sync().folder() / ".DS_Store").exists()
    assert "finder" not in published(remote)


def test_a_clone_of_a_remote_whose_head_is_master_gets_the_hub(ann, member, remote):
    run("git", "symbolic-ref", "HEAD", "refs/heads/master", cwd=remote)
    bob = member("bob")
    run("git", "-c", "init.defaultBranch=master", "clone", "-q", remote, bob.hub)
    assert "Sync now" in bob.browser.get(f"{bob.tab}/sync/").text
    settle(bob.sync().talk("b", 7), ann)
    assert [bob.turns("a"), ann.turns("b")] == [pairs(1, 2, 3), pairs(7)]
    assert branches(remote) == ["main"]


def test_people_who_were_left_on_two_branches_get_each_others_sessions(ann, member, remote):
    bob = member("bob").create_hub(remote).talk("b", 7)
    bob.git("branch", "-m", "master")
    bob.git("push", "origin", "master")
    assert ann.sync().turns("b") == pairs(7)
    settle(bob.talk("b", 8), ann)
    assert [bob.turns("a"), ann.turns("b")] == [pairs(1, 2, 3), pairs(7, 8)]


@pytest.mark.parametrize("branch", ["main", "master", "trunk"])
def test_a_remote_that_starts_with_a_readme_is_shared(member, remote, tmp_path, branch):
    files = {"README.md": "# memory\n", "LICENSE": "MIT\n", ".gitignore": "*.pyc\n"}
    push_files(remote, tmp_path / "host", files, branch)
    ann = member("ann").create_hub(remote).talk("a", 1).sync()
    bob = member("bob").join(remote)
    assert (bob.turns("a"), branches(remote)) == (pairs(1), [branch])
    assert (bob.hub / "README.md").read_text() == "# memory\n"
    assert ann.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("files", "is_the_projects", "said"),
    [
        ({"app.py": "code"}, True, "the project's own repository"),
        ({"README.md": "no code yet"}, True, "the project's own repository"),
        ({"app.py": "code"}, False, "something other than a hub"),
        ({"train.py": "code", "checkpoints/model.pt": "weights"}, False, "something other than a hub"),
    ],
)
def test_a_code_repository_is_refused(member, remote, tmp_path, files, is_the_projects, said):
    ann = member("ann").create_hub(remote).talk("a", 1)
    push_files(remote, ann.path if is_the_projects else tmp_path / "other", files)
    before = files_of(ann.hub), published(remote)
    assert said in ann.try_sync()
    assert (files_of(ann.hub), published(remote)) == before


def test_the_projects_remote_is_refused_while_it_is_still_empty(member, remote):
    ann = member("ann").create_hub(remote).talk("a", 1)
    run("git", "remote", "add", "origin", f"file://{remote}/", cwd=ann.path)
    assert "the project's own repository" in ann.try_sync()
    assert branches(remote) == []


def test_no_more_is_pushed_to_a_code_repository_that_was_merged_before(member, remote):
    ann = member("ann").create_hub(remote).talk("a", 1)
    push_files(remote, ann.path, {"app.py": "code"})
    ann.git("pull", "--no-rebase", "--allow-unrelated-histories", "--no-edit", "origin", "main")
    ann.git("push", "origin", "main")
    assert "the project's own repository" in ann.talk("a", 2).try_sync()
    assert "q2" not in published(remote)


def test_joining_gives_the_next_session_its_memory(bob):
    assert "a3" in bob.start()["text"]
    assert ".memoryhub" not in run("git", "status", "--porcelain", cwd=bob.path)


def test_joining_an_empty_remote_pushes_nothing(member, remote):
    bob = member("bob").join(remote).talk("b", 1)
    assert (bob.ref("b").partition("/")[0], branches(remote)) == ("main", [])


def test_a_join_that_fails_leaves_no_hub(member, remote, tmp_path):
    push_files(remote, tmp_path / "other", {"app.py": "code"})
    assert "something other than a hub" in (bob := member("bob")).press("join", address=str(remote))
    assert [path.name for path in bob.path.iterdir()] == [".git"]


@pytest.mark.parametrize("how", ["the field", "git"])
def test_a_move_to_an_older_copy_of_the_remote_deletes_nothing(ann, remote, tmp_path, how):
    copy = shutil.copytree(remote, tmp_path / "copy.git")
    ann.talk("later", 4).sync()
    if how == "the field":
        ann.git("config", "--unset", "memorydash.remote")  # as in a hub that 0.1.0 synced last
    ann.press("sync/run", address=str(copy)) if how == "the field" else ann.git("remote", "set-url", "origin", copy)
    assert IN_STEP in ann.try_sync()
    assert "q4" in published(copy)


def test_giving_the_address_pushes_nothing(member, remote):
    page = member("ann").create_hub().talk("a", 1).press("sync/run", address=f" {remote} ")
    assert ("3 ahead, 0 behind" in page, branches(remote)) == (True, [])
