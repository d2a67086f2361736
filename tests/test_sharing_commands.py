"""`sync`, `join`, `pause` and `resume`, in the workspace's folder."""

from contextlib import chdir

import pytest
from django.core.management.base import CommandError

from memorydash.harnesses.registry import HARNESSES
from tests.support.project import pairs
from tests.support.records import command
from tests.support.team import IN_STEP, bare_remote, first_member, new_member, published, second_member  # noqa: F401


def shell(who, *args):
    with chdir(who.path):
        return command(*args)


def test_join_copies_the_shared_hub(ann, member, remote):
    assert "Joined" in shell(bob := member("bob"), "join", f"../{remote.name}")
    assert bob.turns("a") == pairs(1, 2, 3)


def test_join_merges_a_hub_that_is_there_already(ann, member, remote):
    assert IN_STEP in shell(member("bob").create_hub().talk("b", 7), "join", remote)
    assert IN_STEP in shell(ann, "sync")
    assert ann.turns("b") == pairs(7)


def test_sync_without_a_remote_says_how_to_give_one(member):
    with pytest.raises(CommandError, match="memorydash join URL"):
        shell(member("ann").create_hub(), "sync")


def test_sync_settles_a_conflict_only_when_told_what_to_keep(ann, bob):
    for who in (ann, bob):
        who.mh("edit", who.ref("a"), "-x", "1", "--agent", who.path.name)
    bob.sync()
    with pytest.raises(CommandError, match=r"--keep mine\|theirs\|both"):
        shell(ann, "sync")
    assert IN_STEP in shell(ann, "sync", "--keep", "theirs")
    assert ann.turns("a")[0] == ("q1", "bob's shop")


@pytest.mark.parametrize("name", ["sync", "join"])
def test_a_model_cannot_publish(ann, remote, monkeypatch, name):
    ann.talk("a", 66)
    monkeypatch.setenv(HARNESSES["dsh"].shell_variable, "a")
    with pytest.raises(CommandError, match="Only a person"):
        shell(ann, name, *([remote] if name == "join" else []))
    assert "q66" not in published(remote)


def test_what_is_said_between_pause_and_resume_is_not_saved(ann):
    shell(ann, "pause")
    ann.talk("a", 66)
    shell(ann, "resume")
    assert ann.talk("a", 5).turns("a") == pairs(1, 2, 3, 5)


def test_a_model_cannot_end_a_pause(ann, monkeypatch):
    shell(ann, "pause")
    monkeypatch.setenv(HARNESSES["dsh"].shell_variable, "a")
    with pytest.raises(CommandError, match="paused"):
        shell(ann, "resume")
    assert ann.start()["text"] == ""
