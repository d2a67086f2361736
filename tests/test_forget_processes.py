"""Forgetting beside a real server, under real kills, and in Chromium. KILLS sets how many random kills there are."""

import os
import random
import shutil
import subprocess
import time
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.project import pairs
from tests.support.traces import traces
from tests.test_browser import assert_accessible, button, go, page, visit  # noqa: F401

KILLS = int(os.environ.get("KILLS", "4"))
# Runs the real git, and after the chosen command kills the program that called it.
KILLING_GIT = '#!/bin/sh\n"{git}" "$@"\ncode=$?\ncase "$*" in *"{command}"*) {also} kill -9 $PPID;; esac\nexit $code\n'


@pytest.fixture
def shop(server):
    shop = server.project().with_hub()
    shop.note("MEMORY.md", "Zorblatt reviews prices.")
    return shop


def forgetting(server, shop, name, **env):
    command = [server.program, "forget", name, "--yes", "--yes"]
    return subprocess.Popen(command, env=server.env | env, cwd=shop.path, stdout=subprocess.DEVNULL)


def test_a_running_server_neither_keeps_the_text_nor_brings_it_back(server, shop):
    log = shop.log().turn("Ask Zorblatt about the cache", "SQLite.").turn("Zorblatt again", "Yes.")
    shop.save()
    server.curate("s1", 2, keep=False)
    assert "Zorblatt" in shop.start(prompt="Zorblatt cache")["text"] + shop.search("Zorblatt")
    assert traces("Zorblatt", server.state)

    assert forgetting(server, shop, "zorblatt").wait() == 0

    assert traces("Zorblatt", server.state, shop.hub) == []
    log.turn("Thank Zorblatt", "Done.")
    shop.save()
    server.curate("s1", 2, keep=True)
    given = shop.start("later", prompt="cache")["text"] + shop.search("cache")
    assert ("Zorblatt" in given, "[forgotten] about the cache" in given) == (False, True)
    assert shop.questions() == ["Ask [forgotten] about the cache", "[forgotten] again", "Thank [forgotten]"]
    assert traces("Zorblatt", server.state, shop.hub) == []


def survives_a_kill(server, shop, name, kill):
    """`kill` runs the command. Returns whether the history had been switched by then."""
    shop.mh("checkpoint", f"with {name}")
    logs = [shop.log(f"{number}{name[::-1]}").turn(name, "Yes.") for number in range(3)]
    for log in logs:
        shop.save(log.id)
    shop.git("update-ref", f"refs/memorydash/before-sync/{time.time_ns()}", "HEAD~")

    kill()

    shop.git("fsck", "--no-dangling")
    logs[0].chat(1)
    assert shop.save(logs[0].id)["saved"]
    [first] = {shop.questions(log.id)[0] for log in logs}
    assert (first, name in shop.git("log", "-p")) in [(name, True), ("[forgotten]", False)]
    assert shop.git("status", "--porcelain") == ""
    assert forgetting(server, shop, name).wait() == 0
    assert traces(name, shop.hub, server.state) == []
    assert shop.turns(logs[0].id) == [("[forgotten]", "Yes."), *pairs(1)]
    assert shop.git("status", "--porcelain") == ""
    shop.git("fsck", "--no-dangling")
    return first != name


@pytest.mark.parametrize(
    ("command", "left", "is_switched"),
    [
        ("write-tree", "index.lock", False),
        ("index-pack", "", False),
        ("read-tree --reset", "", True),
        ("update-ref -m", "", True),
        ("--refresh", "index.lock", True),
        ("pack-refs", "packed-refs.lock packed-refs.new", True),
        ("repack", "", True),
    ],
)
def test_a_kill_at_each_stage_leaves_a_whole_hub(server, shop, tmp_path, command, left, is_switched):
    """`left` has the files that this git command leaves when it is killed too."""
    also = "".join(f"touch .git/{name};" for name in left.split())
    (git := tmp_path / "bin/git").parent.mkdir()
    git.write_text(KILLING_GIT.format(git=shutil.which("git"), command=command, also=also))
    git.chmod(0o755)

    def kill():
        assert forgetting(server, shop, "zorblatt", PATH=f"{git.parent}:{os.environ['PATH']}").wait() == -9

    assert survives_a_kill(server, shop, "zorblatt", kill) == is_switched


def test_a_kill_at_any_moment_leaves_a_whole_hub(server, shop):
    rng, switched = random.Random(5), []
    for number in range(KILLS):

        def kill(name=f"zorblatt{number}x"):
            packs = set(shop.hub.glob(".git/objects/pack/*.idx"))
            with forgetting(server, shop, name) as child, suppress(psutil.NoSuchProcess):
                while child.poll() is None and set(shop.hub.glob(".git/objects/pack/*.idx")) == packs:
                    time.sleep(0.002)  # until then it only reads
                time.sleep(rng.uniform(0, 0.3))
                (process := psutil.Process(child.pid)).suspend()
                for one in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        one.kill()

        switched.append(survives_a_kill(server, shop, f"zorblatt{number}x", kill))
    print(f"{KILLS} kills, of which {sum(switched)} came after the switch")


def test_the_search_view_leads_to_forgetting(page, server, shop):  # noqa: F811
    for name in "abc":
        shop.put(name, ("Ask <b>Zorblatt</b> about the cache", "SQLite."))
    shop.start("s1")
    visit(page, server)
    go(page, "Search")
    page.get_by_role("searchbox").fill("zorblatt")
    expect(page.get_by_text("reviews prices")).to_be_visible()
    button(page, "Forget this text…").click()
    page.get_by_role("link", name="Cancel").click()
    page.get_by_role("searchbox", name="Search saved").fill("zorblatt")
    button(page, "Forget this text…").click()
    expect(page.get_by_text("Ask <b>Zorblatt</b> about the cache").first).to_be_visible()
    assert_accessible(page)
    button(page, "Forget everywhere").click()
    expect(page.get_by_text("This text is in most sessions")).to_contain_text("3 of 3")
    assert traces("Zorblatt", shop.hub)
    assert_accessible(page)
    button(page, "Forget it all the same").click()
    expect(page.get_by_role("heading", name="Forgotten")).to_be_visible()
    expect(page.get_by_text("own logs keep the text")).to_be_visible()
    assert_accessible(page)
    assert traces("Zorblatt", shop.hub, server.state, shop.path / "memory") == []
