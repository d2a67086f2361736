"""What is saved from the transcripts of Claude Code and Codex."""

import pytest

from memorydash.harnesses import lines
from memorydash.harnesses.registry import HARNESSES
from tests.support.damage import outcomes_of_damage
from tests.support.project import pairs


def read(project, log):
    return HARNESSES[project.harness].read_log(log.path)


def saved(project, session_id="s1"):
    project.save(session_id)
    return project.turns(session_id)


def test_injected_memory_is_not_saved(agent):
    agent.log().memory("MEMORY").user("q1").memory("RECALLED").assistant("a1")
    assert saved(agent) == pairs(1)


def test_steering_is_saved_where_it_was_said(agent):
    agent.log().user("q1").assistant("a1", final=False).steer("q2").assistant("a2")
    assert saved(agent) == pairs(1, 2)


def test_an_interrupt_is_added_to_an_answer_that_was_already_saved(agent):
    log = agent.log().user("q1").assistant("Half", final=False)
    agent.save()
    log.interrupt().chat(2)
    assert saved(agent) == [("q1", "Half\n\n[interrupted]"), *pairs(2)]


def test_compaction_keeps_the_earlier_turns_without_its_summary(agent):
    log = agent.log().chat(1).compact().chat(2)
    assert (saved(agent), read(agent, log).compacted) == (pairs(1, 2), 2)


def test_the_work_is_recorded(agent):
    log = agent.log().user("q1").edit("a.py").edit("missing.py", works=False).run("cat a.py", "CONTENT")
    log.run("pytest", "collected 3\nValueError: no port", code=1).run("git commit -m Fix", "[main 1a2b3c4] Fix")
    log.ask("Which one?", "SQLite").todos("Ship it", done="Fix it").assistant("a1")
    assert saved(agent)[0][1].split("\n") == [
        *("[asked] Which one?", "[user answered] SQLite", "", "a1", "", "[work]", "- Changed: `a.py`"),
        *("- Committed: 1a2b3c4 Fix", "- Failed: `pytest` → ValueError: no port", "- Todo: Ship it"),
    ]


def test_the_latest_title_is_saved(agent):
    log = agent.log().chat(1).titled("Early")
    agent.save()
    log.titled("Choose a database")
    agent.save()
    assert "Choose a database" in agent.file().read_text()


def test_the_last_input_counts_cached_tokens(agent):
    assert read(agent, agent.log().user("q").assistant("a", tokens=5000)).last_input == 5000


def test_codex_tells_its_window(codex):
    assert read(codex, codex.log().chat(1)).window == 400_000


def test_a_persons_own_command_in_codex_is_not_the_models_work(codex):
    codex.log().chat(1).run("false", "error: no", code=1, source="user_shell")
    assert saved(codex) == pairs(1)


def test_a_plan_that_codex_proposes_is_part_of_its_answer(codex):
    codex.log().user("q1").item("Plan", text="1. Do it").assistant("Shall I?")
    assert saved(codex) == [("q1", "1. Do it\n\nShall I?")]


def test_a_subagent_of_codex_is_not_saved(codex):
    codex.log().chat(1)
    codex.log("child", source={"subagent": {}}, parent_thread_id="s1").chat(2)
    assert (codex.save("child")["saved"], codex.files()) == (False, [])


def test_an_archived_session_of_codex_is_found(codex):
    log = codex.log().chat(1)
    (codex.home / "archived_sessions").mkdir()
    log.path.rename(codex.home / "archived_sessions" / log.path.name)
    assert saved(codex) == pairs(1)


def test_claudes_plan_is_saved_once_it_is_approved(claude):
    log = claude.log().user("q1").call("ExitPlanMode", {"plan": "Vague"}, is_error=True, userFeedback="Say more")
    log.call("Write", {"file_path": str(claude.home / "plans/a.md")})
    log.call("ExitPlanMode", {"plan": "Exact"}, toolUseResult={"plan": "Exact", "filePath": "/plans/a.md"})
    assert (
        saved(claude)[0][1] == "[asked] Approve the plan?\n[user answered] Not yet. Say more\n\n[approved plan]\nExact"
    )


def test_a_command_in_claude_counts_only_where_the_model_answers_it(claude):
    log = claude.log().as_user("<command-name>/model</command-name>").as_user("<local-command-stdout>Set")
    log.as_user(
        "<command-message>mh</command-message>\n<command-name>/mh</command-name>\n<command-args>go</command-args>"
    )
    log.as_user("SKILL BODY", isMeta=True).assistant("a1").as_user("<bash-input>ls</bash-input>")
    log.as_user("<bash-stdout>OUTPUT</bash-stdout>").assistant("a2").as_user("<bash-input>pwd</bash-input>").chat(3)
    assert saved(claude) == [("/mh go", "a1"), ("!ls", "a2"), *pairs(3)]


def test_what_claude_adds_to_the_dialog_is_left_out(claude):
    added = ["<system-reminder>MEMORY</system-reminder>", "<ide_selection>CONTENT</ide_selection>", "q1"]
    log = claude.log().as_user([{"type": "text", "text": text} for text in added])
    log.as_user("REPORT", origin={"kind": "task-notification"}).assistant("SIDE", isSidechain=True)
    log.assistant("API Error: 400", isApiErrorMessage=True).assistant("a1")
    assert saved(claude) == pairs(1)


def test_a_typed_prompt_that_looks_like_claudes_own_text_is_kept(claude):
    claude.log().turn("<bash-stdout> is what?", "a1")
    assert saved(claude) == [("<bash-stdout> is what?", "a1")]


@pytest.mark.parametrize("order", [("s1", "fork"), ("fork", "s1")])
def test_what_a_fork_shares_is_saved_once(agent, order):
    log = agent.log().chat(1, 8).rewind("q8").chat(2)
    log.fork("fork").chat(3)
    log.chat(4)
    assert sorted(turn for name in order for turn in saved(agent, name)) == pairs(1, 2, 3, 4)


@pytest.mark.parametrize("order", [("s1", "fork"), ("fork", "s1")])
def test_a_fork_of_claudes_that_names_no_parent_is_recognised(claude, order):
    log = claude.log().chat(1)
    log.fork("fork", marked=False).chat(2)
    log.chat(3)
    assert sorted(turn for name in order for turn in saved(claude, name)) == pairs(1, 2, 3)


def test_only_what_is_new_is_read(agent, monkeypatch):
    log = agent.log().chat(1, 2).rewind("q2").chat(3)
    before, size, starts = read(agent, log), log.path.stat().st_size, []
    original = lines.NewLines.__iter__
    monkeypatch.setattr(lines.NewLines, "__iter__", lambda self: starts.append(self.start.offset) or original(self))
    after = read(agent, log.chat(4))
    assert (starts, len(before.messages), len(after.messages)) == ([size], 6, 8)


@pytest.mark.parametrize("text", ['{"type":"session","version":4}\n', "not json\n", '{"role":"user"}\n'])
def test_a_transcript_of_an_unknown_shape_is_refused_by_name(agent, text):
    log = agent.log().chat(1)
    agent.save()
    log.path.write_text(text)
    assert (str(log.path) in agent.refused("/hooks/turn-end"), agent.turns()) == (True, pairs(1))


def test_a_new_kind_of_message_from_claude_is_refused(claude):
    claude.log().chat(1).record("human", message={"content": "q2"})
    assert "unknown type 'human'" in claude.refused("/hooks/turn-end")


def test_an_older_format_of_codex_is_refused_with_its_remedy(codex):
    codex.log(history_mode="legacy").event("user_message", message="q1")
    assert "codex migrate-rollouts" in codex.refused("/hooks/turn-end")


def test_a_fork_of_codexs_is_refused_without_the_file_that_it_builds_on(codex):
    log = codex.log().chat(1)
    log.fork("fork").chat(2)
    log.path.unlink()
    assert "the file of s1, which is missing" in codex.refused("/hooks/turn-end", "fork")


def test_no_damage_to_a_transcript_gives_anything_but_a_dialog_or_a_refusal(agent):
    log = agent.log().chat(1, 2).rewind("q2").user("q3").steer("q4").edit("a.py").run("git commit", "error: no", code=1)
    log.ask("Which?", "This").todos("One", "Two").titled("Title").compact().assistant("a", tokens=8).interrupt()

    def place(data, _packed):
        return log.path.with_name(log.path.name.replace("s1", f"x{hash(data)}"))

    outcomes = outcomes_of_damage(log.path.read_text(), HARNESSES[agent.harness].read_log, place)
    assert outcomes == {"dialog", "refusal"}


@pytest.mark.parametrize("torn", ['{"type":"user","mess\n', '{"type":"user","mess', "\0" * 40])
@pytest.mark.parametrize("before", [(), (1,)])
def test_a_session_that_is_resumed_after_a_crash_in_mid_line_is_saved(agent, torn, before):
    log = agent.log().chat(*before)
    with log.path.open("a") as file:
        file.write(torn)
    log.chat(2)
    assert saved(agent) == pairs(*before, 2)


def test_a_command_that_is_interrupted_unanswered_leaves_the_turn_before_it_alone(claude):
    claude.log().chat(1).as_user("<command-name>/review</command-name>").interrupt().chat(2)
    assert saved(claude) == pairs(1, 2)
