"""The briefing and later recalls in the real dsh."""

import json
import time
from itertools import pairwise

import psutil
import pytest

from tests.support.harness import Harness
from tests.support.model import Reply
from tests.support.server import eventually
from tests.test_harness import new_harness_only, saved, stranger_on

ABOUT_THE_CACHE = "Why did we choose SQLite for the cache?"


@pytest.fixture
def shop(stopped_server):
    stopped_server.command("connect")
    shop = stopped_server.start().project().with_hub()
    shop.put("cache", ("Which store should hold the cache?", "We chose SQLite, since it needs no daemon."))
    shop.bury()
    return shop


def test_a_fact_arrives_at_the_second_prompt_once_and_changes_no_earlier_message(shop, model):
    with Harness(shop, model) as dsh:
        for prompt in ("hey", ABOUT_THE_CACHE, ABOUT_THE_CACHE, "Last words."):
            dsh.say("a", prompt)
        saved(shop, "Last words.")
    assert [model.sent("a", n).count("needs no daemon") for n in range(4)] == [0, 1, 1, 1]
    assert model.sent("a", 1).index("needs no daemon") < model.sent("a", 1).index(ABOUT_THE_CACHE)
    requests = [[json.dumps(message) for message in request["messages"]] for request in model.requests["a"]]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(requests))
    assert "daemon" not in shop.file("a").read_text()


def connections_to(server):
    connections = psutil.Process(server.address["pid"]).net_connections()
    return {one.raddr.port for one in connections if one.status == psutil.CONN_ESTABLISHED}


def end_turn(dsh, shop, server, prompt):
    """Waits until the plugin has its answer to the save."""
    dsh.say("a", prompt)
    saved(shop, prompt)
    eventually(lambda: not any((server.state / "missed").iterdir()))


def test_a_later_prompt_uses_the_connection_of_the_last_save(shop, stopped_server, model):
    with Harness(shop, model) as dsh:
        end_turn(dsh, shop, stopped_server, "hey there")
        seen = [connections_to(stopped_server)]
        model.will(Reply("SQLite.", before_end=lambda: seen.append(connections_to(stopped_server))))
        dsh.say("a", ABOUT_THE_CACHE)
    assert "needs no daemon" in model.sent("a")
    assert len(seen[0]) == 1
    assert seen[1] == seen[0]


def test_a_prompt_reaches_a_server_that_was_restarted_since_the_last_save(shop, stopped_server, model):
    with Harness(shop, model) as dsh:
        end_turn(dsh, shop, stopped_server, "hey there")
        stopped_server.kill()
        stopped_server.start().project().search("cache")
        dsh.say("a", ABOUT_THE_CACHE)
    assert "needs no daemon" in model.sent("a")


def test_a_stranger_who_takes_the_port_between_two_prompts_gets_no_token_and_no_text(shop, stopped_server, model):
    with Harness(shop, model) as dsh:
        end_turn(dsh, shop, stopped_server, "hey there")
        token, port = stopped_server.address["token"], stopped_server.port
        stopped_server.kill()
        with stranger_on(port) as (_url, heard):
            dsh.say("a", "PRIVATE-PROMPT")
            saved(shop, "PRIVATE-PROMPT")
    assert not any(text in "".join(heard) for text in (token, "PRIVATE-PROMPT"))
    assert "PLANTED" not in model.sent("a")


def test_an_early_turn_of_a_long_session_is_recalled_after_compaction(shop, model):
    with Harness(shop, model) as dsh:
        for number in range(1, 13):
            model.will("The walrus exporter listens on 7311." if number == 3 else "Noted. " + "padding " * 300)
            dsh.say("a", "Which port does the walrus exporter use?" if number == 3 else f"Step {number}.")
        saved(shop, "Step 12.")
        assert dsh.control("command", "a", text="/compact")["result"]["kind"] == "success"
        dsh.say("a", "continue")
        dsh.say("a", "Remind me of the walrus exporter's port")
    assert ["7311" in model.sent("a", n) for n in (-2, -1)] == [False, True]


@new_harness_only
def test_each_of_two_worktrees_gets_its_own_handoff(shop, model):
    trees = {name: shop.worktree(f"feature/{name}") for name in ("login", "refunds")}
    with Harness(shop, model) as dsh:
        for session in ("first", "second"):
            for name, tree in trees.items():
                dsh.start_session(f"{session}-{name}").set_working_directory(str(tree.path))
                model.will(f"Half of the {name} page is done.")
                dsh.say(
                    f"{session}-{name}", f"Build the {name} page today." if session == "first" else "Where were we?"
                )
                saved(shop, f"{session}-{name}")
    for name, other in (("login", "refunds"), ("refunds", "login")):
        assert f"Outcome: Half of the {name} page" in model.sent(f"second-{name}")
        assert f"Half of the {other} page" not in model.sent(f"second-{name}")


def test_a_hung_server_does_not_hold_a_later_prompt_for_the_first_ones_wait(shop, stopped_server, model):
    """The plugin waits 0.9 s here, against 4.8 s for a first prompt."""
    process, asked = psutil.Process(stopped_server.address["pid"]), []
    with Harness(shop, model) as dsh:
        dsh.say("a", "hey")
        saved(shop, "hey")
        process.suspend()
        try:
            model.will(Reply("Answered.", before_end=lambda: asked.append(time.monotonic())))
            began = time.monotonic()
            assert dsh.say("a", ABOUT_THE_CACHE) == "Answered."
        finally:
            process.resume()
        print(f"The request came after {asked[0] - began:.2f} s")
        dsh.say("a", ABOUT_THE_CACHE)
    assert asked[0] - began < 4
    assert ["needs no daemon" in model.sent("a", n) for n in (1, 2)] == [False, True]


def test_the_first_request_already_knows_the_models_window(shop, model):
    shop.mh("checkpoint", "small")
    shop.put("fits-6000", ("Which store should we choose?", "abc " * 3000), checkpoint="small")
    with Harness(shop, model, window=40_000) as dsh:
        dsh.say("a", "hey")
    assert ("Briefing" in model.sent("a"), "abc " * 1000 in model.sent("a")) == (True, False)
