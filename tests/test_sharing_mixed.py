"""Sync together with moves, renames, forgetting, other encodings and git's own settings."""

import subprocess
from contextlib import chdir

import pytest
from django.core.management import CommandError

from memorydash.models import Workspace
from memorydash.saving.transferring import transfer_session
from memorydash.workspaces.workspace import find_workspace
from tests.support.broken_hubs import remove_objects
from tests.support.project import BIN, pairs, run
from tests.support.records import command
from tests.support.team import bare_remote, first_member, new_member, published, second_member, settle  # noqa: F401


def transfer(session, source, target):
    here, there = (find_workspace(str(one.path), None) for one in (source, target))
    transfer_session(here, source.ref(session), there)


def checkpoint(who, name, stamp):
    who.mh("checkpoint", name)
    who.folder(name).rename(who.hub / f"checkpoints/{stamp}_{name}")
    return who


def test_a_person_is_told_that_a_teammate_deleted_their_session(ann, bob):
    bob.mh("rm", bob.ref("a"))
    bob.sync()
    assert r"later turns: \u201cq1\u201d" in ann.talk("a", 4).try_sync()


def test_the_deletion_of_a_teammates_session_is_no_news(ann, bob):
    ann.mh("rm", ann.ref("a"))
    ann.sync()
    assert "Sessions of yours" not in bob.try_sync()


def test_save_brings_back_a_session_that_a_teammate_deleted(ann, bob):
    bob.mh("rm", bob.ref("a"))
    settle(bob, ann.talk("a", 4))
    ann.browser.post("/sessions/a/save/", headers={"HX-Request": "true"})
    settle(ann, bob)
    assert bob.turns("a") == pairs(1, 2, 3, 4)


def test_a_session_that_was_moved_away_can_be_moved_back(ann, bob, member):
    transfer("moved", ann.talk("moved", 8), elsewhere := member("elsewhere").create_hub())
    settle(ann, bob)
    transfer("moved", elsewhere, ann)
    settle(ann, bob.talk("b", 7))
    assert bob.turns("moved") == pairs(8)


def test_a_name_that_a_rename_freed_is_another_checkpoint(ann, bob):
    ann.mh("rename", "main", "old")
    settle(checkpoint(ann, "main", "2099-01-01_000000"), bob.talk("b", 7))
    assert (bob.folder().name, bob.ref("b").partition("/")[0]) == ("2099-01-01_000000_main", "old")


def test_renames_at_two_depths_both_hold(ann, bob, member, remote):
    ann.mh("checkpoint", "main.sub")
    settle(ann.talk("s", 8), bob)
    carl = member("carl").join(remote)
    ann.mh("rename", "main", "trunk")
    bob.mh("rename", "main.sub", "leaf")
    carl.mh("checkpoint", "main.sub.deep")
    settle(ann, bob, carl.talk("c", 9))
    assert ann.checkpoints() == ["trunk", "trunk.leaf", "trunk.leaf.deep"]


def test_renamed_checkpoints_of_one_second_are_told_apart(ann, bob):
    settle(*(checkpoint(who, name, "2099-01-01_000000").talk(name, 7) for who, name in ((ann, "a"), (bob, "b"))))
    ann.mh("rename", "a", "y")
    ann.mh("rename", "b", "x")
    settle(ann.talk("in-y", 8), bob.talk("new", 9))
    assert bob.ref("new").startswith("x/")


@pytest.mark.parametrize(("newline", "encoding"), [("\r\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\n", "utf-16")])
def test_edits_of_different_lines_merge_however_an_editor_saved_them(ann, bob, newline, encoding):
    (ann.folder() / "plan.md").write_text("one\ntwo\nthree\n")
    settle(ann, bob)
    (ann.folder() / "plan.md").write_text("ONE\ntwo\nthree\n")
    (bob.folder() / "plan.md").write_text("one\ntwo\ntrès\n", encoding, newline=newline)
    settle(ann, bob)
    assert (ann.folder() / "plan.md").read_bytes() == "ONE\ntwo\ntrès\n".replace("\n", newline).encode()


def test_a_remote_that_is_pushed_to_elsewhere_is_refused(ann, remote, tmp_path):
    run("git", "clone", "-q", "--bare", remote, mirror := tmp_path / "mirror.git")
    ann.git("config", "remote.origin.pushurl", mirror)
    assert "--unset-all remote.origin.pushurl" in ann.talk("a", 4).try_sync()


def test_mh_sync_does_not_publish_what_a_teammate_has_forgotten(ann, bob, remote, monkeypatch):
    monkeypatch.chdir(ann.path)
    command("forget", "q66", "--yes", "--yes")
    ann.sync()
    bob.talk("b", 66)
    assert b"memorydash sync" in subprocess.run([BIN / "mh", "sync"], cwd=bob.path, capture_output=True).stderr
    bob.sync().talk("b", 7).mh("sync")
    assert ("q66" in published(remote), "q7" in published(remote)) == (False, True)


def test_a_sync_of_a_damaged_hub_names_the_repair(ann, bob):
    remove_objects(bob)
    ann.talk("a", 4).sync()
    with pytest.raises(CommandError, match="doctor --repair"), chdir(bob.path):
        command("sync")


def test_a_hub_that_was_joined_in_a_terminal_is_on_the_list_of_workspaces(ann, remote, tmp_path):
    (folder := tmp_path / "newcomer").mkdir()
    with chdir(folder):
        command("join", remote)
    assert Workspace.objects.filter(path=folder).exists()


def test_the_news_of_a_deleted_session_stays_on_the_page(ann, bob):
    bob.mh("rm", bob.ref("a"))
    bob.sync()
    assert '<p class="notice">Sessions of yours were deleted' in ann.try_sync()
