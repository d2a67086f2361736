"""What a person changed stays changed."""

import json

import pytest
from memoryhub import checkpoint as mh_checkpoint
from memoryhub import curate

from memorydash.hub.document import parse
from memorydash.models import Session
from tests.support.project import pairs
from tests.support.records import exchange_id, lose_database


def test_a_deletion_an_edit_a_skip_a_move_and_a_rename_all_hold(project, lose):
    log = project.log(clock=1_796_119_200).chat(1, 2, 3, 4)
    project.save()
    project.mh("rm", project.ref(), "-x", "4")
    project.mh("rm", project.ref(), "-x", "2")
    project.mh("edit", project.ref(), "-x", "1", "--user", "new q", "--agent", "new a")
    project.mh("skip", project.ref())
    project.mh("checkpoint", "second")
    project.mh("mv", project.ref(), "second")
    project.mh("rename", "second", "third")
    project.mh("goto", "main")
    for number in (5, 6):
        lose()
        log.clock += 90_000
        log.chat(number)
        project.save()
    project.tool("mh_save")
    assert project.turns() == [("new q", "new a"), *pairs(3, 5, 6)]
    assert json.loads(project.mh("load", "third", "--json"))["skipped"] == [project.ref()]


def test_a_skip_follows_a_save_to_another_checkpoint(project):
    project.log().chat(1)
    project.save()
    project.mh("skip", project.ref())
    project.mh("checkpoint", "𠮷")
    project.tool("mh_save")
    assert mh_checkpoint.read_skips(project.hub) == {project.ref()} == {f"𠮷/{project.file().name}"}
    assert project.git("status", "--porcelain") == ""


def test_a_deleted_session_returns_only_for_a_person_and_with_its_edits(project, lose):
    log = project.log().chat(1, 2)
    project.save()
    project.mh("edit", project.ref(), "-x", "1", "--agent", "edited")
    project.mh("rm", project.ref())
    lose()
    log.chat(3)
    assert not project.save()["saved"]
    assert "deleted" in project.refused("/tools/mh_save")
    assert "deleted" in project.refused("/tools/mh_save", arguments={"summary": "a1 and a2"})
    log.fork("unused").fork("grandchild").chat(4)
    project.save("grandchild")
    assert [curate.parse(path.read_text()).turns for path in project.files()] == [pairs(4)]
    project.call("/commands/mh-save")
    assert project.turns() == [("q1", "edited"), *pairs(2, 3)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_editors_changes_hold_and_the_file_is_editable_again(project, encoding, lose):
    log = project.log().chat(1, 2, 3)
    project.save()
    text = project.file().read_text()
    text = text[: text.index("## User 2")] + text[text.index("## User 3") :].replace("a3", "café")
    project.file().write_bytes(text.replace("\n", "\r\n").encode(encoding))
    lose()
    log.chat(4)
    project.save()
    assert project.turns() == [("q1", "a1"), ("q3", "café"), ("q4", "a4")]


def test_text_that_a_person_adds_is_kept(project):
    log = project.log().chat(1)
    project.save()
    project.file().write_text(
        "MY REMARK\n\n" + project.file().read_text() + "\n## User 9\n\nMine\n\n## Agent 9\n\nToo\n"
    )
    log.chat(2)
    project.save()
    document = parse(project.file().read_text())
    assert document.lead == "MY REMARK"
    assert [exchange.question for exchange in document.exchanges] == ["q1", "Mine", "q2"]


def test_an_editor_that_writes_back_an_old_copy_deletes_nothing_newer(project):
    log = project.log(clock=1_796_119_200).chat(1)
    project.save()
    buffer = project.file().read_text()
    log.chat(2)
    project.save()
    project.file().write_text(buffer.replace("a1", "edited"))
    project.save()
    assert project.turns() == [("q1", "edited"), ("q2", "a2")]


def test_an_editor_that_saves_under_the_name_it_opened_leaves_one_file(project):
    log = project.log(clock=1_796_119_200).chat(1)
    project.save()
    opened, buffer = project.file(), project.file().read_text()
    log.clock += 90_000
    log.chat(2)
    project.save()
    opened.write_text(buffer.replace("a1", "edited"))
    project.save()
    assert project.turns() == [("q1", "edited"), ("q2", "a2")]
    assert project.git("status", "--porcelain") == ""


def test_a_file_in_two_encodings_is_named_and_not_garbled(project):
    log = project.log().turn("数据库用什么？ café — ok", "我们决定使用 SQLite")
    project.save()
    project.file().write_bytes(mixed := project.file().read_bytes() + b"caf\xe9\n")
    log.chat(2)
    assert "Save it as UTF-8" in project.refused("/hooks/turn-end")
    assert project.file().read_bytes() == mixed


def test_what_a_person_wrote_outlives_a_summary(project):
    project.log().chat(1)
    project.save()
    project.file().write_text("MY REMARK\n\n" + project.file().read_text())
    project.tool("mh_save", summary="Summary.")
    project.file().write_text(project.file().read_text().replace("Summary.", "BY HAND"))
    project.call("/commands/mh-save")
    assert parse(project.file().read_text()).lead == "MY REMARK"
    assert "BY HAND" in project.git("log", "-p")


def test_reverting_a_summary_brings_back_all_that_it_replaced(project):
    log = project.log(clock=1_796_119_200).chat(1)
    project.save()
    log.chat(2)
    project.tool("mh_save", summary="Summary.")
    project.git("revert", "--no-edit", "HEAD")
    log.chat(3)
    project.save()
    assert project.turns() == pairs(1, 2, 3)


def test_putting_back_keeps_the_edit_and_the_title_follows_what_is_kept(project, person):
    project.log().chat(1, 2).event("session/title", {"title": "About q1", "source": {"kind": "provider"}})
    project.save()
    project.mh("edit", project.ref(), "-x", "1", "--agent", "edited")
    for keep, title in (("no", "q2"), ("yes", "About q1")):
        person.post("/sessions/s1/curate/", {"id": exchange_id(person, 1), "keep": keep})
        project.save()
        assert Session.objects.get().title == title
    assert project.turns() == [("q1", "edited"), ("q2", "a2")]


def test_git_revert_is_curation_too(project, person):
    log = project.log(clock=1_796_119_200).chat(1, 2)
    project.save()
    log.chat(3)
    project.save()
    project.git("revert", "--no-edit", "HEAD")
    project.save()
    project.mh("rm", project.ref(), "-x", "1")
    project.save()
    project.git("revert", "--no-edit", "HEAD")
    log.chat(4)
    project.save()
    assert project.turns() == pairs(1, 2, 4)
    assert person.get("/sessions/s1/dialog/").text.count("Put back") == 1


def test_the_rest_of_a_deleted_answer_stays_out_and_of_an_edited_one_is_added(project):
    log = project.log().chat(1, 2)
    project.save()
    project.mh("rm", project.ref(), "-x", "2")
    log.assistant("more of a2").chat(3)
    project.save()
    project.mh("edit", project.ref(), "-x", "2", "--agent", "edited")
    log.assistant("more of a3")
    project.save()
    assert project.turns() == [("q1", "a1"), ("q3", "edited\n\nmore of a3")]


def test_repeated_exchanges_are_told_apart(project):
    log = project.log().turn("continue", "ok").turn("continue", "ok")
    project.save()
    project.mh("rm", project.ref(), "-x", "1")
    log.turn("continue", "ok")
    project.save()
    assert project.turns() == [("continue", "ok")] * 2


@pytest.mark.parametrize("turn_reported", [True, False])
def test_nothing_from_a_pause_is_saved_unless_a_person_puts_it_back(project, person, turn_reported):
    log = project.log().chat(1)
    project.save()
    person.post("/sessions/s1/pause/", {"paused": "yes"})
    log.chat(2)
    if turn_reported:
        assert "paused" in project.save()["reason"]
    assert "paused" in project.refused("/tools/mh_save")
    person.post("/sessions/s1/pause/", {"paused": "no"})
    if turn_reported:
        lose_database()
    log.chat(3)
    project.save()
    person.post("/sessions/s1/save/")
    assert "q2" not in project.git("log", "-p")
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 2), "keep": "yes"})
    assert project.turns() == pairs(1, 2, 3)


def test_leaving_out_works_before_a_save_on_the_only_exchange_and_below_a_summary(project, person):
    def leave_out(number):
        assert person.post("/sessions/s1/curate/", {"id": exchange_id(person, number), "keep": "no"}).status_code == 204

    project.start("s1")
    log = project.log().chat(1, 2)
    leave_out(1)
    assert project.files() == []
    project.save()
    leave_out(2)
    assert project.turns() == []
    log.chat(3).user("q4")
    project.tool("mh_save", summary="Summary.")
    person.post("/sessions/s1/summary/", {"accept": "yes", "summary": "Summary."})
    log.assistant("a4").chat(5)
    project.save()
    leave_out(4)
    assert "q4" not in project.file().read_text()
    project.call("/commands/mh-save")
    assert project.turns() == pairs(3, 5)
    assert "q1" not in project.git("log", "-p")
