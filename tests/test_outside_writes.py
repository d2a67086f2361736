"""`mh rm -x` and editors take no lock. What they write during a save must survive it."""

import os
import random
import subprocess
import time

import pytest

from memorydash.hub import swap
from memorydash.hub.writer import Change, ChangedMeanwhile, writing
from tests.support.git import before_git
from tests.support.project import BIN, pairs

RACES = int(os.environ.get("RACES", "4"))


def before_call(monkeypatch, owner, name, action):
    real, pending = getattr(owner, name), [action]

    def call_later(*args, **options):
        if pending:
            pending.pop()()
        return real(*args, **options)

    monkeypatch.setattr(owner, name, call_later)


def at(moment, monkeypatch, action):
    if moment.startswith("git "):
        before_git(monkeypatch, moment.removeprefix("git "), action)
    else:
        before_call(monkeypatch, os, moment, action)


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("moment", ["fsync", "link", "replace", "git update-index", "git commit"])
def test_mh_deleting_an_exchange_holds_at_each_moment_of_a_save(project, monkeypatch, moment, renamed):
    log = project.log(clock=1_796_119_200).chat(1, 2)
    project.save()
    log.clock += 90_000 * renamed
    log.chat(3)
    at(moment, monkeypatch, lambda: project.mh("rm", project.ref(), "-x", "1"))
    project.save()
    assert project.turns() == pairs(2, 3)
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("moment", ["git update-index", "git commit"])
@pytest.mark.parametrize("opened", ["before the save", "during the save"])
def test_an_edit_of_the_text_from_before_the_save_holds(project, monkeypatch, moment, renamed, opened):
    log = project.log(clock=1_796_119_200).chat(1, 2)
    project.save()
    log.clock += 90_000 * renamed
    log.chat(3)
    path, edited = project.file(), project.file().read_text().replace("\na1\n", "\nedited\n")
    with path.open("r+", buffering=1) as file:
        write = file.write if opened == "before the save" else path.write_text
        at(moment, monkeypatch, lambda: write(edited))
        project.save()
    assert project.turns() == [("q1", "edited"), *pairs(2, 3)]
    assert project.git("status", "--porcelain") == ""


def test_a_file_edited_as_it_is_removed_is_put_back(project, monkeypatch):
    path = project.hub / "README.md"
    with path.open("a", buffering=1) as file, writing(project.hub, 20) as writer:
        at("git commit", monkeypatch, lambda: file.write("mine\n"))
        with pytest.raises(ChangedMeanwhile):
            writer.commit("remove", [Change(path, None, path.read_bytes())])
    assert path.read_text().endswith("mine\n")


def test_saving_works_on_a_disk_without_hard_links(project, monkeypatch):
    def refuse(*_args, **_options):
        raise PermissionError

    log = project.log().chat(1)
    project.save()
    monkeypatch.setattr(swap.os, "link", refuse)
    log.chat(2)
    project.save()
    assert project.turns() == pairs(1, 2)


def test_mh_deleting_an_exchange_holds_in_a_real_race(project):
    rng, log, turns = random.Random(5), project.log(clock=1_796_119_200).chat(0, 1), 2
    project.save()
    for _race in range(RACES):
        doomed = project.questions()[0]
        command = [BIN / "mh", "rm", project.ref(), "-x", "1"]
        with subprocess.Popen(command, cwd=project.path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as mh:
            time.sleep(rng.uniform(0, 0.05))
            first = turns
            while mh.poll() is None or turns == first:
                log.chat(turns)
                turns += 1
                project.request("/hooks/turn-end")
        project.save()
        assert project.questions() == [f"q{number}" for number in range(int(doomed[1:]) + 1, turns)]
