"""The real mh ui in Chromium, while the hub changes under its page."""

import json
import os
import time

import pytest
from playwright.sync_api import expect

from tests.support.project import BIN, pairs
from tests.support.server import eventually

expect.set_options(timeout=20_000)
REFUSED = "so nothing was done"
DAY = 86_400  # a save renames the file on a new day


class MapPage:
    def __init__(self, browser, server, shop):
        self.page, self.shop, self.errors, self.frozen = browser.new_page(), shop, [], False
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(server.link())
        self.page.goto(server.address["url"] + "/sessions/s1/")
        self.page.goto(self.page.locator("iframe").get_attribute("src"))
        self.page.route("**/api/live?*", lambda route: route.fulfill(json={}) if self.frozen else route.continue_())
        self.toast, self.cards = self.page.locator("#toast"), self.page.locator("#exchanges .ex")
        self.answer = self.page.locator("#exchanges textarea").nth(1)
        self.page.locator("svg circle[fill*=accent]").click()
        self.page.locator("#menu").get_by_text("Open", exact=True).click()
        self.page.locator(".spreview").click()
        expect(self.cards).to_have_count(5)

    def freeze(self):
        """Stretch the moment between two of the page's polls."""
        self.frozen = True

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def type_into(self, number, text):
        self.press("edit", self.cards.nth(number - 1))
        self.answer.fill(text)

    def delete(self, number):
        self.press("delete…", self.cards.nth(number - 1))
        self.press("delete exchange")

    def assert_refused(self, act):
        before = self.shop.commits(), {path: path.read_bytes() for path in self.shop.files()}
        act()
        expect(self.toast).to_contain_text(REFUSED)
        assert (self.shop.commits(), {path: path.read_bytes() for path in self.shop.files()}) == before


@pytest.fixture
def server(stopped_server, request):
    return stopped_server.start(**getattr(request, "param", {}))


@pytest.fixture
def shop(server):
    shop = server.project().with_hub()
    shop.start("s1")
    shop.chat = shop.log(clock=time.time() - 2 * DAY).chat(1, 2, 3, 4, 5)
    shop.save()
    return shop


@pytest.fixture
def the_map(browser, server, shop):
    the_map = MapPage(browser, server, shop)
    yield the_map
    assert the_map.errors == []


def remove_exchange(shop, number):
    shop.mh("rm", shop.ref(), "-x", number)


def finish_a_turn_that_renames(shop):
    before = shop.file()
    shop.chat.clock += DAY
    shop.chat.chat(6)
    shop.save()
    assert not before.exists()


def rename(shop):
    path = shop.file()
    path.rename(path.with_name("2031-01-01_0000" + path.name[15:]))


NAMED_MH = {"MEMORYDASH_MH_BIN": os.environ.get("OTHER_MH", str(BIN / "mh"))}
with_either_mh = pytest.mark.parametrize("server", [{}, NAMED_MH], ids=["bundled", "named"], indirect=True)


@with_either_mh
def test_a_stale_deletion_is_refused(the_map, shop):
    the_map.freeze()
    remove_exchange(shop, 1)
    the_map.assert_refused(lambda: the_map.delete(4))


@with_either_mh
def test_a_refused_edit_can_be_saved_once_the_panel_has_caught_up(the_map, shop):
    the_map.freeze()
    the_map.type_into(4, "mine")
    remove_exchange(shop, 1)
    the_map.assert_refused(lambda: the_map.press("save"))
    expect(the_map.cards.nth(2)).to_contain_text("editing exchange 3")
    the_map.press("save")
    expect(the_map.answer).to_have_count(0)
    assert shop.turns() == [*pairs(2, 3), ("q4", "mine"), *pairs(5)]


def test_a_confirmation_left_open_does_not_move_to_another_exchange(the_map, shop):
    the_map.press("delete…", the_map.cards.nth(3))
    with the_map.page.expect_response("**/api/map?*"):
        remove_exchange(shop, 1)
    the_map.assert_refused(lambda: the_map.press("delete exchange"))


def test_an_exchange_is_not_mistaken_for_its_twin(the_map, shop):
    shop.chat.chat(4, 6)
    shop.save()
    expect(the_map.cards).to_have_count(7)
    the_map.freeze()
    remove_exchange(shop, 1)
    remove_exchange(shop, 1)
    assert shop.questions()[3] == "q4"
    the_map.assert_refused(lambda: the_map.delete(4))


def test_a_file_that_only_grew_under_a_new_name_is_not_stale(the_map, shop):
    the_map.freeze()
    finish_a_turn_that_renames(shop)
    the_map.delete(4)
    expect(the_map.cards.last).to_contain_text("q6")
    assert shop.turns() == pairs(1, 2, 3, 5, 6)


def test_the_panel_follows_leave_out(the_map, shop, server, browser):
    tab = browser.new_page()
    tab.goto(server.link())
    tab.goto(server.address["url"] + "/sessions/s1/dialog/")
    tab.get_by_role("button", name="Leave out").last.click()
    expect(the_map.cards).to_have_count(4)
    the_map.delete(3)
    expect(the_map.cards).to_have_count(3)
    assert shop.turns() == pairs(2, 3, 5)


def test_the_panel_follows_a_hand_edit(the_map, shop):
    shop.file().write_text(shop.file().read_text().replace("\na2\n", "\nby hand\n"))
    expect(the_map.cards.nth(1)).to_contain_text("by hand")


def test_the_panel_follows_a_move_to_another_checkpoint(the_map, shop):
    shop.mh("checkpoint", "later")
    shop.mh("mv", shop.ref(), "later")
    expect(the_map.page.locator("#sesinfo")).to_contain_text("in later")
    expect(the_map.cards.first).to_be_visible()


@with_either_mh
def test_typing_goes_on_through_a_turn_that_renames_the_file(the_map, shop):
    the_map.type_into(2, "half done")
    for _ in "done":
        the_map.page.keyboard.press("ArrowLeft")
    finish_a_turn_that_renames(shop)
    expect(the_map.cards).to_have_count(6)
    the_map.page.keyboard.type("and ")
    the_map.press("save")
    expect(the_map.answer).to_have_count(0)
    assert shop.turns()[1] == ("q2", "half and done")


def test_typed_text_outlives_a_deletion_of_another_exchange_in_the_map(the_map):
    the_map.type_into(4, "mine")
    the_map.delete(1)
    expect(the_map.cards.nth(2)).to_contain_text("editing exchange 3")
    expect(the_map.answer).to_have_value("mine")


@pytest.mark.parametrize("options", [["-x", 4], []], ids=["exchange", "session"])
def test_typed_text_outlives_what_it_was_for(the_map, shop, options):
    the_map.type_into(4, "mine")
    shop.mh("rm", shop.ref(), *options)
    expect(the_map.page.get_by_text("changed or removed elsewhere")).to_be_visible()
    the_map.assert_refused(lambda: the_map.press("save"))
    expect(the_map.answer).to_have_value("mine")


def test_a_redraw_waits_for_an_input_method(the_map, shop):
    the_map.type_into(2, "")
    keyboard = the_map.page.context.new_cdp_session(the_map.page)
    keyboard.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    with the_map.page.expect_response("**/api/map?*"):
        finish_a_turn_that_renames(shop)
    the_map.page.wait_for_timeout(1000)
    keyboard.send("Input.insertText", {"text": "你好"})
    expect(the_map.cards).to_have_count(6)
    expect(the_map.answer).to_have_value("你好")


def test_cancel_closes_the_editor(the_map):
    the_map.type_into(4, "mine")
    the_map.press("cancel")
    expect(the_map.cards.nth(3)).to_contain_text("a4")
    expect(the_map.answer).to_have_count(0)


def delete_session(the_map):
    the_map.press("delete…", the_map.page.locator("#sessions"))
    the_map.press("delete session")


def delete_checkpoint(the_map):
    the_map.page.locator("#ck-delete").click()
    the_map.press("delete checkpoint")


@pytest.mark.parametrize("delete", [delete_session, delete_checkpoint])
def test_exchanges_that_the_page_never_showed_are_not_deleted(the_map, shop, delete):
    the_map.freeze()
    shop.chat.chat(6)
    shop.save()
    the_map.assert_refused(lambda: delete(the_map))


@pytest.mark.parametrize("delete", [delete_session, delete_checkpoint])
def test_a_rename_alone_does_not_stop_a_deletion(the_map, shop, delete):
    the_map.freeze()
    rename(shop)
    delete(the_map)
    expect(the_map.toast).to_contain_text("deleted")
    assert shop.files() == []


def test_a_checkpoint_with_a_longer_name_does_not_stand_in_for_one_that_is_gone(the_map, shop):
    the_map.freeze()
    shop.mh("rename", "main", "main-street")
    the_map.assert_refused(lambda: delete_checkpoint(the_map))


def test_a_stale_list_of_stages_does_not_overwrite_a_newer_one(the_map, shop):
    template = shop.hub / "template.toml"
    template.write_text('name = "ours"\nstages = ["main", "ship"]\n')
    the_map.page.locator("#reload").click()
    expect(the_map.page.locator("#ck-stage")).to_be_visible()
    the_map.page.locator("svg circle[fill*=accent]").click()
    the_map.page.get_by_text("Insert a stage before…").click()
    template.write_text('name = "ours"\nstages = ["main", "test", "ship"]\n')
    the_map.page.locator(".askfield").fill("plan")
    the_map.assert_refused(lambda: the_map.press("ok"))


def test_a_live_edit_stays_with_the_transcript_that_was_shown(the_map, shop, own_home):
    folder = own_home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(shop.path))
    folder.mkdir(parents=True)

    def write_transcript(name):
        messages = [("user", f"{name} question"), ("assistant", [{"type": "text", "text": "an answer"}])]
        lines = [
            {"type": role, "cwd": str(shop.path), "sessionId": name, "message": {"role": role, "content": content}}
            for role, content in messages
        ]
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))

    write_transcript("other")
    os.utime(folder / "other.jsonl", (0, 0))
    write_transcript("shown")
    expect(the_map.page.locator("#liveex")).to_contain_text("shown question")
    the_map.press("edit", the_map.page.locator("#liveex"))
    the_map.page.locator("#liveex textarea").last.fill("mine")
    write_transcript("other")
    the_map.press("save", the_map.page.locator("#liveex"))
    [draft] = eventually(lambda: the_map.page.wait_for_timeout(20) or list(shop.hub.glob("drafts/*.json")))
    assert "shown" in draft.name
