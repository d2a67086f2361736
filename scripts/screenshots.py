"""Takes docs/tab.png in the real harness, against a scripted model.

With --gallery DIR, takes every view instead, as contact sheets. With --history FOLDER too, they show that coding
history (see benchmarks/history.py) in place of the invented shop.
"""

import argparse
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.sandbox import sandbox
from scripts.gallery import take_gallery
from scripts.shop import ANSWER, PROMPT, make_shop
from tests.support.browser import chromium
from tests.support.harness import open_workspace, send_prompt, web_harness
from tests.support.model import Model
from tests.support.server import Server, eventually


def take_tab(server: Server, browser: Browser) -> None:
    server.configure(checkpoint_budget=1000)  # or so small a hub would be given whole, with nothing to recall
    server.command("connect")
    project, page = make_shop(server), browser.new_page(viewport={"width": 1280, "height": 1079})
    with Model() as model, web_harness(project.home, model) as link:
        model.title = "Partial refunds"
        model.will(ANSWER)
        open_workspace(page, link, project.path)
        send_prompt(page, PROMPT)
        eventually(lambda: PROMPT in project.git("log", "-p"))
        page.get_by_role("tab", name="Memory").click()
        tab = page.frame_locator("iframe[title=Memory]")
        tab.get_by_role("link", name="Overview").click()
        tab.get_by_text("Where each branch left off").wait_for()
        page.mouse.move(0, 0)
        page.wait_for_timeout(4000)  # until the notices of the harness have faded
        page.screenshot(path="docs/tab.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gallery", type=Path, metavar="DIR")
    parser.add_argument("--history", type=Path, metavar="FOLDER")
    asked = parser.parse_args()
    with sandbox() as server, chromium() as browser:
        server.start()
        if asked.gallery:
            take_gallery(server, browser, asked.gallery, asked.history)
        else:
            take_tab(server, browser)


if __name__ == "__main__":
    main()
