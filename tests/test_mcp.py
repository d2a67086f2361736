"""The tools over MCP, for a client that is no harness of ours: over HTTP, and through `memorydash mcp`."""

import json
import subprocess
from urllib.parse import urlencode

import pytest

from memorydash.giving.fitting import in_bytes
from memorydash.models import Session
from memorydash.tools.registry import TOOLS
from memorydash.tools.search import Search
from memorydash.tools.tool import Answer
from tests.support.project import run


def request(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


def call(project, tool, caller=None, **arguments):
    """Returns the result's text, and whether it is an error."""
    path = f"/mcp?{urlencode({'cwd': project.path} | (caller or {}))}"
    result = project.post(path, request("tools/call", name=tool, arguments=arguments))[1]["result"]
    return result["content"][0]["text"], result["isError"]


def test_the_token_is_needed(transactional_db, client):
    assert client.post("/mcp", request("tools/list"), "application/json").status_code == 401


def test_a_session_is_offered_every_tool_as_it_is_defined(post):
    tools = post("/mcp?session_id=s1", request("tools/list"))[1]["result"]["tools"]
    offered = [{"name": t["name"], "description": t["description"], "parameters": t["inputSchema"]} for t in tools]
    assert offered == [tool.definition() for tool in TOOLS.values()]


def test_a_client_without_a_session_leaves_no_record_of_one(project):
    project.put("old", ("Why SQLite?", "It needs no server."))
    assert "It needs no server." in call(project, "mh_load")[0]
    assert not call(project, "mh_remember", text="Use tabs.")[1]
    assert not Session.objects.exists()


def test_an_address_without_a_project_is_told_how_to_name_one(post):
    result = post("/mcp", request("tools/call", name="mh_list", arguments={}))[1]["result"]
    assert result["isError"]
    assert "/mcp?cwd=" in result["content"][0]["text"]


def test_a_wrong_argument_comes_back_as_advice(project):
    assert call(project, "mh_search", query="x", limit="ten") == (
        "`limit` must be a whole number. Correct it and try again.",
        True,
    )


@pytest.mark.parametrize("caller", [{}, {"session_id": "s1", "harness": "codex"}])
def test_a_pause_holds(project, set_paused, caller):
    project.put("old", ("Why SQLite?", "It needs no server."))
    set_paused(project, True)
    for tool, arguments in {
        "mh_search": {"query": "SQLite"},
        "mh_load": {},
        "mh_remember": {"text": "Use tabs."},
    }.items():
        text, is_error = call(project, tool, caller, **arguments)
        assert is_error
        assert "paused" in text


def test_a_hub_that_serves_other_projects_is_not_written_without_consent(project, new_project):
    inner = new_project("shop/vendor", hub=False)
    run("git", "init", "-q", inner.path)
    text, is_error = call(inner, "mh_checkpoint", {"session_id": "s1", "harness": "claude"}, name="next")
    assert is_error
    assert "serves other projects too" in text


@pytest.mark.parametrize("words", ["plain words ", "迁移的记录", "перенос ", '"\\"\n', "🦀"])
def test_a_load_is_fitted_to_one_result(project, words):
    for n in range(30):
        project.put(f"old{n}", (f"Question {n}", words * (3000 // len(words))))
    text, _ = call(project, "mh_load", {"session_id": "s1", "harness": "codex"})
    assert 20_000 < in_bytes(text) <= 36_000
    assert text.startswith(f"Loaded {text.count('<!-- mh session:') - 1} of 30 sessions from main, and part of")
    assert "No more would fit one tool result." in text
    assert text.endswith("</system-reminder>")


def test_any_other_long_result_says_that_it_was_cut(project, monkeypatch):
    monkeypatch.setattr(Search, "answer", lambda *_: Answer("一行 of results\n" * 9000))
    text, _ = call(project, "mh_search", query="x")
    assert 40_000 < in_bytes(text) <= 48_000
    assert text.endswith("of results\nThe rest would not fit one tool result. Ask for less at a time.")


def test_the_command_serves_a_client_through_a_restart(stopped_server):
    shop = stopped_server.project().with_hub()
    shop.put("old", ("Why SQLite?", "It needs no server."))
    command, pipes = [stopped_server.program, "mcp", shop.path], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=stopped_server.env, text=True, **pipes) as child:

        def ask(message):
            print(message if isinstance(message, str) else json.dumps(message), file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        def use(tool, **arguments):
            return ask(request("tools/call", name=tool, arguments=arguments))["result"]["content"][0]["text"]

        assert ask(request("initialize", protocolVersion="2025-06-18"))["result"]["protocolVersion"] == "2025-06-18"
        names = [tool["name"] for tool in ask(request("tools/list"))["result"]["tools"]]
        assert names == ["mh_search", "mh_load", "mh_list", "mh_remember"]
        assert [ask(bad)["error"]["code"] for bad in ("{", request("resources/list"))] == [-32700, -32601]
        assert "_old.md" in use("mh_search", query="SQLite")
        stopped_server.command("stop")
        assert "It needs no server." in use("mh_load")
        use("mh_remember", text="Use tabs.")
    assert child.returncode == 0
    assert "Use tabs." in (shop.path / "memory/MEMORY.md").read_text()
