"""The real Claude Code and Codex, with the real plugin and server."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing

import pytest

from tests.support.agent_model import AgentModel, Call
from tests.support.agents import Claude, Codex
from tests.support.harness import Harness
from tests.support.hooks import wait_for_spare_servers
from tests.support.model import Reply

FACTS = {
    "claude": ("The invoice exporter retries 41 times on a Zephyr timeout.", "41 times"),
    "codex": ("The warehouse scanner listens on Quokka port 7719.", "7719"),
    "dsh": ("The payroll batch is signed with the Marmot certificate from Tallinn.", "Tallinn"),
}
QUESTIONS = {
    "claude": "How often does the invoice exporter retry on a Zephyr timeout?",
    "codex": "Which Quokka port does the warehouse scanner listen on?",
    "dsh": "Where is the Marmot certificate for the payroll batch from?",
}


@pytest.fixture
def shop(stopped_server):
    return stopped_server.project().with_hub()


@pytest.fixture
def scripted():
    with AgentModel() as model:
        yield model


@pytest.fixture(params=[Claude, Codex])
def agent(request, stopped_server, shop, scripted):
    return request.param(stopped_server, shop, scripted).connect()


def receipts(server):
    with closing(sqlite3.connect(server.state / "memorydash.sqlite3")) as db:
        return db.execute("SELECT session_id, reason, text FROM memorydash_receipt WHERE text != ''").fetchall()


def fill(shop, sessions=12):
    for n in range(sessions):
        turns = [
            (f"Step {n}.{m} of the pelican migration?", f'Pelican "{n}.{m}" 迁移, перенос.\n' * 40) for m in range(6)
        ]
        shop.put(f"old{n}", *turns, stamp=f"2026-03-{n + 1:02}_0900")


def test_a_fact_said_in_one_harness_reaches_the_next(stopped_server, shop, scripted, model):
    claude, codex = (kind(stopped_server, shop, scripted).connect() for kind in (Claude, Codex))
    stopped_server.command("connect", "dsh")
    fill(shop)
    with Harness(shop, model) as dsh:
        dsh.say("fact", FACTS["dsh"][0])
    claude.say(FACTS["claude"][0])
    codex.say(FACTS["codex"][0])
    # The newest session is the briefing's handoff, and the list has titles, so only recall may bring a fact.
    for n in range(11):
        shop.put(f"new{n}", (f"Tidy folder {n}.", "Done."), stamp=f"2099-01-{n + 1:02}_0900")

    for agent, source in ((claude, "dsh"), (codex, "claude")):
        stopped_server.command("stop")
        agent.say(QUESTIONS[source])
        assert FACTS[source][1] in scripted.sent()
        session = agent.say("hey")
        assert FACTS[source][1] not in scripted.sent()
        agent.say(QUESTIONS[source], resume=session)
        assert FACTS[source][1] in scripted.sent()
    stopped_server.command("stop")
    with Harness(shop, model) as dsh:
        dsh.say("first", QUESTIONS["codex"])
        dsh.say("later", "hey")
        model.will(Reply(tool="mh_search", arguments={"query": "Zephyr"}))
        model.will(Reply(tool="mh_remember", arguments={"text": "Use tabs."}))
        dsh.say("later", QUESTIONS["codex"])
    assert ["7719" in model.sent(*request) for request in (("first",), ("later", 0), ("later", 1))] == [1, 0, 1]
    assert "41 times" in model.sent("later")
    assert "Use tabs." in (shop.path / "memory/MEMORY.md").read_text()
    assert not any(text in path.read_text() for path in shop.files() for text in ("Briefing:", "Recalled from"))


def test_the_tools_know_their_session_through_a_restart_of_the_server(agent, shop, scripted):
    shop.put("old", ("Why SQLite?", "It is the database for the Okapi reason."))
    agent.server.configure(load_at_start=False)

    def restart():
        before = agent.server.address
        agent.server.command("stop")
        assert agent.server.start().address["url"] != before["url"]

    calls = [Call("mh_search", {"query": "database"}), restart, Call("mh_remember", {"text": "Always use tabs."})]
    agent.say("Note it.", *calls, Call("mh_save", {"summary": "THE-SUMMARY"}), "Done.")
    assert ["Okapi" in scripted.sent(request) for request in (0, 1)] == [False, True]
    assert "memory of earlier sessions" in str(scripted.requests[0])  # the skill
    assert "Always use tabs." in (shop.path / "memory/MEMORY.md").read_text()
    assert [path.name for path in shop.files() if "THE-SUMMARY" in path.read_text() and agent.name in path.name]


def test_all_that_a_receipt_shows_arrives_whole(agent, shop, scripted):
    fill(shop)
    shop.note("MEMORY.md", "".join(f"- Rule {n}: keep the 笔记 short.\n" for n in range(450)))
    session = agent.say("What happened in step 3.2 of the pelican migration?", Call("mh_load", {}), "Loaded.")
    before = scripted.sent()
    agent.say(
        "And step 7.4 of the pelican migration?",
        Call("mh_list", {}, agent.full_window),
        "<summary>SUMMARY</summary>",
        "Done.",
        resume=session,
    )

    given = {reason: text for whose, reason, text in reversed(receipts(agent.server)) if whose == session}
    assert len(given["startup"]) > 8000
    assert all(_inside(given[reason]) in before for reason in ("startup", "prompt"))
    assert len(given["load"]) > 15_000
    assert "No more would fit one tool result." in before
    assert _inside(given["load"]) in before.replace("\\n", "\n").replace('\\"', '"')  # Codex shows a result as JSON
    assert _inside(given["compact"]) in scripted.sent()
    assert all(text in given["compact"] for text in ("this session is saved as", "Recalled from"))


def _inside(text):
    return text.removeprefix("<system-reminder>").removesuffix("</system-reminder>").strip()


def test_a_prompt_completes_while_the_server_hangs(agent, scripted):
    pid = agent.server.start().address["pid"]
    os.kill(pid, signal.SIGSTOP)
    try:
        agent.say("Are you there?", "Yes.")
    finally:
        os.kill(pid, signal.SIGCONT)
        wait_for_spare_servers(agent.server)
    assert list(agent.server.state.glob("missed/*.json"))


def test_a_prompt_completes_once_our_script_is_deleted(agent, scripted):
    [script] = agent.home.glob("**/memorydash*/hook.py")
    script.unlink()
    shutil.rmtree(agent.server.state)
    agent.say("Are you there?", "Yes.")
    assert len(scripted.requests) == 1


def test_doctor_asks_for_trust_until_codex_has_it(stopped_server, shop, scripted):
    codex = Codex(stopped_server, shop, scripted)
    assert "until you trust them" in stopped_server.command("connect", "codex")
    assert "until you trust them" in stopped_server.command("doctor")
    codex.trust_hooks()
    assert "trust" not in stopped_server.command("doctor").replace(str(stopped_server.folder), "")
