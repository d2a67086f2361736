"""Exactly the person's own changes hold."""

import shutil

import pytest

from tests.support.project import BIN, pairs, run
from tests.support.records import command, exchange_id


@pytest.fixture
def log(project):
    """Three turns, each saved."""
    log = project.log(clock=1_796_119_200)
    for number in (1, 2, 3):
        log.chat(number)
        project.save()
    return log


def version(project, back):
    return project.git("show", f"HEAD~{back}:{project.file().relative_to(project.hub)}")


def next_turn(project, log):
    log.chat(9)
    project.save()
    assert project.git("status", "--porcelain") == ""
    return project.turns()


@pytest.mark.parametrize("away", [["--detach"], ["-c", "side"]])
def test_turns_wait_while_the_hub_is_off_its_branch(project, log, away):
    project.git("switch", "-q", *away)
    log.chat(4)
    assert "switch main" in project.refused("/hooks/turn-end")
    project.git("switch", "-q", "main")
    assert next_turn(project, log) == pairs(1, 2, 3, 4, 9)


@pytest.mark.parametrize("committed_by_mh", [False, True])
def test_an_unchanged_old_buffer_undoes_nothing(project, log, committed_by_mh, lose):
    buffer = version(project, 1)
    project.mh("rm", project.ref(), "-x", "1")
    project.mh("edit", project.ref(), "-x", "2", "--agent", "edited")
    project.file().write_text(buffer)
    if committed_by_mh:
        project.mh("checkpoint", "next")
    lose()
    assert next_turn(project, log) == [("q2", "a2"), ("q3", "edited"), ("q9", "a9")]


def test_an_old_buffer_does_not_bring_back_what_was_deleted_since_the_last_save(project, log):
    buffer = project.file().read_text()
    project.mh("rm", project.ref(), "-x", "2")
    project.file().write_text(buffer.replace("a1", "edited"))
    assert next_turn(project, log) == [("q1", "edited"), *pairs(3, 9)]


def test_mh_deleting_from_a_version_that_a_save_has_overtaken_deletes_only_that(project, log):
    project.file().write_text(version(project, 1))
    project.mh("rm", project.ref(), "-x", "1")
    assert next_turn(project, log) == pairs(2, 3, 9)


@pytest.mark.parametrize("committed_by_mh", [False, True])
@pytest.mark.parametrize("size", [0, 100, -5, 4096])
def test_a_file_that_was_cut_short_is_made_whole(project, size, committed_by_mh, lose):
    turns = [("q1", "汉字 " * 1000 + "end"), ("q2", "the second answer")]
    log = project.log().turn(*turns[0]).turn(*turns[1])
    project.save()
    project.file().write_bytes(project.file().read_bytes()[:size])
    if committed_by_mh:
        project.mh("checkpoint", "next")
    lose()
    assert next_turn(project, log) == [*turns, *pairs(9)]


@pytest.mark.parametrize("ending", ["", "\n"])
def test_deleting_the_end_of_a_file_by_hand_is_a_deletion(project, log, ending):
    text = project.file().read_text()
    project.file().write_text(text[: text.index("\n\n---\n\n## User 3")] + ending)
    assert next_turn(project, log) == pairs(1, 2, 9)


def test_an_edit_back_to_earlier_words_holds(project, log):
    for answer in ("edited", "a1"):
        project.mh("edit", project.ref(), "-x", "1", "--agent", answer)
    assert next_turn(project, log) == pairs(1, 2, 3, 9)


def test_a_reverted_save_stays_reverted_after_another_edit(project, log, lose):
    project.git("revert", "--no-edit", "HEAD")
    project.mh("edit", project.ref(), "-x", "1", "--agent", "edited")
    lose()
    assert next_turn(project, log) == [("q1", "edited"), *pairs(2, 9)]


def test_a_save_that_was_reset_away_stays_away(project, log):
    project.git("reset", "-q", "--hard", "HEAD~1")
    assert next_turn(project, log) == pairs(1, 2, 9)


@pytest.mark.parametrize("committed_by_mh", [False, True])
def test_conflict_markers_are_neither_saved_over_nor_given(project, log, committed_by_mh):
    run("sh", "-c", "git revert --no-edit HEAD~1; true", cwd=project.hub)
    if committed_by_mh:
        run(BIN / "mh", "checkpoint", "next", cwd=project.path)
        project.mh("goto", "main")
    before = project.commits()
    log.chat(4)
    assert project.refused("/hooks/turn-end")
    given = project.start(prompt="q2 a2")["text"] + project.search("a2") + str(project.tool("mh_load"))
    assert ("<<<<<<<" in project.file().read_text(), "<<<<<<<" in given) == (True, False)
    assert project.commits() == before


def test_a_conflict_that_is_only_talked_about_is_saved_as_usual(project):
    code = "<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> " + "1a2b" * 10
    log = project.log().turn(code, ">>>>>>> parent of 1a2b3c4 (save: main/x.md)")
    project.save()
    assert next_turn(project, log)[0][0] == code
    assert code in project.start()["text"]


@pytest.fixture
def clone_afresh(project, person, tmp_path):
    def clone_afresh():
        remote = tmp_path / "remote.git"
        run("git", "init", "-q", "--bare", remote)
        project.git("remote", "add", "origin", remote)
        assert "0 ahead, 0 behind" in person.post("/sessions/s1/sync/run/").text
        shutil.rmtree(project.hub)
        run("git", "clone", "-q", remote, project.hub)
        project.mh("goto", "main")

    project.log("kept").chat(7)
    project.save("kept")
    return clone_afresh


def test_a_deleted_session_stays_deleted_in_a_fresh_clone(project, clone_afresh, log):
    project.mh("rm", project.ref())
    clone_afresh()
    log.fork("fork").chat(5)
    log.chat(4)
    assert not project.save()["saved"]
    command("import", project.path)
    assert not any(f"+q{number}" in project.git("log", "-p") for number in (1, 2, 3, 4))
    assert project.turns("fork") == pairs(5)


@pytest.mark.parametrize(("curated", "returns"), [(False, (1, 2, 3, 4)), (True, (4,))])
def test_bringing_a_session_back_in_a_fresh_clone_restores_nothing_cut(project, clone_afresh, log, curated, returns):
    if curated:
        project.mh("rm", project.ref(), "-x", "2")
    project.mh("rm", project.ref())
    clone_afresh()
    log.chat(4)
    project.call("/commands/mh-save")
    assert project.turns() == pairs(*returns)


def test_a_reverted_save_stays_reverted_in_a_fresh_clone(project, clone_afresh, log):
    project.git("revert", "--no-edit", "HEAD")
    clone_afresh()
    assert next_turn(project, log) == pairs(1, 2, 9)


def test_an_exchange_left_out_before_its_save_stays_out_in_a_fresh_clone(project, clone_afresh, log, person):
    log.chat(4)
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 4), "keep": "no"})
    clone_afresh()
    assert next_turn(project, log) == pairs(1, 2, 3, 9)


def test_a_deleted_first_question_is_not_published_as_the_title(project, clone_afresh):
    project.log().turn("Walrus plans", "a").chat(2).titled("About the walrus")
    project.save()
    project.mh("rm", project.ref(), "-x", "1")
    clone_afresh()
    assert "walrus" not in project.git("log", "-p").lower()


@pytest.mark.parametrize("later", ["second", "parent"])
def test_text_deleted_from_one_fork_returns_through_no_relative(project, later):
    parent = project.log("parent").chat(1, 2)
    logs = {"parent": parent, "first": parent.fork("first").chat(3), "second": parent.fork("second")}
    project.save("first")
    project.mh("rm", project.ref("first"), "-x", "2")
    logs[later].chat(4)
    project.save(later)
    assert (project.turns("first"), project.turns(later)) == (pairs(1, 3), pairs(4))


def test_putting_back_a_turn_that_went_on_brings_its_final_answer(project, person):
    log = project.log().turn("q1", "Looking.")
    project.call("/commands/mh-save")
    form = {"id": exchange_id(person, 1)}
    person.post("/sessions/s1/curate/", form | {"keep": "no"})
    log.assistant("The final answer.")
    project.save()
    person.post("/sessions/s1/curate/", form | {"keep": "yes"})
    assert project.turns() == [("q1", "Looking.\n\nThe final answer.")]


def test_with_automatic_saving_off_putting_back_saves_nothing_else(project, person, configure):
    configure(save_every_turn=False)
    project.start("s1")
    project.log().chat(1, 2)
    for keep in ("no", "yes"):
        person.post("/sessions/s1/curate/", {"id": exchange_id(person, 1), "keep": keep})
    assert project.files() == []
    project.call("/commands/mh-save")
    assert project.turns() == pairs(1, 2)


def test_after_a_find_and_replace_the_deleted_exchange_is_the_one_left_out(project, person):
    log = project.log()
    for number in range(40):
        log.turn(f"Acme question {number}", f"Acme answer {number}")
    project.save()
    project.mh("rm", project.ref(), "-x", "31")
    project.file().write_text(project.file().read_text().replace("Acme", "Client"))
    project.save()
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 31), "keep": "yes"})
    assert project.questions()[29:32] == ["Client question 29", "Acme question 30", "Client question 31"]


def test_deleting_the_last_sentence_with_its_line_break_is_a_deletion(project):
    log = project.log().turn("q1", "Keep this. Cut that.")
    project.save()
    project.file().write_text(project.file().read_text().partition(" Cut")[0])
    assert next_turn(project, log) == [("q1", "Keep this."), *pairs(9)]


def test_deleting_by_hand_what_was_once_left_out_is_a_deletion(project, log, person):
    for keep in ("no", "yes"):
        person.post("/sessions/s1/curate/", {"id": exchange_id(person, 3), "keep": keep})
    project.file().write_text(project.file().read_text().partition("\n---\n\n## User 3")[0])
    assert next_turn(project, log) == pairs(1, 2, 9)


@pytest.mark.parametrize("removal", [("rm", "-x", "2"), ("edit", "-x", "2", "--agent", "edited")])
def test_what_was_removed_behind_a_summary_stays_out_in_a_fresh_clone(project, clone_afresh, log, person, removal):
    project.mh(removal[0], project.ref(), *removal[1:])
    project.tool("mh_save", summary="Summary.")
    person.post("/sessions/s1/summary/", {"accept": "yes", "summary": "Summary."})
    clone_afresh()
    project.call("/commands/mh-save")
    assert project.turns() == pairs(1, 3)


def test_a_rewritten_exchange_is_not_taken_for_its_deleted_neighbour(project, log, person, lose):
    project.mh("rm", project.ref(), "-x", "1")
    project.mh("edit", project.ref(), "-x", "1", "--user", "asked", "--agent", "edited")
    next_turn(project, log)
    lose()
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 1), "keep": "yes"})
    assert project.questions() == ["q1", "asked", "q3", "q9"]


def test_an_exchange_rewritten_before_it_was_published_is_known_in_a_fresh_clone(project, clone_afresh, log, person):
    clone_afresh()
    log.chat(4)
    project.save()
    project.mh("edit", project.ref(), "-x", "4", "--agent", "edited")
    person.post("/sessions/s1/sync/run/")
    shutil.rmtree(project.hub / ".git/memorydash")
    project.git("update-ref", "-d", project.git("for-each-ref", "--format=%(refname)", "refs/memorydash").strip())
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 4), "keep": "no"})
    assert project.turns() == pairs(1, 2, 3)


def test_a_summary_that_was_cut_short_keeps_the_edits_behind_it(project, log, lose):
    project.mh("edit", project.ref(), "-x", "1", "--agent", "a1, and more")
    project.tool("mh_save", summary="Summary.")
    project.file().write_bytes(b"")
    lose()
    project.call("/commands/mh-save")
    assert project.turns() == [("q1", "a1, and more"), *pairs(2, 3)]
