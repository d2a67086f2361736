import json
import re

import pytest
from memoryhub.load import estimate_tokens

from memorydash.harnesses.registry import DEFAULT
from memorydash.server.process import this_server
from memorydash.tools.registry import TOOLS
from tests.support.make_hub import make_hub


def test_the_receipt_uses_the_newest_window_and_the_last_input(project):
    project.put("x", ("q", "word " * 24_950))
    tokens = json.loads(project.mh("load", "--json"))["used_tokens"]
    assert project.tool("mh_load")["text"].endswith(
        f"[memoryhub] memory ≈ {tokens:,} tokens ≈ 24.4% of the 128,000-token context window (configured fallback); "
        "session total after load ≈ 24.4%"
    )
    log = project.log().event("request/context", {"contextWindow": 64_000})
    log.event("request/context", {"contextWindow": 256_000}).user("q")
    log.assistant("a", usage={"inputTokens": 99}).assistant("", usage={"inputTokens": 1_384, "cacheReadTokens": 15_000})
    assert project.tool("mh_load")["text"].endswith(
        f"[memoryhub] memory ≈ {tokens:,} tokens ≈ 12.2% of the 256,000-token context window (adapter-reported); "
        "session total after load ≈ 18.6%"
    )


def test_a_load_that_would_overflow_takes_the_newest_and_says_so(project):
    for n in range(10):
        project.put(f"s{n}", (f"Question {n}?", "word " * 4000))
    project.log().event("request/context", {"contextWindow": 40_000}).user("q").assistant(
        "a", usage={"inputTokens": 20_000}
    )
    answer = project.tool("mh_load")
    assert 15_000 < estimate_tokens(answer["context"]) < 20_000
    assert ("Question 9?" in answer["context"], "Question 5?" in answer["context"]) == (True, False)
    assert "Loaded 3 of 10" in answer["text"]
    assert "room left in the context window" in answer["text"]
    assert "auto-loaded by memorydash" not in answer["context"]

    answer = project.tool("mh_load", budget=6000)
    assert estimate_tokens(answer["context"]) <= 6000
    assert "fit the budget" in answer["text"]


def test_a_search_hit_can_be_loaded_alone_even_after_a_rename(project):
    project.put("other", ("Otter?", "a"))
    log = project.log("old", clock=1_796_119_200).turn("Walrus?", "Tusks.")
    project.save("old")
    hit = re.search(r"1\. (\S+)", project.search("walrus"))[1]
    log.clock += 90_000
    log.chat(2)
    project.save("old")
    context = project.tool("mh_load", sessions=[hit])["context"]
    assert ("Tusks." in context, "Otter?" in context) == (True, False)


def test_an_empty_hub_loads_nothing_and_still_gives_a_receipt(project):
    answer = project.tool("mh_load")
    assert "context" not in answer
    assert "memory ≈ 0 tokens" in answer["text"]


def test_checkpoints_are_made_as_mh_makes_them(new_project):
    ours, theirs = new_project("ours"), new_project("theirs")
    assert "Give the checkpoint a name" in ours.refused("/tools/mh_checkpoint")
    for project in (ours, theirs):
        (project.hub / "template.toml").write_text('stages = ["Design", "Build"]')
        project.git("add", "-A")
        project.git("commit", "-qm", "template")
    for arguments, command in [
        ({}, []),
        ({"at": "design"}, ["--at", "design"]),
        ({"name": "Other Idea", "at": "design"}, ["Other Idea", "--at", "design"]),
        ({"name": "页头", "under": "design"}, ["页头", "--under", "design"]),
        ({"name": "design.footer"}, ["design.footer"]),
        ({"name": "--help"}, ["--", "--help"]),
        ({}, []),
    ]:
        ours.tool("mh_checkpoint", **arguments)
        theirs.mh("checkpoint", *command)

    def shape(project):
        return [(row["checkpoint"], row["stage"], row["current"]) for row in json.loads(project.mh("list", "--json"))]

    assert shape(ours) == shape(theirs)
    assert ours.git("status", "--porcelain") == ""


def test_answers_are_bounded_on_a_large_hub_and_hold_no_token(new_project):
    project = new_project(hub=False)
    make_hub(project.path, 300, 600, kb=1)
    (project.hub / "ui.json").write_text('{"url": "http://127.0.0.1:7777/?t=MAP-TOKEN"}')
    answers = [project.tool(name)["text"] for name in ("mh_status", "mh_list", "mh_load")]
    answers += [project.search("the test"), project.search("the test", limit=10_000)]
    assert "300 checkpoints, 600 sessions" in answers[0]
    assert "(current)" in answers[1]
    assert all(estimate_tokens(text) < most for text, most in zip(answers, [150, 1000, 150, 2200, 7000], strict=True))
    assert not any(
        secret in text for text in answers for secret in ("MAP-TOKEN", "127.0.0.1", this_server.address.token)
    )


def test_status_says_whether_this_session_is_saved(project):
    assert "This session: Not saved yet." in project.tool("mh_status")["text"]
    project.log().chat(1)
    project.save()
    assert f"Already saved as {project.ref()}: 1 exchange." in project.tool("mh_status")["text"]


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("mh_load", {"budget": "100"}, "`budget` must be a whole number"),
        ("mh_load", {"budget": True}, "`budget` must be a whole number"),
        ("mh_load", {"budget": -1}, "`budget` must be from 1"),
        ("mh_load", {"sessions": ["a"] * 201}, "`sessions` has over 200 items"),
        ("mh_search", {"branch": "a" * 401}, "`branch` is over 400 characters"),
        ("mh_search", {"file": "a\0b"}, "`file` holds a character that is not text"),
        ("mh_save", {"checkpoint": "\ud83d"}, "`checkpoint` holds a character that is not text"),
        ("mh_status", {"\ud83d": 1}, "no arguments"),
        ("mh_remember", {"note": "Use tabs."}, "`text` is missing"),
        ("mh_load", {"checkpoints": "main"}, "a list of strings"),
        ("mh_load", {"checkpoints": ["mai"]}, "create one: main"),
        ("mh_load", {"sessions": ["../../README.md"]}, "Search again"),
        ("mh_save", {"summary": " \n"}, "The summary is empty"),
        ("mh_save", {"to": "main"}, "Use only: checkpoint, summary"),
        ("mh_status", {"verbose": True}, "no arguments"),
        ("mh_status", [], "must be an object"),
        ("mh_search", {}, "`query` is missing"),
        ("mh_checkpoint", {"name": "Main"}, "already exists"),
        ("mh_checkpoint", {"name": "!!"}, "letters or digits"),
        ("mh_checkpoint", {"under": "main"}, "needs a name"),
        ("mh_nothing", {}, "/tools/mh_load"),
    ],
)
def test_a_bad_call_says_what_to_do_and_changes_nothing(project, tool, arguments, advice):
    project.log().chat(1)
    before = project.commits(), project.mh("list")
    assert advice in project.refused(f"/tools/{tool}", arguments=arguments)
    assert (project.commits(), project.mh("list")) == before


@pytest.mark.parametrize("tool", [tool for tool in TOOLS if tool != "mh_remember"])
def test_without_a_hub_each_tool_says_how_to_get_one(new_project, tool):
    project = new_project(hub=False)
    assert "Create one" in project.refused(f"/tools/{tool}", arguments={"query": "x"} if tool == "mh_search" else {})
    assert list(project.path.iterdir()) == []


def test_a_paused_workspace_gives_the_model_nothing(project, set_paused):
    set_paused(project, True)
    assert "paused" in project.refused("/tools/mh_load")
    assert "paused" in project.refused("/tools/mh_list")
    assert "paused" in project.refused("/tools/mh_search", arguments={"query": "x"})
    assert "main" not in project.tool("mh_status")["text"]


def test_the_schema_tells_the_model_the_limits():
    arguments = TOOLS["mh_load"].definition()["parameters"]["properties"]
    assert (arguments["budget"]["type"], arguments["budget"]["minimum"]) == ("integer", 1)
    assert arguments["sessions"]["maxItems"] == 200
    assert TOOLS["mh_save"].definition()["parameters"]["properties"]["summary"]["maxLength"] == 1_000_000


def test_a_result_that_the_harness_would_cut_arrives_as_a_message(project, monkeypatch):
    monkeypatch.setattr(DEFAULT, "longest_tool_result", 5000)
    for n in range(50):
        project.put(f"s{n}", *[("缓存", "我们决定使用另一种数据库来保存订单。" * 20 + str(part)) for part in range(2)])
    answer = project.tool("mh_search", query="数据库", limit=50)
    assert len(answer["text"]) < 100
    assert "\n50. main/" in answer["context"]
