"""While a workspace is paused nothing is given, and what is said is saved nowhere."""

import re
import shutil
import time
from contextlib import closing

import pytest

from memorydash.models import Pause, Workspace
from tests.support.logs import Log
from tests.support.project import Project, pairs, run
from tests.support.records import command, exchange_id
from tests.support.server import Server, eventually


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("step", [-60, 0, 60])
def test_a_pause_goes_by_place_whatever_the_clock_does(project, set_paused, step, packed):
    log = project.log(packed=packed, clock=time.time()).chat(1)
    set_paused(project, True)
    log.clock += step
    log.chat(2)
    set_paused(project, False)
    log.clock -= step + 2
    log.chat(3)
    project.save()
    assert project.turns() == pairs(1, 3)


def test_saving_by_hand_during_a_pause_takes_only_what_came_before(project, set_paused):
    log = project.log().chat(1)
    set_paused(project, True)
    log.chat(2)
    project.call("/commands/mh-save")
    assert project.turns() == pairs(1)


@pytest.mark.parametrize("resumed", [False, True])
@pytest.mark.parametrize("how", ["turn", "import"])
def test_what_is_said_inside_another_paused_project_is_not_saved(project, new_project, set_paused, how, resumed):
    other = new_project("other")
    set_paused(other, True)
    project.log().chat(1).move_to(other.path).chat(2).move_to(project.path).chat(3)
    set_paused(other, not resumed)
    project.save() if how == "turn" else command("import", project.path)
    assert (project.turns(), other.files()) == (pairs(1, 3), [])


def test_a_pause_leaves_other_projects_alone(project, new_project, set_paused):
    other = new_project("shop-two")
    set_paused(project, True)
    other.log().chat(1)
    set_paused(project, False)
    other.save()
    assert other.turns() == pairs(1)


@pytest.mark.parametrize("kind", ["hub", "git", "plain"])
def test_a_pause_holds_through_a_rename(new_project, set_paused, tmp_path, kind):
    project = new_project(hub=kind == "hub")
    if kind == "git":
        run("git", "init", "-q", project.path)
    project.note("MEMORY.md", "Rule.")
    set_paused(project, True)
    renamed = Project(project.path.rename(tmp_path / "renamed"), project.home, project.post)
    assert renamed.start()["text"] == ""
    set_paused(renamed, False)
    assert "Rule." in renamed.start()["text"]


def test_a_pause_covers_a_repository_inside_the_project(project, new_project, set_paused):
    inner = new_project("shop/vendor/library")
    inner.put("x", ("q", "a"))
    set_paused(project, True)
    inner.log().chat(1)
    assert (inner.start()["text"], inner.save()["saved"]) == ("", False)
    set_paused(project, False)
    assert not inner.save()["saved"]


def test_pausing_the_home_folder_does_not_pause_the_projects_in_it(new_project, set_paused):
    set_paused(new_project("home", hub=False), True)
    project = new_project("home/shop")
    project.log().chat(1)
    assert project.save()["saved"]


def test_a_second_server_obeys_a_pause_even_with_the_clock_set_back(project, set_paused, tmp_path):
    project.note("MEMORY.md", "Rule.")
    (tmp_path / "second").mkdir()
    with closing(Server(tmp_path / "second")) as second:
        theirs = Project(project.path, second.home, second.start().post)
        set_paused(project, True)
        assert theirs.start()["text"] == ""
        log = theirs.log(clock=time.time() - 60).chat(1)
        assert not theirs.save()["saved"]
        set_paused(project, False)
        log.chat(2)
        theirs.save()
    assert project.turns() == pairs(2)


def test_a_fork_does_not_save_what_its_parent_said_in_a_pause(project, set_paused):
    set_paused(project, True)
    log = project.log().chat(1)
    set_paused(project, False)
    log.fork("fork").chat(2)
    project.save("fork")
    assert project.turns("fork") == pairs(2)


@pytest.mark.parametrize("lost", ["database", "hub's records"])
def test_a_past_pause_outlasts_losing_either_copy(project, set_paused, lost):
    log = project.log().chat(1)
    set_paused(project, True)
    log.chat(2)
    set_paused(project, False)
    Pause.objects.all().delete() if lost == "database" else shutil.rmtree(project.hub / ".git/memorydash")
    command("import", project.path)
    assert project.turns() == pairs(1)


def test_a_damaged_record_of_pauses_stops_memory(project, set_paused):
    set_paused(project, True)
    Pause.objects.all().delete()
    (project.hub / ".git/memorydash/pauses.json").write_text('{"pauses": 1}')
    project.log().chat(1)
    assert "pauses.json is damaged" in project.refused("/hooks/turn-end")
    assert project.files() == []


def test_the_end_of_an_answer_given_in_a_pause_can_be_put_back(project, person, set_paused):
    log = project.log().chat(1)
    project.save()
    set_paused(project, True)
    log.assistant("The rest.")
    set_paused(project, False)
    project.save()
    assert project.turns() == pairs(1)
    assert "Put the rest back" in person.get("/sessions/s1/dialog/").text
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 1), "keep": "yes"})
    assert project.turns() == [("q1", "a1\n\nThe rest.")]


def test_the_catch_up_at_start_saves_nothing_from_another_paused_project(server):
    project, other = (server.project(name).with_hub() for name in ("shop", "other"))
    project.start("s1")
    other.start("s2")
    server.press("/sessions/s2/pause/", paused="yes")
    server.kill()
    Log(project.home, project.path, "s1").chat(1).move_to(other.path).chat(2)
    server.start()
    eventually(lambda: "+a1" in project.git("log", "-p"))
    assert project.turns() == pairs(1)


def opened_form(person, address):
    inputs = re.findall(r"<input ([^>]*)>", person.get(address).text)
    filled = (attributes for attributes in inputs if "checkbox" not in attributes or "checked" in attributes)
    fields = (dict(re.findall(r'(\w+)="([^"]*)"', attributes)) for attributes in filled)
    return {
        field["name"]: field.get("value", "on" * (field["type"] == "checkbox")) for field in fields if "name" in field
    }


def test_a_settings_form_from_before_the_pause_does_not_end_it(project, person, set_paused, configure):
    configure(project, agreed_hub="/shared")
    address = f"/admin/memorydash/workspace/{Workspace.objects.get().pk}/change/"
    form = opened_form(person, address)
    set_paused(project, True)
    configure(project, agreed_hub="")
    assert person.post(address, form | {"notes_budget": "999"}).status_code == 302
    assert "paused" in project.refused("/tools/mh_list")
    assert Workspace.objects.values_list("notes_budget", "agreed_hub").get() == (999, "")


def test_a_fresh_settings_form_can_end_a_pause(project, person, set_paused):
    set_paused(project, True)
    address = f"/admin/memorydash/workspace/{Workspace.objects.get().pk}/change/"
    form = opened_form(person, address)
    del form["paused"]
    person.post(address, form)
    assert "main" in project.tool("mh_list")["text"]
