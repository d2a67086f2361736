"""Remembering from a shell, in Chromium, and in the real dsh."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support.harness import Harness
from tests.support.model import Reply
from tests.test_browser import assert_accessible, button, page, visit  # noqa: F401 (`page` is a fixture)

RULE = "Never put co-author lines in my commits."


def notes(project):
    return (project.path / "memory/MEMORY.md").read_text()


def in_shell(server, project, *words, **env):
    command = [server.program, "remember", *words]
    return subprocess.run(command, env=server.env | env, cwd=project.path, capture_output=True, text=True)


def test_commands_at_once_lose_no_note(stopped_server):
    shop = stopped_server.project()
    in_shell(stopped_server, shop, "Rule", "0")
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda n: in_shell(stopped_server, shop, f"Rule {n}"), (1, 2, 3)))
    assert sorted(line[14:] for line in notes(shop).splitlines()) == [f"Rule {n}" for n in range(4)]


def test_in_a_models_shell_the_command_counts_as_the_model(stopped_server):
    shop = stopped_server.project()
    shop.log().turn("The client is <private>Zanzibar Holdings</private>.", "Noted.")
    in_shell(stopped_server, shop, "Bill Zanzibar Holdings monthly.", DSH_SESSION_ID="s1")
    assert notes(shop).endswith("(noted by the model): Bill [masked private] monthly.\n")


def test_a_models_shell_cannot_write_the_global_notes(stopped_server):
    shop = stopped_server.project()
    assert "Only the user" in in_shell(stopped_server, shop, RULE, "--everywhere", DSH_SESSION_ID="unknown").stderr
    assert not (shop.home / "memory").exists()


def test_the_command_reports_success_on_an_ascii_terminal(stopped_server):
    assert "Remembered" in in_shell(stopped_server, stopped_server.project(), RULE, PYTHONIOENCODING="ascii").stdout


def test_in_dsh_a_replacement_takes_the_place_of_a_remembered_rule(stopped_server, model):
    def rules_given(session):
        return model.sent(session, 0).partition("standing notes. Follow them")[2].partition("Briefing:")[0]

    stopped_server.command("connect")
    shop = stopped_server.project().with_hub()
    with Harness(shop, model) as dsh:
        model.will(Reply(tool="mh_remember", arguments={"text": "Install packages with npm."}), "Noted.")
        dsh.say("a", "Always install packages with npm.")
        replacing = {"text": "Install packages with pnpm.", "replaces": "install with npm"}
        model.will(Reply(tool="mh_remember", arguments=replacing), "Noted.")
        dsh.say("b", "We have moved to pnpm.")
        assert dsh.control("command", "b", text="/remember Prices are in cents.")["result"]["kind"] == "success"
        assert dsh.control("command", "b", text="/remember --everywhere Be brief.")["result"]["kind"] == "success"
        assert "Give the rule" in dsh.control("command", "b", text="/remember")["result"]["text"]
        dsh.say("c", "Add a dependency.")
    assert "(noted by the model): Install packages with npm." in rules_given("b")
    assert all(text in rules_given("c") for text in ("with pnpm.", ": Prices are in cents.", ": Be brief."))
    assert "with npm" not in rules_given("c")
    assert "OUTDATED" in model.sent("c", 0)
    assert "Be brief" not in notes(shop)


@pytest.fixture
def shop(server):
    shop = server.project().with_hub()
    shop.put("a", (RULE, "Understood."), ("以后提交信息都用中文写。", "好的。"))
    shop.start("s1")
    shop.log().turn("Keep <b>prices</b> in cents", "OK.")
    return shop


def test_an_exchange_becomes_a_note(page, server, shop):  # noqa: F811
    visit(page, server, "/sessions/s1/dialog/")
    button(page, "Remember").click()
    button(page, "Cancel").click()
    button(page, "Remember").press("Enter")
    expect(page.get_by_label("One rule or fact")).to_be_focused()
    assert_accessible(page)
    button(page, "Add note").click()
    expect(button(page, "Remember")).to_be_visible()
    assert notes(shop).endswith(": Keep <b>prices</b> in cents\n")


def test_each_suggestion_links_to_its_exchange(page, server, shop):  # noqa: F811
    visit(page, server, "/sessions/s1/notes/")
    page.get_by_role("link", name="Exchange 2").click()
    expect(page.locator(".wanted")).to_contain_text("好的")


def test_a_suggestion_can_be_reworded(page, server, shop):  # noqa: F811
    visit(page, server, "/sessions/s1/notes/")
    button(page, "Edit").first.click()
    button(page, "Cancel").click()
    expect(button(page, "Edit")).to_have_count(2)
    button(page, "Edit").first.click()
    page.get_by_label("One rule or fact").fill("No trailers.")
    assert_accessible(page)
    button(page, "Add note").click()
    expect(page.locator("#note")).to_have_value(re.compile(": No trailers.\n$"))
    expect(button(page, "Keep")).to_have_count(1)


def test_buttons_beside_the_editor_keep_what_is_typed_in_it(page, server, shop):  # noqa: F811
    shop.tool("mh_remember", text="Use tabs.")
    visit(page, server, "/sessions/s1/notes/")
    page.locator("#note").fill("Not saved yet")
    for name in ("Dismiss", "Keep", "Undo"):
        count = 2 if name == "Dismiss" else 1
        expect(button(page, name)).to_have_count(count)
        button(page, name).first.click()
        expect(button(page, name)).to_have_count(count - 1)
        expect(page.locator("#note")).to_have_value("Not saved yet")
    expect(page.get_by_label("On disk")).to_have_value(notes(shop))
    assert "Use tabs" not in notes(shop)
