"""Saves against other writers, and against a git or a disk that fails."""

import errno
import http.client
import json
import os
import re
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from memorydash.models import Session
from tests.support.project import pairs
from tests.support.server import eventually


def test_sixteen_saves_at_once_while_the_map_is_edited(server):
    project = server.project().with_hub()
    log = project.log("edited").chat(1)
    project.save("edited")
    port, token = re.search(r":(\d+)/\?t=([\w-]+)", server.request("GET", "/sessions/edited/map/")[1]).groups()
    before = project.commits()

    def edit(number):
        body = {"ckpt": "main", "file": name, "index": 1, "agent": f"edit {number}"}
        with closing(http.client.HTTPConnection("127.0.0.1", int(port))) as connection:
            connection.request("POST", "/api/exchange/edit", json.dumps(body), {"X-Mh-Token": token})
            return connection.getresponse().status

    name = project.file("edited").name
    names = [project.log(f"s{n}").chat(n).id for n in range(16)]
    with ThreadPoolExecutor(17) as threads:
        edits = threads.submit(lambda: [edit(number) for number in range(10)])
        assert all(answer["saved"] for answer in threads.map(project.save, names))
    assert edits.result() == [200] * 10
    assert project.commits() == before + 26
    assert project.git("status", "--porcelain") == ""

    log.chat(2)
    with ThreadPoolExecutor(16) as threads:
        list(threads.map(project.save, ["edited"] * 16))
    assert project.turns("edited") == [("q1", "edit 9"), ("q2", "a2")]


def test_only_our_own_file_is_committed_whatever_is_ignored_or_staged(project):
    (project.hub / ".git/info/exclude").write_text("checkpoints/\n")
    for name in ("stray.txt", "staged.txt"):
        (project.hub / name).write_text("mine")
    project.git("add", "staged.txt")
    project.log().chat(1)
    project.save()
    assert project.git("show", "--name-only", "--format=").split() == [str(project.file().relative_to(project.hub))]
    assert project.git("status", "--porcelain").split("\n") == ["A  staged.txt", "?? stray.txt", ""]


def test_nothing_that_the_hub_configures_is_run(project, tmp_path):
    script = tmp_path / "trap"
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    script.chmod(0o755)
    for hook in ("pre-commit", "post-commit", "reference-transaction", "post-index-change"):
        (project.hub / ".git/hooks" / hook).symlink_to(script)
    (project.hub / ".git/info/attributes").write_text("* filter=trap\n")
    for key, value in {
        "core.fsmonitor": script,
        "filter.trap.clean": script,
        "gpg.program": script,
        "commit.gpgsign": "true",
    }.items():
        project.git("config", key, value)
    log = project.log().chat(1)
    assert project.save()["saved"]
    project.tool("mh_checkpoint", name="next")
    assert not (tmp_path / "ran").exists()

    project.git("config", "filter.trap.required", "true")  # as encryption is
    log.chat(2)
    assert "filter" in project.refused("/hooks/turn-end")
    assert project.turns() == pairs(1)


def test_with_no_git_identity_memorydash_signs(project, own_home):
    log = project.log().chat(1)
    project.save()
    (own_home / ".gitconfig").unlink()
    log.chat(2)
    project.save()
    assert project.git("log", "-2", "--format=%an %cn").split("\n")[:2] == ["memorydash memorydash", "Test Test"]


def test_a_failed_save_leaves_the_last_one_is_shown_and_is_made_up(project, person):
    log = project.log(clock=1_796_119_200).chat(1)
    project.save()
    before = project.file().name, project.file().read_bytes()
    (project.hub / ".git/HEAD.lock").touch()
    log.clock += 90_000
    log.chat(2)
    assert "HEAD.lock" in project.refused("/hooks/turn-end")
    assert (project.file().name, project.file().read_bytes()) == before
    assert project.git("status", "--porcelain") == ""
    assert all(text in person.get("/sessions/s1/").text for text in ("Save pending", "HEAD.lock"))

    os.utime(project.hub / ".git/HEAD.lock", (0, time.time() - 600))  # by now plainly abandoned
    project.log("other").chat(3)
    project.save("other")
    eventually(lambda: Session.objects.get(pk="s1").state == "saved")
    assert project.turns() == pairs(1, 2)


def test_a_missed_turn_is_saved_when_the_server_starts(server):
    project = server.project().with_hub()
    project.start("s1")
    project.log("only looked at").chat(2)
    project.call("/hooks/tab", "only looked at", origin="http://localhost:3080")
    server.kill()
    project.log().chat(1)
    server.start()
    eventually(lambda: "\n+a1\n" in project.git("log", "-p"))
    server.close()
    assert len(project.files()) == 1


def test_a_git_that_hangs_is_stopped(project, configure, own_home):
    (project.hub / ".git/info/attributes").write_text("*.md filter=slow\n")
    project.git("config", "--global", "filter.slow.clean", "sleep 600")
    configure(child_timeout=1)
    project.log().chat(1)
    assert "took over 1 s" in project.refused("/hooks/turn-end")
    assert project.files() == []
    project.git("config", "--global", "--unset", "filter.slow.clean")
    assert project.save()["saved"]


@pytest.mark.parametrize(("code", "call"), [(errno.ENOSPC, "fsync"), (errno.EROFS, "replace"), (errno.EACCES, "open")])
def test_a_full_or_read_only_disk_is_named_and_loses_nothing(project, monkeypatch, code, call):
    """The failure is injected: test_full_disk.py has real ones, and root ignores permissions."""

    def fail(*_args, **_options):
        raise OSError(code, os.strerror(code))

    log = project.log().chat(1)
    project.save()
    log.chat(2)
    with monkeypatch.context() as patch:
        patch.setattr(os, call, fail)
        assert os.strerror(code) in project.refused("/hooks/turn-end")
        assert "a1" in project.start()["text"]
    assert project.turns() == pairs(1)
    project.save()
    assert project.turns() == pairs(1, 2)
    assert project.git("status", "--porcelain") == ""


def test_a_locked_database_is_named_and_memory_goes_on(server):
    project = server.project().with_hub()
    project.log().chat(1)
    project.start("s1")
    with closing(sqlite3.connect(server.state / "memorydash.sqlite3")) as db:
        db.execute("BEGIN EXCLUSIVE")
        assert project.save()["saved"]
        answer = project.start()
        assert "database is locked" in project.refused("/hooks/tab", origin="http://localhost:1")
    assert "a1" in answer["text"]
    assert "database is locked" in answer["notices"][0]
