"""The tab in the real harness's frame, on the web and as the desktop app would show it."""

import json
import re
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from memorydash.server.framing import DESKTOP_APP
from tests.support.harness import open_workspace, send_prompt, web_harness
from tests.support.server import eventually
from tests.test_browser import button, go

TYPED = "Ship on Fridays."


@pytest.fixture
def shop(server):
    server.command("connect")
    return server.project().with_hub()


@contextmanager
def after_one_turn(browser, shop, model, host="127.0.0.1"):
    with web_harness(shop.home, model) as link, browser.new_context() as context:
        page = context.new_page()
        open_workspace(page, link.replace("127.0.0.1", host), shop.path)
        send_prompt(page, "Hello walrus")
        eventually(lambda: "Hello" in shop.git("log", "-p"))
        yield page


@pytest.fixture
def web(browser, shop, model):
    with after_one_turn(browser, shop, model) as page:
        yield page


@pytest.fixture
def desktop(browser, shop, model):
    """Chromium has no dsh-app: scheme, so a page on localhost claims that origin. Our frame is cross-site in both."""

    def claim_to_be_the_app(route):
        body = route.request.post_data_json
        route.continue_(post_data=json.dumps(body | {"origin": body.get("origin") and DESKTOP_APP}))

    with after_one_turn(browser, shop, model, "localhost") as page:
        [session] = model.requests
        shop.call("/hooks/tab", session, origin=f"http://{urlsplit(page.url).netloc}")
        page.route("**/api/memorydash/tab", claim_to_be_the_app)
        yield page


def open_tab(page, name="Memory"):
    page.get_by_role("tab", name=name).click()
    return page.frame_locator(f"iframe[title={name}]")


def visit_chat(page):
    page.get_by_role("tab", name="Chat").click()
    expect(page.locator("iframe[title=Memory]")).to_have_count(0)
    open_tab(page)


def type_a_note(page):
    go(tab := open_tab(page), "Notes")
    tab.locator("#note").fill(TYPED)
    page.wait_for_function("text => JSON.stringify(sessionStorage).includes(text)", arg=TYPED)
    return tab


def window_opened_by(page, control):
    with page.context.expect_page() as opened:
        control.click()
    return opened.value


def test_an_unsaved_note_outlives_the_frame_until_it_is_saved(web, server, shop):
    tab = type_a_note(web)
    visit_chat(web)
    expect(tab.locator("#note")).to_have_value(TYPED)
    web.reload()
    expect(open_tab(web).locator("#note")).to_have_value(TYPED)

    port = server.port
    server.kill()
    eventually(
        lambda: (
            web.wait_for_timeout(50) or (len(web.frames) > 1 and urlsplit(web.frames[1].url).port not in (None, port))
        )
    )
    expect(tab.locator("#note")).to_have_value(TYPED)

    button(tab, "Save note").click()
    expect(tab.locator("#toast")).to_contain_text("Saved")
    assert (shop.path / "memory/MEMORY.md").read_text() == TYPED
    assert TYPED not in web.evaluate("JSON.stringify(sessionStorage)")


def test_the_query_outlives_leaving_its_view(web):
    go(tab := open_tab(web), "Search")
    tab.get_by_role("searchbox").fill("walrus")
    tab.locator("#results a.passage").first.click()
    expect(tab.locator("#exchange-1")).to_be_visible()
    web.evaluate("history.back()")
    expect(tab.get_by_role("searchbox")).to_have_value("walrus")
    visit_chat(web)
    expect(tab.get_by_role("searchbox")).to_have_value("walrus")


def test_nothing_of_the_harness_takes_clicks_from_the_tab(web):
    go(open_tab(web), "Notes")
    covered = """frame => {
        const { left, width, top } = frame.getBoundingClientRect()
        const across = Array.from({ length: width - 20 }, (_, x) => left + 10 + x)
        return across.filter(x => document.elementFromPoint(x, top + 100) !== frame)
    }"""
    assert web.locator("iframe[title=Memory]").evaluate(covered) == []


def test_the_harnesss_menu_of_commands_opens_over_the_tab(web):
    go(open_tab(web), "Notes")
    web.locator("[contenteditable=true]").click()
    web.keyboard.type("/mh-")
    web.get_by_text("mh-save").first.click()
    expect(web.locator("[contenteditable=true]")).not_to_have_text("/mh-")


def test_open_in_browser_is_offered_where_the_frame_is_refused(web):
    def claim_another_host(route):
        body = route.request.post_data_json
        route.continue_(post_data=json.dumps(body | {"origin": body.get("origin") and "http://example.invalid"}))

    web.route("**/api/memorydash/tab", claim_another_host)
    open_tab(web)
    expect(web.get_by_text("The Memory tab needs")).to_be_visible()
    expect(window_opened_by(web, button(web, "Open in browser")).get_by_role("heading", name="shop")).to_be_visible()


def test_in_the_desktop_app_the_tab_works_on_cookies_of_its_own(desktop, server, shop):
    tab = open_tab(desktop)
    expect(tab.frame_locator("iframe").get_by_text("main").first).to_be_visible()
    type_a_note(desktop)
    visit_chat(desktop)
    expect(tab.locator("#note")).to_have_value(TYPED)
    button(tab, "Save note").click()
    expect(tab.locator("#toast")).to_contain_text("Saved")
    assert (shop.path / "memory/MEMORY.md").read_text() == TYPED
    desktop.emulate_media(color_scheme="dark")
    expect(tab.locator("html")).to_have_attribute("data-theme", "dark")
    assert desktop.context.new_page().goto(server.address["url"]).status == 403


@pytest.mark.parametrize("by", ["Open in browser", "the link to Home"])
def test_the_desktop_app_signs_in_the_window_that_it_opens(desktop, by):
    go(tab := open_tab(desktop), "Notes")
    if by == "Open in browser":
        expect(window_opened_by(desktop, button(desktop, by)).locator("#note")).to_be_visible()
    else:
        home = window_opened_by(desktop, tab.get_by_role("link", name="shop"))
        expect(home.get_by_role("heading", name="Workspaces")).to_be_visible()


def test_a_chinese_harness_is_answered_in_chinese(web, shop):
    web.add_init_script("Object.defineProperties(navigator, {language: {value: 'zh'}, languages: {value: ['zh']}})")
    with web.expect_response("**/api/memorydash/language"):
        web.reload()
    send_prompt(web, "/remember 金额以分为单位")
    expect(web.get_by_text(re.compile("已记入.*金额以分为单位")).first).to_be_visible()
    expect(open_tab(web, "记忆").locator("nav [aria-current]")).to_have_text("检查点")
