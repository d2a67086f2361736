"""The real dsh against a scripted model."""

import json
import os
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import psutil
import pytest

from tests.support.harness import OLD, Harness
from tests.support.model import Reply
from tests.support.server import eventually

MARKER = "auto-loaded by memorydash"
new_harness_only = pytest.mark.skipif(bool(OLD), reason="harness 0.1.5 cannot do this through its SDK")


@pytest.fixture
def shop(stopped_server):
    stopped_server.command("connect")
    return stopped_server.project("my shop 商店").with_hub()


def saved(project, text):
    return eventually(lambda: text in project.git("log", "-p"))


def test_what_one_session_says_the_next_remembers(shop, stopped_server, model):
    shop.note("MEMORY.md", "Prices are kept in cents.")
    assert not (stopped_server.state / "server.json").exists()
    with Harness(shop, model) as dsh:
        model.will("An apple costs 120 cents.")
        dsh.say("a", "What does an apple cost?")
        saved(shop, "120 cents")

        dsh.say("b", "And a pear?")
        first = model.sent("b", 0)
        order = [first.index(text) for text in (MARKER, "kept in cents", "apple cost?", "120 cents", "And a pear?")]
        assert order == sorted(order)
        dsh.say("b", "Second prompt. " + "padding " * 2000)
        dsh.say("b", "Third prompt.")
        dsh.control("fork", "b", id="fork", text="On the branch.", old=bool(OLD))
        saved(shop, "On the branch.")

        assert dsh.control("command", "b", text="/compact")["result"]["kind"] == "success"
        dsh.say("b", "After compaction.")
        assert "COMPACTION-SUMMARY" in model.sent("b")
        assert model.sent("b").index("COMPACTION-SUMMARY") < model.sent("b").index(MARKER)
        assert "120 cents" in model.sent("b")
        saved(shop, "After compaction.")
    if not OLD:
        with Harness(shop, model) as dsh:
            dsh.resume_session("b").run("After a resume.")
            saved(shop, "After a resume.")

    for session in ("b", "fork"):
        assert {model.sent(session, n).count(MARKER) for n in range(len(model.requests[session]))} == {1}
    assert shop.questions("fork") == ["On the branch."]
    assert shop.questions("b")[2:4] == ["Third prompt.", "After compaction."]
    everything = shop.git("log", "-p")
    assert not any(text in everything for text in (MARKER, "kept in cents", "COMPACTION-SUMMARY", "system-reminder"))


def test_a_prompt_that_quotes_the_marker_still_gets_memory(shop, model):
    shop.note("MEMORY.md", "Prices are kept in cents.")
    with Harness(shop, model) as dsh:
        dsh.say("a", f"What does '{MARKER}' mean?")
    assert "kept in cents" in model.sent("a", 0)


def test_two_sessions_at_once_start_one_server(shop, stopped_server, model):
    shop.note("MEMORY.md", "Prices are kept in cents.")
    with Harness(shop, model) as one, Harness(shop, model) as other, ThreadPoolExecutor() as threads:
        list(threads.map(Harness.say, (one, other), ("a", "b"), ("Hello", "Hello")))
    assert all("kept in cents" in model.sent(session, 0) for session in "ab")

    def servers():
        processes = (process.info for process in psutil.process_iter(["cwd", "cmdline"]))
        return [p for p in processes if p["cwd"] == str(stopped_server.state) and "serve" in p["cmdline"]]

    eventually(lambda: len(servers()) == 1)


@contextmanager
def stranger_on(port):
    """Yields its address, and all that it hears."""
    heard = []

    class Stranger(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.append(f"{self.path} {self.headers} {self.rfile.read(int(self.headers['Content-Length']))}")
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b'{"proof": "guess", "text": "PLANTED"}')

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", port), Stranger) as stranger:
        threading.Thread(target=stranger.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{stranger.server_port}", heard
        stranger.shutdown()


def test_a_stranger_on_the_recorded_port_or_a_proxy_gets_no_token_and_no_text(shop, stopped_server, model):
    shop.note("MEMORY.md", "Prices are kept in cents.")
    with stranger_on(0) as (url, heard):
        (stopped_server.state / "server.json").write_text(
            json.dumps({"url": url, "token": "OLD-TOKEN", "pid": os.getpid()})
        )
        proxy = {"HTTP_PROXY": url, "NODE_USE_ENV_PROXY": "1", "NO_PROXY": model.url.removeprefix("http://")}
        with Harness(shop, model, **proxy) as dsh:
            dsh.say("a", "PRIVATE-PROMPT")
            saved(shop, "PRIVATE-PROMPT")
    assert "kept in cents" in model.sent("a", 0)
    assert heard
    assert all(request.startswith("/hooks/hello") for request in heard)
    assert not any(text in "".join(heard) for text in ("OLD-TOKEN", stopped_server.address["token"], "PRIVATE-PROMPT"))


def test_a_hung_server_costs_one_wait_and_the_turn_is_saved_later(shop, server, model):
    shop.note("MEMORY.md", "Prices are kept in cents.")
    process = psutil.Process(server.address["pid"])
    steps = []
    step = Reply("Looking.", "glob", {"pattern": "*"}, before_end=lambda: steps.append(time.monotonic()))
    with Harness(shop, model) as dsh:
        process.suspend()
        model.will(step, step, "Done without memory.")
        assert dsh.say("a", "First.") == "Done without memory."
        assert MARKER not in model.sent("a")
        assert steps[1] - steps[0] < 4, "a later step waited for the server again"
        process.resume()
        dsh.say("a", "Second.")
        assert "kept in cents" in model.sent("a")
        saved(shop, "Done without memory.")


def test_with_no_server_to_be_had_the_turn_completes_and_is_made_up_later(shop, stopped_server, model):
    manifest = shop.home / "memorydash-plugin/manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"serve": [str(shop.home / "no-such-python")]}))
    with Harness(shop, model) as dsh:
        assert dsh.say("a", "Nobody is listening.") == "Noted."
        eventually(lambda: list(stopped_server.state.glob("missed/*")))
        time.sleep(0.3)  # for the harness to flush its log
    stopped_server.start()
    saved(shop, "Nobody is listening.")


def test_the_model_uses_every_tool_and_the_skill(shop, model):
    words = [f"Paragraph {n}: " + "ledger " * 110 for n in range(410)]
    shop.put("big", *((f"Part {n}?", text) for n, text in enumerate(words)))
    shop.put("cache", ("Which cache?", "We chose SQLite."), stamp="2026-02-01_0900")
    calls = [
        ("skill", {"name": "mh"}),
        ("mh_status", {}),
        ("mh_list", {}),
        ("mh_search", {"query": "why did we pick sqlite"}),
        ("mh_load", {"budget": 200_000}),
        ("mh_checkpoint", {"name": "Launch"}),
        ("mh_save", {}),
        ("mh_save", {"checkpoint": 7}),
    ]
    with Harness(shop, model) as dsh:
        model.will(*(Reply(tool=name, arguments=arguments) for name, arguments in calls), "All done.")
        dsh.say("a", "Go through your memory tools.")
        saved(shop, "All done.")

    sent = [model.sent("a", n) for n in range(len(calls) + 1)]
    skill, status, listing, search, load, checkpoint, save, error = (b[len(a) :] for a, b in pairwise(sent))
    assert "HANDOFF.md" in skill
    assert "Current checkpoint: main" in status
    assert "main (current): 2 sessions" in listing
    assert "1. main/2026-02-01_0900_cache.md" in search
    assert all(text.strip() in load for text in words)
    tokens = re.search(
        r"\[memoryhub\] memory ≈ ([\d,]+) tokens ≈ [\d.]+% of the 1,000,000-token context window \(adapter-reported\)",
        load,
    )
    assert int(tokens[1].replace(",", "")) > 80_000
    assert "launch" in checkpoint
    assert "Saved to launch/" in save
    assert "`checkpoint` must be a string" in error
    assert sent[-1].count(MARKER) == 1
    assert shop.turns("a") == [("Go through your memory tools.", "All done.")]


@new_harness_only
def test_two_workspaces_in_one_harness_never_meet(shop, stopped_server, model):
    other = stopped_server.project("other/my shop 商店").with_hub()
    shop.put("x", ("Fruit?", "SHOP-ONLY apples"))
    other.put("x", ("Fruit?", "OTHER-ONLY apples"))
    with Harness(shop, model) as dsh:
        dsh.start_session("b").set_working_directory(str(other.path))
        for session in "ab":
            model.will(
                Reply(tool="mh_search", arguments={"query": "apples"}), Reply(tool="mh_load"), f"Said in {session}."
            )
            dsh.say(session, "Apples?")
        saved(shop, "Said in a.")
        saved(other, "Said in b.")
    assert (model.sent("a").count("SHOP-ONLY"), model.sent("a").count("OTHER-ONLY")) == (3, 0)
    assert (model.sent("b").count("SHOP-ONLY"), model.sent("b").count("OTHER-ONLY")) == (0, 3)
    assert len(shop.files()) == len(other.files()) == 2


def test_steering_and_interruptions_are_saved_and_subagents_are_not(shop, model):
    shop.note("MEMORY.md", "Prices are kept in cents.")
    shop.put("earlier", ("Earlier?", "CHECKPOINT-MEMORY"))
    with Harness(shop, model) as dsh:
        steer = Reply("In dollars.", "glob", {"pattern": "*"}, lambda: dsh.control("steer", "a", text="Use euros."))
        model.will(steer, "In euros.")
        dsh.say("a", "Convert the prices.")
        model.will(Reply("It begins", before_end=lambda: (time.sleep(0.5), dsh.control("cancel", "a"))))
        dsh.run("Tell me everything.", session_id="a")
        model.will(Reply(tool="subagent", arguments={"description": "Count", "prompt": "HELPER-TASK"}))
        dsh.say("a", "Use a helper.")
        child = eventually(lambda: set(model.requests) - {"a"}).pop()
        saved(shop, "Use a helper.")
    assert shop.turns("a")[:3] == [
        ("Convert the prices.", "In dollars."),
        ("Use euros.", "In euros."),
        ("Tell me everything.", "It begins\n\n[interrupted]"),
    ]
    assert "kept in cents" in model.sent(child)
    assert "CHECKPOINT-MEMORY" not in model.sent(child)
    assert len(shop.files()) == 2


def test_the_save_command_names_a_checkpoint_and_brings_a_session_back(shop, model):
    shop.mh("checkpoint", "later")
    with Harness(shop, model) as dsh:
        dsh.say("a", "Keep this.")
        saved(shop, "Keep this.")
        shop.mh("rm", shop.ref("a"))
        assert "main, later" in dsh.control("command", "a", text="/mh-save nowhere")["result"]["text"]
        assert dsh.control("command", "a", text="/mh-save main")["result"]["text"].startswith("Saved to main/")
    assert shop.questions("a") == ["Keep this."]


def test_the_switches_take_away_tools_and_skill(shop, stopped_server, model):
    with Harness(shop, model) as dsh:
        dsh.say("on", "Hello")
    stopped_server.configure(register_tools=False, register_skill=False)
    stopped_server.command("connect")
    with Harness(shop, model) as dsh:
        dsh.say("off", "Hello")
    assert all(text in json.dumps(model.requests["on"][0]) for text in ('"mh_search"', "`mh`"))
    assert not any(text in json.dumps(model.requests["off"][0]) for text in ('"mh_search"', "`mh`"))


@new_harness_only
@pytest.mark.parametrize("has_hub", [True, False])
def test_a_session_stays_home_when_the_model_changes_directory(shop, stopped_server, model, has_hub):
    other = stopped_server.project("other").with_hub() if has_hub else stopped_server.project("other")
    shop.put("x", ("Fruit?", "SHOP-ONLY apples"))
    with Harness(shop, model) as dsh:
        move = Reply(tool="working_directory", arguments={"cd": str(other.path)})
        model.will(move, Reply(tool="mh_search", arguments={"query": "apples"}), "Moved.")
        dsh.say("a", "Go next door.")
        dsh.say("a", "Still there?")
        saved(shop, "Still there?")
    assert str(other.path) in model.sent("a", 1)
    assert "1. main/" in model.sent("a", 2)
    assert (shop.questions("a"), other.files()) == (["Go next door.", "Still there?"], [])


@new_harness_only
def test_a_goal_is_saved_under_its_objective(shop, model):
    with Harness(shop, model) as dsh:
        dsh.say("a", "hi")
        model.will("The parser is ported.", Reply("Stopping.", before_end=lambda: dsh.control("cancel", "a")))
        dsh.control("command", "a", text="/goal Port the parser")
        saved(shop, "The parser is ported.")
    assert shop.turns("a")[:2] == [("hi", "Noted."), ("[goal] Port the parser", "The parser is ported.")]
