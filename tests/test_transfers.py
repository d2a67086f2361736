"""Only a person moves a session to another workspace."""

import pytest
from memoryhub import checkpoint as mh_checkpoint

from memorydash.models import Session, Workspace
from tests.support.git import files_of
from tests.support.project import pairs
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
