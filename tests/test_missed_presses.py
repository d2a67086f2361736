"""What becomes of a press that the server never got, in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.support.harness import open_workspace, send_prompt, web_harness
from tests.support.server import eventually

expect.set_options(timeout=30_000)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def create_checkpoint(page):
    button(page, "New checkpoint").click()
    page.get_by_label("Name").fill("launch")
    button(page, "Create").click()


@pytest.fixture
def shop(server):
    shop = server.project().with_hub()
    shop.note("MEMORY.md", "Prices are kept in cents.")
    shop.start("s1")
    shop.log().chat(1, 2, 3)
    shop.save()
    return shop


@pytest.fixture
def page(browser, server, shop):
    page = browser.new_context().new_page()
    page.goto(server.link())
    page.goto(server.address["url"] + "/sessions/s1/dialog/")
    return page


@pytest.fixture
def restart(page, server):
    """Kills the server under the open page. Call it to start the server again."""
    port = server.port
    server.kill()
    return lambda: server.start(port)


def test_pause_takes_effect_once_the_server_is_back(page, shop, restart):
    button(page, "Pause").click()
    expect(page.locator("#toast")).to_contain_text("“Pause” has not taken effect yet")
    expect(button(page, "Pause")).to_be_visible()
    restart()
    expect(button(page, "Resume memory")).to_be_visible()
    expect(page.locator("#toast")).to_be_empty()
    assert shop.start()["text"] == ""


def test_pause_outlives_a_reload(page, restart):
    button(page, "Pause").click()
    address = page.url
    page.goto("about:blank")
    restart()
    page.goto(address)
    expect(button(page, "Resume memory")).to_be_visible()


def test_a_pause_that_was_delivered_is_not_sent_again(page, shop, restart):
    button(page, "Pause").click()
    restart()
    button(page, "Resume memory").click()
    expect(button(page, "Pause")).to_be_visible()
    page.reload(wait_until="networkidle")
    assert "cents" in shop.start()["text"]


def test_each_exchange_that_was_left_out_meanwhile_goes(page, shop, restart):
    button(page, "Leave out").first.click()
    button(page, "Leave out").last.click()
    restart()
    expect(button(page, "Put back")).to_have_count(2)
    assert shop.questions() == ["q2"]


def test_the_view_that_was_asked_for_last_opens(page, restart):
    for name in ("Search", "Notes"):
        page.get_by_role("link", name=name).click()
    restart()
    expect(page.locator("#note")).to_have_value("Prices are kept in cents.")
    expect(page.get_by_role("link", name="Notes")).to_have_attribute("aria-current", "page")


def test_what_is_unsafe_to_repeat_is_reported_as_not_done(page, shop, restart):
    create_checkpoint(page)
    expect(page.locator("#toast")).to_contain_text("not answering")
    restart()
    expect(page.locator("#toast")).to_have_text("“Create” did not happen. Do it again once memorydash answers.")
    assert "launch" not in shop.mh("list")


def test_pause_takes_effect_after_signing_in_again(page, server, shop):
    page.context.clear_cookies()
    button(page, "Pause").click()
    expect(page.locator("#toast")).to_contain_text("has not taken effect yet. You are not signed in.")
    page.context.new_page().goto(server.link())
    expect(button(page, "Resume memory")).to_be_visible()
    assert shop.start()["text"] == ""


class InHarness:
    def __init__(self, page, server, shop):
        self.page, self.server, self.shop, self.held = page, server, shop, []
        self.tab = page.frame_locator("iframe[title=Memory]")

    def kill_server(self):
        """The harness cannot start it again until `release`, and then does so on another port."""
        self.page.route("**/api/memorydash/tab", lambda route: self.held.append(route))
        self.server.kill()

    def release(self):
        self.page.route("**/api/memorydash/tab", lambda route: route.continue_())
        for route in self.held:
            route.continue_()


@pytest.fixture
def harness(browser, server, model):
    server.command("connect")
    shop = server.project().with_hub()
    shop.note("MEMORY.md", "Prices are kept in cents.")
    with web_harness(shop.home, model) as link, browser.new_page() as page:
        open_workspace(page, link, shop.path)
        send_prompt(page, "Hello")
        eventually(lambda: "Hello" in shop.git("log", "-p"))
        page.get_by_role("tab", name="Memory").click()
        harness = InHarness(page, server, shop)
        expect(harness.tab.frame_locator("iframe").get_by_text("main").first).to_be_visible()
        yield harness


def test_in_the_harness_presses_outlive_the_frame(harness):
    tab, port = harness.tab, harness.server.port
    harness.kill_server()
    button(tab, "Pause").click()
    create_checkpoint(tab)
    expect(tab.locator("#toast")).to_contain_text("“Create” did not happen")
    harness.release()
    expect(button(tab, "Resume memory")).to_be_visible()
    expect(tab.locator("#toast")).to_contain_text("“Create” did not happen")
    assert harness.server.port != port
    assert harness.shop.start()["text"] == ""


def test_in_the_harness_pause_arrives_after_going_back_to_the_chat(harness):
    harness.kill_server()
    button(harness.tab, "Pause").click()
    harness.page.get_by_role("tab", name="Chat").click()
    expect(harness.page.locator("iframe[title=Memory]")).to_have_count(0)
    with harness.page.expect_response("**/pause/"):
        harness.release()
    assert harness.shop.start()["text"] == ""


def test_in_the_harness_pause_outlives_a_lost_sign_in(harness):
    harness.page.context.clear_cookies(name="memorydash_session")
    button(harness.tab, "Pause").click()
    expect(button(harness.tab, "Resume memory")).to_be_visible()
    assert harness.shop.start()["text"] == ""
