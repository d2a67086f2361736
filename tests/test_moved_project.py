import shutil

import pytest

from memorydash.models import Workspace
from tests.support.logs import Log
from tests.support.project import Project, pairs, run
from tests.support.records import command


def moved(project, name):
    return Project(project.path.rename(project.path.with_name(name)), project.home, project.post)


def test_a_moved_project_keeps_its_settings(project, configure):
    configure(project, save_every_turn=False, notes_folder=str(project.path / "docs"))
    project.start()

    store = moved(moved(project, "between"), "store")
    store.log().chat(1)

    assert not store.save()["saved"]
    assert store.files() == []
    assert list(Workspace.objects.values_list("path", "notes_folder")) == [(str(store.path), f"{store.path}/docs")]


def test_a_moved_project_keeps_its_past_sessions(project, person):
    project.log("saved").turn("Where is the invoice total?", "In cart.py")
    project.save("saved")
    project.log("unsaved").chat(2)

    store = moved(project, "store")

    assert "Saved: 1. Already saved: 1." in command("import", store.path)
    assert store.turns("unsaved") == pairs(2)
    assert "In cart.py" in person.get("/sessions/saved/dialog/").text


def test_a_copy_takes_nothing_from_the_original_even_once_that_is_gone(project, configure):
    configure(project, save_every_turn=False)
    project.start()
    project.log("original").chat(1)
    copy = Project(shutil.copytree(project.path, project.path.with_name("copy")), project.home, project.post)
    copy.log().chat(2)

    assert copy.save()["saved"]
    assert Workspace.objects.get(path=str(project.path)).save_every_turn is False
    shutil.rmtree(project.path)
    assert "Saved: 0. Already saved: 1." in command("import", copy.path)


def test_a_damaged_list_of_folders_stops_no_save(project):
    project.start()
    (project.hub / ".git/memorydash/folders.json").write_text("{")
    store = moved(project, "store")
    store.log().chat(1)

    assert store.save()["saved"]


def as_saved_by_the_first_release(project):
    project.log("saved").chat(1)
    project.save("saved")
    project.log("unsaved").chat(2)
    (project.hub / ".git/memorydash/folders.json").unlink()


def test_a_hub_with_no_list_of_folders_is_recognised_by_its_ledger(project):
    as_saved_by_the_first_release(project)
    store = moved(project, "store")

    assert "Saved: 1. Already saved: 1." in command("import", store.path)
    assert Workspace.objects.get().path == str(store.path)


def test_a_clone_of_the_hub_is_not_taken_for_the_moved_project(project, new_project):
    as_saved_by_the_first_release(project)
    clone = new_project("clone", hub=False)
    run("git", "clone", "-q", project.hub, clone.hub)
    moved(project, "unplugged")
    clone.start()

    assert Workspace.objects.count() == 2


def test_home_offers_the_folder_to_which_a_project_was_renamed(project, person, monkeypatch):
    monkeypatch.setattr("memorydash.checks.PARTS", ("hubs",))
    project.start()
    store = moved(project, "store")

    assert f'name="path" value="{store.path}"' in person.get("/health/").text


def test_saying_where_it_is_joins_the_two_rows_that_it_had(project, person, configure):
    as_saved_by_the_first_release(project)
    configure(project, record_work=False)
    old = Workspace.objects.get()
    store = moved(project, "store")
    configure(store, notes_budget=99)
    store.start("since")

    person.post(f"/workspaces/{old.pk}/locate/", {"path": str(store.path)})

    record = Workspace.objects.get()
    assert (record.path, record.record_work, record.notes_budget) == (str(store.path), False, 99)
    assert record.sessions.count() == 2
    assert "Saved: 1. Already saved: 1." in command("import", store.path)


@pytest.mark.parametrize(("path", "advice"), [("store", "whole path"), ("/no/such/folder", "no folder")])
def test_a_wrong_new_path_changes_nothing(project, person, path, advice):
    project.start()
    moved(project, "store")

    assert advice in person.post(f"/workspaces/{Workspace.objects.get().pk}/locate/", {"path": path}).text
    assert Workspace.objects.get().path == str(project.path)


def test_the_copy_of_a_pause_moves_too(project, set_paused):
    project.start()
    set_paused(project, True)
    store = moved(project, "store")
    store.start()
    (store.hub / ".git/memorydash/pauses.json").unlink()

    assert "paused" in store.refused("/tools/mh_list")


def test_a_hub_that_is_made_after_the_move_gets_the_sessions_from_before(new_project, person):
    project = new_project(hub=False)
    project.log("old").chat(1)
    project.start()
    store = moved(project, "store")
    person.post(f"/workspaces/{Workspace.objects.get().pk}/locate/", {"path": str(store.path)})

    assert "Saved: 1." in command("import", store.with_hub().path)


@pytest.mark.parametrize("folder", ["", "since-removed"])
def test_the_past_sessions_of_a_nested_repository_stay_out_of_the_moved_project(project, new_project, folder):
    project.start()
    nested = new_project("shop/nested")
    Log(project.home, nested.path / folder, "inner").chat(1)
    store = moved(project, "store")

    assert "Saved: 0." in command("import", store.path)
