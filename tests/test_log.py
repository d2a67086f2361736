"""Reading the harness's log, through the turn-end hook."""

import tracemalloc
from compression import zstd

import pytest

from memorydash.harnesses.dsh import log as reader
from tests.support.damage import outcomes_of_damage
from tests.support.logs import Log
from tests.support.project import pairs


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("version", [0, 3, 4])
def test_only_what_was_typed_and_answered_is_kept(project, version, packed):
    log = project.log(version=version, packed=packed)
    log.user("INJECTED", kind="plugin:memorydash").user("q1").user("RULES", kind="agent-instructions")
    log.event("agent/inbox/spliced", {"inserted": [{"content": [{"type": "text", "text": "CANCELLED"}]}]})
    log.assistant("Looking.", {"type": "reasoning", "text": "THOUGHT"}, {"type": "tool-call", "arguments": "CALL"})
    log.tool_result("RESULT").assistant("").assistant("a1").event("some/future-event", None)
    log.user("COMPACTED", op={"op": "replace"})
    log.user("", {"type": "image", "attachment": {}}, {"type": "file", "attachment": {"name": "notes.txt"}})
    log.assistant("Half an", interrupted=True).user("Unanswered?")
    project.save()
    assert project.turns() == [
        ("q1", "Looking.\n\na1"),
        ("[image]\n\n[file: notes.txt]", "Half an\n\n[interrupted]"),
        ("Unanswered?", ""),
    ]


def test_the_newest_format_in_the_folder_is_read(project):
    project.log(version=4).chat(1, 2)
    project.log(version=3).chat(1)
    project.save()
    assert project.turns() == pairs(1, 2)


@pytest.mark.parametrize("packed", [True, False])
def test_a_torn_tail_is_read_once_it_is_whole(project, packed):
    log = project.log(packed=packed).chat(1, 2)
    whole = log.path.read_bytes()
    log.path.write_bytes(whole[:-3])
    project.save()
    assert project.turns() == [("q1", "a1"), ("q2", "")]
    with log.path.open("ab") as file:
        file.write(whole[-3:])
    project.save()
    assert project.turns() == pairs(1, 2)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda log: log.write_bytes(b"not json\n"), "corrupt line"),
        (lambda log: log.write([1]), "corrupt line"),
        (lambda log: log.write_bytes(b"[" * 100_000 + b"\n"), "corrupt line"),
        (lambda log: log.path.write_bytes(log.path.read_bytes()[:300] + b"junk" * 99), "corrupt"),
        (lambda log: log.path.write_bytes(b""), "corrupt"),
        (lambda log: Log(log.home, log.cwd, log.id, version=5).chat(7), "v5"),
    ],
)
def test_an_unreadable_log_is_refused_by_name_and_the_save_is_kept(project, damage, cause):
    log = project.log().chat(1)
    project.save()
    damage(log.chat(2))
    error = project.refused("/hooks/turn-end")
    assert cause in error
    assert str(log.path.parent) in error
    assert project.turns() == pairs(1)


def test_a_huge_message_is_shortened_and_says_by_how_much(project):
    project.log().turn("START " + "汉" * 1_000_000 + " END", "a")
    project.save()
    [question] = project.questions()
    assert question.startswith("START")
    assert question.endswith("END")
    assert len(question.encode()) <= 1024**2
    assert f"[shortened by {3 * (1_000_000 - question.count('汉')):,} bytes]" in question


def test_a_log_over_a_gibibyte_is_refused_in_bounded_memory(project):
    log = project.log().chat(1)
    with log.path.open("ab") as file:
        file.write(zstd.compress(b'{"type":"x"}\n' * 2**20) * 80)
    tracemalloc.start()
    error = project.refused("/hooks/turn-end")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "1 GiB" in error
    assert peak < 30 * 2**20


def test_a_huge_tool_result_is_passed_over(project):
    project.log().chat(1).tool_result("x" * 70 * 2**20).chat(2)
    project.save()
    assert project.turns() == pairs(1, 2)


def test_only_the_new_part_of_a_log_is_read(project):
    log = project.log(packed=False).chat(1).tool_result("x" * 5000).chat(2).tool_result("y" * 5000)
    project.save()
    with log.path.open("r+b") as file:  # damage that a second reading of the old part would meet
        file.seek(3000)
        file.write(b"\n")
    log.chat(3)
    project.save()
    assert project.turns() == pairs(1, 2, 3)


def test_a_subagents_log_is_never_saved(project):
    project.log(origin="subagent", parentSession="parent").chat(1)
    assert not project.save()["saved"]
    assert project.files() == []


def test_no_damage_to_a_log_gives_anything_but_a_dialog_or_a_refusal(tmp_path):
    sample = Log(tmp_path, "/x", "sample", packed=False).chat(1).user("", {"type": "file", "attachment": {"name": "n"}})
    sample.assistant("a", usage={"inputTokens": 5}).event("request/context", {"contextWindow": 9})
    sample.event("session/title", {"title": "t", "source": {"kind": "user"}}).event(
        "session/end-seed", {"inherited": True}
    )
    sample.edit("a.py").run("git commit -m x", "error: no", code=1).ask("Which?", "This").plan("Do it.").todos("One")

    def place(data, packed):
        return tmp_path / f"{hash(data)}.jsonl{'.zstd' if packed else ''}"

    assert outcomes_of_damage(sample.path.read_text(), reader.read_log, place, may_pack=True) == {"dialog", "refusal"}


def test_a_log_older_than_format_3_is_given_no_memory(project):
    project.note("MEMORY.md", "Rule.")
    project.log("old", version=0).chat(1)
    project.log("new", version=3).chat(1)
    assert (project.start("old")["text"], "Rule." in project.start("new")["text"]) == ("", True)


def test_doctor_says_why_an_old_harness_gets_no_memory(stopped_server):
    stopped_server.command("connect")
    stopped_server.project().log(version=0).chat(1)
    assert "older than format v3" in stopped_server.command("doctor")
