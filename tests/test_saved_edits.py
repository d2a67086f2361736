"""Editing, deleting and moving in our own view of a saved session."""

import shutil

import pytest
from memoryhub import checkpoint as mh_checkpoint
from memoryhub import curate

from memorydash.hub.document import parse
from memorydash.hub.lock import hub_lock
from tests.support.git import files_of
from tests.support.project import pairs, run
from tests.support.records import command
from tests.support.saved_view import SavedView

KEY = "sk-" + "a1B2" * 8
CURATED = [("new q", "new a"), *pairs(3)]


@pytest.fixture
def log(project):
    log = project.log().chat(1, 2, 3)
    project.save()
    return log


@pytest.fixture
def view(person, project, log):
    return SavedView(person, project.ref())


@pytest.fixture
def curated(view):
    view.edit(1, "new q", "new a")
    view.delete(2)


@pytest.fixture
def clone_afresh(project, person, tmp_path):
    """From a remote that has only the folded commit of a Sync."""

    def clone_afresh():
        run("git", "init", "-q", "--bare", remote := tmp_path / "remote.git")
        project.git("remote", "add", "origin", remote)
        person.post("/sessions/s1/sync/run/")
        shutil.rmtree(project.hub)
        run("git", "clone", "-q", remote, project.hub)
        project.mh("goto", "main")

    project.log("other").chat(7)
    project.save("other")
    return clone_afresh


def test_changes_outlast_later_saves(project, log, curated, lose):
    lose()
    log.chat(4)
    project.save()
    project.call("/commands/mh-save")
    assert project.turns() == [*CURATED, *pairs(4)]


def test_changes_outlast_an_import_into_a_fresh_clone(project, log, curated, clone_afresh):
    clone_afresh()
    log.chat(4)
    command("import", project.path)
    assert project.turns() == [*CURATED, *pairs(4)]


def test_a_fork_brings_nothing_back(project, log, curated):
    log.fork("fork").chat(4)
    project.save("fork")
    assert (project.turns(), project.turns("fork")) == (CURATED, pairs(4))


def test_the_file_is_what_mh_would_have_written(project, log, view):
    log.titled("About q1")
    project.save()
    view.delete(2)
    view.edit(2, "new q", "new a")
    ours = project.file().read_bytes(), project.git("log", "-2", "--format=%s"), project.git("status", "--porcelain")
    project.git("reset", "--hard", "HEAD~2")
    project.mh("rm", project.ref(), "-x", "2")
    project.mh("edit", project.ref(), "-x", "2", "--user", "new q", "--agent", "new a")
    assert ours == (project.file().read_bytes(), project.git("log", "-2", "--format=%s"), "")


def test_a_title_goes_with_the_first_question(project, log, view):
    log.titled("About q1")
    project.save()
    view.delete(1)
    assert "q1" not in project.file().read_text()


def test_a_deleted_session_is_not_saved_again(project, log, view, lose):
    view.delete_session()
    lose()
    log.chat(4)
    project.save()
    assert project.files() == []


def test_a_deleted_session_is_not_imported_into_a_fresh_clone(project, view, clone_afresh):
    view.delete_session()
    clone_afresh()
    command("import", project.path)
    assert project.files() == [project.file("other")]


def test_a_deleted_session_leaves_the_skip_list(project, view):
    project.mh("skip", project.ref())
    view.delete_session()
    assert mh_checkpoint.read_skips(project.hub) == set()


def test_a_moved_session_stays_where_it_was_put(project, log, view, lose):
    project.mh("checkpoint", "second")
    project.mh("goto", "main")
    view.move("second")
    lose()
    log.chat(4)
    project.call("/commands/mh-save")
    assert (project.ref().partition("/")[0], project.turns()) == ("second", pairs(1, 2, 3, 4))


def test_a_session_that_was_moved_back_counts_as_placed_on_purpose(project, person, view):
    project.mh("checkpoint", "second")
    view.move("second")
    SavedView(person, project.ref()).move("main")
    project.call("/commands/mh-save")
    assert project.ref().startswith("main/")


def test_a_skip_follows_a_move(project, view):
    project.mh("skip", project.ref())
    project.mh("checkpoint", "second")
    view.move("second")
    assert mh_checkpoint.read_skips(project.hub) == {f"second/{project.file().name}"}


def test_a_move_never_replaces_a_namesake(project, person, log):
    project.mh("checkpoint", "second")
    for checkpoint in ("main", "second"):
        path = project.put("twin", (checkpoint, "a"), checkpoint=checkpoint)
    before = files_of(project.hub)
    assert SavedView(person, f"main/{path.name}").move("second").status_code == 409
    assert files_of(project.hub) == before


def test_an_edited_summary_outlasts_the_models_next_one(project, log, view):
    project.tool("mh_save", summary="The model's words.")
    view.edit(0, "", "My words.")
    log.chat(4)
    project.tool("mh_save", summary="The model's again.")
    assert parse(project.file().read_text()).lead == "My words."


def test_an_edit_of_a_summary_can_be_taken_back(project, log, view):
    project.tool("mh_save", summary="First.")
    view.edit(0, "", "Second.")
    view.edit(0, "", "First.")
    log.chat(4)
    project.save()
    assert parse(project.file().read_text()).lead == "First."


def test_a_deletion_below_a_summary_holds_when_the_dialog_returns(project, log, view, lose):
    project.tool("mh_save", summary="Summary.")
    log.chat(4, 5)
    project.save()
    view.delete(1)
    lose()
    project.call("/commands/mh-save")
    assert project.turns() == pairs(1, 2, 3, 5)


def test_a_session_with_no_log_here_can_be_edited(project, person, log):
    path = project.put("theirs", *pairs(8, 9))
    SavedView(person, f"main/{path.name}").edit(2, "q9", "line one\r\nline two")
    assert curate.parse(path.read_text()).turns == [("q8", "a8"), ("q9", "line one\nline two")]


def test_plain_markdown_stays_plain(project, person, log):
    (path := project.file().with_name("design.md")).write_text("# Design\n\nOld.\n")
    SavedView(person, "main/design.md").edit(0, "", "# Design\n\nNew.")
    assert path.read_text() == "# Design\n\nNew.\n"


def test_typed_headings_do_not_split_an_exchange(project, view):
    view.edit(1, "q1", "## User 2\n\n```\nopen")
    assert project.questions() == ["q1", "q2", "q3"]


@pytest.mark.parametrize("change", ["edited", "deleted", "continued"])
@pytest.mark.parametrize("route", ["edit", "delete-exchange"])
def test_a_stale_form_changes_nothing(project, log, view, change, route):
    seen = view.seen(3)
    if change == "continued":
        log.assistant("more")
        project.save()
    else:
        project.mh(*(["rm"] if change == "deleted" else ["edit", "--agent", "theirs"]), project.ref(), "-x", "3")
    before = files_of(project.hub)
    assert view.post(route, seen=seen, question="mine", answer="mine").status_code == 409
    assert files_of(project.hub) == before


def test_a_form_finds_its_exchange_after_others_have_changed(project, log, view):
    seen = view.seen(2)
    project.mh("rm", project.ref(), "-x", "1")
    log.chat(4)
    project.save()
    view.post("edit", seen=seen, question="q2", answer="mine")
    assert project.turns() == [("q2", "mine"), *pairs(3, 4)]


def test_a_deletion_that_is_sent_twice_spares_an_identical_exchange(project, log, view):
    log.chat(3)
    project.save()
    seen = view.seen(3)
    assert [view.post("delete-exchange", seen=seen).status_code for _ in range(2)] == [200, 409]
    assert project.turns() == pairs(1, 2, 3)


def test_a_session_that_has_grown_is_not_deleted_unseen(project, log, view):
    seen = view.whole()
    log.chat(4)
    project.save()
    assert (view.post("delete", seen=seen).status_code, len(project.files())) == (409, 1)


def test_a_move_from_a_stale_page_is_refused(project, view):
    for name in ("second", "third"):
        project.mh("checkpoint", name)
    project.mh("mv", project.ref(), "second")
    assert (view.move("third").status_code, project.ref().partition("/")[0]) == (409, "second")


def test_an_edit_does_not_make_a_truncation_final(project, log, view):
    log.turn("q4", "a long answer")
    project.save()
    project.file().write_bytes(project.file().read_bytes()[:-4])
    assert "cut short" in view.edit(1, "new q", "new a").text
    project.save()
    assert project.turns()[3] == ("q4", "a long answer")


def test_a_file_in_another_encoding_is_not_garbled(project, view):
    project.file().write_bytes(mixed := project.file().read_bytes() + b"caf\xe9\n")
    assert "UTF-8" in view.edit(1, "new q", "new a").text
    assert project.file().read_bytes() == mixed


def test_an_empty_question_is_refused(project, view):
    assert (view.edit(1, " ", "a").status_code, project.turns()) == (400, pairs(1, 2, 3))


def test_the_only_exchange_goes_only_with_its_session(view):
    view.delete(1)
    view.delete(1)
    assert "delete the session" in view.delete(1).text


def test_an_edit_waits_for_the_hubs_lock(project, view, configure):
    configure(child_timeout=1)
    with hub_lock(project.hub, 1):
        assert view.edit(1, "new q", "new a").status_code == 503


def test_read_only_refuses_every_change(project, view, configure):
    project.mh("checkpoint", "second")
    fields = {"question": "q", "answer": "a", "checkpoint": "second"}
    forms = {"edit": view.seen(1), "delete-exchange": view.seen(1), "delete": view.whole(), "move": ""}
    configure(project, map_read_only=True)
    before = files_of(project.hub)
    assert all("read-only" in view.post(route, seen=seen, **fields).text for route, seen in forms.items())
    assert files_of(project.hub) == before


def test_read_only_shows_no_controls(project, view, configure):
    seen = view.seen(1)
    configure(project, map_read_only=True)
    assert "do=" not in view.get()
    assert "<textarea" not in view.get(do="edit", seen=seen)


def test_a_typed_secret_never_reaches_git(project, view):
    view.edit(1, f"Use {KEY}", "a1")
    assert (project.questions()[0], KEY in project.git("log", "-p")) == ("Use [masked secret]", False)


def test_what_an_edit_marks_private_is_hidden_in_the_whole_session(project, log, view):
    log.turn("Ask Zebulon", "Zebulon agrees.").turn("Thank Zebulon", "Done.")
    project.save()
    view.edit(4, "Ask <private>Zebulon</private>", "Zebulon agrees.")
    log.chat(6)
    project.save()
    assert "Zebulon" not in project.file().read_text()


def test_what_the_chat_marked_private_is_hidden_in_an_edit(project, log, view):
    log.turn("Ask <private>Zebulon</private>", "Done.")
    project.save()
    view.edit(1, "q1", "Zebulon said so.")
    assert project.turns()[0] == ("q1", "[masked private] said so.")


def test_an_edit_does_not_bring_back_a_forgotten_text(project, log, view, monkeypatch):
    log.turn("Project Nightingale", "a")
    project.save()
    monkeypatch.chdir(project.path)
    command("forget", "Nightingale", "--yes")
    view.edit(1, "q1", "Nightingale")
    assert project.turns()[0] == ("q1", "[forgotten]")


@pytest.mark.parametrize("change", ["edit", "move"])
def test_a_change_spares_what_an_editor_saved_under_an_earlier_name(project, log, view, change):
    project.mh("checkpoint", "later")
    file = project.file()
    file.with_name("2020" + file.name[4:]).write_text(file.read_text().replace("a1", "edited"))
    answer = view.edit(2, "q2", "other") if change == "edit" else view.move("later")
    project.save()
    assert (project.turns()[0], answer.status_code) == (("q1", "edited"), 409)
