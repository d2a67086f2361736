"""Kills the server in the middle of saves. `make kills` runs 200."""

import itertools
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from http.client import HTTPException

import psutil
import pytest

from memorydash.hub.leftovers import clear_locks
from memorydash.hub.writer import Change, writing
from memorydash.sharing.sync import Sync
from tests.support.git import fall_behind, files_of
from tests.support.project import pairs, run

KILLS = int(os.environ.get("KILLS", "6"))


def test_a_kill_at_any_moment_leaves_a_whole_file_and_the_next_save_works(server):
    project, rng, left = server.project().with_hub(), random.Random(3), Counter()
    log = project.log(clock=1_796_119_200).chat(0)
    project.save()

    def save_until_killed():
        with suppress(OSError, ValueError, HTTPException):
            project.save()

    def turn(number):
        log.clock += rng.choice([0, 90_000])  # half of the saves also rename the file
        log.chat(number)

    for count in range(1, 3 * KILLS, 3):
        turn(count)
        began = time.monotonic()
        project.save()
        duration = time.monotonic() - began

        turn(count + 1)
        process, saving = psutil.Process(server.process.pid), threading.Thread(target=save_until_killed)
        saving.start()
        time.sleep(rng.uniform(0, duration))
        process.suspend()
        # Mostly as in a power cut, which takes git down too; otherwise git runs on as an orphan.
        for child in process.children(recursive=True) if rng.random() < 0.8 else ():
            with suppress(psutil.NoSuchProcess):
                child.kill()
        server.kill()
        saving.join()

        turns = project.turns()
        assert turns in (pairs(*range(count + 1)), pairs(*range(count + 2)))
        left["the new file" if len(turns) > count + 1 else "the old file"] += 1
        left["a git lock"] += any((project.hub / ".git").rglob("*.lock"))
        left["an unfinished commit"] += (project.hub / ".git/memorydash/journal").exists()
        server.start()
        turn(count + 2)
        assert project.save()["saved"]
        assert project.turns() == pairs(*range(count + 3))
        assert project.git("status", "--porcelain") == ""
    project.git("fsck", "--no-dangling")
    print(f"{KILLS} kills left: {dict(left)}")


def test_a_lock_that_a_killed_save_left_is_cleared_at_once(project):
    log = project.log().chat(1)
    project.save()
    (project.hub / ".git/memorydash/journal").write_text('["save", []]')
    for lock in ("index.lock", "HEAD.lock", "refs/heads/main.lock"):
        (project.hub / ".git" / lock).touch()
    log.chat(2)
    project.save()
    assert project.turns() == pairs(1, 2)


@pytest.mark.parametrize("from_outside", [False, True])
def test_the_lock_of_a_git_that_still_runs_is_kept(project, from_outside):
    project.log().chat(1)
    project.save()
    where = ["--git-dir=.memoryhub/.git"] if from_outside else []
    command = ["git", *where, "update-ref", "-m", "repack", "--stdin"]
    folder = project.path if from_outside else project.hub
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as git:
        print("start", "create refs/heads/side HEAD", "prepare", sep="\n", file=git.stdin, flush=True)
        assert [git.stdout.readline() for _ in range(2)] == ["start: ok\n", "prepare: ok\n"]
        clear_locks(project.hub, ours_since=0)
        assert git.communicate("commit\n")[0] == "commit: ok\n"


def test_the_partial_pack_of_a_killed_import_is_cleared(project):
    log = project.log().chat(1)
    project.save()
    (project.hub / ".git/memorydash/journal").write_text('["import", []]')
    (partial := project.hub / ".git/objects/pack/tmp_pack_cutoff").write_text("PACK")
    log.chat(2)
    project.save()
    assert not partial.exists()


def die_at_call(number, action):
    """Run the action in a process that dies just before its nth rename or git command. False if it got through."""
    if pid := os.fork():
        return {0: False, 9: True}[os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])]
    calls = itertools.count()

    def watch(event, _arguments):
        if event in ("os.rename", "subprocess.Popen") and next(calls) == number:
            os._exit(9)

    try:
        sys.addaudithook(watch)
        action()
        os._exit(0)
    finally:
        os._exit(1)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("kind", ["sync", "commit"])
def test_a_write_of_several_files_killed_at_any_step_is_finished_or_undone(project, tmp_path, kind):
    theirs = fall_behind(project, tmp_path / "remote")
    before, outcomes = files_of(project.hub), Counter()

    def write(hub):
        if kind == "sync":
            return Sync(hub, 20).run()
        names = sorted(name for name in before | theirs if name.endswith(".md"))
        with writing(hub, 20) as writer:
            return writer.commit("several", [Change(hub / n, theirs.get(n), before.get(n)) for n in names])

    for number in itertools.count():
        hub = shutil.copytree(project.hub, tmp_path / f"copy {number}")
        died = die_at_call(number, partial(write, hub))
        left = files_of(hub)
        with writing(hub, 20):
            assert files_of(hub) in (before, theirs)
        assert run("git", "status", "--porcelain", cwd=hub) == ""
        outcomes["finished" if files_of(hub) == theirs else "undone" if left != before else "not begun"] += 1
        if not died:
            break
    assert min(outcomes["finished"], outcomes["undone"]) > 2
