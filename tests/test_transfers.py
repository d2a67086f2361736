"""Only a person moves a session to another workspace."""

import errno

import pytest
from memoryhub import checkpoint as mh_checkpoint

from memorydash.forgetting.copies import passages_in
from memorydash.hub.naming import session_key
from memorydash.models import MutedPassage, Session, Workspace
from memorydash.saving import transferring
from memorydash.saving.save import save, save_turn
from memorydash.workspaces.session import session_by_id
from memorydash.workspaces.workspace import Actor
from tests.support.git import files_of
from tests.support.project import Project, pairs
from tests.support.records import command, exchange_id, lose_database
from tests.support.saved_view import SavedView


@pytest.fixture
def log(project):
    log = project.log().chat(1, 2, 3)
    project.save()
    return log


@pytest.fixture
def other(new_project):
    return new_project("other")


@pytest.fixture
def transfer(person, project, other, log):
    def transfer(source=project, target=other):
        workspace = Workspace.objects.get_or_create(path=str(target.path))[0]
        return SavedView(person, source.ref()).post("transfer", workspace=workspace.pk)

    return transfer


def test_later_turns_follow_the_session(project, other, log, transfer):
    transfer()
    lose_database()
    log.chat(4)
    project.save()
    assert (project.files(), other.turns()) == ([], pairs(1, 2, 3, 4))


def test_both_hubs_are_committed(project, other, transfer):
    transfer()
    assert (project.git("status", "--porcelain"), other.git("status", "--porcelain"), len(other.files())) == ("", "", 1)


def test_home_lists_the_session_in_its_new_workspace(other, transfer):
    transfer()
    assert Session.objects.get().workspace.path == str(other.path)


def test_the_session_gets_its_new_workspaces_memory(project, other, transfer):
    other.note("MEMORY.md", "OTHER-ONLY")
    transfer()
    assert "OTHER-ONLY" in project.start("s1", reason="compact")["text"]


def test_an_import_does_not_bring_it_back(project, transfer):
    transfer()
    command("import", project.path)
    assert project.files() == []


def test_curation_goes_with_the_session(project, other, person, log, transfer):
    project.mh("edit", project.ref(), "-x", "1", "--agent", "edited")
    project.mh("rm", project.ref(), "-x", "2")
    project.mh("skip", project.ref())
    log.chat(4, 5)
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 4), "keep": "no"})
    transfer()
    project.call("/commands/mh-save")
    assert other.turns() == [("q1", "edited"), *pairs(3, 5)]
    assert mh_checkpoint.read_skips(other.hub) == {other.ref()}


def test_the_dialog_behind_a_summary_keeps_its_edits(project, other, person, transfer):
    project.mh("edit", project.ref(), "-x", "1", "--agent", "edited")
    project.tool("mh_save", summary="Summary.")
    person.post("/sessions/s1/summary/", {"accept": "yes", "summary": "Summary."})
    transfer()
    project.call("/commands/mh-save")
    assert other.turns() == [("q1", "edited"), *pairs(2, 3)]


def test_a_session_can_be_moved_back(project, other, log, transfer):
    transfer()
    other.mh("rm", other.ref(), "-x", "2")
    transfer(other, project)
    log.chat(4)
    project.save()
    assert (project.turns(), other.files()) == (pairs(1, 3, 4), [])


def test_a_pause_of_the_new_workspace_holds(project, other, log, transfer, set_paused):
    transfer()
    set_paused(other, True)
    log.chat(4)
    set_paused(other, False)
    log.chat(5)
    project.save()
    assert other.turns() == pairs(1, 2, 3, 5)


@pytest.mark.parametrize("side", ["project", "other"])
def test_a_move_does_not_bring_back_a_forgotten_text(request, project, other, log, transfer, monkeypatch, side):
    log.turn("Project Nightingale", "a")
    project.save()
    other.note("MEMORY.md", "Nightingale")
    monkeypatch.chdir(request.getfixturevalue(side).path)
    command("forget", "Nightingale", "--yes")
    assert ("Forget it" in transfer().text, other.files()) == (True, [])


@pytest.mark.parametrize("obstacle", ["read-only", "no checkpoint", "same hub"])
def test_a_refused_move_changes_nothing(project, other, transfer, configure, obstacle):
    if obstacle == "no checkpoint":
        other.mh("rm", "main", "--force")
    else:
        configure(other, **({"map_read_only": True} if obstacle == "read-only" else {"hub_path": str(project.hub)}))
    before = files_of(project.hub), files_of(other.hub)
    assert transfer().status_code == 409
    assert (files_of(project.hub), files_of(other.hub)) == before


def test_what_was_said_in_a_pause_stays_out_of_the_next_workspace(project, other, log, transfer, set_paused):
    transfer()
    set_paused(other, True)
    log.chat(4)
    transfer(other, project)
    lose_database()
    log.chat(5)
    project.save()
    assert project.turns() == pairs(1, 2, 3, 5)


def test_later_turns_follow_a_session_that_the_old_plugin_saved(project, other, person):
    log = project.log().chat(1)
    name = project.save_as_old_plugin("s1", *pairs(1))["file"]
    workspace = Workspace.objects.create(path=str(other.path))
    SavedView(person, f"main/{name}").post("transfer", workspace=workspace.pk)
    log.chat(2)
    project.save()
    assert (project.files(), other.turns()) == ([], pairs(1, 2))


def test_later_turns_follow_when_the_new_workspace_is_renamed(project, other, log, transfer):
    transfer()
    renamed = Project(other.path.rename(other.path.with_name("renamed")), other.home, other.post)
    renamed.start()
    log.chat(4)
    project.save()
    assert renamed.turns() == pairs(1, 2, 3, 4)


def test_a_turn_that_ends_during_the_move_is_saved(other, log, transfer):
    log.chat(4)
    found_before = session_by_id("s1")
    transfer()
    save_turn(found_before)
    assert other.turns() == pairs(1, 2, 3, 4)


def test_a_save_that_was_pressed_during_the_move_does_not_bring_it_back(project, transfer):
    found_before = session_by_id("s1")
    transfer()
    save(found_before, Actor.PERSON)
    assert project.files() == []


def test_a_subagent_goes_with_the_moved_session(project, other, transfer):
    other.note("MEMORY.md", "The walrus is OTHER-ONLY")
    transfer()
    project.log("helper", origin="subagent", parentSession="s1").chat(9)
    assert "OTHER-ONLY" in project.tool("mh_search", "helper", query="walrus")["text"]


def test_a_later_fork_is_saved_beside_the_moved_session(project, other, log, transfer):
    transfer()
    log.fork("fork").chat(4)
    project.save("fork")
    assert (project.files(), other.turns("fork")) == ([], pairs(4))


def test_a_saved_fork_stays_when_its_parent_moves(project, other, log, transfer):
    early = log.fork("early").chat(4)
    project.save("early")
    transfer()
    late = log.fork("late").chat(5)
    project.save("late")
    early.chat(6)
    project.save("early")
    transfer(other, project)
    late.chat(7)
    project.save("late")
    assert (project.turns("early"), other.turns("late")) == (pairs(4, 6), pairs(5, 7))


def test_a_workspace_that_masks_gets_no_secret_from_one_that_does_not(project, other, log, transfer, configure):
    configure(project, mask_secrets=False)
    log.turn("password: wKxRtPq4LmVb7", "Noted wKxRtPq4LmVb7.")
    project.save()
    transfer()
    assert (len(other.turns()), "wKxRtPq4LmVb7" in other.git("log", "-p")) == (4, False)


def test_a_text_forgotten_there_is_not_kept_for_put_back(project, other, person, log, transfer, monkeypatch):
    log.turn("Project Nightingale", "a")
    project.save()
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 4), "keep": "no"})
    monkeypatch.chdir(other.path)
    command("forget", "Nightingale", "--yes")
    transfer()
    [ledger] = other.hub.glob(".git/memorydash/sessions/*.json")
    assert "Nightingale" not in ledger.read_text()


def test_a_move_that_was_cut_short_is_finished_by_moving_again(project, other, log, transfer, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as full_disk:
        full_disk.setattr(transferring, "write_ledger", fail)
        transfer()
    transfer()
    log.chat(4)
    project.save()
    assert (project.files(), other.turns()) == ([], pairs(1, 2, 3, 4))


def test_an_import_finds_a_moved_sessions_unsaved_turns(other, log, transfer):
    transfer()
    lose_database()
    log.chat(4)
    command("import", other.path)
    assert other.turns() == pairs(1, 2, 3, 4)


def test_a_muted_passage_stays_muted(project, other, transfer):
    passage = next(one for one in passages_in(project.file().read_bytes(), True) if one.text == "a1")
    for name in (passage.id, "of-another"):
        MutedPassage.objects.create(workspace=Workspace.objects.get(), passage=name, opening="a1")
    transfer()
    assert [row.passage for row in MutedPassage.objects.filter(workspace__path=str(other.path))] == [passage.id]


def test_another_sessions_damaged_ledger_stops_only_its_saves(project, transfer):
    project.log("stays").chat(4)
    project.save("stays")
    transfer()
    (project.hub / f".git/memorydash/sessions/{session_key('stays', 'dsh')}.json").write_text("{")
    assert "q4" in project.tool("mh_search", "stays", query="q4")["text"]
