"""Claude Code's record of a compaction has no parent, so it could hide a rewind that came just before it."""

import json

import pytest

from memorydash.harnesses.registry import Home
from tests.support.agent_model import AgentModel
from tests.support.agents import Claude
from tests.support.project import pairs


def compact(log, after, **about):
    log.record("system", subtype="compact_boundary", parentUuid=None, logicalParentUuid=after, compactMetadata=about)
    return log.as_user("SUMMARY", isCompactSummary=True)


def test_a_rewind_in_the_real_claude_outlasts_compaction(stopped_server):
    with AgentModel() as model:
        claude = Claude(stopped_server, stopped_server.project().with_hub(), model)
        session = claude.say("q1", "a1")
        claude.say("q2", "a2", resume=session)
        home = Home.of("claude", claude.home)
        records = map(json.loads, home.find_log(session).read_text().splitlines())
        second_answer = [record["uuid"] for record in records if record["type"] == "assistant"][-1]
        claude.say("q3", "a3", resume=session)
        claude.headless = [*Claude.headless, "--resume-session-at", second_answer]
        claude.say("/compact", "<summary>SUMMARY</summary>", resume=session)
        claude.headless = Claude.headless
        claude.say("q4", "a4", resume=session)
    log = home.harness.read_log(home.find_log(session))
    assert [log.messages[at].text for at in log.rewound] == ["q3", "a3"]


def test_a_saved_turn_that_is_taken_back_before_compaction_leaves_the_file(claude):
    log = claude.log().chat(1, 2, 3)
    claude.save()
    compact(log.rewind("q3"), log.chain[-1]["uuid"], trigger="manual").chat(4)
    claude.save()
    assert claude.turns() == pairs(1, 2, 4)


@pytest.mark.parametrize("about", [{"trigger": "manual", "messagesSummarized": 4}, {"trigger": "auto"}])
def test_a_summary_of_a_part_is_no_rewind(claude, about):
    log = claude.log().chat(1)
    first_answer = log.chain[-1]["uuid"]
    compact(log.chat(2, 3), first_answer, **about).chat(4)
    claude.save()
    assert claude.turns() == pairs(1, 2, 3, 4)
