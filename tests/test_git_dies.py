"""Git is killed, or fails, while memorydash itself lives on."""

import itertools
import os
import shutil
from contextlib import contextmanager

import pytest

from memorydash.errors import Refusal
from memorydash.hub.git import Git
from memorydash.hub.sync_lock import syncing
from memorydash.hub.writer import Change, writing
from tests.support.git import before_git
from tests.support.project import pairs
from tests.support.records import command


@pytest.fixture
def git_wrapped(tmp_path, monkeypatch):
    """In the script, `real` runs git, $3 is its command, and $n counts the calls from 0."""

    @contextmanager
    def wrapped(script):
        (folder := tmp_path / "bin").mkdir(exist_ok=True)
        (folder / "calls").write_text("0")
        start = f'#!/bin/sh\nn=$(cat "{folder}/calls"); echo $((n + 1)) > "{folder}/calls"\n'
        (folder / "git").write_text(f'{start}real() {{ "{shutil.which("git")}" "$@"; }}\n{script}\n')
        (folder / "git").chmod(0o755)
        with monkeypatch.context() as meanwhile:
            meanwhile.setenv("PATH", str(folder), prepend=os.pathsep)
            yield lambda: int((folder / "calls").read_text())

    return wrapped


@pytest.mark.parametrize("deaths", [1, 2])
@pytest.mark.parametrize("ending", ["kill -9 $$", "exit 1"])
def test_a_first_save_goes_on_whichever_call_dies_after_its_work(project, git_wrapped, ending, deaths):
    project.log("first").chat(0)
    project.save("first")
    for number in itertools.count():
        log = project.log(name := f"s{number}").chat(1)
        script = f'real "$@"; status=$?; [ $n -lt {number} -o $n -ge {number + deaths} ] && exit $status; {ending}'
        with git_wrapped(script) as calls:
            project.request("/hooks/turn-end", name)
        log.chat(2)
        assert project.save(name)["saved"]
        assert project.turns(name) == pairs(1, 2)
        assert project.git("status", "--porcelain") == ""
        if calls() <= number:
            break
    assert number > 2


@pytest.mark.parametrize("empty", [False, True])
def test_a_commit_that_landed_stands(project, git_wrapped, empty):
    with git_wrapped('real "$@" || exit; [ "$3" != commit ] || kill -9 $$'), writing(project.hub, 20) as writer:
        writer.commit("stages", [Change(project.hub / "stages.toml", b"# none\n", None)], empty=empty)
    assert project.git("show", "HEAD:stages.toml") == "# none\n"
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("ending", ["kill -9 $$", "exit 1"])
def test_an_import_whose_commit_landed_succeeds_although_git_then_failed(project, git_wrapped, ending):
    for number in range(3):
        project.log(f"s{number}").chat(number)
    with git_wrapped(f'real "$@" || exit; [ "$3" != commit ] || {ending}'):
        assert "Saved: 3." in command("import", project.path)
    assert project.git("status", "--porcelain") == ""
    assert project.turns("s1") == pairs(1)


def test_a_failed_commit_is_no_success_although_someone_unstaged_it(project, git_wrapped, monkeypatch):
    project.log().chat(1)
    before_git(monkeypatch, "commit", lambda: project.git("reset", "--quiet"))
    with git_wrapped('[ "$3" != commit ] && real "$@"'):
        assert "git commit failed" in project.refused("/hooks/turn-end")
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("holding", [writing, syncing])
def test_a_killed_gits_lock_is_cleared_outside_a_commit_too(project, git_wrapped, holding):
    script = '[ "$3" != write-tree ] || { touch .git/index.lock; kill -9 $$; }; real "$@"'
    with git_wrapped(script), pytest.raises(Refusal, match="Killed"), holding(project.hub, 20):
        Git(project.hub, 20).run("write-tree")
    assert not (project.hub / ".git/index.lock").exists()
