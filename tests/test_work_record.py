from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from memoryhub import curate

from memorydash.dialog.work import Failure, Work, open_todos, render_work, split_work
from memorydash.hub.document import Document, Exchange, parse, render, without_stale_title

WORK = Work(("src/a.py", "my docs/b, c.md"), 360, ("a1b2c3d Fix it",), (Failure("go test", "a → b"),), ("Ship",))
TITLED = Document((Exchange("q1", "a1"), Exchange("q2", "a2")), "", None, "x", "s", "feature/x;y", "Fix; login #1")
texts = st.lists(st.text() | st.sampled_from(["`", "```", "\n## User 2\n", "none", " and 3 more"]), max_size=4).map(
    "".join
)
several = st.lists(texts, max_size=12).map(tuple)
failures = st.lists(st.builds(Failure, texts, texts), max_size=5).map(tuple)


def test_work_has_the_documented_form():
    assert render_work(WORK) == (
        "[work]\n- Changed: `src/a.py`, `my docs/b, c.md` and 360 more\n- Committed: a1b2c3d Fix it\n"
        "- Failed: `go test` → a → b\n- Todo: Ship"
    )


def test_work_is_split_from_the_middle_of_an_answer():
    assert split_work(f"Before.\n\n{render_work(WORK)}\n\nAfter.") == ("Before.\n\nAfter.", WORK)


def test_a_block_in_a_code_fence_is_not_work():
    answer = f"Like this:\n```\n{render_work(WORK)}\n```"
    assert split_work(answer) == (answer, Work())


def test_many_files_become_a_count():
    _, work = split_work(render_work(Work(tuple(f"f{n}" for n in range(400)))))
    assert (len(work.changed), work.more_changed) == (40, 360)


@given(st.builds(Work, several, st.integers(0, 9), several, failures, st.none() | several))
def test_any_work_stays_one_editable_block(work):
    text = render_work(work)
    prose, parsed = split_work(text)
    assert (prose, render_work(parsed)) == ("", text)
    assert curate.parse(render(Document((Exchange("q", text), Exchange("r", "a"))))).turns == [("q", text), ("r", "a")]


@pytest.mark.parametrize(("later", "expected"), [(None, ("Ship",)), ((), ()), (("Test",), ("Test",))])
def test_the_last_list_of_todos_is_the_open_one(later, expected):
    answers = [render_work(WORK), render_work(Work(changed=("a",), todos=later))]
    assert open_todos([Exchange("q", answer) for answer in answers]) == expected


def test_session_facts_are_read_back():
    assert parse(render(TITLED)) == TITLED


@given(texts, texts)
def test_any_session_facts_leave_the_file_editable(branch, title):
    text = render(replace(TITLED, branch=branch, given_title=title))
    assert curate.parse(text).editable
    assert (parse(text).session_id, render(parse(text))) == ("s", text)


def test_a_title_goes_with_its_first_question():
    text = render(TITLED).replace("q1", "other")
    assert (parse(text).title, parse(text).branch) == ("other", TITLED.branch)
    assert without_stale_title(text) == render(parse(text))


def test_a_title_that_holds_stays_in_the_text():
    assert without_stale_title(render(TITLED)) == render(TITLED)


def test_a_summary_keeps_its_title():
    summary = replace(TITLED, lead="We fixed it.", summarised=3)
    assert parse(render(summary).replace("q1", "other")).title == TITLED.title
