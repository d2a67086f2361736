"""Takes every view, in both languages, both themes and two widths, and prints what axe finds in each."""

import base64
from collections import defaultdict
from collections.abc import Iterator
from itertools import batched, product
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Browser, Page

from benchmarks.history import read_history
from benchmarks.history_logs import write_logs
from scripts.shop import ANSWER, PROMPT, make_shop
from tests.support.broken_hubs import empty_head_commit
from tests.support.project import Project, run
from tests.support.server import Server

THEMES = ("light", "dark")
SHEETS = {1000: (2, 6), 420: (4, 8)}  # by a picture's width: how many in a row, and on a sheet
HEIGHT = 660
# An address, then what to press there.
VIEWS = {
    "home": ["/"],
    "overview": ["/sessions/now/overview/"],
    "day": ["/sessions/now/overview/", ".chart a"],
    "map": ["/sessions/now/"],
    "checkpoints": ["/sessions/now/checkpoints/"],
    "new checkpoint": ["/sessions/now/checkpoints/", "#new"],
    "saved": ["/sessions/now/overview/", ".branches .clip >> nth=-1"],
    "edit": ["/sessions/now/checkpoints/", "#saved-in", "a[id^=edit-]"],
    "delete": ["/sessions/now/checkpoints/", "#saved-in", "a.small[id^=delete-]"],
    "delete session": ["/sessions/now/checkpoints/", "#saved-in", "#delete-session"],
    "move": ["/sessions/now/checkpoints/", "#saved-in", "#move-session"],
    "this session": ["/sessions/now/dialog/"],
    "remember": ["/sessions/now/dialog/", ".remember button"],
    "given": ["/sessions/now/given/"],
    "notes": ["/sessions/now/notes/"],
    "search": ["/sessions/now/search/?q=test+refund"],
    "forget": ["/sessions/now/search/?q=payment", "#to-forget"],
    "no remote": ["/sessions/now/sync/"],
    "sync": ["/sessions/shared/sync/"],
    "conflict": ["/sessions/shared/sync/", "#sync"],
    "no hub": ["/sessions/empty/overview/"],
    "join": ["/sessions/empty/sync/", "#view [popovertarget]"],
    "damaged hub": ["/sessions/damaged/dialog/"],
    "damaged sync": ["/sessions/damaged/sync/"],
    "settings": ["/admin/"],
    "configuration": ["/admin/memorydash/configuration/"],
    "workspaces": ["/admin/memorydash/workspace/"],
    "workspace": ["/admin/memorydash/workspace/1/change/"],
    "running maps": ["/admin/maps/"],
    "unknown address": ["/sessions/now/nowhere/"],
    "unknown session": ["/sessions/now/saved/?id=main/gone.md"],
    "signed out": ["/sign-in/?code=used"],
}


def take_gallery(server: Server, browser: Browser, folder: Path, history: Path | None) -> None:
    project = _imported(server, history) if history else make_shop(server)
    project.start("now", prompt=PROMPT)
    log = project.log("now").user(PROMPT).edit("shop/refunds.py").assistant(ANSWER, usage={"inputTokens": 34_000})
    log.turn("The key is sk-" + "a1B2" * 8, "Noted. See `src/*/test_*.py` and __init__.py.\n\n```\nmake test\n```")
    project.save("now")
    server.project("empty").start("empty")
    _in_conflict(server)
    _damaged(server)
    for language in ("en", "zh"):
        page = browser.new_page()
        page.goto(f"{server.link()}&lang={language}")
        pictures = defaultdict(list)
        for name, (address, *presses) in VIEWS.items():
            if name == "signed out":
                page.context.clear_cookies(name="memorydash_session")
            page.goto(server.address["url"] + address, wait_until="networkidle")
            for control in presses:
                page.locator(control).first.click()
                _wait_for_htmx(page)
            for look, picture in _looks(page, f"{name}, {language}"):
                pictures[look].append(picture)
        for (theme, width), taken in pictures.items():
            for number, some in enumerate(batched(taken, SHEETS[width][1], strict=False), 1):
                _write_sheet(page, some, width, folder / f"{language}-{theme}-{width}-{number}.png")
        page.close()


def _imported(server: Server, history: Path) -> Project:
    project = server.project("history").with_hub()
    write_logs(read_history(history)[0], project.home, project.path)
    server.command("import", project.path)
    return project


def _with_one_session(server: Server, name: str) -> Project:
    project = server.project(name).with_hub()
    project.log(name).turn("How long is a refund allowed?", "For 30 days.")
    project.save(name)
    return project


def _in_conflict(server: Server) -> None:
    mine, theirs, remote = _with_one_session(server, "shared"), server.project("teammate"), server.folder / "remote.git"
    run("git", "init", "-q", "--bare", remote)
    mine.git("remote", "add", "origin", remote)
    server.press("/sessions/shared/sync/run/")
    theirs.start("teammate")
    server.press("/sessions/teammate/join/", address=remote)
    for project, days in ((mine, "14"), (theirs, "60")):
        file = project.file("shared")
        file.write_text(file.read_text().replace("30 days", f"{days} days"))
    server.press("/sessions/teammate/sync/run/")


def _damaged(server: Server) -> None:
    project = _with_one_session(server, "damaged")
    project.git("remote", "add", "origin", server.folder / "remote.git")
    empty_head_commit(project)
    project.log("damaged").turn("How long is a refund allowed?", "For 30 days.").turn("And after that?", "By review.")
    project.refused("/hooks/turn-end", "damaged")


def _wait_for_htmx(page: Page) -> None:
    page.wait_for_timeout(200)
    page.locator(".htmx-request").first.wait_for(state="detached")


def _looks(page: Page, name: str) -> Iterator[tuple[tuple[str, int], bytes]]:
    for theme, width in product(THEMES, SHEETS):
        page.emulate_media(color_scheme="dark" if theme == "dark" else "light")
        page.set_viewport_size({"width": width, "height": HEIGHT})
        yield (theme, width), page.screenshot(animations="disabled")
        if (theme == "dark") == (width == min(SHEETS)):  # axe is slow, and this still has each theme and each width
            for found in Axe().run(page, options={"iframes": False, "preload": False}).response["violations"]:
                print(f"{name}, {theme}, {width}: {found['impact']} {found['id']} {found['nodes'][0]['html'][:100]}")


def _write_sheet(page: Page, pictures: tuple[bytes, ...], width: int, path: Path) -> None:
    sources = (f"data:image/png;base64,{base64.b64encode(picture).decode()}" for picture in pictures)
    images = "".join(f'<img style="margin:4px" src="{source}">' for source in sources)
    page.goto("about:blank")
    page.set_viewport_size({"width": SHEETS[width][0] * (width + 8), "height": HEIGHT})
    page.set_content(f'<body style="margin:0;background:gray;line-height:0">{images}')
    page.screenshot(path=path, full_page=True)
