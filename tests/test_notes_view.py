"""Suggested rules, Undo and the editor."""

import codecs
import html
import re

import pytest

from memorydash.remembering.rules import rules_in
from memorydash.remembering.suggestions import WORTH_SUGGESTING
from tests.support.records import lose_database

RULE = "Never put co-author lines in my commits."
NOTES = "/sessions/s1/notes/"


@pytest.fixture
def shop(project):
    project.put("a", ("Hello", "Hi."), (f"Fix the cart. {RULE}", "Always run the linter before pushing."))
    project.start("s1")
    return project


def fields(page, name):
    return [html.unescape(value) for value in re.findall(rf'name="{name}" value="([^"]*)"', page)]


def suggested(person, name="note"):
    return fields(person.get(f"{NOTES}suggestions/").text, name)


def press(person, action, **values):
    answer = person.post(f"{NOTES}{action}/", values, headers={"HX-Request": "true"})
    assert answer.status_code == 200, answer.text
    return answer.text


def undo_newest(person):
    press(person, "undo", line=fields(person.get(NOTES).text, "line")[0], **{"in": "project"})


@pytest.mark.parametrize(
    "text",
    [
        "Always run the tests before you commit.",
        "From now on, write dates as ISO 8601.",
        "I prefer small functions over classes.",
        "I told you not to touch the migrations folder.",
        "Stop adding emojis to log messages.",
        "Don't use semicolons in JavaScript.",
        "Error messages should name the remedy.",
        "以后提交信息都用中文写。",
        "不要在代码里写死密码。",
        "我喜欢用 pytest 写测试。",
        "每次改完代码都要跑一遍单元测试。",
        "金额必须以分为单位保存。",
    ],
)
def test_a_lasting_rule_is_worth_suggesting(text):
    assert rules_in(text)[0].worth >= WORTH_SUGGESTING


@pytest.mark.parametrize(
    "text",
    [
        "Never mind, the build passed.",
        "The upload always fails on Safari.",
        "Should we always retry failed uploads?",
        "Don't commit the schema yet.",
        "We should fix the login page.",
        "I never said the cache was slow.",
        "先不要提交代码。",
        "这个函数应该返回列表。",
        "是不是必须重启服务器？",
    ],
)
def test_talk_about_the_task_is_not(text):
    assert all(rule.worth < WORTH_SUGGESTING for rule in rules_in(text))


def test_only_what_the_person_typed_is_suggested(shop, person):
    assert suggested(person) == [RULE]
    assert not (shop.path / "memory").exists()


def test_a_skipped_session_suggests_nothing(shop, person):
    shop.mh("skip", "main/2026-03-01_0900_a.md")
    assert suggested(person) == []


def test_what_was_said_in_several_sessions_comes_first_once(shop, person):
    shop.put("b", ("Always squash branches before merging.", "OK."), stamp="2026-01-01_0900")
    shop.put("c", ("Please always squash the branch before merging", "OK."), stamp="2026-01-02_0900")
    assert [text[:13] for text in suggested(person)] == ["Always squash", RULE[:13]]


def test_a_rule_that_is_noted_already_is_not_suggested(shop, person):
    shop.note("MEMORY.md", "- Never put co-author lines in commits\n", shared=True)
    assert suggested(person) == []


def test_a_rule_that_was_replaced_is_not_suggested(shop, person):
    shop.tool("mh_remember", text="Credit everyone who helped.", replaces=RULE)
    assert suggested(person) == []


def test_a_rule_kept_in_other_words_is_not_suggested_again(shop, person):
    press(person, "keep", suggestion=suggested(person, "suggestion")[0], note="No trailers.")
    assert (shop.path / "memory/MEMORY.md").read_text().endswith(": No trailers.\n")
    assert suggested(person) == []


def test_a_dismissal_outlasts_the_database(shop, person):
    press(person, "dismiss", suggestion=suggested(person, "suggestion")[0])
    lose_database()
    shop.put("again", (RULE, "Sorry."), ("Always sign release tags.", "OK."), stamp="2026-05-01_0900")
    shop.start("s1")
    assert suggested(person) == ["Always sign release tags."]


def test_undo_puts_back_what_the_model_replaced(shop, person):
    path = shop.note("MEMORY.md", before := f"- {RULE}\n- Prices are in cents.\n")
    shop.tool("mh_remember", text="Credit everyone who helped.", replaces=RULE)
    undo_newest(person)
    assert path.read_text() == before
    assert "OUTDATED" not in shop.search("co-author")


def test_undo_spares_a_note_that_was_there_before(shop, person):
    path = shop.note("MEMORY.md", "- Use pnpm.\n- Use npm.\n")
    shop.tool("mh_remember", text="Use pnpm.", replaces="Use npm.")
    undo_newest(person)
    assert path.read_text() == "- Use pnpm.\n- Use npm.\n"


def test_the_editor_keeps_the_form_of_the_file(shop, person):
    path = shop.note("MEMORY.md", codecs.BOM_UTF16_LE + "一\r\n".encode("utf-16-le"))
    press(person, "save", slot="project", version=fields(person.get(NOTES).text, "version")[0], text="一\r\n二\r\n")
    assert path.read_bytes() == codecs.BOM_UTF16_LE + "一\r\n二\r\n".encode("utf-16-le")
