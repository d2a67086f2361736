"""Searching the record of work, and reading between a snippet and a whole session."""

import json
import re

import pytest
from django.core.management import CommandError

from tests.support.project import pairs, run
from tests.support.records import command

MARCH, DAY = 1_772_366_400, 86_400  # noon on 1 March 2026


@pytest.fixture
def shop(project):
    for day, (branch, request, path) in enumerate(
        [("main", "Add the walrus model", "src/models.py"), ("fix/tax", "Round the walrus tax", "src/models.py")]
    ):
        run("git", "switch", "-qC" if day else "-qc", branch, cwd=project.path)
        log = project.log(f"s{day}", clock=MARCH + 10 * day * DAY).turn("Hello there", "Hi.").turn(request, "Done.")
        log.edit(path).titled(f"Hello {day}")
        project.save(f"s{day}")
    project.put("talk", ("Is src/models.py long?", "It is."), stamp="2026-04-01_0900")
    return project


def hits(text):
    return re.findall(r"^\d+\. \S+ \(2026-(\d\d-\d\d)", text, re.MULTILINE)


@pytest.mark.parametrize("name", ["models.py", "src/models.py", "./src/models.py", "{root}/src/models.py"])
def test_a_files_history_is_its_changes_newest_first(shop, name):
    text = shop.tool("mh_search", file=name.format(root=shop.path))["text"]
    assert hits(text) == ["03-11", "03-01"]
    assert ") Hello 1\n   exchange 2: Changed: src/models.py — Round the walrus tax" in text


@pytest.mark.parametrize(
    ("arguments", "dates"),
    [
        ({"branch": "fix/tax"}, ["03-11"]),
        ({"since": "2026-03-11"}, ["03-11"]),
        ({"until": "2026/3/10"}, ["03-01"]),
        ({"file": "odels.py"}, []),
    ],
)
def test_filters_narrow_a_search(shop, arguments, dates):
    assert hits(shop.search("walrus", **arguments)) == dates


@pytest.mark.parametrize("date", ["yesterday", "03/04/2026", "2026-13-01", "2026"])
def test_a_bad_date_is_told_the_form(shop, date):
    assert "such as 2026-03-14" in shop.refused("/tools/mh_search", arguments={"query": "walrus", "since": date})


def test_a_models_search_names_a_skipped_session_without_quoting_it(shop):
    shop.mh("skip", shop.ref("s1"))
    text = shop.search("round tax")
    assert (shop.ref("s1") in text, "skipped" in text, "Round" in text, "Hello" in text) == (True, True, False, False)


@pytest.mark.parametrize(("ending", "numbers"), [("#3", [3]), ("#3-5", [3, 4, 5]), (" #5–99", [5, 6])])
def test_a_range_loads_those_exchanges_alone(project, ending, numbers):
    name = "main/" + project.put("x", *pairs(1, 2, 3, 4, 5, 6)).name
    answer = project.tool("mh_load", sessions=[name + ending])
    assert re.findall(r"## User (\d)\n\nq\1", answer["context"]) == list(map(str, numbers))
    assert answer["text"].startswith(f"Loaded part of {name} (exchanges {numbers[0]} to {numbers[-1]} of 6). The text")
    assert "No more would fit" not in answer["text"]


@pytest.mark.parametrize(("ending", "advice"), [("#5-3", "#3-5"), ("#0", "#3-5"), ("#", "#3-5"), ("#9", "#1-2")])
def test_a_bad_range_is_told_the_form(project, ending, advice):
    name = "main/" + project.put("x", *pairs(1, 2)).name
    assert advice in project.refused("/tools/mh_load", arguments={"sessions": [name + ending]})


def test_a_load_with_no_budget_stops_at_50000_tokens_and_says_how_to_get_more(project):
    project.put("huge", *((f"Question {n}?", "word " * 800) for n in range(80)))
    answer = project.tool("mh_load")
    assert (48_000 < len(answer["context"]) / 4 <= 50_000, "Question 79?" in answer["context"]) == (True, True)
    assert answer["text"].startswith("Loaded part of main/2026-03-01_0900_huge.md (exchanges 32 to 80 of 80).")
    assert "pass a larger `budget`" in answer["text"]
    assert project.tool("mh_load", budget=90_000)["text"].startswith("Loaded 1 of 1 sessions from main.")


def test_a_checkpoints_sessions_are_listed_with_titles_newest_first(shop):
    shop.mh("skip", shop.ref("s0"))
    assert shop.tool("mh_list", checkpoint="main")["text"].split("\n") == [
        "main/2026-04-01_0900_talk.md (2026-04-01) Is src/models.py long?",
        f"{shop.ref('s1')} (2026-03-11, branch fix/tax) Hello 1",
        f"{shop.ref('s0')} (skipped)",
    ]


def test_the_search_command_covers_this_workspace_or_all(shop, new_project, monkeypatch):
    other = new_project("other")
    other.put("x", ("A walrus \x1b[2J elsewhere?", "Yes."))
    other.start()
    monkeypatch.chdir(shop.path)
    assert sorted(hits(command("search", "walrus"))) == ["03-01", "03-11"]
    assert "\x1b" not in command("search", "walrus", "--all")
    rows = json.loads(command("search", "walrus", "--all", "--json"))
    assert sorted(row["workspace"] for row in rows) == [str(other.path), str(shop.path), str(shop.path)]
    assert json.loads(command("search", "--file", "models.py", "--json"))[0]["passages"][0]["exchange"] == 2


def test_a_models_shell_cannot_search_every_workspace_or_a_paused_one(shop, set_paused, monkeypatch):
    monkeypatch.chdir(shop.path)
    monkeypatch.setenv("DSH_SESSION_ID", "s1")
    with pytest.raises(CommandError, match="own terminal"):
        command("search", "walrus", "--all")
    set_paused(shop, True)
    with pytest.raises(CommandError, match="paused"):
        command("search", "walrus")


def test_the_pages_link_a_changed_file_to_its_history_and_name_the_branch(shop, person):
    for address in ("/sessions/s1/dialog/", f"/sessions/s1/saved/?id={shop.ref('s1')}"):
        link = re.search(r'href="([^"]*search/\?file=[^"]*)"', person.get(address).text)[1]
        assert person.get(link).text.count("<mark>src/models.py</mark>") == 2
    for address in ("/", "/sessions/s1/checkpoints/", "/sessions/s1/dialog/", link):
        assert "fix/tax" in person.get(address).text
