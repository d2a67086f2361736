"""What each prompt after the first is given."""

import re

import pytest

from tests.support.records import exchange_id

ABOUT_THE_CACHE = "Why did we choose SQLite for the cache?"


@pytest.fixture
def shop(project):
    """With a session, s1, that has said hey."""
    project.put("cache", ("Which store should hold the cache?", "We chose SQLite, since it needs no daemon."))
    project.bury()
    project.start("s1", prompt="hey")
    project.chat = project.log().turn("hey", "Hello.")
    project.ask = lambda text, **body: project.prompt(text, "s1", **body)["text"]
    return project


def test_a_strong_match_is_given_once(shop):
    assert "needs no daemon" in shop.ask(ABOUT_THE_CACHE)
    assert shop.ask(ABOUT_THE_CACHE) == ""


@pytest.mark.parametrize(
    "prompt", ["run the tests", "ok, continue", "继续", "", "What is the boiling point of tungsten?"]
)
def test_an_ordinary_prompt_is_given_nothing(shop, prompt):
    assert shop.prompt(prompt, "s1") == {"text": "", "tokens": 0, "sources": [], "notices": []}


def test_what_the_start_or_a_load_gave_is_not_given_again(shop):
    shop.start("started", prompt=ABOUT_THE_CACHE)
    shop.tool("mh_load", sessions=["main/2026-03-01_0900_cache.md"])
    assert (shop.prompt(ABOUT_THE_CACHE, "started")["text"], shop.ask(ABOUT_THE_CACHE)) == ("", "")


def test_a_start_that_is_asked_again_on_resume_repeats_no_recall(shop):
    shop.ask(ABOUT_THE_CACHE)
    assert "needs no daemon" not in shop.start("s1", prompt=ABOUT_THE_CACHE)["text"]


def test_a_fork_is_not_given_what_it_inherited(shop):
    shop.ask(ABOUT_THE_CACHE)
    shop.chat.turn("Does the walrus exporter need SQLite?", "The walrus exporter needs it.").fork("fork")
    shop.save()
    assert shop.prompt(f"{ABOUT_THE_CACHE} And the walrus exporter?", "fork")["text"] == ""


def test_after_compaction_it_can_be_given_again(shop):
    shop.ask(ABOUT_THE_CACHE)
    shop.chat.compact()
    shop.start("s1", reason="compact", prompt="continue")
    assert "needs no daemon" in shop.ask(ABOUT_THE_CACHE)


def test_the_sessions_own_turn_is_recalled_only_once_compaction_has_hidden_it(shop):
    shop.chat.turn("Which port does the walrus exporter use?", "The walrus exporter listens on 7311.")
    shop.save()
    assert shop.ask("Remind me of the walrus exporter's port") == ""
    shop.chat.compact()
    assert "7311" in shop.ask("Remind me of the walrus exporter's port")


def test_a_prompt_adds_at_most_2000_tokens(shop):
    shop.put("many", *[(f"Otter den {n}?", f"The otter den number {n} floods in spring. " * 6) for n in range(200)])
    assert 500 < shop.prompt("Which otter den floods in spring?", "s1")["tokens"] <= 2000


def test_once_plenty_was_recalled_only_the_strongest_matches_are(shop):
    shop.put("hooks", ("Stripe webhooks arrive twice.", "They are deduplicated by event id."))
    weaker = "While migrating the billing endpoints, keep the Stripe webhooks intact for legacy tenants"
    assert "deduplicated" in shop.prompt(weaker, "fresh", window=1000)["text"] + shop.prompt(weaker, "fresh")["text"]
    shop.put("many", *[(f"Otter den {n}?", f"The otter den number {n} floods in spring. " * 6) for n in range(200)])
    assert shop.prompt("Which otter den floods in spring?", "s1")["tokens"] > 500
    assert shop.ask(weaker, window=10_000) == ""
    assert "deduplicated" in shop.ask(weaker, window=1_000_000)


@pytest.mark.parametrize("setting", [{"recall_at_every_prompt": False}, {"load_at_start": False}, {"recall_share": 0}])
def test_settings_turn_it_off(shop, configure, setting):
    configure(**setting)
    assert shop.ask(ABOUT_THE_CACHE) == ""


def test_a_paused_workspace_is_given_nothing(shop, set_paused):
    set_paused(shop, True)
    assert shop.ask(ABOUT_THE_CACHE) == ""


@pytest.mark.parametrize("timing", [{"wait_ms": 0}, {"sent_ms": 1_700_000_000_000}])
def test_an_answer_that_came_too_late_does_not_count_as_seen(shop, timing):
    assert shop.ask(ABOUT_THE_CACHE, **timing) == ""
    assert "needs no daemon" in shop.ask(ABOUT_THE_CACHE)


def test_the_timeline_shows_each_prompt_with_what_it_brought(shop, person):
    for prompt in (ABOUT_THE_CACHE, "run the tests"):
        shop.ask(prompt)
        shop.chat.turn(prompt, "Done.")
    quiet, recalling, start = person.get("/sessions/s1/given/").text.split("<article")[1:4]
    assert all(text in quiet for text in ("run the tests", "no strong match"))
    assert all(text in recalling for text in (ABOUT_THE_CACHE, "needs no daemon", "Never recall"))
    assert "Where work stopped." in start


def test_the_timeline_does_not_show_a_prompt_that_was_left_out(shop, person):
    shop.ask("The walrus question")
    shop.chat.turn("The walrus question", "Done.")
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 2), "keep": "no"})
    assert "walrus" not in person.get("/sessions/s1/given/").text


def test_a_muted_passage_is_not_recalled_until_it_is_allowed_again(shop, person):
    page = person.post("/sessions/s1/preview/", {"prompt": ABOUT_THE_CACHE, "later": "yes"}).text
    form = {"id": re.search(r'value="(\w+)"><input type="hidden" name="opening" value="We chose', page)[1]}
    person.post("/sessions/s1/mute/", form | {"muted": "yes"})
    assert "needs no daemon" not in shop.ask(ABOUT_THE_CACHE) + shop.start(prompt=ABOUT_THE_CACHE)["text"]
    person.post("/sessions/s1/mute/", form | {"muted": "no"})
    assert "needs no daemon" in shop.ask(ABOUT_THE_CACHE)


def test_the_meter_adds_up_the_recalls_since_the_last_compaction(shop, person):
    def recalled():
        return int(re.search(r"Recalled\s+(\d+)", person.get("/sessions/s1/status/").text)[1])

    tokens = shop.prompt(ABOUT_THE_CACHE, "s1")["sources"][0]["tokens"]
    assert recalled() == tokens > 0
    shop.start("s1", reason="compact")
    assert recalled() == 0
