"""The Given to the model view and its preview, without a browser."""

import html
import re
import time

import pytest

from memorydash.giving import translating
from memorydash.models import Receipt
from tests.support.project import pairs

GIVEN, PREVIEW = "/sessions/s1/given/", "/sessions/s1/preview/"
ABOUT_THE_CACHE = "Why did we choose SQLite for the cache?"


@pytest.fixture
def shop(project):
    project.put("cache", ("Which store suits the cache?", "We chose SQLite for the cache."))
    project.bury()
    return project


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def receipts(person, query=""):
    return words(person.get(GIVEN + query, headers={"HX-Request": "true", "HX-Target": "receipts"}).text)


def preview(person, **fields):
    return words(person.post(PREVIEW, fields).text)


def test_the_preview_counts_the_notes_apart_from_the_budget(person, shop, configure):
    configure(recent_sessions="whole")
    shop.note("MEMORY.md", "Prices are kept in cents.\n" * 200)
    given = shop.start("s1", budget=4000)["tokens"]
    found = re.search(r"([\d,]+) of the budget of 4,000. The other ([\d,]+) are", preview(person, budget="4000"))
    budgeted, notes = (int(number.replace(",", "")) for number in found.groups())
    assert 3000 < budgeted <= 4000 < budgeted + notes == given


def test_the_preview_names_the_budget_that_a_small_window_leaves(person, shop):
    shop.log().event("request/context", {"contextWindow": 20_000}).chat(1)
    shop.start("s1")
    assert "of the budget of 1,000." in preview(person)


@pytest.mark.parametrize("budget", ["-5", "1.5", "1e3", "lots", "4,00", "1000000001", "9" * 5000, "²"])
def test_a_bad_budget_is_named_in_place_of_an_answer(person, shop, budget):
    shop.start("s1")
    assert preview(person, budget=budget).startswith(f"“{budget[:40]}” is not a budget. Give a whole number")


@pytest.mark.parametrize(("typed", "meant"), [(" 4,000 ", "4,000"), ("0", "0"), ("４０００", "4,000")])
def test_a_budget_is_read_as_people_write_it(person, shop, typed, meant):
    shop.start("s1")
    assert f"of the budget of {meant}." in preview(person, budget=typed)


def test_a_later_prompt_is_previewed_whatever_the_hidden_budget(person, shop):
    shop.start("s1")
    assert "We chose SQLite" in preview(person, budget="-5", later="yes", prompt=ABOUT_THE_CACHE)


@pytest.mark.parametrize("later", ["", "yes"])
def test_the_preview_says_that_the_workspace_is_paused(person, shop, set_paused, later):
    shop.start("s1")
    set_paused(shop, True)
    assert "the workspace is paused" in preview(person, later=later, prompt=ABOUT_THE_CACHE)


@pytest.mark.parametrize(("setting", "later"), [("load_at_start", ""), ("recall_at_every_prompt", "yes")])
def test_the_preview_says_that_a_setting_is_off(person, shop, configure, setting, later):
    shop.start("s1")
    configure(**{setting: False})
    assert "is off in Settings" in preview(person, later=later, prompt=ABOUT_THE_CACHE)


def test_a_record_from_a_pause_keeps_its_reason_afterwards(person, shop, set_paused):
    set_paused(shop, True)
    shop.start("s1")
    set_paused(shop, False)
    assert "Nothing: the workspace was paused." in receipts(person)


def test_a_record_keeps_its_reason_when_the_setting_changes(person, shop, configure):
    configure(load_at_start=False)
    shop.start("s1")
    configure(load_at_start=True)
    assert "loading memory was off" in receipts(person)


def test_no_reason_is_guessed_for_a_record_that_has_none(person, project):
    project.start("s1")
    Receipt.objects.update(notices=[])
    assert "No note or saved session was given." in receipts(person)


def test_memory_given_after_an_answer_is_labelled_mid_session(person, shop):
    shop.log(clock=time.time() - 60).chat(1)
    shop.start("s1")
    assert receipts(person).startswith("In mid-session")


def test_memory_given_at_the_start_keeps_its_label_as_the_session_goes_on(person, shop):
    shop.start("s1", prompt="q1")
    shop.log(clock=time.time()).chat(1, 2)
    assert receipts(person).startswith("At session start")


def test_memory_given_on_resuming_is_labelled_so(person, shop):
    shop.start("s1", reason="resume")
    assert receipts(person).startswith("On resuming")


def test_a_first_prompt_is_not_called_a_later_one(person, shop):
    shop.start("s1")
    shop.prompt(ABOUT_THE_CACHE, "s1", first=True)
    shop.log(clock=time.time()).turn(ABOUT_THE_CACHE, "It is small.")
    assert receipts(person).startswith("The first prompt")


def test_a_source_keeps_its_id_when_others_come_before_it(person, shop):
    def ids():
        return re.findall(r'<details id="(preview-source[^"]*)', person.post(PREVIEW, {"prompt": ABOUT_THE_CACHE}).text)

    shop.start("s1")
    before = ids()
    shop.note("MEMORY.md", "Prices are kept in cents.")
    assert ids() == before != []


TROUBLES = {
    "cut note": lambda project: project.note("MEMORY.md", "word\n" * 5000),
    "cut daily note": lambda project: project.note(time.strftime("%Y-%m-%d.md"), "word\n" * 5000),
    "dropped note": lambda project: [project.note("MEMORY.md", "word\n" * 3000, shared=s) for s in (True, False)],
    "large note": lambda project: project.note("MEMORY.md", "word\n" * 50_000),
    "binary note": lambda project: project.note("MEMORY.md", b"a\0b"),
    "folder as note": lambda project: (project.path / "memory/MEMORY.md").mkdir(parents=True),
    "cut session": lambda project: project.put("long", *pairs(*range(3000))),
    "cut exchange": lambda project: project.put("long", ("q", "word " * 9000)),
    "broken links": lambda project: (project.hub / "links.toml").write_text("["),
    "no current checkpoint": lambda project: (project.hub / "current").unlink(),
    "lost checkpoint": lambda project: (project.hub / "current").write_text("gone"),
    "stray file": lambda project: project.put("x", ("q", "a")).with_name("y.MD").touch(),
    "no repository": lambda project: (project.hub / ".git").rename(project.path / "moved"),
}


@pytest.mark.parametrize("trouble", TROUBLES)
def test_every_sentence_of_a_real_notice_is_recognised(project, configure, monkeypatch, trouble):
    configure(recent_sessions="whole")
    TROUBLES[trouble](project)
    notices = project.start("s1")["notices"]
    monkeypatch.setattr(translating, "gettext", lambda wording: f"«{wording}»")
    assert notices
    for notice in notices:
        marked = translating.translated(notice)
        assert re.fullmatch(r"«.*»", marked)
        assert re.sub("[«»]", "", marked) == notice


def test_a_notice_that_is_not_known_stays_whole():
    assert translating.translated("100% new. %(name)s") == "100% new. %(name)s"


def test_a_record_of_the_first_release_is_shown_in_chinese(person, project):
    project.start("s1")
    detail = "Only its newest 2 of 9 exchanges fit the budget."
    sources = [["recent", "main/a.md", 5, detail], ["recalled", "main/b.md", 5, "Exchanges 1, 4."]]
    Receipt.objects.update(sources=sources, notices=[f"Cut main/a.md. {detail}"])
    assert not re.search(r"[A-Za-z]{2}", re.sub(r"main/\w.md|token", "", receipts(person, "?lang=zh")))


def test_in_chinese_only_the_exact_text_is_english(person, project):
    project.note("MEMORY.md", "word\n" * 5000)
    given = project.start("s1")["text"]
    before, _tag, exact = person.post(f"{PREVIEW}?lang=zh").text.partition("<pre>")
    assert html.unescape(exact).startswith(given)
    assert not re.search(r"[A-Za-z]{2}", re.sub(r"memory/MEMORY.md|token", "", words(before)))
