"""Sharing through real servers: in Chromium, and with a server that is killed or stopped in the middle."""

import random
import threading
import time
from contextlib import suppress
from http.client import HTTPException
from urllib.parse import quote

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.project import pairs, run
from tests.support.remotes import password_protected  # noqa: F401
from tests.support.server import Server, eventually, is_gone
from tests.support.team import IN_STEP, bare_remote  # noqa: F401
from tests.test_browser import assert_accessible, button, go, visit
from tests.test_kills import KILLS


@pytest.fixture
def sit_down(tmp_path, browser):
    """A person with a server, a browser and a project of their own, in which they have had these turns."""
    servers, complaints = [], []

    def sit_down(name, *turns):
        (tmp_path / name).mkdir()
        servers.append(server := Server(tmp_path / name).start())
        who = server.project()
        who.server, who.page = server, browser.new_page(viewport={"width": 1280, "height": 800})
        who.page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        who.page.on("pageerror", lambda error: complaints.append(str(error)))
        who.start(name)
        who.chat = who.log(name).chat(*turns)
        who.save(name)
        visit(who.page, server, f"/sessions/{name}/")
        return who

    yield sit_down
    for context in browser.contexts:
        context.close()
    for server in servers:
        server.close()
    assert complaints == []
    assert not any("Traceback" in server.errors for server in servers)


def create_hub(who, address):
    button(who.page, "Create a hub here").click()
    expect(who.page.get_by_text("Saved just now")).to_be_visible()
    go(who.page, "Sync")
    who.page.get_by_label("The remote's address").fill(str(address))
    who.page.keyboard.press("Enter")


def sync(who, name="Sync now", said=IN_STEP):
    who.page.keyboard.press("Escape")  # the last message
    button(who.page, name).click()
    expect(who.page.get_by_text(said)).to_be_visible()


def edit_in_the_map(who, session, old, new):
    go(who.page, "Map")
    the_map = who.page.frame_locator("iframe")
    the_map.locator("svg circle[fill*=accent]").click()
    the_map.locator("#menu").get_by_text("Open", exact=True).click()
    the_map.locator(".spreview", has_text=who.turns(session)[0][0]).click()
    the_map.locator("#exchanges .ex", has_text=old).get_by_role("button", name="edit", exact=True).click()
    the_map.locator("#exchanges textarea").nth(1).fill(new)
    the_map.get_by_role("button", name="save", exact=True).click()
    eventually(lambda: new in who.git("log", "--patch", "-1"))
    go(who.page, "Sync")


@pytest.mark.parametrize("second", ["joins", "creates a hub too"])
def test_two_people_get_from_nothing_through_a_true_conflict(sit_down, remote, second):
    ann, bob = sit_down("ann", 1, 2, 3), sit_down("bob", 7, 8)
    assert_accessible(ann.page)
    create_hub(ann, remote)
    sync(ann)
    if second == "joins":
        button(bob.page, "Join a shared hub").press("Enter")
        expect(field := bob.page.get_by_label("The remote's address")).to_be_focused()
        field.fill(f"{remote}-mistyped")
        field.press("Enter")
        expect(bob.page.get_by_role("alert")).to_contain_text("There is no git repository")
        assert_accessible(bob.page)
        field.fill(str(remote))
        field.press("Enter")
        expect(bob.page.get_by_text("Saved just now")).to_be_visible()
        go(bob.page, "Sync")
    else:
        create_hub(bob, remote)
    sync(bob)

    edit_in_the_map(bob, "ann", "a2", "Bob says <b>Postgres</b>.")
    sync(bob)
    edit_in_the_map(ann, "ann", "a2", "Ann says SQLite.")
    ann.chat.chat(4)
    ann.save("ann")
    sync(ann, said="Both sides changed")
    expect(ann.page.locator("fieldset pre")).to_contain_text(["Ann says SQLite.", "Bob says <b>Postgres</b>."])
    assert_accessible(ann.page)
    ann.page.get_by_label("Keep both").press("Space")
    sync(ann, "Sync with these choices")
    sync(bob)

    for who in (ann, bob):
        both = [("q2", "Ann says SQLite."), ("q2", "Bob says <b>Postgres</b>.")]
        assert (who.turns("ann"), who.turns("bob")) == ([*pairs(1), *both, *pairs(3, 4)], pairs(7, 8))
        assert len(list(who.hub.glob("checkpoints/*"))) == 1


@pytest.mark.parametrize("reloaded", [False, True])
def test_a_hanging_sync_says_what_it_waits_for_until_it_is_stopped(sit_down, http, reloaded):
    create_hub(ann := sit_down("ann", 1, 2, 3), http.address(f"ann:{quote(http.PASSWORD, safe='')}"))
    expect(ann.page.get_by_text("Checked the remote.")).to_be_visible()
    http.answering.clear()
    sync(ann, said="Fetching from the remote")
    ann.chat.chat(4)
    assert ann.save("ann")["saved"]
    if reloaded:
        ann.page.reload()
    expect(ann.page.get_by_text("The remote is slow to answer")).to_be_visible()
    button(ann.page, "Stop").click()
    expect(ann.page.get_by_role("alert")).to_have_text("Stopped before the remote answered.")
    http.answering.set()
    sync(ann)
    assert "tr0ub4dor" not in ann.page.content() + ann.server.errors


def sync_in_background(server):
    def press():
        with suppress(OSError, ValueError, HTTPException):
            server.press("/sessions/s1/sync/run/")

    (thread := threading.Thread(target=press)).start()
    return thread


def test_a_hanging_sync_does_not_hold_up_a_server_that_is_told_to_stop(server, http):
    project = server.project().with_hub()
    project.start("s1")
    project.git("remote", "add", "origin", http.address())
    http.answering.clear()
    syncing = sync_in_background(server)
    eventually(http.asked.is_set)
    gits = psutil.Process(server.process.pid).children(recursive=True)
    server.close()
    syncing.join()
    eventually(lambda: all(is_gone(git.pid) for git in gits))


def test_a_kill_during_a_sync_leaves_the_hub_whole(server, remote):
    project, teammate, rng = server.project().with_hub(), server.project("teammate"), random.Random(5)
    project.git("remote", "add", "origin", remote)
    log = project.log().chat(0)
    project.save()
    began = time.monotonic()
    sync_in_background(server).join()
    duration = time.monotonic() - began
    run("git", "clone", "-q", remote, teammate.hub)

    for count in range(1, KILLS + 1):
        teammate.git("pull", "-q")
        for name in "xyz":
            teammate.put(f"{name}{count}", *pairs(count))
        teammate.git("add", "-A")
        teammate.git("commit", "-m", "three sessions")
        teammate.git("push")
        log.chat(count)
        project.save()

        process, syncing = psutil.Process(server.process.pid), sync_in_background(server)
        time.sleep(duration * (count - rng.random()) / KILLS)
        process.suspend()
        gits = process.children(recursive=True)
        for git in gits:  # as in a power cut, which the remote's own git is spared
            with suppress(psutil.NoSuchProcess):
                if "--git-dir=.git" in git.cmdline():
                    git.kill()
        server.kill()
        syncing.join()
        eventually(lambda gits=gits: all(is_gone(git.pid) for git in gits))

        assert project.turns() == pairs(*range(count + 1))
        server.start()
        assert project.save()["saved"]
        assert len(project.files()) in (3 * count - 2, 3 * count + 1)
        assert project.git("status", "--porcelain") == ""
        sync_in_background(server).join()
        assert len(project.files()) == 3 * count + 1
        assert run("git", "rev-parse", "main", cwd=remote) == project.git("rev-parse", "HEAD")
    project.git("fsck", "--no-dangling")
