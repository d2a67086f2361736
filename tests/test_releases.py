"""All that a released memorydash stored opens whole. scripts/record_release.py shows how it came about."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from memorydash.hub.document import parse
from tests.support.harness import Harness
from tests.support.logs import Log
from tests.support.project import pairs
from tests.support.releases import restore
from tests.support.server import eventually


@pytest.fixture
def upgraded(stopped_server):
    restore("format-1", stopped_server.folder)
    return stopped_server.start()


@pytest.fixture
def shop(upgraded):
    return upgraded.project("shop")


def chat_on(project, session_id, number=9):
    Log.reopen(project.home, session_id).chat(number)
    return project.save(session_id)


def test_changed_settings_are_kept(upgraded):
    page = upgraded.request("GET", "/admin/memorydash/configuration/1/change/")[1]
    for setting in (
        'value="whole" selected',
        'value="hub" selected',
        '"checkpoint_budget" value="12000"',
        '"notes_budget" value="9000"',
        '"pool_size" value="2"',
    ):
        assert setting in page


def test_a_budget_that_was_never_changed_becomes_the_new_default(stopped_server):
    restore("format-1", stopped_server.folder)
    with closing(sqlite3.connect(stopped_server.state / "memorydash.sqlite3")) as database, database:
        database.execute("UPDATE memorydash_configuration SET checkpoint_budget = 20000")
    page = stopped_server.start().request("GET", "/admin/memorydash/configuration/1/change/")[1]
    assert ('"checkpoint_budget" value="6000"' in page, 'value="brief" selected' in page) == (True, True)


def test_curated_exchanges_stay_as_they_were_left(shop):
    chat_on(shop, "curated")
    assert shop.turns("curated") == [("q1", "edited"), *pairs(4, 9)]


def test_an_exchange_that_was_left_out_can_be_put_back(upgraded, shop):
    upgraded.curate("curated", 3, keep=True)
    assert shop.turns("curated") == [("q1", "edited"), *pairs(3, 4)]


def test_a_deleted_session_stays_deleted(upgraded, shop):
    assert not chat_on(shop, "deleted")["saved"]
    upgraded.command("import", shop.path)
    assert not any("DELETED" in path.read_text() for path in shop.files())


def test_a_summary_stays_with_the_edited_dialog_behind_it(shop):
    chat_on(shop, "summarised")
    document = parse(shop.file("summarised").read_text())
    assert (document.lead, [exchange[:2] for exchange in document.exchanges]) == ("THE SUMMARY", pairs(9))
    shop.call("/commands/mh-save", "summarised")
    assert shop.turns("summarised") == [("q1", "a1"), ("q2", "edited"), *pairs(9)]


def test_what_was_said_in_a_past_pause_stays_unsaved(upgraded, shop):
    chat_on(shop, "paused")
    upgraded.command("import", shop.path)
    assert shop.turns("paused") == pairs(1, 9)
    assert "PAUSED" not in shop.git("log", "-p")


def test_a_paused_workspace_stays_paused_until_resumed(upgraded):
    quiet = upgraded.project("quiet")
    assert "paused" in chat_on(quiet, "quiet", 8)["reason"]
    upgraded.press("/sessions/quiet/pause/", paused="no")
    chat_on(quiet, "quiet")
    assert quiet.turns("quiet") == pairs(9)


def test_a_receipt_is_still_shown(upgraded):
    assert "project memory/MEMORY.md" in upgraded.request("GET", "/sessions/curated/given/")[1]


def test_the_installed_plugin_is_brought_up_to_date_with_its_switches(upgraded, shop, model):
    package = shop.home / "memorydash-plugin/package.json"
    eventually(lambda: "version" in json.loads(package.read_text()))
    (shop.home / "sessions").rename(shop.home / "uncompressed")  # dsh refuses a home that mixes the two forms
    with Harness(shop, model) as dsh:
        dsh.say("new", "Hello")
        eventually(lambda: "Hello" in shop.git("show"))
    assert "kept in cents" in model.sent("new")
    assert "`mh`" not in json.dumps(model.requests["new"])


def test_a_goal_that_was_filed_under_another_prompt_is_not_saved_again(shop):
    Log.reopen(shop.home, "goal").user('Objective: "Test it."', kind="goal").assistant("Tested.")
    shutil.rmtree(shop.hub / ".git/memorydash/sessions")
    chat_on(shop, "goal")
    chat_on(shop, "goal", 10)
    assert shop.turns("goal") == [("hi", "Hello.\n\nPorted."), *pairs(2), ("[goal] Test it.", "Tested."), *pairs(9, 10)]


def test_a_session_that_was_saved_into_another_project_stays_there(upgraded, shop):
    chat_on(shop, "moved")
    assert (shop.turns("moved"), upgraded.project("other").turns("moved")) == (pairs(1), pairs(2, 9))


@pytest.mark.parametrize(("session", "turns"), [("sidetracked", (1, 2, 9)), ("only-on-the-side", (1, 9))])
def test_turns_that_were_saved_on_a_side_branch_come_back(upgraded, session, turns):
    other = upgraded.project("other")
    chat_on(other, session)
    assert other.turns(session) == pairs(*turns)


def test_a_pause_from_the_database_is_copied_into_the_hub(upgraded):
    assert eventually((upgraded.project("quiet").hub / ".git/memorydash/pauses.json").exists)
