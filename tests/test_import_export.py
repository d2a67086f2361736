import errno
import json
import shutil
import sqlite3
from contextlib import closing
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from memoryhub import curate

from memorydash.harnesses.registry import Home
from memorydash.hub import writer
from memorydash.saving import importing
from memorydash.saving.preview import preview_save
from memorydash.saving.save import curate as curate_exchange
from memorydash.search import bulk, index, origins
from memorydash.search.store import stored_signatures
from memorydash.workspaces.session import session_by_id
from memorydash.workspaces.workspace import find_workspace
from tests.support.git import before_git
from tests.support.logs import Log
from tests.support.project import pairs
from tests.support.records import command
from tests.support.server import eventually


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


def test_a_repeated_import_reads_only_the_logs_that_grew(project, monkeypatch):
    project.log("still").chat(1)
    growing = project.log("growing").chat(2)
    project.save("still")
    command("import", project.path)
    growing.chat(3)
    read, dialog_of = [], importing.dialog_of
    monkeypatch.setattr(importing, "dialog_of", lambda session: read.append(session.id) or dialog_of(session))
    assert "Saved: 1. Already saved: 1." in command("import", project.path)
    assert (read, project.turns("growing")) == (["growing"], pairs(2, 3))


def test_import_brings_a_restored_hub_up_to_date(project, tmp_path):
    log = project.log().chat(1)
    project.save()
    shutil.copytree(project.hub, tmp_path / "backup")
    log.chat(2)
    project.save()
    shutil.rmtree(project.hub)
    shutil.copytree(tmp_path / "backup", project.hub)
    command("import", project.path)
    assert project.turns() == pairs(1, 2)


def test_import_adds_the_turns_that_came_before_an_exchange_was_left_out(project):
    log = project.log().chat(1, 2)
    project.save()
    log.chat(3)
    session = session_by_id("s1")
    curate_exchange(session, preview_save(session).draft.logged[0].id, keep=False)
    command("import", project.path)
    assert project.turns() == pairs(2, 3)


def test_the_progress_of_an_import_leaves_room_for_its_commit(project):
    for number in range(3):
        project.log(f"s{number}").chat(number)
    shares, home = [], Home.of("dsh", project.home)
    workspace = find_workspace(str(project.path), home)
    importing.import_sessions(
        workspace, [home], dry_run=False, progress=lambda done, total: shares.append(done / total)
    )
    assert shares == sorted(set(shares))
    assert 0.5 < shares[-1] < 1


def test_a_session_in_a_removed_folder_of_a_nested_repository_is_not_imported(project, new_project):
    Log(project.home, new_project("shop/nested").path / "since-removed", "inner").chat(1)
    assert "Saved: 0." in command("import", project.path)


@pytest.fixture
def many(project, monkeypatch):
    monkeypatch.setattr(writer, "MANY_FILES", 3)
    monkeypatch.setattr(bulk, "MANY_FILES", 3)
    monkeypatch.setattr(index, "INDEXED_AT_ONCE", 0)
    monkeypatch.chdir(project.path)
    for number in range(3):
        project.log(f"s{number}").turn(f"The walrus {number}?", "It has tusks.")
    return project


def test_many_sessions_are_committed_as_one_pack(many):
    command("import", many.path)
    assert "in-pack: 3\n" in many.git("count-objects", "--verbose")
    assert "It has tusks." in many.git("show", "HEAD")
    assert many.git("fsck", "--strict") == many.git("status", "--porcelain") == ""


def test_a_git_that_would_write_a_pack_for_each_file_writes_none(many, monkeypatch):
    monkeypatch.setattr(writer, "OLDEST_GIT_FOR_ONE_PACK", (99, 0))
    command("import", many.path)
    assert "packs: 0\n" in many.git("count-objects", "--verbose")


def test_the_import_is_indexed_while_git_commits_it(many, monkeypatch):
    def is_indexed():
        with closing(sqlite3.connect(index.index_of(many.hub).path)) as db:
            return len(stored_signatures(db)) == 3

    before_git(monkeypatch, "commit", lambda: eventually(is_indexed))
    assert "Saved: 3." in command("import", many.path)
    monkeypatch.setattr(origins, "read_origin", None)
    assert "walrus 2" in command("search", "walrus")


def test_what_was_indexed_of_a_failed_import_is_not_found(many, monkeypatch):
    def fail():
        eventually(lambda: "walrus 2" in command("search", "walrus"))
        raise OSError(errno.ENOSPC, "No space left on device")

    before_git(monkeypatch, "commit", fail)
    with pytest.raises(CommandError, match="No space"):
        command("import", many.path)
    assert "walrus 2" not in command("search", "walrus")


def test_a_damaged_index_does_not_stop_an_import(many):
    (path := index.index_of(many.hub).path).parent.mkdir(exist_ok=True)
    path.write_text("not a database" * 100)
    assert "Saved: 3." in command("import", many.path)
    assert "walrus 2" in command("search", "walrus")


def test_an_index_that_cannot_be_written_is_reported_after_the_commit(many):
    index.index_of(many.hub).path.parent.write_text("a file in the folder's place")
    with pytest.raises(CommandError, match="index"):
        call_command("import", many.path, stdout=(output := StringIO()))
    assert "Saved: 3." in output.getvalue()
    assert len(many.files()) == 3
    assert many.git("status", "--porcelain") == ""


def test_a_command_that_rebuilt_the_index_leaves_it_closed(server):
    project = server.project().with_hub()
    project.log("first").chat(1)
    server.command("import", project.path)
    [path] = server.state.glob("index/*")
    path.write_text("not a database" * 100)
    project.log("second").chat(2)
    server.command("import", project.path)
    assert list(server.state.glob("index/*")) == [path]
