"""Home and Settings in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.broken_hubs import empty_head_commit
from tests.support.project import Project, pairs
from tests.test_browser import assert_accessible, button, page, visit  # noqa: F401

NARROW = {"width": 420, "height": 700}
LONG_NAME = "a-project-with-quite-a-long-name/and_a_folder_inside_it_with_a_longer_one"


@pytest.fixture
def tab(page):  # noqa: F811
    return page


def saved_project(server, name="shop"):
    shop = server.project(name).with_hub()
    shop.chat = shop.log().chat(1)
    shop.save()
    return shop


def test_repair_on_the_row_mends_the_hub(tab, server):
    shop = saved_project(server)
    empty_head_commit(shop)
    visit(tab, server, "/")
    expect(tab.get_by_role("link", name="shop needs attention.")).to_be_in_viewport()
    assert_accessible(tab)
    tab.locator("#workspace-1").get_by_role("button", name="Repair").press("Enter")
    expect(tab.get_by_text("is repaired")).to_be_visible()
    expect(button(tab, "Delete the copy")).to_be_visible()
    shop.chat.chat(2)
    shop.save()
    assert shop.turns() == pairs(1, 2)


def test_a_renamed_project_is_found_with_its_past_sessions(tab, server):
    shop = saved_project(server)
    shop.log("unsaved").chat(2)
    store = Project(shop.path.rename(shop.path.with_name("store")), shop.home, shop.post)
    visit(tab, server, "/")
    expect(tab.get_by_label("Where it is now")).to_have_value(str(store.path))
    assert_accessible(tab)
    button(tab, "It moved here").click()
    button(tab, "Import past sessions").click()
    expect(tab.locator(".workspace")).to_contain_text(["2 saved sessions"])
    assert store.turns("unsaved") == pairs(2)


def test_a_rows_problem_stays_when_an_import_redraws_the_row(tab, server):
    shop = saved_project(server)
    shop.log("unsaved").chat(2)
    (shop.hub / "links.toml").write_text("links = [[")
    visit(tab, server, "/")
    expect(button(tab, "Check again")).to_be_visible()
    button(tab, "Import past sessions").click()
    expect(tab.get_by_text("2 saved sessions")).to_be_visible()
    expect(button(tab, "Check again")).to_be_visible()


def test_switching_the_language_on_home_leaves_an_open_tab_in_its_own(tab, server):
    saved_project(server)
    visit(tab, server, "/sessions/s1/notes/")
    tab.request.get(server.address["url"] + "/?lang=zh")  # as another window would, with the same cookies
    tab.get_by_role("navigation").get_by_role("link", name="This session").click()
    expect(tab.get_by_text("Exchange 1")).to_be_visible()


@pytest.mark.parametrize(
    "path", ["/", "/admin/", "/admin/maps/", "/admin/memorydash/workspace/", "/admin/memorydash/workspace/1/change/"]
)
def test_nothing_is_off_a_narrow_screen(tab, server, path):
    saved_project(server, LONG_NAME)
    server.request("GET", "/sessions/s1/map/")
    tab.set_viewport_size(NARROW)
    visit(tab, server, path)
    edges = "all => all.map(one => Math.round(one.getBoundingClientRect().right))"
    assert max(tab.locator("main :is(button, th, td, li, input, select)").evaluate_all(edges)) <= NARROW["width"]
