import json

import pytest
from django.core.management import CommandError
from memoryhub import curate

from tests.support.logs import Log
from tests.support.project import pairs
from tests.support.records import command


def test_import_saves_this_workspaces_sessions_in_one_commit_and_is_safe_to_repeat(project, new_project, person):
    parent = project.log("parent", clock=1_700_000_000).chat(1)
    parent.fork("fork").chat(2)
    Log(project.home, project.path / "since-removed", "inner", version=0).chat(3)
    project.log("helper", origin="subagent").chat(4)
    project.log("silent")
    for other in (new_project("shop-two"), new_project("shop/nested")):
        other.log(other.path.name).chat(5)
    before = project.commits()

    assert "Would save: 3." in command("import", project.path, "--dry-run")
    assert not (project.hub / ".git/memorydash").exists()
    assert "Saved: 3." in command("import", project.path)
    assert [project.turns(name) for name in ("parent", "fork", "inner")] == [pairs(1), pairs(2), pairs(3)]
    assert project.file("parent").name.startswith("2023-11-1")
    assert "Saved: 0. Already saved: 3." in command("import", project.path)
    assert project.commits() == before + 1
    assert project.git("status", "--porcelain") == ""
    assert "/sessions/fork/" in person.get("/").text


def test_import_brings_back_nothing_that_was_deleted_or_paused(project, set_paused):
    project.log("deleted").chat(1)
    project.save("deleted")
    project.mh("rm", project.ref("deleted"))
    project.log("unsaved").chat(2)
    project.mh("rm", "main/" + project.save_as_old_plugin("old", *pairs(2))["file"])
    project.log("old").chat(2)
    set_paused(project, True)
    project.log("paused").chat(3)
    set_paused(project, False)
    assert "Saved: 1. Already saved: 0. Deleted earlier, and left so: 2." in command("import", project.path)
    assert project.files() == [project.file("unsaved")]


def test_import_keeps_the_skips_of_the_old_plugins_files(project):
    for name in ("one", "two"):
        project.log(name).chat(1)
        project.mh("skip", "main/" + project.save_as_old_plugin(name, *pairs(1))["file"])
    command("import", project.path)
    assert set(json.loads(project.mh("load", "--json"))["skipped"]) == {project.ref("one"), project.ref("two")}


def test_one_corrupt_log_is_named_and_the_rest_are_imported(project):
    project.log("good").chat(1)
    project.log("bad").chat(2).write_bytes(b"junk\n")
    with pytest.raises(CommandError, match="/bad/"):
        command("import", project.path)
    assert project.turns("good") == pairs(1)


def test_import_creates_no_hub(new_project):
    with pytest.raises(CommandError, match="no hub"):
        command("import", new_project(hub=False).path)


def test_mh_reads_an_export_to_the_same_exchanges(project, new_project):
    log = project.log().turn("价格？\n\n```py\nx = 1\n```", "One.").assistant("Two.").chat(2, 3)
    log.tool_result("TOOL").turn("key sk-" + "a1B2" * 8, "Masked.")
    project.save()
    project.mh("rm", project.ref(), "-x", "2")
    other = new_project("other")
    (other.path / "dsh_s1.jsonl").write_text(command("export", "s1"))
    saved = json.loads(other.mh("save", "--json", "--transcript", "dsh_s1.jsonl"))
    theirs = curate.parse(other.files()[0].read_text())
    assert (theirs.turns, theirs.models) == (project.turns(), ["deepseek-flash"] * 3)
    assert saved["file"][:15] == project.file().name[:15]


def test_export_needs_only_the_log(transactional_db, tmp_path):
    Log(tmp_path / "elsewhere", tmp_path / "gone", "s1").chat(1)
    assert '"a1"' in command("export", "s1", "--dsh-home", tmp_path / "elsewhere")
    with pytest.raises(CommandError, match="no session"):
        command("export", "s1")
