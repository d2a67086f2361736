"""Sync publishes all that is kept and nothing else, and says "in step" only when that is so."""

import shutil

import pytest

from memorydash.hub import remote as hub_remote
from tests.support.git import files_of
from tests.support.project import pairs, run
from tests.support.records import command
from tests.support.team import IN_STEP, bare_remote, first_member, new_member, published, second_member, settle  # noqa: F401


def before_push(monkeypatch, action):
    real, pending = hub_remote.push, [action]

    def push(*args):
        if pending:
            pending.pop()()
        real(*args)

    monkeypatch.setattr(hub_remote, "push", push)


def rewind(remote):
    run("git", "update-ref", "refs/heads/main", "main~", cwd=remote)


def test_a_hand_written_file_is_shared(ann, bob, own_home):
    (own_home / ".config/git").mkdir(parents=True)
    (own_home / ".config/git/ignore").write_text("checkpoints/\n")
    (ann.folder() / "decisions.md").write_text("Prices are cents.")
    assert "1 file that was changed by hand is not shared yet" in ann.try_sync(check="yes")
    settle(ann, bob)
    assert (bob.folder() / "decisions.md").read_text() == "Prices are cents."


def test_an_edit_by_hand_is_shared(ann, bob):
    ann.file("a").write_text(ann.file("a").read_text().replace("a2", "typed"))
    settle(ann, bob)
    assert bob.turns("a")[1] == ("q2", "typed")


@pytest.mark.parametrize("name", [".session.md.swp", "session.md~", "session.md.bak", "#session.md#"])
def test_an_editors_copy_is_not_shared(ann, remote, name):
    (ann.folder() / name).write_text("deleted since")
    ann.sync()
    assert "deleted since" not in published(remote)


def test_a_file_that_was_cut_short_is_not_shared_as_a_deletion(ann, bob):
    ann.file("a").write_bytes(b"")
    settle(ann, bob)
    assert bob.turns("a") == pairs(1, 2, 3)


def test_only_the_edits_of_an_old_editor_buffer_are_shared(ann, bob):
    buffer = ann.file("a").read_text()
    ann.talk("a", 4).file("a").write_text(buffer.replace("a2", "typed"))
    settle(ann, bob)
    assert bob.turns("a") == [*pairs(1), ("q2", "typed"), *pairs(3, 4)]


@pytest.mark.parametrize("first", ["nothing", "check", "git fetch"])
def test_a_session_purged_by_rewinding_the_remote_is_not_published_again(ann, bob, remote, first):
    settle(ann.talk("purged", 66), bob)
    rewind(remote)
    for who in (ann, bob):
        if first == "check":
            who.try_sync(check="yes")
        elif first == "git fetch":
            who.git("fetch")
    settle(bob.talk("b", 7), ann.talk("purged", 67))
    assert "q66" not in published(remote)
    assert len(ann.talk("purged", 68).files()) == len(bob.files()) == 2


def test_an_exchange_purged_by_rewinding_stays_out_as_its_session_goes_on(ann, remote):
    ann.talk("a", 66).sync()
    rewind(remote)
    assert ann.talk("a", 5).sync().talk("a", 6).sync().turns("a") == pairs(1, 2, 3, 5, 6)
    assert "q66" not in published(remote)


def test_a_rewind_between_fetch_and_push_is_not_undone(ann, remote, monkeypatch):
    ann.talk("purged", 66).sync()
    before_push(monkeypatch, lambda: rewind(remote))
    ann.talk("a", 4).sync()
    assert ("q66" in published(remote), "q4" in published(remote)) == (False, True)


@pytest.mark.parametrize("keep", ["mine", "theirs"])
def test_a_remote_that_has_lost_all_its_history_is_asked_about(ann, remote, keep):
    shutil.rmtree(remote)
    run("git", "init", "-q", "--bare", remote)
    ann.talk("new", 7).sync(keep)
    assert ("q1" in published(remote), "q7" in published(remote)) == (keep == "mine", True)


def test_a_teammates_push_between_fetch_and_push_is_merged(ann, bob, monkeypatch):
    before_push(monkeypatch, bob.talk("b", 7).sync)
    assert ann.talk("a", 4).sync().turns("b") == pairs(7)
    assert bob.sync().turns("a") == pairs(1, 2, 3, 4)


def test_a_turn_that_is_saved_during_the_push_is_not_called_in_step(ann, monkeypatch):
    before_push(monkeypatch, lambda: ann.talk("a", 5))
    page = ann.talk("a", 4).try_sync()
    assert (IN_STEP in page, "1 ahead" in page) == (False, True)


def test_a_refused_push_leaves_the_hub_as_it_was(ann, bob, remote):
    bob.talk("b", 7).sync()
    (remote / "hooks/pre-receive").write_text("#!/bin/sh\necho read only; exit 1")
    (remote / "hooks/pre-receive").chmod(0o755)
    before = files_of(ann.talk("a", 4).hub), ann.git("rev-parse", "HEAD")
    assert "refused the push" in ann.try_sync()
    assert (files_of(ann.hub), ann.git("rev-parse", "HEAD")) == before
    (remote / "hooks/pre-receive").unlink()
    assert ann.sync().turns("b") == pairs(7)


def forget(who, text, monkeypatch):
    monkeypatch.chdir(who.path)
    command("forget", text, "--yes", "--yes")


def test_a_forgotten_text_is_not_shown_or_kept_in_a_conflict(ann, bob, remote, monkeypatch):
    bob.mh("edit", bob.ref("a"), "-x", "2", "--agent", "Zorblatt says no")
    ann.mh("edit", ann.ref("a"), "-x", "2", "--agent", "Zorblatt says yes")
    forget(ann, "Zorblatt", monkeypatch)
    ann.sync()
    assert "Zorblatt" not in bob.try_sync()
    assert bob.sync("mine").turns("a")[1] == ("q2", "[forgotten] says no")
    assert "Zorblatt" not in published(remote)


def test_a_text_that_was_forgotten_before_joining_does_not_come_with_the_hub(ann, member, remote, monkeypatch):
    ann.mh("edit", ann.ref("a"), "-x", "2", "--agent", "Zorblatt says yes")
    ann.sync()
    forget(bob := member("bob"), "Zorblatt", monkeypatch)
    assert bob.join(remote).turns("a")[1] == ("q2", "[forgotten] says yes")


def test_a_purge_holds_for_someone_who_has_forgotten_a_published_text(ann, remote, monkeypatch):
    ann.mh("edit", ann.ref("a"), "-x", "2", "--agent", "Zorblatt says yes")
    ann.sync().talk("purged", 66).sync()
    forget(ann, "Zorblatt", monkeypatch)
    rewind(remote)
    assert [path.name for path in ann.sync().files()] == [ann.file("a").name]
    assert "q66" not in published(remote)


def test_a_lock_that_a_killed_fetch_left_is_cleared_at_once(ann, bob):
    bob.talk("b", 7).sync()
    for name in ("memorydash/sync-began", "refs/remotes/origin/main.lock"):
        (ann.hub / ".git" / name).touch()
    assert ann.sync().turns("b") == pairs(7)


def test_the_person_is_told_that_a_rewind_removed_something(ann, remote):
    ann.talk("purged", 66).sync()
    rewind(remote)
    assert "The remote was rewound" in ann.try_sync()
    assert "The remote was rewound" not in ann.try_sync()


def test_a_purge_holds_when_the_remotes_address_is_written_another_way(ann, remote):
    ann.talk("purged", 66).sync()
    rewind(remote)
    ann.press("sync/run", address=f"file://{remote}")
    ann.sync()
    assert "q66" not in published(remote)
