"""No git setting runs a program in our commits, or fails them."""

import http.client
import json
import os
import re
from contextlib import closing

import pytest

from memorydash.sharing.sync import Sync
from tests.support.git import fall_behind, use_recent_git, use_reftable
from tests.support.project import pairs

EVENTS = ("pre-commit", "commit-msg", "post-commit", "post-index-change", "reference-transaction", "pre-push")


@pytest.fixture
def ran(tmp_path):
    return tmp_path / "ran"


def configure_hook(project, ran, scope="--local"):
    project.git("config", scope, "hook.My.hook.command", f"touch {ran}; true")
    for event in EVENTS:
        project.git("config", scope, "--add", "hook.My.hook.event", event)


@pytest.mark.parametrize("scope", ["--local", "--global"])
def test_a_hook_in_the_configuration_is_not_run_by_a_save(project, monkeypatch, ran, scope):
    use_recent_git(monkeypatch)
    configure_hook(project, ran, scope)
    project.log().chat(1)
    assert project.save()["saved"]
    assert not ran.exists()
    project.git("commit", "--allow-empty", "-m", "the person's own")
    assert ran.exists()


def test_a_hook_in_the_configuration_is_not_run_by_sync(project, monkeypatch, ran, tmp_path):
    use_recent_git(monkeypatch)
    project.git("init", "--bare", tmp_path / "remote")
    project.git("remote", "add", "origin", tmp_path / "remote")
    configure_hook(project, ran)
    Sync(project.hub, 20).run()
    assert not ran.exists()


@pytest.mark.parametrize("map_runs_already", [False, True])
def test_a_hook_in_the_configuration_is_not_run_by_the_map(project, person, monkeypatch, ran, map_runs_already):
    use_recent_git(monkeypatch)
    project.log().chat(1)
    project.save()
    if map_runs_already:
        person.get("/sessions/s1/map/")
    configure_hook(project, ran)
    port, token = re.search(r":(\d+)/\?t=([\w-]+)", person.get("/sessions/s1/map/").text).groups()
    body = {"ckpt": "main", "file": project.file().name, "index": 1, "agent": "edited"}
    with closing(http.client.HTTPConnection("127.0.0.1", int(port))) as connection:
        connection.request("POST", "/api/exchange/edit", json.dumps(body), {"X-Mh-Token": token})
        assert connection.getresponse().status == 200
    assert not ran.exists()


def test_the_hubs_merge_driver_is_not_run(project, ran, tmp_path):
    fall_behind(project, tmp_path / "remote")
    project.put("first", ("first", "ours"))
    project.git("commit", "-am", "ours")
    (project.hub / ".git/info/attributes").write_text("* merge=trap\n")
    project.git("config", "merge.trap.driver", f"touch {ran}")
    Sync(project.hub, 20).pull()
    assert not ran.exists()


@pytest.mark.parametrize(
    "values",
    [
        {"core.autocrlf": "true", "core.safecrlf": "true"},
        {"core.ignoreStat": "true"},
        {"commit.cleanup": "strip", "core.commentChar": "s"},
        {"i18n.commitEncoding": "UTF-16"},
        {"diff.orderFile": "missing"},
    ],
    ids=lambda values: next(iter(values)),
)
def test_saves_are_committed_whatever_is_configured(project, values):
    for key, value in values.items():
        project.git("config", "--global", key, value)
    log = project.log()
    for number in (1, 2):
        log.chat(number)
        project.save()
    commit = project.git("cat-file", "commit", "HEAD")
    assert "\n\nsave: " in commit
    assert "\nencoding " not in commit
    assert "\na2\n" in project.git("cat-file", "blob", f"HEAD:{project.file().relative_to(project.hub)}")


def test_an_abandoned_reftable_lock_is_cleared(project, monkeypatch):
    use_reftable(project, monkeypatch)
    lock = project.hub / ".git/reftable/tables.list.lock"
    lock.touch()
    os.utime(lock, (0, 0))
    project.log().chat(1)
    project.save()
    assert project.turns() == pairs(1)


def test_a_hub_whose_first_commit_fails_is_not_left_half_made(new_project, person, own_home):
    project = new_project(hub=False)
    project.start("s1")
    (own_home / "attributes").write_text("* filter=broken\n")
    with (own_home / ".gitconfig").open("a") as file:
        file.write('[core]\nattributesFile = ~/attributes\n[filter "broken"]\nclean = false\nrequired = true\n')
    assert "filter" in person.post("/sessions/s1/create-hub/", follow=True).text
    assert list(project.path.iterdir()) == []
