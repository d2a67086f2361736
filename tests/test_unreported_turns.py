"""Claude Code reports a turn's end before its answer is on disk, and neither it nor Codex reports an interrupt."""

import threading

import pytest

from memorydash.saving import watching
from memorydash.saving.catch_up import save_unreported
from tests.support.project import pairs
from tests.support.server import eventually
from tests.support.transcripts import AgentProject


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(watching, "_watches", {})
    monkeypatch.setattr(watching, "SETTLED", -1)


def test_a_save_waits_for_the_answer(claude, monkeypatch):
    monkeypatch.setattr(watching, "ANSWER_PATIENCE", 30)
    writing = threading.Timer(0.3, claude.log().user("q1").assistant, ["a1"])
    writing.start()
    claude.save(answer="a1")
    writing.join()
    assert claude.turns() == pairs(1)


def test_an_answer_that_comes_too_late_is_made_up(claude, monkeypatch):
    monkeypatch.setattr(watching, "ANSWER_PATIENCE", 0)
    log = claude.log().chat(1).user("q2")
    claude.save(answer="a2")
    log.assistant("a2")
    save_unreported()
    assert claude.turns() == pairs(1, 2)


def test_a_turn_that_is_still_going_is_left_for_its_end(agent):
    agent.call("/hooks/prompt", prompt="q1")
    agent.log().user("q1").assistant("Working", final=False)
    save_unreported()
    assert agent.files() == []


def test_a_turn_that_never_ends_is_saved_at_last(agent, monkeypatch):
    monkeypatch.setattr(watching, "ABANDONED", -1)
    agent.call("/hooks/prompt", prompt="q1")
    agent.log().user("q1").assistant("a1", final=False)
    save_unreported()
    assert agent.turns() == pairs(1)


def test_a_turn_that_was_reported_is_not_saved_again(agent):
    agent.call("/hooks/prompt", prompt="q1")
    agent.log().chat(1)
    agent.save(answer="a1")
    assert watching.overdue() == []


@pytest.mark.parametrize("harness", ["claude", "codex"])
def test_the_server_saves_an_interrupted_turn(server, harness):
    agent = AgentProject(server.project().with_hub(), harness)
    agent.call("/hooks/prompt", prompt="q1")
    agent.log().user("q1").assistant("Half", final=False).interrupt()
    eventually(agent.files)
    assert agent.turns() == [("q1", "Half\n\n[interrupted]")]
