"""A redraw leaves the person where they were. In Chromium."""

from playwright.sync_api import expect

from tests.test_browser import button, page, shop, visit  # noqa: F401 (fixtures)

# ruff: noqa: F811


def redraw(page, shop):
    shop.chat.turn("One more question", "One more answer")
    expect(page.get_by_text("One more answer")).to_be_visible()


def test_a_control_with_no_id_keeps_the_focus(page, server, shop):
    visit(page, server, "/sessions/s1/dialog/")
    page.get_by_role("link", name="Download transcript").focus()
    redraw(page, shop)
    expect(page.get_by_role("link", name="Download transcript")).to_be_focused()


def test_selected_text_stays_selected_in_its_own_exchange(page, server, shop):
    visit(page, server, "/sessions/s1/dialog/")
    page.get_by_text("Noted.").select_text()
    shop.chat.turn("Again", "Noted.")
    redraw(page, shop)
    assert page.evaluate("getSelection().toString()") == "Noted."
    assert "My key" in page.evaluate("getSelection().anchorNode.parentElement.closest('article').textContent")


def test_open_details_stay_open(page, server, shop):
    visit(page, server, "/sessions/s1/given/")
    page.locator("#preview summary", has_text="Exact text").click()
    shop.note("MEMORY.md", "Prices are kept in euros.")
    page.get_by_label("Prompt", exact=True).fill("hello")
    expect(page.locator("#preview pre")).to_contain_text("euros")
    expect(page.locator("#preview pre")).to_be_visible()


def test_an_open_menu_keeps_what_is_typed_in_it(page, server, shop):
    visit(page, server, "/sessions/s1/notes/")
    button(page, "New checkpoint").click()
    page.get_by_label("Name").fill("lau")
    shop.mh("checkpoint", "elsewhere")
    expect(page.locator("#current option", has_text="elsewhere")).to_be_attached()
    page.keyboard.type("nch")
    expect(page.get_by_label("Name")).to_have_value("launch")


def test_a_redraw_waits_for_an_input_methods_word(page, server, shop):
    visit(page, server, "/sessions/s1/dialog/")
    button(page, "Remember").first.click()
    page.get_by_label("One rule or fact").fill("")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "jiage", "selectionStart": 5, "selectionEnd": 5})
    with page.expect_response(lambda response: "session-changed" in response.headers.get("hx-trigger", "")):
        shop.chat.turn("One more question", "One more answer")
    page.wait_for_event("response", lambda response: "/pulse/" in response.url)
    expect(page.get_by_text("One more answer")).to_have_count(0)
    keyboard.send("Input.insertText", {"text": "价格"})
    expect(page.get_by_text("One more answer")).to_be_visible()
    expect(page.get_by_label("One rule or fact")).to_have_value("价格")
