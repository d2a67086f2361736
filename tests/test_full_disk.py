"""Saves, Sync and a new hub on a real file system that runs out of space at each point in turn."""

import pytest

from memorydash.errors import Refusal, storage_errors_as_refusals
from memorydash.files import WRITES_AT_ONCE
from memorydash.harnesses.registry import Home
from memorydash.hub import writer
from memorydash.hub.structure import create_hub
from memorydash.saving.importing import import_sessions
from memorydash.sharing.sync import Sync
from memorydash.workspaces.workspace import find_workspace
from tests.support.git import before_git, fall_behind, files_of, fill, noise, small_disk
from tests.support.project import pairs

PAGE = 4096


@pytest.fixture
def disk(tmp_path):
    with small_disk(tmp_path / "disk", 2) as disk:
        yield disk


@pytest.fixture
def project(disk, new_project):
    return new_project("disk/shop")


def refusals_until_there_is_room(disk, action):
    """Yields after each failure, with one page more to spare each time."""
    for pages in range(200):
        fill(disk, leave=pages * PAGE)
        try:
            with storage_errors_as_refusals():
                action()
        except Refusal:
            yield
        else:
            assert pages > 2
            (disk / "filler").unlink()
            return
    pytest.fail("there was never room")


def test_sync_changes_every_file_or_none(project, disk, tmp_path):
    theirs = fall_behind(project, tmp_path / "remote")
    before = files_of(project.hub), project.git("rev-parse", "HEAD")
    for _refusal in refusals_until_there_is_room(disk, lambda: Sync(project.hub, 20).run()):
        assert (files_of(project.hub), project.git("rev-parse", "HEAD")) == before
    assert files_of(project.hub) == theirs
    assert project.git("status", "--porcelain") == ""


def test_a_save_leaves_a_whole_file(project, disk):
    turns = [("q1", noise(1, 30_000)), ("q2", noise(2, 30_000))]
    log = project.log(clock=1_796_119_200).turn(*turns[0])
    project.save()
    log.clock += 90_000
    log.turn(*turns[1])

    def save():
        status, answer = project.request("/hooks/turn-end")
        assert status in (200, 503)
        if status == 503:
            raise Refusal(answer["error"])

    for _refusal in refusals_until_there_is_room(disk, save):
        assert project.turns() in (turns[:1], turns)
    assert project.turns() == turns
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("many_files", [2, 100], ids=["as one pack", "as loose objects"])
def test_an_import_saves_every_session_or_none(project, disk, monkeypatch, many_files):
    monkeypatch.setattr(writer, "MANY_FILES", many_files)
    count = WRITES_AT_ONCE + 2
    for number in range(count):
        project.log(f"s{number}").chat(number)
    home = Home.of(path=project.home)

    def import_all():
        import_sessions(find_workspace(str(project.path), home), [home], dry_run=False, progress=lambda *steps: None)

    for _refusal in refusals_until_there_is_room(disk, import_all):
        assert len(project.files()) in (0, count)
    assert [project.turns(f"s{number}") for number in range(count)] == [pairs(number) for number in range(count)]
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("command", ["update-index", "commit"])
def test_undoing_a_save_needs_no_space(project, disk, monkeypatch, command):
    log = project.log().turn("q1", noise(1, 30_000))
    project.save()
    before = files_of(project.hub)
    log.chat(2)
    before_git(monkeypatch, command, lambda: fill(disk))
    project.refused("/hooks/turn-end")
    assert files_of(project.hub) == before
    (disk / "filler").unlink()
    project.save()
    assert project.questions() == ["q1", "q2"]


def test_undoing_a_sync_needs_no_space(project, disk, monkeypatch, tmp_path):
    theirs = fall_behind(project, tmp_path / "remote")
    before = files_of(project.hub)
    before_git(monkeypatch, "update-ref", lambda: fill(disk))
    with pytest.raises(Refusal):
        Sync(project.hub, 20).run()
    assert files_of(project.hub) == before
    (disk / "filler").unlink()
    Sync(project.hub, 20).run()
    assert files_of(project.hub) == theirs


def test_a_hub_is_created_whole_or_not_at_all(disk, new_project):
    project = new_project("disk/shop", hub=False)
    for _refusal in refusals_until_there_is_room(disk, lambda: create_hub(project.path, 20, "main")):
        assert list(project.path.iterdir()) == []
    assert [path.name for path in project.path.iterdir()] == [".memoryhub"]
    project.log().chat(1)
    assert project.save()["checkpoint"] == "main"
