"""Text that is typed is kept until it is saved or given up, and no longer. In Chromium."""

import pytest
from playwright.sync_api import expect

from tests.test_addresses import hold
from tests.test_browser import assert_accessible, button, go, page, shop, visit  # noqa: F401 (fixtures)

# ruff: noqa: F811

TYPED = "Ship on Fridays."


@pytest.fixture
def note(page, server, shop):
    visit(page, server, "/sessions/s1/notes/")
    page.locator("#note").fill(TYPED)
    return page.locator("#note")


def on_disk(shop):
    return (shop.path / "memory/MEMORY.md").read_text()


def stored(page):
    return page.evaluate("JSON.stringify([sessionStorage, localStorage])")


def save(page):
    with page.expect_response("**/notes/save/"):
        button(page, "Save note").press("Enter")
    expect(page.locator(".htmx-request#editor")).to_have_count(0)


def test_a_note_outlives_a_reload(page, note):
    page.reload()
    expect(note).to_have_value(TYPED)


def test_a_note_outlives_another_view(page, note):
    go(page, "Search")
    page.go_back()
    expect(note).to_have_value(TYPED)


def test_each_note_keeps_its_own_text(page, note):
    page.locator("#note-global").click()
    expect(note).to_have_value("")
    page.locator("#note-project").click()
    expect(note).to_have_value(TYPED)


def test_text_typed_during_a_save_can_be_saved_next(page, shop, note):
    release = hold(page, "**/notes/save/")
    button(page, "Save note").click()
    note.press("End")
    page.keyboard.type(" Never")
    release()
    expect(page.locator("#toast")).to_contain_text("Saved")
    page.keyboard.type(" later.")
    save(page)
    assert on_disk(shop) == f"{TYPED} Never later."


def test_leaving_during_a_save_stays_in_the_new_view(page, note):
    release = hold(page, "**/notes/save/")
    button(page, "Save note").click()
    go(page, "Search")
    release()
    expect(page.locator("#toast")).to_contain_text("Saved")
    expect(page.get_by_role("searchbox")).to_be_visible()


def test_a_conflict_that_comes_after_leaving_is_shown(page, shop, note):
    shop.note("MEMORY.md", "Theirs.")
    release = hold(page, "**/notes/save/")
    button(page, "Save note").click()
    go(page, "Search")
    release()
    expect(page.locator("del")).to_have_text("Theirs.")
    assert page.url.endswith("/notes/")


def test_saving_twice_does_not_overwrite_an_outside_edit(page, shop, note):
    shop.note("MEMORY.md", "Theirs.")
    save(page)
    with page.expect_response("**/notes/save/"):
        page.keyboard.press("Enter")
    assert on_disk(shop) == "Theirs."


def test_overwriting_twice_does_not_overwrite_a_second_outside_edit(page, shop, note):
    shop.note("MEMORY.md", "Theirs.")
    save(page)
    shop.note("MEMORY.md", "Theirs again.")
    button(page, "Overwrite the file with my text").press("Enter")
    expect(page.locator("del")).to_have_text("Theirs again.")
    expect(page.locator("#editor")).to_be_focused()
    assert on_disk(shop) == "Theirs again."


def test_a_restored_note_does_not_overwrite_an_outside_edit(page, shop, note):
    shop.note("MEMORY.md", "Theirs.")
    page.reload()
    expect(note).to_have_value(TYPED)
    save(page)
    assert on_disk(shop) == "Theirs."


def test_a_note_in_conflict_outlives_a_reload(page, shop, note):
    shop.note("MEMORY.md", "Theirs.")
    save(page)
    page.reload()
    expect(note).to_have_value(TYPED)


def test_a_conflict_marks_the_difference_however_far_down(page, shop, note):
    page.set_viewport_size({"width": 420, "height": 600})
    lines = "".join(f"- Rule {number}.\n" for number in range(40))
    note.fill(lines)
    shop.note("MEMORY.md", lines.replace("Rule 33", "Law 33"))
    save(page)
    expect(page.locator("del mark")).to_have_text("Law")
    expect(page.locator("ins")).to_have_text("- Rule 33.")
    expect(page.locator("del")).to_be_in_viewport()
    assert_accessible(page)


@pytest.mark.parametrize("press", ["Save note", "Discard changes"])
def test_no_copy_is_left_of_a_finished_note(page, note, press):
    assert TYPED in stored(page)
    button(page, press).click()
    expect(button(page, "Discard changes")).to_be_hidden()
    assert TYPED not in stored(page)


def test_no_copy_is_left_after_a_week(page, note):
    go(page, "Search")  # a form that is on screen renews its draft
    assert TYPED in stored(page)
    page.clock.install()
    page.clock.fast_forward(8 * 86_400_000)
    page.reload(wait_until="networkidle")
    assert TYPED not in stored(page)


def test_forget_reaches_unsaved_text(page, note):
    note.fill("Ask about  sqlite first.")
    go(page, "Search")
    page.get_by_role("searchbox").fill("SQLite")
    button(page, "Forget this text…").click()
    button(page, "Forget everywhere").click()
    expect(page.get_by_role("heading", name="Forgotten")).to_be_visible()
    assert "sqlite" not in stored(page).lower()
    go(page, "Notes")
    expect(note).to_have_value("Ask about  [forgotten] first.")


@pytest.fixture
def rule(page, server, shop):
    visit(page, server, "/sessions/s1/dialog/")
    button(page, "Remember").first.click()
    page.get_by_label("One rule or fact").fill(TYPED)
    return page.get_by_label("One rule or fact")


def test_a_form_that_was_opened_comes_back_with_its_text(page, rule):
    page.get_by_label("What no longer holds").fill("Mondays")
    page.reload()
    expect(rule).to_have_value(TYPED)
    expect(page.get_by_label("What no longer holds")).to_have_value("Mondays")


@pytest.mark.parametrize("press", ["Add note", "Cancel"])
def test_no_copy_is_left_of_a_closed_form(page, rule, press):
    assert TYPED in stored(page)
    button(page, press).click()
    expect(rule).to_have_count(0)
    assert TYPED not in stored(page)


def test_an_edited_summary_outlives_a_reload(page, server, shop):
    shop.save()
    shop.mh("rm", shop.ref(), "-x", "2")
    shop.tool("mh_save", summary="The model's words.")
    visit(page, server, "/sessions/s1/dialog/")
    page.get_by_label("The model wrote this summary").fill(TYPED)
    page.reload()
    expect(page.get_by_label("The model wrote this summary")).to_have_value(TYPED)
