"""Remembering a note, through the tool and the composer's command."""

import codecs
from datetime import date

import pytest

from memorydash.notes import writing

TODAY = date.today()
RULE = "Never put co-author lines in commits."
LINE = f"- {TODAY} (noted by the model): {RULE}"


def notes(project):
    return (project.path / "memory/MEMORY.md").read_text()


def remember(project, text=RULE, **more):
    return project.tool("mh_remember", text=text, **more)["text"]


def refused(project, text=RULE, **more):
    return project.refused("/tools/mh_remember", arguments={"text": text, **more})


def test_a_note_is_one_dated_line_that_names_the_model(project):
    remember(project, "Never put co-author\nlines  in commits.")
    assert notes(project) == f"{LINE}\n"


def test_with_no_hub_the_next_session_is_given_it_as_a_rule(new_project):
    project = new_project(hub=False)
    remember(project)
    assert LINE in project.start()["text"].partition("standing notes. Follow them")[2]


def test_a_repeat_adds_nothing(project):
    remember(project)
    assert remember(project, "never put co-author lines in commits").startswith("Already in")
    assert notes(project) == f"{LINE}\n"


def test_a_secret_is_masked(project):
    remember(project, "Deploy with the key sk-" + "a1B2" * 8)
    assert notes(project).endswith("Deploy with the key [masked secret]\n")


def test_what_the_session_marked_private_is_masked(project):
    project.log().turn("The client is <private>Zanzibar Holdings</private>.", "Noted.")
    remember(project, "Invoices go to Zanzibar Holdings monthly.")
    assert "Zanzibar" not in notes(project)


def test_a_pause_stops_the_model(project, set_paused):
    set_paused(project, True)
    assert "paused" in refused(project)
    assert not (project.path / "memory").exists()


def test_the_model_cannot_remember_later_what_was_said_in_a_pause(project, set_paused):
    log = project.log().turn("Hello", "Hi.")
    set_paused(project, True)
    log.turn("The merger with Initech closes in March.", "Understood.")
    set_paused(project, False)
    log.turn("Never put co-author lines in commits.", "Fine.")
    assert "while memory was paused" in refused(project, "The Initech merger closes in March.")
    assert remember(project).startswith("Remembered")


@pytest.mark.parametrize(
    ("text", "advice"),
    [(" \n", "Give the rule"), ("<private>all</private>", "Give the rule"), ("word " * 200, "Keep to one rule")],
)
def test_an_empty_or_long_note_is_refused(project, text, advice):
    assert advice in refused(project, text)
    assert not (project.path / "memory").exists()


@pytest.mark.parametrize("shared", [False, True])
def test_a_note_past_the_budget_is_refused(project, configure, shared):
    configure(notes_budget=1000)
    path = project.note("MEMORY.md", text := "- Prices are in cents.\n" * 30, shared=shared)
    assert project.start()["notices"] == []
    assert "raise the notes budget" in refused(project)
    assert path.read_text() == text


def test_a_note_that_an_open_private_tag_would_hide_is_refused(project):
    project.note("MEMORY.md", "Cents.\n<private>my own\n")
    assert "Close it" in refused(project)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "gb18030")],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_file_keeps_its_form(project, mark, encoding, end):
    before = f"# 项目笔记{end}- 所有价格都以分为单位保存，不要使用浮点数。"
    path = project.note("MEMORY.md", mark + before.encode(encoding))
    remember(project)
    assert path.read_bytes() == mark + f"{before}{end}{LINE}{end}".encode(encoding)


def test_mixed_line_ends_stay_as_they_are(project):
    path = project.note("MEMORY.md", "one\r\ntwo\nthree\r\n")
    remember(project)
    assert path.read_bytes() == f"one\r\ntwo\nthree\r\n{LINE}\r\n".encode()


def test_text_that_the_encoding_cannot_hold_is_refused(project):
    path = project.note("MEMORY.md", data := "Les prix sont arrondis à l'unité, déjà taxés.\n".encode("cp1252"))
    assert "as UTF-8" in refused(project, "价格以分为单位")
    assert path.read_bytes() == data


def test_an_edit_made_meanwhile_is_kept(project, monkeypatch):
    path, write_new = project.note("MEMORY.md", "Before.\n"), writing.write_new

    def write_as_an_editor_saves(*arguments, **options):
        path.write_text("Edited meanwhile.\n")
        write_new(*arguments, **options)

    monkeypatch.setattr(writing, "write_new", write_as_an_editor_saves)
    remember(project)
    assert notes(project) == f"Edited meanwhile.\n{LINE}\n"


@pytest.mark.parametrize("link", ["memory", "memory/MEMORY.md", "memory/outdated.txt"])
def test_nothing_is_written_through_a_link_out_of_the_project(project, tmp_path, link):
    (outside := tmp_path / "outside").mkdir()
    (project.path / link).parent.mkdir(exist_ok=True)
    (project.path / link).symlink_to(outside if link == "memory" else outside / "file")
    assert "outside the project" in refused(project, replaces="Add co-author lines")
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize("words", ["Install packages with npm.", "npm", "install with npm"])
def test_a_replacement_takes_the_place_of_the_old_note(project, words):
    project.note("MEMORY.md", "# Rules\n- Install packages\n  with npm.\n- Prices are in cents.\n")
    remember(project, "Install with pnpm.", replaces=words)
    assert notes(project) == f"# Rules\n- {TODAY} (noted by the model): Install with pnpm.\n- Prices are in cents.\n"


@pytest.mark.parametrize(
    ("text", "advice"),
    [("- Install with npm.\n- Publish with npm.\n", "2 notes match"), ("Use npm. Prices are in cents.\n", "says more")],
)
def test_words_that_do_not_name_one_whole_note_are_refused(project, text, advice):
    project.note("MEMORY.md", text)
    assert advice in refused(project, "Use pnpm.", replaces="npm")
    assert notes(project) == text


def test_a_model_cannot_remove_a_global_note(project):
    path = project.note("MEMORY.md", "- Install with npm.\n", shared=True)
    assert "only the user" in refused(project, "Install with pnpm.", replaces="Install with npm")
    assert path.read_text() == "- Install with npm.\n"


def test_private_notes_are_never_quoted_to_the_model(project):
    text = "<private>\n- Pay Bob in cash.\n- Pay Eve in cash.\n</private>\n"
    project.note("MEMORY.md", text)
    assert "Bob" not in str(project.request("/tools/mh_remember", arguments={"text": "Use cards.", "replaces": "cash"}))


def test_a_replacement_does_not_remove_a_tag_that_hides_other_notes(project):
    project.note("MEMORY.md", "- Pay in cash. <private>\n- Bob owes us.</private>\n")
    remember(project, "Use cards.", replaces="Pay in cash. [masked private]")
    assert "Bob" not in project.start()["text"]


def test_the_person_can_remember_for_all_projects_while_paused(project, set_paused):
    set_paused(project, True)
    project.call("/commands/remember", text=RULE, everywhere=True)
    assert (project.home / "memory/MEMORY.md").read_text() == f"- {TODAY}: {RULE}\n"


def test_the_briefing_says_when_to_remember(project):
    project.put("a", ("Which cache do we use for orders?", "SQLite."))
    assert "call mh_remember when" in project.start()["text"]


def test_with_the_tools_off_the_briefing_does_not_name_it(project, configure):
    configure(register_tools=False)
    project.put("a", ("Which cache do we use for orders?", "SQLite."))
    assert "mh_remember" not in project.start()["text"]
