"""A saved session, the checkpoints and the header in Chromium, alone and in the real harness's frame."""

import json
import threading
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.harness import open_workspace, send_prompt, web_harness
from tests.support.model import Reply
from tests.support.project import pairs
from tests.support.server import eventually
from tests.test_browser import assert_accessible, button, page, visit

__all__ = ["page"]

NARROW = {"width": 420, "height": 700}
KEY = "sk-" + "a1B2" * 8


@pytest.fixture
def shop(server):
    shop = server.project().with_hub()
    shop.chat = shop.log().chat(1, 2, 3)
    shop.save()
    return shop


def link(where, name):
    return where.get_by_role("link", name=name, exact=True)


def open_saved(page, server, shop):
    visit(page, server, f"/sessions/s1/saved/?id={shop.ref()}")


def allow_refusals(page):
    page.complaints[:] = [complaint for complaint in page.complaints if "409" not in complaint]


def test_an_exchange_is_edited_by_keyboard(page, server, shop):
    open_saved(page, server, shop)
    link(page, "Edit").nth(1).press("Enter")
    expect(page.get_by_role("textbox", name="You")).to_be_focused()
    assert_accessible(page)
    for key in ("End", "!", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#exchange-2 .typed")).to_have_text("q2!")
    assert shop.questions() == ["q1", "q2!", "q3"]


def test_a_stale_edit_replaces_nothing_until_it_is_chosen_again(page, server, shop):
    open_saved(page, server, shop)
    link(page, "Edit").nth(1).click()
    page.get_by_role("textbox", name="Agent").fill("Mine.")
    page.route("**/pulse/*", lambda route: route.fulfill(status=204))  # so that the page does not know
    shop.mh("edit", shop.ref(), "-x", "2", "--agent", "Theirs.")
    button(page, "Save changes").press("Enter")
    expect(page.locator("#decision")).to_contain_text("Theirs.")
    page.keyboard.press("Enter")
    assert_accessible(page)
    assert shop.turns()[1] == ("q2", "Theirs.")
    button(page, "Replace it with mine").click()
    eventually(lambda: shop.turns()[1] == ("q2", "Mine.") or page.wait_for_timeout(20))
    allow_refusals(page)


@pytest.mark.parametrize("deleted", [["-x", "2"], []], ids=["exchange", "session"])
def test_typed_text_outlasts_the_deletion_of_what_it_was_for(page, server, shop, deleted):
    open_saved(page, server, shop)
    link(page, "Edit").nth(1).click()
    page.get_by_role("textbox", name="Agent").fill("Mine.")
    shop.mh("rm", shop.ref(), *deleted)
    expect(page.get_by_text("Copy what you typed")).to_be_visible()
    expect(page.get_by_role("textbox", name="Agent")).to_have_value("Mine.")


def test_a_deletion_asks_first(page, server, shop):
    open_saved(page, server, shop)
    link(page, "Delete…").nth(1).press("Enter")
    expect(link(page, "Cancel")).to_be_focused()
    assert_accessible(page)
    assert shop.turns() == pairs(1, 2, 3)
    button(page, "Delete exchange").click()
    expect(page.locator("article")).to_have_count(2)
    assert shop.turns() == pairs(1, 3)


def test_deleting_a_session_leads_to_its_checkpoint(page, server, shop):
    open_saved(page, server, shop)
    link(page, "Delete session…").click()
    expect(link(page, "Cancel")).to_be_focused()
    assert_accessible(page)
    button(page, "Delete session").click()
    expect(page.get_by_text("No session is saved here yet.")).to_be_visible()


def test_a_session_is_moved_from_its_page(page, server, shop):
    shop.mh("checkpoint", "second")
    open_saved(page, server, shop)
    link(page, "Move…").click()
    page.get_by_label("Move to checkpoint").select_option("second")
    assert_accessible(page)
    button(page, "Move").click()
    expect(link(page, "in second")).to_be_visible()


def test_the_tab_follows_its_session_to_another_workspace(page, server, shop):
    server.project("other").with_hub().start("there")
    open_saved(page, server, shop)
    link(page, "Move…").click()
    page.get_by_label("Or to another workspace").select_option(index=1)
    assert_accessible(page)
    button(page, "Move there").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("other")
    expect(page.locator("article")).to_have_count(3)


def test_leave_out_shows_even_if_it_is_pressed_during_a_redraw(page, server, shop):
    shop.chat.user("q4")
    visit(page, server, "/sessions/s1/dialog/")
    held = []
    page.route("**/dialog/", lambda route: held.append((route, route.fetch())), times=1)
    shop.chat.assistant("a4")
    eventually(lambda: held or page.wait_for_timeout(20))
    with page.expect_response(lambda response: "/pulse/" in response.url and response.status == 200):
        button(page, "Leave out").first.click()
    page.wait_for_timeout(2500)  # for one more pulse, after which the header has seen every change
    [(route, older_view)] = held
    route.fulfill(response=older_view)
    expect(button(page, "Put back")).to_be_visible(timeout=8000)


def test_a_hit_deep_in_a_long_answer_opens_in_view(page, server, shop):
    shop.put("zoo", ("Tell me", "A line.\n\n" * 200 + "The walrus.\n\n" + "A line.\n\n" * 200))
    visit(page, server, "/sessions/s1/search/?q=walrus")
    page.locator(".passage").first.click()
    expect(page.locator("mark#match")).to_be_in_viewport()
    assert_accessible(page)


def test_a_wide_table_scrolls_rather_than_break_its_words(page, server, shop):
    shop.chat.turn("q", "|" + " configuration |" * 8 + "\n|" + "---|" * 8)
    page.set_viewport_size(NARROW)
    visit(page, server, "/sessions/s1/dialog/")
    assert page.locator("th").first.bounding_box()["height"] < 30
    assert page.locator("#view").evaluate("view => view.scrollWidth <= view.clientWidth")
    assert_accessible(page)


def test_nested_checkpoints_show_the_part_in_which_they_differ(page, server, shop):
    parent = "payments-and-subscription-billing-for-enterprise-customers"
    for name in (parent, f"{parent}.refunds", f"{parent}.invoices"):
        shop.mh("checkpoint", name)
    visit(page, server, "/sessions/s1/checkpoints/")
    assert page.locator(".menu .grow").evaluate_all("names => names.every(n => n.scrollWidth <= n.clientWidth)")
    assert page.locator("#current [selected]").text_content().startswith("invoices")


def test_the_checkpoint_list_keeps_its_place(page, server, shop):
    for number in range(30):
        (shop.hub / f"checkpoints/2026-01-01_0000{number:02}_part{number}").mkdir()
    page.set_viewport_size(NARROW)
    visit(page, server, "/sessions/s1/checkpoints/")
    page.locator(".menu a", has_text="part5").click()
    expect(page.get_by_role("heading", name="part5")).to_be_visible()
    expect(page.locator(".menu [aria-current]")).to_be_in_viewport()
    page.locator(".menu").evaluate("menu => menu.scrollTop = 150")
    shop.put("new", ("A new one", "a"), checkpoint="part5")
    expect(link(page, "A new one")).to_be_visible()
    assert page.locator(".menu").evaluate("menu => menu.scrollTop") == 150
    assert_accessible(page)


@contextmanager
def in_the_harness(page, server, model, *prompts):
    """Yields the project and the Memory tab's frame, once these prompts are saved."""
    server.command("connect")
    shop = server.project().with_hub()
    with web_harness(shop.home, model) as address:
        open_workspace(page, address, shop.path)
        for number, prompt in enumerate(prompts):
            model.will(f"Answer {number}.")
            send_prompt(page, prompt)
            eventually(lambda number=number: f"Answer {number}." in shop.git("log", "-p"))
        page.get_by_role("tab", name="Memory").click()
        yield shop, page.frame_locator("iframe[title=Memory]")
        page.close()


def test_in_the_real_harness_curation_in_mid_turn_outlasts_the_turns_save(page, stopped_server, model):
    may_end = threading.Event()
    with in_the_harness(page, stopped_server, model, "Edit me", "Delete me") as (shop, tab):
        model.will(Reply("The slow answer.", before_end=lambda: may_end.wait(120)))
        send_prompt(page, "Leave me out")
        link(tab, "This session").click()
        tab.locator("article", has_text="Leave me out").get_by_role("button", name="Leave out").click()
        expect(button(tab, "Put back")).to_be_visible()
        link(tab, "Edit what is saved").click()
        link(tab, "Delete…").nth(1).click()
        button(tab, "Delete exchange").click()
        expect(tab.locator("article")).to_have_count(1)
        link(tab, "Edit").click()
        tab.get_by_role("textbox", name="You").fill("Edited")
        button(tab, "Save changes").click()
        expect(tab.locator("article .typed")).to_have_text("Edited")
        may_end.set()
        send_prompt(page, "Keep me")
        eventually(lambda: "Keep me" in shop.git("log", "-p") and "Noted." in shop.git("log", "-p"))
    [session] = model.requests
    assert shop.turns(session) == [("Edited", "Answer 0."), ("Keep me", "Noted.")]


def test_in_the_real_harness_the_transcript_downloads_as_it_is_saved(page, stopped_server, model):
    with in_the_harness(page, stopped_server, model, f"My key is {KEY}", "Leave me out") as (_shop, tab):
        link(tab, "This session").click()
        button(tab, "Leave out").first.click()
        expect(button(tab, "Put back")).to_be_visible()
        with page.expect_download() as download:
            link(tab, "Download transcript").click()
        rows = map(json.loads, download.value.path().read_text().splitlines())
        said = [row["message"]["content"][0]["text"] for row in rows if "message" in row]
    assert said == ["My key is [masked secret]", "Answer 0."]
