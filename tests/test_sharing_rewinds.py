"""A rewind of the remote takes text away. It brings none back, and a repair does not undo it."""

import shutil
import subprocess

import pytest

from tests.support.broken_hubs import remove_objects
from tests.support.project import BIN, pairs, run
from tests.support.records import command
from tests.support.team import bare_remote, first_member, new_member, published, second_member, settle  # noqa: F401


def rewind(remote, commits=1):
    run("git", "update-ref", "refs/heads/main", f"main~{commits}", cwd=remote)


def repair(who):
    assert "is repaired" in command("doctor", "--repair", who.path)
    return who


def test_a_text_stays_forgotten_when_the_remote_is_rewound_to_purge_it(ann, remote, monkeypatch):
    ann.logs["a"].turn("Who is Zorblatt?", "A customer.")
    ann.save("a")
    ann.sync()
    monkeypatch.chdir(ann.path)
    command("forget", "Zorblatt", "--yes", "--yes")
    ann.sync()
    rewind(remote, 2)
    ann.sync().logs["a"].turn("Call Zorblatt.", "Done.")
    ann.save("a")
    assert ann.sync().questions("a")[-1] == "Call [forgotten]."
    assert "Zorblatt" not in published(remote)


@pytest.mark.parametrize("keep", ["mine", "theirs"])
def test_a_rewind_brings_back_a_deleted_session_only_by_choice(ann, bob, remote, keep):
    ann.mh("rm", ann.ref("a"))
    settle(ann.talk("purged", 66), bob)
    rewind(remote)
    bob.sync(keep)
    ann.sync(None if keep == "mine" else keep)
    assert len(ann.files()) == len(bob.files()) == (keep == "theirs")


def test_a_rewind_brings_back_no_deleted_exchange(ann, bob, remote):
    ann.mh("rm", ann.ref("a"), "-x", 2)
    settle(ann.talk("a", 66), bob)
    rewind(remote)
    settle(bob.sync("mine"), ann)
    assert bob.turns("a") == pairs(1, 3)
    assert ann.talk("a", 5).turns("a") == pairs(1, 3, 5)


@pytest.mark.parametrize(("keep", "answer"), [("mine", "edited"), ("theirs", "a2")])
def test_an_edit_that_a_rewind_would_undo_is_asked_about(ann, remote, keep, answer):
    ann.mh("edit", ann.ref("a"), "-x", 2, "--agent", "edited")
    ann.talk("a", 66).sync()
    rewind(remote)
    assert ann.sync(keep).turns("a") == [*pairs(1), ("q2", answer), *pairs(3)]


@pytest.mark.parametrize(("keep", "is_fetched"), [("mine", False), ("theirs", False), ("theirs", True)])
def test_what_a_rewound_remote_lacks_is_asked_about_once_the_history_is_lost(ann, remote, keep, is_fetched):
    ann.talk("purged", 66).sync()
    rewind(remote)
    if is_fetched:
        ann.try_sync(check="yes")
    remove_objects(ann)
    repair(ann).talk("a", 4).sync(keep).talk("a", 5).sync()
    assert ("q66" in published(remote), ann.turns("a")) == (keep == "mine", pairs(1, 2, 3, 4, 5))


@pytest.mark.parametrize("what", [(), ("-x", 2)], ids=["session", "exchange"])
def test_a_hub_that_lost_its_git_folder_brings_back_nothing_that_a_teammate_deleted(ann, bob, remote, what):
    bob.mh("rm", bob.ref("a"), *what)
    bob.sync()
    shutil.rmtree(ann.talk("new", 7).hub / ".git")
    repair(ann).git("remote", "add", "origin", remote)
    settle(ann, bob)
    assert bob.turns("new") == pairs(7)
    assert not any("q2" in path.read_text() for path in bob.files())


@pytest.mark.parametrize("push", [("git", "push", "origin", "main"), (BIN / "mh", "sync")], ids=["git", "mh"])
def test_a_push_of_what_the_remote_dropped_stops(ann, remote, push):
    ann.talk("purged", 66).sync()
    rewind(remote)
    subprocess.run(push, cwd=ann.hub, capture_output=True)
    assert "q66" not in published(remote)


def test_a_push_to_a_backup_that_is_behind_goes_through(ann, remote, tmp_path):
    run("git", "clone", "-q", "--bare", remote, backup := tmp_path / "backup.git")
    ann.talk("a", 4).sync().git("push", backup, "main")
    assert "q4" in published(backup)
