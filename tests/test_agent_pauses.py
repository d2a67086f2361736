"""A pause covers just what was said during it, whatever Claude Code and Codex do to their transcripts."""

import pytest

from tests.support.project import pairs


def test_a_session_that_begins_in_a_pause_is_saved_from_its_end(agent, set_paused):
    set_paused(agent, True)
    log = agent.log().chat(1).titled("Paused topic").compact()
    set_paused(agent, False)
    log.chat(2)
    agent.save()
    assert (agent.turns(), "Paused topic" in agent.file().read_text()) == (pairs(2), False)


def test_a_fork_made_in_a_pause_saves_nothing_from_it(agent, set_paused):
    log = agent.log().chat(1)
    set_paused(agent, True)
    fork = log.chat(2).fork("fork").chat(3)
    set_paused(agent, False)
    fork.chat(4)
    agent.save("fork")
    assert agent.turns("fork") == pairs(1, 4)


def test_a_fork_that_names_no_parent_does_not_draw_earlier_turns_into_a_pause(claude, set_paused):
    log = claude.log().chat(1)
    set_paused(claude, True)
    log.chat(2).fork("fork", marked=False).chat(3)
    set_paused(claude, False)
    claude.save()
    assert claude.turns() == pairs(1)


@pytest.mark.parametrize("is_over", [False, True])
def test_a_transcript_that_moves_in_a_pause_keeps_its_earlier_turns(agent, set_paused, is_over):
    log = agent.log().chat(1)
    set_paused(agent, True)
    folder = agent.home / {"claude": "projects/worktree", "codex": "archived_sessions"}[agent.harness]
    folder.mkdir()
    log.chat(2).path.rename(folder / log.path.name)
    set_paused(agent, not is_over)
    agent.call("/commands/mh-save")
    assert agent.turns() == pairs(1)


def test_a_fork_does_not_take_a_title_from_what_was_paused(agent, set_paused):

    set_paused(agent, True)
    log = agent.log("s2").chat(1)
    set_paused(agent, False)
    log.chat(2)
    agent.save("s2")
    log.fork("fork").titled("Paused topic (Branch)").chat(3)
    agent.save("fork")
    assert "Paused topic" not in agent.file("fork").read_text()


def test_a_title_that_claude_carries_past_clear_is_not_the_new_sessions(claude):
    log = claude.log().write({"type": "custom-title", "customTitle": "Paused topic (Branch)", "sessionId": "s1"})
    log.as_user("<command-name>/clear</command-name>").record("system", subtype="local_command").chat(1)
    log.write({"type": "custom-title", "customTitle": "Paused topic (Branch)", "sessionId": "s1"})
    claude.save()
    assert "Paused topic" not in claude.file().read_text()


def test_a_task_made_in_a_pause_is_not_in_later_lists(claude, set_paused):
    log = claude.log()
    for number, subject in enumerate(("Before", "During", "After")):
        set_paused(claude, subject == "During")
        log.user(f"q{number}").call("TaskCreate", {"subject": subject}, toolUseResult={"task": {"id": number}})
    claude.save()
    assert claude.turns()[-1] == ("q2", "[work]\n- Todo: Before\n- Todo: After")
