"""What a note replaces is marked wherever it is shown."""

from datetime import date

import pytest

from memorydash.hub.tokens import tokens
from memorydash.notes.outdated import Replacement
from tests.support.project import pairs
from tests.support.records import lose_database

OLD, NEW = "Install packages with npm.", "Install packages with pnpm."
MARK = f"OUTDATED, replaced on {date.today()} (noted by the model) by: {NEW}"
PROMPT = "How do we install packages in this project, npm?"


def replace(project, old=OLD, new=NEW):
    return project.tool("mh_remember", text=new, replaces=old)["text"]


@pytest.fixture
def shop(project):
    project.put("old", ("Set up the tooling.", "Done. We install all packages with npm."))
    replace(project)
    return project


def bury(project):
    project.put("later", *((f"Price {n}?", "Prices are in cents. " * 60) for n in range(60)), stamp="2026-04-01_0900")


def test_recall_marks_the_passage(shop):
    bury(shop)
    assert f"[{MARK}] Done. We install all packages with npm." in shop.start(prompt=PROMPT)["text"]


def test_a_later_prompt_gets_the_mark_too(shop):
    bury(shop)
    shop.start(prompt="hey")
    assert MARK in shop.call("/hooks/prompt", "next", prompt=PROMPT)["text"]


def test_the_handoff_is_followed_by_a_warning(project):
    project.put("long", *[("Prices?", "In cents. " * 99)] * 60, ("Set up the build tooling.", f"Done. {OLD}"))
    replace(project)
    assert f"“{OLD}” is {MARK}" in project.start()["text"].partition("Outcome: Done.")[2]


@pytest.mark.parametrize("how", ["briefing", "whole"])
def test_a_session_given_whole_is_followed_by_a_warning(shop, configure, how):
    configure(recent_sessions=how)
    assert MARK in shop.start()["text"].partition("<!-- mh session:")[2]


def test_warnings_stay_within_the_budget(shop):
    notes = tokens(shop.start(budget=0)["text"])
    for budget in range(60, 400, 12):
        text = shop.start(budget=budget)["text"]
        assert tokens(text) <= notes + budget
        assert "all packages with npm" not in text or MARK in text


def test_a_load_is_followed_by_a_warning(shop):
    assert MARK in shop.tool("mh_load")["context"]


def test_a_loads_warning_stays_within_its_budget(shop):
    loads = {budget: shop.tool("mh_load", budget=budget).get("context") or "" for budget in range(60, 400, 20)}
    assert [budget for budget, text in loads.items() if tokens(text) > budget] == []
    assert {MARK in text for text in loads.values() if "all packages with npm" in text} == {True}


def test_the_mark_survives_a_lost_database(shop):
    lose_database()
    assert f"[{MARK}] Done." in shop.search("npm")


def test_the_record_is_given_to_no_model(shop):
    assert "No longer holds: Install packages with npm." in (shop.path / "memory/outdated.txt").read_text()
    assert OLD not in shop.start(prompt=PROMPT)["text"] + shop.search("no longer holds npm")


@pytest.mark.parametrize("view", ["search/?q=npm", "saved/?id=main/2026-03-01_0900_old.md"])
def test_the_pages_show_what_replaced_it(shop, person, view):
    shop.start("s1")
    assert f"Replaced on {date.today()} by: {NEW}" in person.get(f"/sessions/s1/{view}").text


def test_a_session_begun_afterwards_is_not_marked(project):
    replace(project)
    project.put("later", *pairs(1), ("Tooling?", OLD), stamp="2999-01-01_0900")
    assert f"exchange 2: {OLD}" in project.search("npm")


def test_the_mark_names_the_last_word(shop):
    replace(shop, NEW, "Install packages with bun instead of npm.")
    assert "by: Install packages with bun instead of npm.] Done." in shop.search("npm")


def test_what_is_reinstated_loses_its_mark(shop):
    replace(shop, NEW, "Install every package with npm again.")
    assert "exchange 1: Done." in shop.search("npm")


def test_a_record_from_a_newer_version_is_not_written_to(project):
    project.note("outdated.txt", "What no longer holds (memorydash, format 2).\n")
    assert "Upgrade" in project.refused("/tools/mh_remember", arguments={"text": NEW, "replaces": OLD})


@pytest.mark.parametrize(
    ("old", "new", "sentence", "is_outdated"),
    [
        (OLD, NEW, "We always install the packages with npm, not yarn.", True),
        (OLD, NEW, "Install packages with pnpm instead of npm.", False),
        (OLD, NEW, "Don't install packages with npm.", False),
        (OLD, NEW, "Install the packages first.", False),
        (OLD, NEW, "The npm registry is down.", False),
        ("Add co-author lines", "Never add co-author lines", "Always add a co-author line.", True),
        ("Add co-author lines", "Never add co-author lines", "Do not add co-author lines!", False),
        ("The upload timeout is 30 seconds", "The upload timeout is 60 seconds", "Upload timeout: 30 seconds.", True),
        ("The upload timeout is 30 seconds", "The upload timeout is 60 seconds", "Upload timeout: 45 seconds.", False),
        ("Pass workspaceRoot as cwd", "Pass the real cwd", "The workspaceRoot is passed in empty.", False),
        ("Cursor IDE is #F6F6F3", "Cursor IDE is grey", "Cursor is #F6F6F4.", False),
        ("Use Redis for the cache", "Use SQLite for the cache", "The cache is in Redis.", True),
        ("缓存用 Redis", "缓存改用 SQLite", "我们决定缓存使用 Redis。", True),
        ("缓存用 Redis", "缓存改用 SQLite", "缓存不要用 Redis。", False),
        ("提交信息用中文", "提交信息用英文", "以后提交信息都用中文写。", True),
        ("提交信息用中文", "提交信息用英文", "提交信息用英文写。", False),
    ],
)
def test_only_a_sentence_that_takes_the_old_side_is_outdated(old, new, sentence, is_outdated):
    assert Replacement("2026-03-01 09:00", old, "", new).outdates(sentence) is is_outdated
