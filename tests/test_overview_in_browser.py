"""The overview and the preview in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.memory import changed
from tests.test_browser import assert_accessible, button, page, visit

__all__ = ["page"]  # a fixture
ABOUT_THE_CACHE = "Why did we choose SQLite for the cache?"


@pytest.fixture
def shop(server):
    shop = server.project().with_hub()
    shop.put("cache", ("Which store suits the cache?", changed("We chose SQLite for the cache.", "src/cache.py")))
    shop.bury()
    shop.put("last", ("Round the prices to cents", changed("They are rounded.", "a.py")), stamp="2026-06-03_0900")
    shop.start("s1", prompt=ABOUT_THE_CACHE)
    return shop


@pytest.mark.parametrize("width", [420, 1280])
@pytest.mark.parametrize("view", ["overview/", "overview/2026-06-01/", "given/"])
def test_axe_finds_nothing_serious(page, server, shop, view, width):
    page.set_viewport_size({"width": width, "height": 800})
    visit(page, server, f"/sessions/s1/{view}")
    expect(page.locator("#view h2").first).to_be_visible()
    assert_accessible(page)


def test_the_keyboard_goes_from_day_to_day(page, server, shop):
    visit(page, server, "/sessions/s1/overview/")
    expect(page.locator("#counting")).to_be_empty()
    page.get_by_role("link", name="June 3, 2026: 1 session (Other 1)").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Tidy the inventory list")).to_have_count(12)


def test_the_overview_follows_a_save(page, server, shop):
    visit(page, server, "/sessions/s1/overview/")
    shop.log().turn("Add the refund form", "Added.").edit("refunds.py")
    shop.save()
    expect(page.locator("#changed-most")).to_contain_text("refunds.py")


def test_a_passage_can_be_muted_from_the_overview(page, server, shop):
    visit(page, server, "/sessions/s1/overview/")
    page.locator("#recalled-most li", has_text="We chose").get_by_role("button", name="Never recall").click()
    expect(button(page, "Allow again")).to_be_visible()
    assert "We chose" not in shop.start(prompt=ABOUT_THE_CACHE)["text"]


CHANGES = {
    "pause": (lambda page, server, shop: button(page, "Pause").click(), "the workspace is paused"),
    "note": (lambda page, server, shop: shop.note("MEMORY.md", "Use cents."), "project memory/MEMORY.md"),
    "setting": (lambda page, server, shop: server.configure(checkpoint_budget=777), "budget of 777"),
    "save": (lambda page, server, shop: shop.log("s2").turn("Pack the crates", "a") and shop.save("s2"), "crates"),
}


@pytest.mark.parametrize("name", CHANGES)
def test_the_preview_follows_a_change(page, server, shop, name):
    change, expected = CHANGES[name]
    visit(page, server, "/sessions/s1/given/")
    expect(page.locator("#preview")).not_to_contain_text(expected)
    change(page, server, shop)
    expect(page.locator("#preview")).to_contain_text(expected)


def test_the_preview_follows_a_switch_of_checkpoint(page, server, shop):
    shop.mh("checkpoint", "crates")
    shop.put("crates", ("Pack the crates", "Packed."), checkpoint="crates")
    visit(page, server, "/sessions/s1/given/")
    expect(page.locator("#preview")).to_contain_text("Pack the crates")
    page.get_by_label("Current checkpoint").select_option("main")
    expect(page.locator("#preview")).to_contain_text("Round the prices")


def test_a_bad_budget_replaces_the_old_answer(page, server, shop):
    visit(page, server, "/sessions/s1/given/")
    page.get_by_label("Budget").fill("-5")
    expect(page.locator("#preview")).to_contain_text("“-5” is not a budget")


def test_the_exact_texts_stay_open_through_an_update(page, server, shop):
    visit(page, server, "/sessions/s1/given/")
    for place in ("#receipts", "#preview"):
        page.locator(place).get_by_text("Exact text").click()
    shop.note("MEMORY.md", "Prices are kept in cents.")
    shop.start("s1", reason="compact")
    expect(page.locator("#receipts")).to_contain_text("After compaction")
    expect(page.locator("#preview pre")).to_contain_text("Prices are kept in cents.")
    expect(page.locator("#view pre:visible")).to_have_count(2)
