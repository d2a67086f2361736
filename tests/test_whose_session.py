"""A session stays with the workspace in which it began."""

import shutil

import pytest

from memorydash.models import Workspace
from tests.support.logs import Log
from tests.support.project import Project, pairs, run
from tests.support.records import command


@pytest.fixture
def other(new_project):
    return new_project("other")


def test_what_is_said_in_another_project_is_saved_at_home(project, other):
    log = project.log().chat(1)
    project.save()
    log.move_to(other.path).chat(2)
    other.save()
    Workspace.objects.all().delete()
    log.chat(3)
    other.save()
    assert (project.turns(), other.files()) == (pairs(1, 2, 3), [])


def test_the_tools_keep_their_hub_in_a_scratch_folder(project, new_project):
    scratch = new_project("scratch", hub=False)
    project.put("x", ("Walrus?", "Tusks."))
    project.log().chat(1).move_to(scratch.path).chat(2)
    assert "Tusks" in scratch.search("walrus")
    assert scratch.save()["saved"]


def test_a_subagent_has_the_hub_of_the_session_that_started_it(project, other):
    project.put("x", ("Walrus?", "Tusks."))
    project.log("parent").chat(1).move_to(other.path).chat(2)
    other.log(origin="subagent", parentSession="parent").chat(3)
    assert "Tusks" in other.search("walrus")


def test_a_folder_chosen_before_the_first_prompt_is_where_it_begins(project, other):
    project.log().move_to(other.path).chat(1)
    other.save()
    command("import", project.path)
    assert (project.files(), other.turns()) == ([], pairs(1))


def test_a_session_from_a_removed_worktree_does_not_follow_the_model(project, other, tmp_path):
    run("git", "commit", "-q", "--allow-empty", "-m", "first", cwd=project.path)
    run("git", "worktree", "add", "-q", tmp_path / "tree", cwd=project.path)
    tree = Project(tmp_path / "tree", project.home, project.post)
    log = tree.log().chat(1)
    tree.save()
    shutil.rmtree(tree.path)
    log.move_to(other.path).chat(2)
    other.save()
    Workspace.objects.all().delete()
    assert "does not exist" in other.refused("/hooks/turn-end")
    assert (project.turns(), other.files()) == (pairs(1, 2), [])


def test_a_log_from_a_folder_that_is_not_here_goes_where_the_request_says(project):
    Log(project.home, "/srv/another-machine", "s1").chat(1)
    project.save()
    assert project.turns() == pairs(1)
