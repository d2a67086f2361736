"""`git push` and `mh sync` stop where they would publish deleted text."""

import shutil
import subprocess

import pytest

from memorydash.hub.git import Git
from memorydash.hub.guard import keep_guard
from memorydash.sharing.upkeep import look_after_hubs
from tests.support.project import BIN, run
from tests.support.team import bare_remote, first_member, new_member, published, second_member  # noqa: F401

PUSH = ["git", "push", "origin", "main"]


def attempt(who, command=PUSH):
    return subprocess.run(command, cwd=who.hub, capture_output=True, text=True)


def delete_unpushed(who):
    who.talk("a", 66, 5).mh("rm", who.ref("a"), "-x", "4")


def assert_stopped(who, remote, command=PUSH):
    done = attempt(who, command)
    assert done.returncode
    assert "memorydash sync" in done.stderr
    assert "q66" not in published(remote)


@pytest.mark.parametrize("command", [PUSH, [BIN / "mh", "sync"], ["git", "push", "origin", "main:other"]], ids=str)
def test_a_push_of_deleted_text_stops(ann, remote, command):
    delete_unpushed(ann)
    assert_stopped(ann, remote, command)


def test_a_push_of_a_deleted_session_stops(ann, remote):
    ann.talk("gone", 66).mh("rm", ann.ref("gone"))
    assert_stopped(ann, remote)


def test_a_mirror_of_the_commits_that_sync_folded_stops(ann, remote):
    delete_unpushed(ann)
    assert_stopped(ann.sync(), remote, ["git", "push", "--mirror", "origin"])


def test_a_push_that_holds_no_new_deleted_text_goes_through(ann, remote):
    ann.talk("a", 4).talk("a", 5).mh("rm", ann.ref("a"), "-x", "1")
    ann.mh("skip", ann.ref("a"))
    ann.mh("unskip", ann.ref("a"))
    ann.mh("sync")
    assert "q5" in published(remote)


def test_a_push_goes_through_once_sync_has_run(ann, remote):
    delete_unpushed(ann)
    assert attempt(ann.sync().talk("a", 7)).returncode == 0


@pytest.mark.parametrize("event", ["start", "save", "map"])
def test_a_hub_from_before_the_guard_gets_it(ann, remote, event):
    delete_unpushed(ann)
    (ann.hub / ".git/hooks/pre-push").unlink()
    (ann.hub / ".git/memorydash/push-guard").unlink()
    events = {
        "start": look_after_hubs,
        "save": lambda: ann.talk("a", 6),
        "map": lambda: ann.browser.get(f"{ann.tab}/map/"),
    }
    events[event]()
    assert_stopped(ann, remote)


@pytest.fixture(params=["hooks", "--local", "--global"])
def own_hooks(request, ann, tmp_path):
    """They note how they were called, and fail once the file "no" is beside them."""
    folder = ann.hub / ".git/hooks" if request.param == "hooks" else tmp_path / "my hooks"
    folder.mkdir(exist_ok=True)
    if request.param != "hooks":
        ann.git("config", request.param, "core.hooksPath", folder)
    for name in ("pre-push", "pre-commit"):
        (folder / name).write_text('#!/bin/sh\n{ echo "$1"; cat; } >> "$0.ran"\n[ ! -e "${0%/*}/no" ]\n')
        (folder / name).chmod(0o755)
    return folder


def test_the_guard_works_beside_a_persons_own_hook(ann, remote, own_hooks):
    before = (own_hooks / "pre-push").read_text()
    delete_unpushed(ann)
    assert_stopped(ann, remote)
    assert (own_hooks / "pre-push").read_text() == before


def test_a_persons_own_hooks_run_as_before(ann, own_hooks):
    assert attempt(ann.talk("a", 4)).returncode == 0
    assert (own_hooks / "pre-push.ran").read_text().startswith("origin\nrefs/heads/main ")
    ann.talk("a", 5)
    (own_hooks / "no").touch()
    assert attempt(ann).returncode
    assert attempt(ann, ["git", "commit", "--allow-empty", "-m", "mine"]).returncode


def test_a_persons_own_hooks_run_after_the_project_has_moved(ann, own_hooks, tmp_path):
    moved = shutil.move(ann.talk("a", 4).path, tmp_path / "moved [1]") / ".memoryhub"
    run(*PUSH, cwd=moved)
    assert list(tmp_path.rglob("pre-push.ran"))
    keep_guard(Git(moved, 20))
    assert run("git", "config", "core.hooksPath", cwd=moved).strip() == str(moved / ".git/memorydash/hooks")


def test_keeping_the_guard_starts_no_process(ann, own_hooks, monkeypatch):
    git = Git(ann.talk("a", 4).hub, 20)
    assert git.config
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **options: pytest.fail(str(args)))
    keep_guard(git)
