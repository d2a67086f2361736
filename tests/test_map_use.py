"""Which map the pool stops, with real tabs open on several workspaces."""

import pytest
from playwright.sync_api import expect

from tests.support.harness import open_workspace, send_prompt, web_harness
from tests.support.server import eventually

expect.set_options(timeout=20_000)
# Headless Chromium shows every page at once, so a test has to say which one is behind the others.
GO_BEHIND = """hidden => {
  Object.defineProperty(document, 'hidden', {value: hidden, configurable: true})
  document.dispatchEvent(new Event('visibilitychange'))
}"""


@pytest.fixture
def open_tab(browser, stopped_server):
    def open_tab(name):
        project = stopped_server.project(name).with_hub()
        project.put("cache", ("Which cache?", "SQLite."))
        project.start(name)
        page = browser.new_page()
        page.goto(stopped_server.link())
        page.goto(f"{stopped_server.address['url']}/sessions/{name}/")
        expect(drawn_map(page)).to_be_visible()
        return page

    return open_tab


def drawn_map(tab):
    return tab.frame_locator("iframe").get_by_text("main").first


def running(server):
    hubs = (child.environ().get("MH_HUB", "") for child in server.maps())
    return sorted(hub.split("/")[-2] for hub in hubs if hub)


def go(tab, view):
    link = tab.get_by_role("navigation").get_by_role("link", name=view, exact=True)
    link.click()
    expect(link).to_have_attribute("aria-current", "page")


def after_a_pulse(page):
    with page.expect_response(lambda response: "/pulse/" in response.url):
        pass


def until_no_map_runs(page, server):
    eventually(lambda: not server.maps() or page.wait_for_timeout(50), 15)


def test_in_the_real_harness_the_map_used_longest_ago_makes_room(browser, stopped_server, model, open_tab):
    server = stopped_server.start()
    server.command("connect")
    server.configure(pool_size=2)
    shop, page = server.project().with_hub(), browser.new_page()
    with web_harness(shop.home, model) as link:
        open_workspace(page, link, shop.path)
        send_prompt(page, "Hello there")
        eventually(lambda: "Hello there" in shop.git("log", "-p"))
        page.get_by_role("tab", name="Memory").click()
        tab = page.frame_locator("iframe[title=Memory]")
        expect(drawn_map(tab)).to_be_visible()
        second = open_tab("b")
        after_a_pulse(page)
        open_tab("c")
        assert running(server) == ["b", "c"]

        tab.get_by_role("button", name="Resume", exact=True).click()
        expect(drawn_map(tab)).to_be_visible()
        expect(second.get_by_role("button", name="Resume", exact=True)).to_be_visible()
        assert running(server) == ["c", "shop"]
        page.close()


def test_a_hidden_map_makes_room_before_one_on_screen(server, open_tab):
    server.configure(pool_size=2)
    open_tab("a")
    go(hidden := open_tab("b"), "Notes")
    after_a_pulse(hidden)
    open_tab("c")
    assert running(server) == ["a", "c"]


def test_the_map_of_a_closed_tab_makes_room_first(server, open_tab):
    server.configure(pool_size=2)
    open_tab("a")
    open_tab("b").goto("about:blank")
    open_tab("c")
    assert running(server) == ["a", "c"]


def test_a_click_in_a_map_counts_as_use(server, open_tab):
    server.configure(pool_size=2)
    first, second = open_tab("a"), open_tab("b")
    first.frame_locator("iframe").locator("body").click(position={"x": 2, "y": 2})
    after_a_pulse(second)
    open_tab("c")
    assert running(server) == ["a", "c"]


@pytest.mark.parametrize(
    ("hide", "show"),
    [
        (lambda page: go(page, "Notes"), lambda page: go(page, "Map")),
        (lambda page: page.evaluate(GO_BEHIND, True), lambda page: page.evaluate(GO_BEHIND, False)),
    ],
    ids=["another view", "another browser tab"],
)
def test_a_hidden_map_rests_until_it_is_shown(server, open_tab, hide, show):
    server.configure(map_idle_time=4)
    hide(page := open_tab("a"))
    until_no_map_runs(page, server)
    expect(page.locator("iframe")).to_have_count(0)
    after_a_pulse(page)
    assert server.maps() == []
    show(page)
    expect(drawn_map(page)).to_be_visible()


def test_a_hidden_map_with_an_open_editor_keeps_running(server, open_tab):
    server.configure(map_idle_time=4)
    the_map = (page := open_tab("a")).frame_locator("iframe")
    the_map.locator("svg circle[fill*=accent]").click()
    the_map.locator("#menu").get_by_text("Open", exact=True).click()
    the_map.locator(".spreview").click()
    the_map.locator(".ex").get_by_role("button", name="edit").first.click()
    the_map.locator(".ex textarea").first.fill("Half a thought")
    go(page, "Notes")
    page.wait_for_timeout(7000)
    go(page, "Map")
    expect(the_map.locator(".ex textarea").first).to_have_value("Half a thought")
