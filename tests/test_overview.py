"""The overview of a workspace, without a browser."""

import html
import re
from datetime import datetime, timedelta

import pytest

from memorydash.forgetting.forget import forget
from memorydash.harnesses.registry import Home
from memorydash.hub.document import Document, Exchange, render
from memorydash.hub.naming import session_key
from memorydash.models import Receipt
from memorydash.workspaces.workspace import Actor, find_workspace
from tests.support.memory import changed
from tests.support.project import run

OVERVIEW = "/sessions/next/overview/"
ABOUT_THE_CACHE = "Why did we choose SQLite for the cache?"
CACHE = ("Which store suits the cache?", "We chose SQLite for the cache, as Zebedee advised.")


@pytest.fixture(autouse=True)
def time_to_read_all(monkeypatch):
    monkeypatch.setattr("memorydash.workspaces.tallies.READING_TIME", 60)


@pytest.fixture
def put(project):
    project.start()

    def put(name, day, *turns, harness="dsh", **facts):
        path = project.put(session_key(name, harness), ("q", "a"), stamp=f"{day}_0900")
        exchanges = tuple(Exchange(*turn) for turn in turns or [(f"Tidy the {name} module up", "Done.")])
        path.write_text(render(Document(exchanges, source="x", session_id=name, **facts)))
        return path

    return put


@pytest.fixture
def recalled(project):
    """A session whose answer two later sessions were given."""
    project.log().turn("Tidy the logs folder.", "Done.").turn(*CACHE)
    project.save()
    project.bury()
    project.log("newer").turn("Rename the invoice template, which the handoff will quote.", "Renamed.")
    project.save("newer")
    for name in ("other", "next"):
        assert "recalled" in [source["kind"] for source in project.start(name, prompt=ABOUT_THE_CACHE)["sources"]]
    return project


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def section(person, name, query=""):
    page = person.get(OVERVIEW + query).text
    return re.search(rf'<section id="{name}".*?</section>', page, re.S)[0]


def link(markup, label):
    links = re.findall(r'<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>', markup, re.S)
    return html.unescape(next(address for address, text in links if label in words(text)))


def days(page):
    return re.findall(r'<svg role="img"><title>(.*?)</title>', page)


def test_a_branch_shows_the_end_of_its_newest_session(person, put):
    put("old", "2026-03-01", ("Start on the refund form", "Begun."), branch="refunds")
    work = changed("The form validates.", "refunds.py") + "\n- Todo: Send the receipt"
    put("new", "2026-03-02", ("Finish the refund form", work), branch="refunds")
    put("greeting", "2026-03-03", ("hi", "Hello."), branch="refunds")
    shown = words(section(person, "branches"))
    assert "refunds 3 sessions Finish the refund form" in shown
    assert "Outcome The form validates. Changed refunds.py To do Send the receipt" in shown


def test_the_branch_that_is_checked_out_comes_first(person, project, put):
    run("git", "checkout", "-qb", "stale", cwd=project.path)
    for day, branch in enumerate(["stale", "older", "newer"], 1):
        put(branch, f"2026-03-0{day}", branch=branch)
    assert re.findall(r"</span> (\w+)</h3>", section(person, "branches")) == ["stale", "newer", "older"]


def test_further_branches_are_on_the_next_page(person, put):
    for day in range(1, 6):
        put(f"b{day}", f"2026-03-0{day}", branch=f"b{day}")
    assert re.findall(r"</span> (\w+)</h3>", section(person, "branches", "?page=2")) == ["b1"]


def test_each_day_tells_its_sessions_by_harness(person, project, put):
    for name, harness in [("a", "dsh"), ("b", "codex"), ("c", "codex")]:
        put(name, "2026-03-02", harness=harness)
    project.put("by-hand", ("q", "a"))
    assert days(person.get(OVERVIEW).text) == [
        "March 2, 2026: 3 sessions (DeepSeek Harness 1, Codex 2)",
        "March 1, 2026: 1 session (Other 1)",
    ]


def test_a_day_leads_to_its_sessions(person, put):
    for name, day in [("billing", "01"), ("export", "02"), ("search", "02"), ("alerts", "03")]:
        put(name, f"2026-03-{day}")
    page = person.get(link(person.get(OVERVIEW).text, "March 2, 2026")).text
    assert sorted(re.findall(r"Tidy the (\w+) module", page)) == ["export", "search"]


def test_the_earlier_chart_passes_over_months_with_no_session(person, put):
    put("old", "2024-03-01")
    put("new", "2026-03-01")
    earlier = person.get(link(person.get(OVERVIEW).text, "Earlier")).text
    assert days(earlier) == ["March 1, 2024: 1 session (DeepSeek Harness 1)"]


@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-31", "2026-13-45", "no-date"])
def test_a_file_with_an_odd_date_is_still_counted(person, put, day):
    put("odd", day)
    put("usual", "2026-03-01")
    for query in ("", "?period=2", "?period=x&page=-1"):
        assert "Saved sessions 2 " in words(person.get(OVERVIEW + query).text)


def test_a_day_that_does_not_exist_is_refused(person, put):
    response = person.get(f"{OVERVIEW}2026-02-30/")
    assert (response.status_code, "no such day" in response.text) == (404, True)


def test_files_are_ranked_by_the_sessions_that_changed_them(person, put):
    put("a", "2026-03-01", ("q", changed("a", "often.py")))
    put("b", "2026-03-02", *[(f"q{n}", changed("a", "once.py", "often.py")) for n in range(3)])
    assert words(section(person, "changed-most")).endswith("often.py 2 sessions once.py 1 session")


def test_a_file_leads_to_its_history(person, put):
    put("a", "2026-03-01", ("Mend the rounding", changed("Done.", "src/a & b.py")))
    assert "Mend the rounding" in person.get(link(section(person, "changed-most"), "src/a & b.py")).text


def test_an_edit_by_hand_shows_at_once(person, put):
    path = put("a", "2026-03-01", ("Mend the rounding", changed("Done.", "before.py")))
    assert "before.py" in person.get(OVERVIEW).text
    path.write_text(path.read_text().replace("before.py", "behind.py"))
    assert "before.py" not in person.get(OVERVIEW).text


def test_a_skipped_session_is_left_out(person, project, put):
    path = put("a", "2026-03-01", ("Mend the rounding", changed("Done.", "round.py")), branch="rounding")
    project.mh("skip", f"main/{path.name}")
    page = person.get(OVERVIEW).text
    assert not re.search(r"round(ing|\.py)|March 1", page)
    assert "1 more skipped" in page


def test_a_broken_list_of_skips_shows_no_session(person, project, put):
    put("billing", "2026-03-01")
    (project.hub / "skip.toml").write_text("[")
    page = person.get(OVERVIEW).text
    assert ("billing" in page, "no overview for now" in page) == (False, True)


def test_a_large_hub_is_read_over_several_requests(person, put, monkeypatch):
    monkeypatch.setattr("memorydash.workspaces.tallies.READING_TIME", -1)
    monkeypatch.setattr("memorydash.files.CLOCK_TICK", 0)
    for day in "123":
        put(day, f"2026-03-0{day}", branch=f"branch-{day}")
    assert "1 of 3 sessions so far" in (page := person.get(OVERVIEW).text)
    assert re.findall(r"branch-\d(?=</h3>)", page) == ["branch-3"]
    events = [person.get(f"{OVERVIEW}read-on/").headers.get("HX-Trigger", "") for _ in range(2)]
    assert ["all-counted" in event for event in events] == [False, True]


def test_a_passage_shows_how_often_it_was_recalled(person, recalled):
    assert f"2× {CACHE[1]}" in words(section(person, "recalled-most"))


def test_the_passage_recalled_most_comes_first(person, recalled):
    recalled.put("queue", ("Which broker suits the queue?", "RabbitMQ is the broker for the queue."))
    for name in "abc":
        recalled.start(name, prompt="Why is RabbitMQ the broker for the queue?")
    assert re.findall(r"(\d)×", section(person, "recalled-most")) == ["3", "3", "2", "2"]


def test_a_passage_is_followed_to_its_new_place(person, recalled):
    recalled.mh("rm", recalled.ref(), "-x", "1")
    assert link(section(person, "recalled-most"), "Which store").endswith("exchange=1#exchange-1")


def test_a_passage_that_was_masked_on_its_way_stays_masked(person, project):
    project.put("cache", (CACHE[0], f"{CACHE[1]} The key is sk-{'a1B2' * 8}"))
    project.bury()
    project.start(prompt=ABOUT_THE_CACHE)
    assert "Zebedee advised. The key is [masked secret]" in section(person, "recalled-most")


@pytest.mark.parametrize(
    "remove",
    [
        lambda project: project.mh("rm", project.ref(), "-x", "2"),
        lambda project: project.file().unlink(),
        lambda project: project.file().write_text(project.file().read_text().replace("Zebedee", "someone")),
        lambda project: project.mh("skip", project.ref()),
        lambda project: forget(find_workspace(str(project.path), Home.of()), Actor.PERSON, "Zebedee"),
    ],
    ids=["exchange deleted", "session deleted", "edited", "skipped", "forgotten"],
)
def test_text_that_has_gone_is_not_shown(person, recalled, remove):
    assert "Zebedee" in section(person, "recalled-most")
    remove(recalled)
    assert "Zebedee" not in person.get(OVERVIEW).text


def test_a_passage_of_a_note_goes_with_the_note(person, project):
    project.bury()
    note = project.note("stores.md", CACHE[1])
    project.start(prompt=ABOUT_THE_CACHE)
    assert f"{CACHE[1]} project memory/stores.md" in words(section(person, "recalled-most"))
    note.write_text("Nothing now.")
    assert "Zebedee" not in person.get(OVERVIEW).text


def test_the_week_counts_seven_days_of_this_workspace(person, project, new_project):
    for one in (project, elsewhere := new_project("elsewhere")):
        one.note("MEMORY.md", "Prices are kept in cents.")
    elsewhere.start("theirs")
    tokens = {name: project.start(name)["tokens"] for name in ("next", "inside", "outside")}
    for name, age in [("inside", 6), ("outside", 7)]:
        Receipt.objects.filter(session=name).update(given=datetime.now() - timedelta(age))
    assert f"this week {tokens['next'] + tokens['inside']} to 2 sessions" in words(person.get(OVERVIEW).text)


@pytest.mark.parametrize(("hub", "advice"), [(True, "No session is saved yet"), (False, "has no hub yet")])
def test_with_nothing_saved_it_says_what_to_do(person, new_project, hub, advice):
    new_project(hub=hub).start()
    assert advice in person.get(OVERVIEW).text
