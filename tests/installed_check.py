"""Uses memorydash as installed by scripts/check-install, which runs this file."""

import os
import re
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.harness import Harness
from tests.support.server import Server, eventually, is_gone
from tests.test_pages import VIEWS

INSTALLS = Path(os.environ["INSTALLS"])


def program(source):
    return INSTALLS / f"from {source}" / "bin/memorydash"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_it_connects_does_the_main_job_and_serves_every_page(tmp_path, model, source):
    with closing(Server(tmp_path, program(source))) as server:
        server.command("connect")
        shop = server.project().with_hub()
        with Harness(shop, model) as dsh:
            dsh.say("a", "Apples cost 120 cents.")
            eventually(lambda: "120 cents" in shop.git("log", "-p"))
            dsh.say("b", "And pears?")
        assert "120 cents" in model.sent("b")

        pages = ["/", "/health/", "/admin/", "/admin/maps/", "/admin/memorydash/configuration/1/change/"]
        for page in [*pages, *(f"/sessions/a/{view}" for view in (*VIEWS, "map/"))]:
            status, text = server.request("GET", page)
            assert status == 200, page
            assert all(server.request("GET", file)[0] == 200 for file in re.findall(r'"(/static/[^"]+)"', text))
        assert "<iframe" in text
        assert "工作区" in server.request("GET", "/?lang=zh")[1]
        assert "PROBLEM" not in server.command("doctor")
        assert "Traceback" not in server.errors


def test_an_upgrade_in_place_reaches_the_running_server_and_the_plugin(tmp_path, model):
    [package] = (INSTALLS / "from wheel").glob("lib/*/site-packages/memorydash")
    with closing(Server(tmp_path, program("wheel"))) as server:
        server.command("connect")
        shop = server.start().project().with_hub()
        shop.note("MEMORY.md", "A note.")
        frame, plugin = package / "giving/frame.py", package / "harnesses/dsh/plugin/index.mjs"
        frame.write_text(frame.read_text().replace("Notes aside", "UPGRADED. Notes aside"))
        plugin.write_text(plugin.read_text() + "// UPGRADED\n")
        with Harness(shop, model) as dsh:
            dsh.say("a", "Hello")
        assert "UPGRADED" in model.sent("a")
        eventually(lambda: "UPGRADED" in (shop.home / "memorydash-plugin/index.mjs").read_text())
        assert server.command("stop") == "Stopped.\n"  # whichever process it is by now


def test_another_install_takes_over_from_a_running_one(tmp_path):
    with closing(Server(tmp_path, program("wheel"))) as old, closing(Server(tmp_path, program("git"))) as new:
        old.command("connect")
        old.start()
        new.start()
        assert is_gone(old.process.pid)
        eventually(lambda: "from git" in (new.home / "memorydash-plugin/manifest.json").read_text())
        old.process.wait()
