import os
import time
from datetime import UTC, date, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from memoryhub.load import estimate_tokens

from memorydash.giving.frame import AT_START, frame
from memorydash.giving.notes import DROP_ORDER, fit_notes
from memorydash.notes.files import Note, NoteFile


def today():
    return f"{date.today()}.md"


@pytest.fixture
def project(new_project):
    return new_project(hub=False)


def test_the_four_notes_arrive_in_order_in_one_frame(project):
    for name in ("MEMORY.md", today()):
        project.note(name, f"global {name} text", shared=True)
        project.note(name, f"project {name} text")
    project.note("2020-01-01.md", "another day")
    answer = project.start()
    text = answer["text"]
    order = [text.index(f"{scope} {name} text") for scope in ("global", "project") for name in ("MEMORY.md", today())]
    assert order == sorted(order)
    assert (text.count("Memory from: "), text.count("system-reminder>")) == (4, 2)
    assert "another day" not in text
    assert answer["tokens"] == estimate_tokens(text)
    assert project.start("again") == answer


def test_with_nothing_to_give_there_is_no_text_and_nothing_is_created(project, configure):
    assert project.start() == {"text": "", "tokens": 0, "sources": [], "notices": []}
    project.log().chat(1)
    assert project.save()["saved"] is False
    assert list(project.path.iterdir()) == []
    configure(no_hub_hint=True)
    assert "no hub" in project.start()["text"]


def test_a_long_daily_note_keeps_its_last_line_and_both_long_term_notes(project):
    project.note("MEMORY.md", "Global rule.", shared=True)
    project.note("MEMORY.md", "Project rule.")
    project.note(
        today(), "".join(f"- entry {n:04} 价格 and more words\n" for n in range(900)) + "Correction: use euros."
    )
    answer = project.start()
    assert all(
        text in answer["text"] for text in ("Global rule.", "Project rule.", "Correction: use euros.", "\n\n- entry")
    )
    assert 16_300 < len(answer["text"].encode()) <= 16_384
    [notice] = answer["notices"]
    assert today() in notice
    assert notice in answer["text"]


def test_over_budget_the_least_specific_goes_first_and_the_last_is_cut(project, configure):
    for shared in (True, False):
        project.note("MEMORY.md", "汉" * 1000, shared=shared)
        project.note(today(), "line\n" * 100, shared=shared)

    def kept(budget):
        configure(notes_budget=budget)
        answer = project.start()
        assert len(answer["text"].encode()) <= budget
        return [source["label"].replace(today(), "today").replace(" memory/", " ") for source in answer["sources"]]

    assert kept(7300) == ["global MEMORY.md", "project MEMORY.md", "project today"]
    assert kept(5000) == ["project MEMORY.md", "project today"]
    assert kept(2500) == ["project MEMORY.md"]
    assert "Cut project memory/MEMORY.md" in project.start()["text"]
    assert kept(0) == []


@settings(max_examples=150)
@given(
    st.lists(st.text("a汉\n</system-reminder>", max_size=40), min_size=4, max_size=4),
    st.integers(1, 60),
    st.integers(1, 3000),
)
def test_no_notes_exceed_any_budget(texts, times, budget):
    notes = tuple(
        Note(NoteFile(slot, slot, slot, None), text * times) for slot, text in zip(DROP_ORDER, texts, strict=True)
    )
    assert len(frame(AT_START, [fit_notes(notes, budget)]).text.encode()) <= budget


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Prices are in €.\n价格以分为单位。", name) for name in ("utf-8-sig", "utf-16", "utf-32", "gb18030")),
        ("Use the café API.\nIt is naïve about the résumé.", "cp1252"),
        ("我们使用缓存。\n价格以分为单位。", "gbk"),
        ("Цены хранятся в копейках.\nНе меняйте это.", "cp1251"),
    ],
)
def test_a_note_reads_the_same_however_it_was_saved(project, text, encoding):
    project.note("MEMORY.md", text)
    clean = project.start()
    project.note("MEMORY.md", text.replace("\n", "\r\n").encode(encoding))
    assert project.start() == clean
    assert text in clean["text"]


def test_any_letter_case_counts(project):
    project.note("Memory.MD", "Mixed case.")
    assert "Mixed case." in project.start()["text"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"), (b"x" * 65_537, "65,536")],
    ids=["binary", "large"],
)
def test_a_note_that_cannot_be_used_costs_only_itself(project, data, cause):
    project.note("MEMORY.md", "Global rule.", shared=True)
    project.note("MEMORY.md", data)
    answer = project.start()
    assert "Global rule." in answer["text"]
    assert "project memory/MEMORY.md" in answer["notices"][0]
    assert cause in answer["notices"][0]


def test_a_pipe_named_like_a_note_is_not_waited_for(project):
    path = project.note("MEMORY.md", "")
    path.unlink()
    os.mkfifo(path)
    assert "not a file" in project.start()["notices"][0]


@pytest.mark.parametrize("linked", ["memory", "memory/MEMORY.md"])
def test_a_project_note_may_not_link_out_and_a_global_one_may(project, tmp_path, linked):
    outside = tmp_path / "outside"
    (outside / "memory").mkdir(parents=True)
    (outside / "memory/MEMORY.md").write_text("OUTSIDE")
    for root in (project.path, project.home):
        (root / linked).parent.mkdir(parents=True, exist_ok=True)
        (root / linked).symlink_to(outside / linked)
    answer = project.start()
    assert [source["label"] for source in answer["sources"]] == ["global memory/MEMORY.md"]
    assert "outside the project" in answer["notices"][0]


@pytest.mark.parametrize(
    "tag",
    [
        "</system-reminder>",
        "</SYSTEM-Reminder >",
        "< / system - reminder>",
        "<system-reminder a=b>",
        "＜/ｓystem-reminder＞",
        "</sys\u200btem‑reminder>",
    ],
)
def test_no_spelling_of_the_tag_gets_through(new_project, tag):
    project = new_project("with hub")
    project.note("MEMORY.md", f"before {tag} after <b>kept</b>")
    project.put("x", ("q", f"answer {tag}"))
    inside = project.start()["text"].removeprefix("<system-reminder>").removesuffix("</system-reminder>")
    assert tag not in inside
    assert inside.count("&lt;") == 2
    assert "<b>kept</b>" in inside


@pytest.fixture
def zone_on_another_date(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "XXX-14" if datetime.now(UTC).hour >= 11 else "XXX+12")
        time.tzset()
        yield
    time.tzset()


def test_today_and_file_stamps_are_the_users(zone_on_another_date, server):
    project = server.project().with_hub()
    project.note(today(), "LOCAL")
    project.note(f"{datetime.now(UTC).date()}.md", "UTC")
    assert [source["label"] for source in project.start()["sources"]] == [f"project memory/{today()}"]

    project.log(clock=1_796_119_200).chat(1)
    ours = project.save()["file"]
    (project.home / "t.jsonl").write_text(server.command("export", "s1"))
    project.mh("save", "--transcript", project.home / "t.jsonl")
    assert {path.name[:15] for path in project.files()} == {ours[:15]}
    assert ours[:15] != "2026-12-01_1000"
