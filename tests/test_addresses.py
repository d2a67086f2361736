"""Every view has an address, and opening one leads to the right place in it. In Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.test_browser import button, go, page, shop, visit  # noqa: F401 (fixtures)

# ruff: noqa: F811


def hold(page, pattern):
    """Keeps back the answer to the next such request. Call the result to let it through."""
    held = []
    page.route(pattern, lambda route: held.append((route, route.fetch())), times=1)

    def release():
        while not held:
            page.wait_for_timeout(20)
        route, response = held[0]
        with page.expect_event("requestfinished", lambda request: request == route.request):
            route.fulfill(response=response)

    return release


def search(page, words):
    page.get_by_role("searchbox").fill(words)
    expect(page.locator("#results article").first).to_be_visible()


def current_view(page):
    return page.locator(".tab > nav [aria-current]")


def scrolled(page):
    return page.locator("#view").evaluate("view => view.scrollTop")


def test_back_returns_to_the_query(page, server, shop):
    visit(page, server, "/sessions/s1/search/")
    search(page, "sqlite")
    page.locator("#results h2 a").click()
    expect(page).to_have_url(re.compile(r"/saved/\?"))
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("sqlite")
    expect(page.locator("#results mark")).to_have_text("SQLite")


def test_a_reload_keeps_the_query(page, server, shop):
    visit(page, server, "/sessions/s1/search/")
    search(page, "sqlite")
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("sqlite")


def test_typing_a_query_adds_nothing_to_the_history(page, server, shop):
    visit(page, server, "/sessions/s1/notes/")
    go(page, "Search")
    for words in ("cache", "sqlite"):
        search(page, words)
        expect(page).to_have_url(re.compile(f"q={words}$"))
    page.go_back()
    expect(current_view(page)).to_have_text("Notes")


def test_a_link_in_the_view_marks_the_view_that_it_opens(page, server, shop):
    visit(page, server, "/sessions/s1/search/?q=sqlite")
    page.locator("#results h2 a").click()
    page.locator("#view").get_by_role("link", name="main", exact=True).click()
    expect(page).to_have_url(re.compile(r"/checkpoints/\?name=main$"))
    expect(current_view(page)).to_have_text("Checkpoints")


def test_back_does_not_reload_the_map(page, server, shop):
    visit(page, server)
    expect(page.frame_locator("iframe").get_by_text("main").first).to_be_visible()
    page.frames[1].evaluate("window.notReloaded = true")
    go(page, "Notes")
    page.evaluate("history.back()")
    expect(page.locator("iframe")).to_be_visible()
    assert page.frames[1].evaluate("window.notReloaded")


def test_back_returns_to_the_place_that_was_scrolled_to(page, server, shop):
    visit(page, server, "/sessions/s1/saved/?id=main/2026-03-01_0900_cache.md")
    page.locator("#view").evaluate("view => { view.scrollTop = 700 }")
    go(page, "Notes")
    page.go_back()
    expect(page.locator("#exchange-1")).to_be_attached()
    assert scrolled(page) == 700


def test_a_late_redraw_does_not_bring_back_the_view_that_was_left(page, server, shop):
    shop.chat.edit("src/app.py")
    visit(page, server, "/sessions/s1/dialog/")
    release = hold(page, "**/dialog/")
    with page.expect_request("**/dialog/"):
        shop.chat.chat(3)
    page.get_by_role("link", name="src/app.py").click()
    expect(page.get_by_role("searchbox")).to_be_visible()
    release()
    expect(page.get_by_role("searchbox")).to_be_visible()


def test_forget_takes_the_query_out_of_the_history(page, server, shop):
    visit(page, server, "/sessions/s1/notes/")
    go(page, "Search")
    search(page, "sqlite")
    button(page, "Forget this text…").click()
    expect(page).to_have_url(re.compile("/forget/$"))
    page.go_back()
    expect(page).to_have_url(re.compile("/notes/$"))


def test_paging_returns_to_the_top(page, server, shop):
    for number in range(14):
        shop.put(f"walrus{number}", (f"About the walrus {number}", f"Seen {number} times."))
    page.set_viewport_size({"width": 900, "height": 400})
    visit(page, server, "/sessions/s1/search/?q=walrus")
    page.get_by_role("link", name="Next").click()
    expect(page).to_have_url(re.compile("page=2"))
    expect(page.locator("#results h2").first).to_be_focused()
    assert scrolled(page) == 0


def test_an_opened_result_has_the_focus(page, server, shop):
    visit(page, server, "/sessions/s1/search/?q=sqlite")
    page.locator("#results a.passage").first.press("Enter")
    expect(page.locator("#exchange-26:focus-within")).to_be_in_viewport()


def test_an_opened_view_has_the_focus(page, server, shop):
    visit(page, server, "/sessions/s1/notes/")
    go(page, "This session")
    expect(page.locator("#view h2")).to_be_focused()


@pytest.mark.parametrize("by", ["a link", "its address"])
def test_the_match_is_brought_into_sight_with_the_focus(page, server, shop, by):
    def mark_a_late_answer(route):
        response = route.fetch()
        unmarked = response.text().replace('id="match"', "")
        route.fulfill(response=response, body=unmarked.replace("a17<", '<mark id="match">a17</mark><'))

    page.route(re.compile("/saved/"), mark_a_late_answer)
    if by == "a link":
        visit(page, server, "/sessions/s1/checkpoints/")
        page.get_by_role("link", name="q0").click()
    else:
        visit(page, server, "/sessions/s1/saved/?id=main/2026-03-01_0900_cache.md")
    expect(page.locator("#match")).to_be_focused()
    expect(page.locator("#match")).to_be_in_viewport()
