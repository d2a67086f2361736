import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from memoryhub import curate

from memorydash.harnesses.reader import LARGEST_DIALOG
from memorydash.hub.contents import LARGEST_FILE
from memorydash.hub.document import Document, Exchange, parse, render
from memorydash.hub.normalise import normalise
from memorydash.hub.writer import Change, writing
from tests.support.project import pairs


def test_a_turn_is_committed_once_and_the_next_session_gets_it(project):
    log, before = project.log(clock=1_796_119_200).chat(1), project.commits()
    answer = project.save()
    assert (answer["saved"], answer["checkpoint"], answer["file"]) == (True, "main", project.file().name)
    project.save()
    assert project.commits() == before + 1
    log.clock += 600
    log.chat(2)
    assert project.save()["file"] == answer["file"]
    project.log("meanwhile", clock=log.clock + 120).chat(9)
    project.save("meanwhile")
    log.clock += 600
    log.chat(3)
    project.save()
    assert project.files()[-1] == project.file()
    assert project.turns() == pairs(1, 2, 3)
    assert project.git("status", "--porcelain") == ""
    assert "a2" in project.start()["text"]


def test_every_id_gets_a_file_of_its_own(project, person):
    other = project.put("pi-other", ("q", "a"))
    ids = ["session-1a2b3c4d-0000-1", "session-1a2b3c4d-0000-2", "*", "a/b", "..", "a`b", "会话 😀", "~0041", "a\nb"]
    for name in ids:
        project.log(name).turn(f"about {ids.index(name)}", "a")
        project.save(name)
    assert [project.questions(name) for name in ids] == [[f"about {n}"] for n in range(len(ids))]
    assert len(project.files()) == len(ids) + 1
    assert other.exists()
    pages = [link.split('"')[0] for link in person.get("/").text.split('href="/sessions/')[1:]]
    assert len({person.get(f"/sessions/{page}transcript/").text for page in pages}) == len(ids)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("Why do I see [Request cancelled] in logs?", None),
        ("<bash-input>ls</bash-input>", None),
        ("<system-reminder>typed</system-reminder> and <skill>x</skill>", None),
        ("```python\nopen(", "```python\nopen(\n```"),
        ("see\n## Agent 1\n## User 2", "see\n\\## Agent 1\n\\## User 2"),
        ("half \ud83d pair, NUL \0", "half \ufffd pair, NUL \ufffd"),
        ("one\u2028two\r\nthree\x0cfour", "one\ntwo\nthree\nfour"),
    ],
)
def test_odd_text_is_kept_rightly_attributed_and_editable(project, typed, stored):
    project.log().turn(typed, typed).chat(2)
    project.save()
    assert project.turns() == [(stored or typed, stored or typed), ("q2", "a2")]
    project.mh("edit", project.ref(), "-x", "2", "--agent", "edited")


PIECES = [
    *(
        "\n",
        "\n\n",
        " ",
        "\r",
        "\u2028",
        "\x85",
        "\x1c",
        "\0",
        "\ud800",
        "\ufeff",
        "```",
        "~~~",
        "````",
        "---",
        "\\",
        "x",
    ),
    *(
        "## User 1",
        "## User 2",
        "## Agent 1",
        "## Agent 1 — `m`",
        "## Q1",
        "## A1",
        curate.NO_REPLY,
        "# Session Context",
    ),
    "_Compacted summary of `x`. 1 exchange compacted. ",
    "_Pure dialog extracted from `x`. 1 exchange. ",
]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join)


@settings(max_examples=600)
@given(st.lists(st.tuples(TEXT, TEXT), min_size=1, max_size=3), TEXT)
def test_any_text_once_normalised_parses_back_in_mh_and_stays_editable(turns, summary):
    turns = [(normalise(question), normalise(answer)) for question, answer in turns]
    assert all(normalise(text) == text for turn in turns for text in turn)
    document = Document(tuple(Exchange(*turn) for turn in turns), source="x", session_id="s")
    parsed = curate.parse(render(document).encode().decode())
    assert parsed.editable
    assert parsed.turns == turns

    summarised = Document(document.exchanges, normalise("S " + summary), 3, "x", "s")
    assert curate.parse(render(summarised)).compacted
    assert parse(render(summarised)) == summarised


def test_a_session_stays_put_except_at_its_first_explicit_save(project):
    log = project.log().chat(1)
    project.save()
    project.tool("mh_checkpoint", name="second")
    log.chat(2)
    assert project.save()["checkpoint"] == "main"
    assert "second/" in project.tool("mh_save")["text"]
    assert "a2" in project.start()["text"]
    project.tool("mh_checkpoint", name="third")
    assert "second/" in project.tool("mh_save")["text"]
    assert "main/" in project.tool("mh_save", checkpoint="main")["text"]
    assert len(project.files()) == 1
    assert project.git("status", "--porcelain") == ""


def test_a_checkpoint_is_named_exactly_or_by_its_slug(project):
    for name in ("api-v2", "2024-plan", "2", "My Work"):
        project.mh("checkpoint", name)
    project.log().chat(1)
    assert "main, api-v2, 2024-plan, 2, my-work" in project.refused("/tools/mh_save", arguments={"checkpoint": "api"})
    assert project.files() == []
    for given_name, name in (("2", "2"), ("My Work", "my-work"), ("API v2", "api-v2"), ("2024.plan", "2024-plan")):
        project.tool("mh_save", checkpoint=given_name)
        assert project.ref().startswith(f"{name}/")


def test_a_summary_replaces_the_dialog_until_the_dialog_is_saved(project, person):
    log = project.log().chat(1, 2, 3)
    project.save()
    project.mh("rm", project.ref(), "-x", "2")
    project.mh("edit", project.ref(), "-x", "1", "--agent", "edited")
    log.user("Summarise.").assistant("Saving.")
    project.tool("mh_save", summary="THE SUMMARY")
    person.post("/sessions/s1/summary/", {"accept": "yes", "summary": "THE SUMMARY"})
    assert curate.parse(project.file().read_text()).summary == "THE SUMMARY"

    log.assistant("Saved.").chat(4)
    project.save()
    text = project.file().read_text()
    assert curate.parse(text).compacted
    assert text.index("THE SUMMARY") < text.index("Saved.") < text.index("a4")
    assert "a3" not in text

    project.call("/commands/mh-save")
    assert project.turns() == [("q1", "edited"), ("q3", "a3"), ("Summarise.", "Saving.\n\nSaved."), ("q4", "a4")]


def test_an_answer_that_goes_on_after_a_save_is_completed(project):
    log = project.log().user("q1")
    project.tool("mh_save")
    for text in ("First.", "Second."):
        log.assistant(text)
        project.save()
    assert project.turns() == [("q1", "First.\n\nSecond.")]


def test_a_fork_stores_only_its_own_exchanges_if_its_parent_was_saved(project):
    parent = project.log().chat(1)
    parent.fork("early").chat(2)
    project.save("early")
    project.save()
    parent.fork("late").chat(3)
    project.save("late")
    assert (project.turns("early"), project.turns("late")) == (pairs(1, 2), pairs(3))


def test_a_shorter_log_keeps_the_longer_save_and_may_grow_again(project):
    project.log().chat(1, 2, 3)
    project.save()
    log = project.log().chat(1)
    project.save()
    assert project.turns() == pairs(1, 2, 3)
    log.chat(4)
    project.save()
    assert project.turns() == pairs(1, 2, 3, 4)


def test_loading_and_saving_three_times_over_saves_no_memory_or_tool_text(project):
    project.note("MEMORY.md", "A-NOTE")
    for n in range(3):
        log = project.log(f"s{n}").user(project.start(f"s{n}")["text"], kind="plugin:memorydash").user(f"q{n}")
        loaded = project.tool("mh_load", f"s{n}")
        log.tool_result(loaded["text"]).user(loaded.get("context", "none"), kind="plugin:memorydash-load").assistant(
            f"a{n}"
        )
        project.save(f"s{n}")
    assert [project.turns(f"s{n}") for n in range(3)] == [pairs(n) for n in range(3)]


def test_with_saving_after_every_turn_off_only_asking_saves(project, configure):
    configure(save_every_turn=False)
    project.log().chat(1)
    assert not project.save()["saved"]
    assert project.files() == []
    project.tool("mh_save")
    assert project.turns() == pairs(1)


def test_the_old_plugins_file_is_taken_over_with_its_curation(project):
    name = "session-1a2b3c4d-aaaa"
    log = project.log(name).chat(1, 2).turn("q3", "my key is sk-" + "a1B2" * 8).chat(4)
    old = project.save_as_old_plugin(name, *pairs(1, 2), ("q3", "my key is sk-" + "a1B2" * 8), ("q4", "a4"))
    ref = f"main/{old['file']}"
    project.mh("rm", ref, "-x", "4")
    project.mh("edit", ref, "-x", "1", "--user", "new question", "--agent", "new answer")
    project.mh("skip", ref)
    log.chat(5)
    project.save(name)
    assert project.turns(name) == [
        ("new question", "new answer"),
        ("q2", "a2"),
        ("q3", "my key is [masked secret]"),
        ("q5", "a5"),
    ]
    assert len(project.files()) == 1
    assert json.loads(project.mh("load", "--json"))["skipped"] == [project.ref(name)]
    assert project.git("status", "--porcelain") == ""


def test_an_old_file_full_of_secrets_is_not_doubled(project):
    turn = ("DB_PASSWORD=Zx9kq2026", "I set DB_PASSWORD=Zx9kq2026")
    project.save_as_old_plugin("s1", turn)
    project.log().turn(*turn)
    project.save()
    assert project.turns() == [("DB_PASSWORD=[masked secret]", "I set DB_PASSWORD=[masked secret]")]


def test_the_old_plugins_file_for_a_colliding_id_is_left_alone(project):
    project.save_as_old_plugin("session-1a2b3c4d-aaaa", *pairs(9))
    project.log("session-1a2b3fff-bbbb").chat(1)
    project.save("session-1a2b3fff-bbbb")
    assert len(project.files()) == 2


def test_the_old_plugins_summary_is_kept(project, tmp_path):
    (tmp_path / "summary.md").write_text("OLD SUMMARY")
    project.save_as_old_plugin("s1", *pairs(1, 2), extra=["--compact", "--file", tmp_path / "summary.md"])
    project.log().chat(1, 2, 3)
    project.save()
    text = project.file().read_text()
    assert ("OLD SUMMARY" in text, "a2" in text, "a3" in text) == (True, False, True)


@pytest.mark.parametrize("order", ["ab", "ba"])
@pytest.mark.parametrize("newer", "ab")
def test_of_two_sessions_that_end_in_one_minute_the_newer_sorts_last(project, newer, order):
    for name in order:
        project.log(name, clock=1_796_119_200 + 20 * (name == newer)).chat(1)
        project.save(name)
    assert json.loads(project.mh("load", "--json"))["sessions"][-1]["file"] == project.file(newer).name


def test_goals_and_reminders_are_exchanges_of_their_own(project):
    log = project.log().turn("hi", "Hello.")
    for number in (1, 2):
        text = f'<goal_round>\nObjective: "Port the \\"parser\\"."\nRound: {number}/9\n\nContinue.\n</goal_round>'
        log.user(text, kind="goal", round=number).assistant(f"Round {number} done.")
    log.user('[SCHEDULE REMINDER]\nreminder_prompt_json: "Check CI."', kind="schedule").assistant("Green.")
    log.user('[BATCH]\nreminders_json: [{"reminder_prompt":"One."},{"reminder_prompt":"Two."}]', kind="schedule")
    project.save()
    assert project.turns() == [
        ("hi", "Hello."),
        ('[goal] Port the "parser".', "Round 1 done."),
        ("[goal, round 2]", "Round 2 done."),
        ("[scheduled] Check CI.", "Green."),
        ("[scheduled] One.\n\nTwo.", ""),
    ]


def test_the_longest_dialog_of_a_log_fits_in_a_file():
    assert LARGEST_DIALOG * len("𠮷".encode()) < LARGEST_FILE


def test_a_write_that_git_could_not_take_leaves_the_hub_usable(project):
    with pytest.raises(ValueError, match="message"), writing(project.hub, 5) as writer:
        writer.commit("a\0b", [Change(project.hub / "new.md", b"text", None)])
    assert not (project.hub / "new.md").exists()
    project.log().chat(1)
    assert project.save()["saved"]
