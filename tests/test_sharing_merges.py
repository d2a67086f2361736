"""What merges by itself, and what a person is asked."""

import tomllib

import pytest

from memorydash.hub.catalog import read_catalog
from tests.support.git import files_of
from tests.support.project import pairs
from tests.support.team import bare_remote, conflicts_in, first_member, new_member, second_member, settle  # noqa: F401


def edit(who, number, answer, session="a"):
    who.mh("edit", who.ref(session), "-x", number, "--agent", answer)


def delete(who, number, session="a"):
    who.mh("rm", who.ref(session), "-x", number)


@pytest.fixture(params=["ann first", "bob first"])
def both_sync(request, ann, bob):
    return lambda: settle(ann, bob) if request.param == "ann first" else settle(bob, ann)


@pytest.mark.parametrize("number", [1, 3])
def test_a_teammates_deletion_merges_with_my_new_turn(ann, bob, both_sync, number):
    delete(bob, number)
    ann.talk("a", 4)
    both_sync()
    kept = [n for n in (1, 2, 3, 4) if n != number]
    assert bob.turns("a") == pairs(*kept)
    assert ann.talk("a", 5).turns("a") == pairs(*kept, 5)


def test_a_new_turn_does_not_pass_for_an_edit_of_what_both_deleted(ann, bob):
    delete(bob, 3)
    delete(ann, 3)
    settle(bob, ann.talk("a", 4))
    assert bob.turns("a") == pairs(1, 2, 4)


def test_an_edit_of_an_answer_that_then_grows_merges(ann, bob):
    edit(bob, 3, "edited")
    ann.logs["a"].assistant("and more")
    ann.save("a")
    settle(bob, ann)
    assert bob.turns("a")[2] == ("q3", "edited\n\nand more")


def test_the_title_goes_with_the_first_question(ann, bob):
    delete(bob, 1)
    ann.logs["a"].titled("About q1")
    assert "About q1" in ann.talk("a", 4).file("a").read_text()
    settle(bob, ann)
    assert "q1" not in bob.file("a").read_text()


def test_skips_of_different_sessions_merge(ann, bob):
    settle(bob.talk("b", 7), ann.talk("kept", 8))
    ann.mh("skip", ann.ref("a"))
    bob.mh("skip", bob.ref("b"))
    settle(ann, bob)
    assert ann.skips() == bob.skips() == {ann.ref("a"), ann.ref("b")}
    assert "a8" in bob.start()["text"]


def test_bringing_a_session_back_merges_with_another_skip(ann, bob):
    ann.mh("skip", ann.ref("a"))
    settle(ann, bob.talk("b", 7))
    ann.mh("unskip", ann.ref("a"))
    bob.mh("skip", bob.ref("b"))
    settle(ann, bob)
    assert ann.skips() == {ann.ref("b")}


def test_a_skip_follows_a_session_that_a_teammate_moved(ann, bob, both_sync):
    ann.mh("checkpoint", "archive")
    ann.mh("mv", ann.ref("a"), "archive")
    bob.mh("skip", bob.ref("a"))
    both_sync()
    assert bob.skips() == {f"archive/{bob.file('a').name}"}


def test_links_to_new_checkpoints_merge(ann, bob):
    for who, name in ((ann, "north"), (bob, "south")):
        who.mh("checkpoint", name, "--at", "main")
        who.mh("link", "main", name)
    settle(ann, bob)
    assert ann.checkpoints() == ["main", "north", "south"]
    assert read_catalog(ann.hub).links == [("main", "north"), ("main", "south")]
    assert tomllib.loads((ann.hub / "stages.toml").read_text()) == {"stages": {"north": "main", "south": "main"}}


def test_a_new_session_follows_a_checkpoint_that_a_teammate_renamed(ann, bob, both_sync):
    ann.mh("rename", "main", "trunk")
    bob.talk("b", 7)
    both_sync()
    assert bob.checkpoints() == ["trunk"]
    assert bob.talk("b2", 8).ref("b2").startswith("trunk/")


def test_a_deleted_checkpoint_does_not_return_with_someone_who_was_in_it(ann, bob):
    bob.mh("checkpoint", "spike")
    settle(bob, ann)
    ann.mh("rm", "spike", "--force")
    ann.sync()
    assert "New sessions now start from main" in bob.try_sync()
    assert bob.sync().checkpoints() == ["main"]


def test_two_sessions_to_which_mh_gave_one_name_are_both_kept(ann, bob):
    for who, session in ((ann, "example-session-001"), (bob, "example-session-002")):
        who.save_as_old_plugin(session, (session, "yes"))
    settle(ann, bob)
    assert sum("example-session-00" in path.read_text() for path in ann.files()) == 2


def test_one_log_that_was_saved_on_two_machines_is_one_session(ann, bob):
    ann.talk("both", 5, 6)
    (bob.folder() / f"2026-01-01_0900{ann.file('both').name[15:]}").write_bytes(ann.file("both").read_bytes())
    settle(ann.talk("both", 7), bob)
    assert bob.turns("both") == pairs(5, 6, 7)


@pytest.mark.parametrize(
    ("keep", "answers"), [("mine", ["ann's"]), ("theirs", ["bob's"]), ("both", ["ann's", "bob's"])]
)
def test_a_choice_settles_only_the_exchange_in_conflict(ann, bob, keep, answers):
    edit(bob, 2, "bob's")
    delete(bob, 1)
    edit(ann, 2, "ann's")
    bob.sync()
    ann.talk("a", 4).sync(keep).talk("a", 5).sync()
    assert bob.sync().turns("a") == [*(("q2", answer) for answer in answers), *pairs(3, 4, 5)]


@pytest.mark.parametrize("deleted", ["exchange", "session"])
@pytest.mark.parametrize("keep", ["mine", "theirs"])
def test_an_edit_of_what_a_teammate_deleted_is_asked_about(ann, bob, deleted, keep):
    delete(bob, 2) if deleted == "exchange" else bob.mh("rm", bob.ref("a"))
    bob.sync()
    edit(ann, 2, "ann's")
    ann.sync(keep)
    assert any("q2" in path.read_text() for path in bob.sync().files()) == (keep == "mine")


def test_a_summary_of_what_a_teammate_deleted_can_be_dropped_without_losing_a_turn(ann, bob):
    delete(bob, 2)
    bob.sync()
    ann.talk("a", 4).tool("mh_save", "a", summary="It says q2.")
    assert ann.sync("theirs").talk("a", 5).turns("a") == pairs(1, 3, 4, 5)


def test_a_choice_does_not_apply_to_a_version_that_the_person_has_not_seen(ann, bob):
    edit(bob, 2, "bob's first")
    edit(ann, 2, "ann's")
    bob.sync()
    [shown] = conflicts_in(ann.try_sync())
    edit(bob, 2, "bob's second")
    bob.sync()
    before = files_of(ann.hub)
    assert "bob's second" in ann.try_sync(**{shown: "mine"})
    assert files_of(ann.hub) == before


def test_two_files_of_one_name_can_both_be_kept(ann, bob):
    for who in (ann, bob):
        (who.folder() / "plan.md").write_text(f"{who.path.name}\n")
    bob.sync()
    assert (ann.sync("both").folder() / "plan.md").read_text() == "ann's shop\n\nbob's shop\n"


def test_an_edit_is_not_taken_for_a_deleted_exchange_with_the_same_answer(ann, bob):
    edit(ann, 1, "Done.")
    settle(ann, bob)
    delete(ann, 1)
    edit(ann, 1, "Done.")
    delete(bob, 1)
    settle(bob, ann)
    assert bob.turns("a") == [("q2", "Done."), *pairs(3)]
