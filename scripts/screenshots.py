"""Takes docs/tab.png in the real harness, against a scripted model.

With --gallery DIR, takes every view instead: light and dark, narrow and wide, in both languages, with no
hub, a small one and one of 5,000 sessions. Each sheet in DIR holds one of those combinations.
"""

import argparse
import base64
from itertools import product
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.sandbox import sandbox
from tests.support.browser import chromium
from tests.support.harness import open_workspace, send_prompt, web_harness
from tests.support.make_hub import make_hub
from tests.support.model import Model
from tests.support.project import Project, run
from tests.support.server import Server, eventually

EARLIER = {
    "main": [("How should prices be stored?", "As whole cents in `Price.amount`, never as floats.")],
    "checkout": [
        ("Stripe webhooks arrive twice.", "They are now deduplicated by event id."),
        ("What is the refund rule?", "Refunds are allowed for 30 days. Later ones need a review."),
        ("退款需要人工审核吗？", "超过三十天的退款需要人工审核。"),
    ],
}
PROMPT = "Add partial refunds to the checkout."
ANSWER = "I will keep the 30-day rule, and store the refunded amount in cents:\n\n```python\nrefund.amount = 250\n```"
VIEWS = ["", "checkpoints/", "saved/?id={saved}", "dialog/", "given/", "notes/", "search/?q={word}", "sync/", "/"]


def shop(server: Server) -> Project:
    project = server.project("shop").with_hub()
    project.mh("checkpoint", "checkout")
    project.mh("link", "main", "checkout")
    project.note("MEMORY.md", "- Prices are whole cents.\n- Run `make test` before each commit.\n")
    for day, (checkpoint, turn) in enumerate((name, turn) for name in EARLIER for turn in EARLIER[name]):
        project.log(f"earlier-{day}", clock=1_796_119_200 + day * 86_400).turn(*turn)
        project.tool("mh_save", f"earlier-{day}", checkpoint=checkpoint)
    return project


def in_the_harness(server: Server, browser: Browser) -> None:
    server.command("connect")
    project, page = shop(server), browser.new_page(viewport={"width": 1280, "height": 800})
    with Model() as model, web_harness(project.home, model) as link:
        model.title = "Partial refunds"
        model.will(ANSWER)
        open_workspace(page, link, project.path)
        send_prompt(page, PROMPT)
        eventually(lambda: PROMPT in project.git("log", "-p"))
        page.get_by_role("tab", name="Memory").click()
        page.frame_locator("iframe[title=Memory]").frame_locator("iframe").get_by_text("checkout").first.wait_for()
        page.wait_for_timeout(4000)  # until the notices of the harness have faded
        page.screenshot(path="docs/tab.png")


def gallery(server: Server, browser: Browser, folder: Path) -> None:
    empty, small, large = server.project("empty"), shop(server), server.project("large")
    make_hub(large.path, 100, 5000)
    run("git", "init", "-q", "--bare", server.folder / "remote.git")
    for project in (empty, small, large):
        name = project.path.name
        project.start(name, prompt="Why does the zanzibar-quokka test fail?")
        if project is not empty:
            project.git("remote", "add", "origin", server.folder / "remote.git")
            log = project.log(name).turn("The key is sk-" + "a1B2" * 8, "Noted.").user(PROMPT)
            log.assistant(ANSWER, usage={"inputTokens": 34_000})
            project.save(name)

    looks = product((empty, small, large), ("light", "dark"), (990, 420), ("en", "zh"))
    for project, theme, width, language in looks:
        name = project.path.name
        page = browser.new_page(viewport={"width": width, "height": 600}, color_scheme=theme)
        page.goto(f"{server.link()}&lang={language}")
        pictures = []
        for view in VIEWS:
            path = view.format(
                saved=project is empty or project.ref(name), word="timeout" if project is large else "refund"
            )
            page.goto(server.address["url"] + (path if path == "/" else f"/sessions/{name}/{path}"))
            page.wait_for_timeout(100 if view.strip("/") else 2500 if project is large else 700)
            pictures.append(base64.b64encode(page.screenshot()).decode())
        page.goto("about:blank")
        page.set_viewport_size({"width": (3 if width > 500 else 5) * (width + 8), "height": 600})
        images = "".join(f'<img style="margin:4px" src="data:image/png;base64,{data}">' for data in pictures)
        page.set_content(f'<body style="margin:0;background:gray;line-height:0">{images}')
        page.screenshot(path=folder / f"{name}-{theme}-{width}-{language}.png", full_page=True)
        page.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gallery", type=Path, metavar="DIR")
    folder = parser.parse_args().gallery
    with sandbox() as server, chromium() as browser:
        server.start()
        if folder:
            gallery(server, browser, folder)
        else:
            in_the_harness(server, browser)


if __name__ == "__main__":
    main()
