import shutil

from memorydash.models import Workspace
from tests.support.project import Project, pairs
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
    project.log("saved").chat(1)
    project.save("saved")
    project.log("unsaved").chat(2)

    store = moved(project, "store")

    assert "Saved: 1. Already saved: 1." in command("import", store.path)
    assert [store.turns("saved"), store.turns("unsaved")] == [pairs(1), pairs(2)]
    assert pairs(1)[0][0] in person.get("/sessions/saved/dialog/").text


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
