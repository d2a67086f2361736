import shutil

import pytest

from memorydash.models import Session, Workspace
from tests.support.project import Project, run


def test_folders_of_the_same_name_are_separate_workspaces(new_project):
    a, b = new_project("a/app"), new_project("b/app")
    a.put("x", ("q", "ONLY-A"))
    assert "ONLY-A" in a.start("one")["text"]
    assert b.start("two")["text"] == ""
    assert Workspace.objects.count() == 2


def test_a_subfolder_a_link_and_a_worktree_share_the_projects_memory(project, tmp_path):
    project.note("MEMORY.md", "Rule.")
    project.put("x", ("Earlier?", "a"))
    run("git", "commit", "-q", "--allow-empty", "-m", "first", cwd=project.path)
    run("git", "worktree", "add", "-q", tmp_path / "tree", cwd=project.path)
    (project.path / "src/memory").mkdir(parents=True)  # code, not notes
    (tmp_path / "link").symlink_to(project.path)
    for folder in (project.path / "src", tmp_path / "link", tmp_path / "tree"):
        assert project.start(cwd=str(folder)) == project.start()
    assert [workspace.path for workspace in Workspace.objects.all()] == [str(project.path)]

    tree = Project(tmp_path / "tree", project.home, project.post)
    tree.note("MEMORY.md", "The branch's own rule.")
    assert "branch's own rule" in tree.start()["text"]
    log = tree.log().chat(1)
    tree.save()
    run("git", "worktree", "remove", "--force", tree.path, cwd=project.path)
    log.chat(2)
    tree.save()
    assert project.questions() == ["q1", "q2"]


def test_the_requests_hub_wins_then_the_configured_one_and_the_servers_own_never(new_project, configure, monkeypatch):
    project, configured, asked = (new_project(name) for name in ("near", "configured", "asked"))
    for each in (project, configured, asked):
        each.put("x", ("q", f"IN-{each.path.name}"))
    project.log().chat(1)
    with monkeypatch.context() as patch:
        patch.setenv("MH_HUB", str(asked.hub))
        patch.setenv("GIT_DIR", str(asked.hub / ".git"))
        assert "IN-near" in project.start()["text"]
        project.save()
    assert "q1" in project.git("show")
    configure(project, hub_path=str(configured.hub))
    assert "IN-configured" in project.start()["text"]
    assert "IN-asked" in project.start(hub=str(asked.hub))["text"]
    assert "not a hub" in project.start(hub=str(asked.path))["notices"][0]


def test_a_configured_notes_folder_replaces_the_nearest(project, configure, tmp_path):
    project.note("MEMORY.md", "Nearest.")
    (tmp_path / "MEMORY.md").write_text("Chosen.")
    configure(project, notes_folder=str(tmp_path))
    text = project.start()["text"]
    assert ("Chosen." in text, "Nearest." in text) == (True, False)


@pytest.mark.parametrize("in_git", [True, False])
def test_a_global_hub_is_loaded_and_not_saved_into_until_agreed(new_project, own_home, person, in_git):
    shared = new_project("home")
    shared.put("x", ("q", "GLOBAL"))
    project = new_project("home/code/app", hub=False)
    if in_git:
        run("git", "init", "-q", project.path)
    assert "GLOBAL" in project.start("s1")["text"]
    project.log().chat(1)
    assert "shared" in project.save()["reason"]
    assert "Agree" in project.refused("/tools/mh_save")
    form = {"id": person.get("/sessions/s1/dialog/").text.split('name="id" value="')[1].split('"')[0], "keep": "yes"}
    assert person.post("/sessions/s1/curate/", form).status_code == 409
    assert len(shared.files()) == 1
    assert Session.objects.get().workspace.path == str(project.path)
    person.post("/sessions/s1/agree/")
    assert shared.questions() == ["q1"]


def test_a_hub_that_links_to_the_project_is_neither_read_nor_committed_to(new_project):
    project = new_project(hub=False)
    run("git", "init", "-q", project.path)
    (project.path / "checkpoints/2026-01-01_000000_main").mkdir(parents=True)
    (project.path / "current").write_text("main")
    project.hub.symlink_to(".")
    project.put("x", ("q", "PLANTED"))
    answer = project.start()
    assert answer["text"] == ""
    assert "symbolic link" in answer["notices"][0]
    project.log().chat(1)
    assert not project.save()["saved"]
    assert project.git("rev-list", "--all") == ""


def test_hub_files_that_link_out_are_not_read(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.md").write_text("OUTSIDE")
    folder = project.put("x", ("q", "a")).parent
    (folder / "2026-04-01_0900_link.md").symlink_to(tmp_path / "outside/secret.md")
    (folder / "2026-04-01_090000_loop").symlink_to(tmp_path / "outside")
    answer = project.start()
    assert len(answer["notices"]) == 2
    assert "OUTSIDE" not in answer["text"] + project.search("outside") + project.tool("mh_load", tree=True)["context"]


def test_a_damaged_hub_never_commits_to_the_project_around_it(project):
    shutil.rmtree(project.hub / ".git/objects")
    project.log().chat(1)
    assert "not a git repository" in project.refused("/hooks/turn-end")
    assert run("git", "rev-list", "--all", cwd=project.path) == ""


def test_a_deleted_workspace_is_named(project, person):
    project.start("s1")
    shutil.rmtree(project.path)
    assert "does not exist" in project.refused("/hooks/session-start")
    assert "does not exist" in person.get("/sessions/s1/").text


def test_pausing_a_folder_without_git_covers_its_subfolders(new_project, set_paused):
    project = new_project(hub=False)
    project.note("MEMORY.md", "Rule.", shared=True)
    inner = new_project("shop/inner", hub=False)
    assert inner.start()["text"]
    set_paused(project, True)
    assert inner.start()["text"] == ""
