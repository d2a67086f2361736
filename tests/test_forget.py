"""Forgetting, with the real git and mh. tests/test_forget_processes.py has servers, kills and the browser."""

import io
import shutil
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st
from memoryhub import curate

from memorydash.dialog.forgotten import Forgotten
from memorydash.files import decode
from memorydash.forgetting.redaction import Redactor, to_forget
from memorydash.harnesses.registry import DEFAULT
from memorydash.hub.document import Document, Exchange, parse, render
from memorydash.hub.normalise import normalise
from memorydash.models import MutedPassage, Receipt, Session, Workspace
from memorydash.search.passages import Kind, Passage
from memorydash.workspaces.workspace import Workspace as FoundWorkspace
from tests.support.git import before_git, files_of
from tests.support.project import pairs, run
from tests.support.records import command, exchange_id
from tests.support.traces import traces

NAME = "Zorblatt"
ASKED = ("Ask [forgotten] about the cache", "[forgotten] chose SQLite.")


@pytest.fixture
def forget(project, monkeypatch):
    def forget(text=NAME, *options, answers="y\n", within=project):
        monkeypatch.chdir(within.path)
        monkeypatch.setattr("sys.stdin", io.StringIO(answers))
        return command("forget", *options, "--", text)

    return forget


@pytest.fixture
def log(project):
    log = project.log().turn("Ask Zorblatt about the cache", "ZORBLATT chose SQLite.").titled("Zorblatt's cache")
    project.save()
    log.turn("q2", "a2 for zorblatt").chat(3)
    project.save()
    return log


@pytest.fixture
def press(person):
    def press(number, keep):
        assert person.post("/sessions/s1/curate/", {"id": exchange_id(person, number), "keep": keep}).status_code < 400

    return press


def assert_whole(project):
    assert project.git("status", "--porcelain") == ""
    project.git("fsck", "--strict", "--no-dangling")


def test_no_byte_is_left_after_another_turn_with_an_import(project, log, forget, press, settings):
    press(2, "no")
    project.log("old", clock=1_700_000_000).turn("Who is zorblatt?", "A colleague.")
    project.note("MEMORY.md", "Zorblatt reviews.")
    project.start(prompt="Zorblatt cache")
    project.search("zorblatt")
    (settings.STATE_DIR / "server.log").write_text("Cannot read Zorblatt\n")
    Session.objects.update(detail="Zorblatt failed")
    places = project.hub, settings.STATE_DIR, Path(connection.settings_dict["NAME"]).parent, project.path / "memory"
    assert all(traces(NAME, place) for place in places)

    forget()
    log.turn("Thank Zorblatt", "Done.").edit(project.path / "zorblatt.py")
    project.save()
    command("import", project.path)

    assert traces(NAME, *places) == []
    assert project.turns()[:2] == [ASKED, *pairs(3)]
    assert project.turns("old") == [("Who is [forgotten]?", "A colleague.")]
    assert "[forgotten] reviews." in Receipt.objects.get().text
    assert "[forgotten] chose SQLite" in project.search("sqlite")
    assert_whole(project)


def test_only_the_text_changes(project, log, forget):
    before = project.turns()
    forget()
    assert project.turns() == [ASKED, ("q2", "a2 for [forgotten]"), before[2]]
    assert parse(project.file().read_text()).given_title == "[forgotten]'s cache"


def test_the_next_save_finds_nothing_to_change(project, log, forget, lose, person):
    forget()
    lose()
    commits = project.commits()
    project.save()
    assert project.commits() == commits
    assert "edited" not in person.get("/sessions/s1/dialog/").text.lower()


def test_commits_from_before_the_text_keep_their_ids(project, forget):
    project.log("first").chat(1)
    project.save("first")
    clean, _ = project.git("rev-parse", "HEAD"), project.log().turn(NAME, "Yes.")
    project.save()
    forget()
    assert project.git("rev-parse", "HEAD~2") == clean


def test_the_preview_shows_each_place_before_anything_changes(project, log, forget, press, monkeypatch):
    press(2, "no")
    project.note("MEMORY.md", "Mail zorblatt first.", shared=True)
    before = files_of(project.hub)
    shown = io.StringIO()
    monkeypatch.setattr("tests.support.records.StringIO", lambda: shown)
    with pytest.raises(CommandError, match="Nothing was changed"):
        forget(answers="\n")
    for part in ("Ask «Zorblatt» about", "«ZORBLATT» chose", "Mail «zorblatt» first", "Git history", "Put back"):
        assert part in shown.getvalue()
    assert files_of(project.hub) == before


@pytest.mark.parametrize("text", ["user", "log", "agent", "Session", "dsh", "e", "1", "-", "title", "main", "`", "md"])
def test_a_word_of_the_files_own_layout_damages_nothing(project, forget, press, text):
    log = project.log().turn(f"A {text} b", "```\nX\n```").titled("Top").edit("x.py").chat(2, 3)
    project.save()
    press(2, "no")
    project.mh("skip", project.ref())
    forget(text, "--yes", "--yes")
    log.chat(4)
    project.save()
    assert [question[0] for question in project.questions()] == ["A", "q", "q"]
    assert project.questions()[0] == "A [forgotten] b"
    assert parse(project.file().read_text()).given_title == "Top"
    assert project.ref() in (project.hub / "skip.toml").read_text()
    project.mh("edit", project.ref(), "-x", "1", "--agent", "Edited.")
    assert_whole(project)


WORDS = st.lists(st.sampled_from([*"ab \n`-#_1", "## User 1", "```", "---", "User", "[work]", "é"]), max_size=12)


@given(st.lists(st.tuples(WORDS, WORDS), min_size=1, max_size=3), WORDS.filter(lambda words: "".join(words).strip()))
def test_mh_can_edit_a_file_whatever_is_forgotten(turns, words):
    exchanges = tuple(Exchange(normalise("Q" + "".join(q)), normalise("".join(a))) for q, a in turns)
    text = render(Document(exchanges, source="dsh log through 1.1", session_id="s1", given_title="T", branch="b"))
    redactor = Redactor(to_forget(" ".join("".join(words).split()), []))
    after = redactor.contents("checkpoints/a/b.md", text.encode()).decode()
    assert curate.parse(after).editable
    assert (len(parse(after).exchanges), parse(after).given_title, parse(after).session_id) == (len(turns), "T", "s1")


@pytest.mark.parametrize(
    ("text", "written", "expected"),
    [
        ("Jane Doe", "JANE  DOE, jane-doe, Jane\r\nDoe", "[forgotten], [forgotten], [forgotten]\r\n[forgotten]"),
        ("Straße", "STRASSE straße", "[forgotten] [forgotten]"),
        ("José", "Jose\u0301 JOSÉ Jose", "[forgotten] [forgotten] Jose"),
        ("张伟", "请问张伟在吗", "请问[forgotten]在吗"),
        ("got", "[forgotten] got", "[forgotten] [forgotten]"),
        ("--force", "force --force", "force [forgotten]"),
        ("Dr. Jane", "dr-jane, Dr.\u2009Jane", "[forgotten], [forgotten]"),
        ("a.c", "abc a.c", "abc [forgotten]"),
    ],
)
def test_the_mark_alone_finds_each_spelling(text, written, expected):
    assert Forgotten(to_forget(text, []).marks).redact(written) == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252", "gb18030"])
def test_a_note_keeps_its_encoding_with_its_line_ends(project, forget, encoding):
    name, text = (
        ("张伟明", "请先问{}，再改价格。\r\n结束\n") if encoding == "gb18030" else ("José", "Café: {}\r\nEnd\n")
    )
    path = project.note("people/team.md", text.format(name).encode(encoding))
    forget(name)
    assert path.read_bytes() == text.format("[forgotten]").encode(encoding)


def test_the_notes_of_a_workspace_that_shares_the_hub_are_covered(project, new_project, configure, forget):
    configure(other := new_project("other", hub=False), hub_path=str(project.hub))
    shared, apart = other.note("zorblatt.md", NAME), new_project("apart").note("MEMORY.md", NAME)
    configure(new_project("apart", hub=False))
    forget()
    assert (traces(NAME, shared.parent), apart.read_text()) == ([], NAME)


@pytest.mark.parametrize(("name", "slug"), [("Jane Doe", "jane-doe"), ("张伟明", "张伟明")])
def test_names_lose_the_text_without_losing_links_or_skips(project, forget, name, slug):
    project.mh("checkpoint", f"{name} review")
    project.mh("link", "main", f"{slug}-review")
    project.log().chat(1)
    project.save()
    project.mh("skip", project.ref())
    project.mh("checkpoint", f"{name} later")
    forget(name)
    assert traces(slug, project.hub) == []
    assert project.ref().startswith("forgotten1-review/")
    assert project.ref() in (project.hub / "skip.toml").read_text()
    assert "forgotten1-review" in (project.hub / "links.toml").read_text()
    project.log("s2").chat(2)
    project.save("s2")
    assert project.ref("s2").startswith("forgotten1-later/")
    assert_whole(project)


def test_everything_that_git_keeps_loses_the_text(project, log, forget):
    project.git("tag", "-a", "-m", "for Zorblatt", "zorblatt-1")
    project.git("branch", "ask-zorblatt", "HEAD~")
    project.git("update-ref", "refs/memorydash/before-sync/1", "HEAD~")
    project.git("commit", "--allow-empty", "-m", "Zorblatt", "--author", "Zorblatt <zorblatt@example.invalid>")
    for number in (1, 2):
        (project.hub / "README.md").write_text(f"Zorblatt {number}")
        project.git("stash")
    project.git("gc", "-q")
    run("git", "hash-object", "-w", "--stdin", cwd=project.hub, stdin="unreachable Zorblatt")
    (project.hub / "staged.md").write_text("staged Zorblatt")
    project.git("add", "staged.md")
    (project.hub / "README.md").write_text("edited Zorblatt")
    (project.hub / "backup~").write_text("untracked Zorblatt")
    status, commits = project.git("status", "--porcelain"), project.commits()
    forget()
    assert traces(NAME, project.hub) == []
    assert (project.git("status", "--porcelain"), project.commits()) == (status, commits + 1)
    assert [project.git("show", f"stash@{{{n}}}:README.md") for n in (0, 1)] == ["[forgotten] 2", "[forgotten] 1"]
    assert len(project.git("stash", "list").splitlines()) == 2
    project.git("fsck", "--strict", "--no-dangling")


def test_put_back_brings_an_exchange_without_the_text(project, log, forget, press, lose):
    press(2, "no")
    forget()
    lose()
    project.save()
    assert project.turns() == [ASKED, *pairs(3)]
    press(2, "yes")
    assert project.turns()[1] == ("q2", "a2 for [forgotten]")


def test_a_deleted_session_stays_deleted(project, log, forget, lose):
    project.mh("rm", project.ref())
    forget()
    lose()
    command("import", project.path)
    assert project.files() == []


def test_the_dialog_behind_a_summary_comes_back_without_the_text(project, log, forget, person, lose):
    project.tool("mh_save", summary="Zorblatt chose.")
    forget()
    assert parse(project.file().read_text()).lead == "[forgotten] chose."
    lose()
    person.post("/sessions/s1/save/")
    assert project.turns() == [ASKED, ("q2", "a2 for [forgotten]"), *pairs(3)]


def test_a_later_summary_is_saved_without_the_text(project, log, forget):
    forget()
    project.tool("mh_save", summary="Zorblatt chose.")
    assert parse(project.file().read_text()).lead == "[forgotten] chose."


def test_the_projects_branch_is_saved_without_the_text(project, log, forget):
    run("git", "switch", "-c", "ask-zorblatt", cwd=project.path)
    forget()
    log.chat(4)
    project.save()
    assert parse(project.file().read_text()).branch == "ask-[forgotten]"


def test_what_no_longer_holds_keeps_its_labels(project, forget):
    record = "When: 2026-03-14 09:30\nNo longer holds: {0}\nReplaced by: - 2026-03-14 (noted by the model): {0}t\n"
    path = project.note("outdated.txt", record.format("no"))
    forget("no", "--yes", "--yes")
    assert path.read_text() == record.format("[forgotten]")


def test_a_fork_is_saved_without_the_text(project, log, forget):
    forget()
    log.fork("fork").turn("Zorblatt again", "Yes.")
    project.save("fork")
    assert project.questions("fork") == ["[forgotten] again"]


@pytest.mark.parametrize("view", ["dialog", "transcript", "given"])
def test_the_sessions_views_do_not_show_the_text(project, log, forget, person, view):
    project.start("s1", prompt="Ask Zorblatt about the cache")
    person.get(f"/sessions/s1/{view}/")
    forget()
    page = person.get(f"/sessions/s1/{view}/").text
    assert ("zorblatt" in page.lower(), "[forgotten]" in page) == (False, True)


def test_an_editors_old_buffer_does_not_bring_the_text_back(project, log, forget):
    buffer = project.file().read_bytes()
    forget()
    project.file().write_bytes(buffer)
    project.save()
    assert traces(NAME, project.hub) == []


def test_a_save_that_waited_for_the_lock_leaves_the_text_out(project, log, forget, monkeypatch):
    writing = FoundWorkspace.writing

    def forget_first(workspace):
        monkeypatch.setattr(FoundWorkspace, "writing", writing)
        forget()
        return writing(workspace)

    log.turn("Zorblatt again", "Yes.")
    monkeypatch.setattr(FoundWorkspace, "writing", forget_first)
    project.save()
    assert (project.questions()[-1], traces(NAME, project.hub)) == ("[forgotten] again", [])


def test_an_import_into_a_fresh_clone_leaves_the_text_out(project, log, forget, tmp_path):
    forget()
    project.log("s2").turn("Zorblatt again", "Yes.")
    run("git", "clone", "-q", project.hub.rename(tmp_path / "old hub"), project.hub)
    project.mh("goto", "main")
    command("import", project.path)
    assert (project.questions("s2"), traces(NAME, project.hub)) == (["[forgotten] again"], [])


def test_a_text_that_stays_in_the_headings_is_said_to(project, log, forget):
    assert "headings" not in forget()
    assert "headings" in forget("deepseek")


def test_a_session_with_windows_line_ends_keeps_its_title():
    text = render(Document((Exchange("Ask\nZorblatt", "Yes."),), source="dsh log through 1.1", given_title="Top"))
    after = Redactor(to_forget(NAME, [])).contents("checkpoints/a/b.md", text.replace("\n", "\r\n").encode())
    assert (parse(decode(after)).given_title, after.count(b"\r\n")) == ("Top", text.count("\n"))


def test_a_muted_passage_stays_muted(project, log, forget):
    old, new = (Passage(1, Kind.USER, text) for text in ("Ask Zorblatt about the cache", ASKED[0]))
    MutedPassage.objects.create(workspace=Workspace.objects.get(), passage=old.id, opening=old.text)
    forget()
    assert list(MutedPassage.objects.values_list("passage", "opening")) == [(new.id, new.text)]


def test_forgetting_twice_changes_nothing_more(project, log, forget):
    forget()
    head = project.git("rev-parse", "HEAD")
    assert "It was not found" in forget("zorblatt")
    assert project.git("rev-parse", "HEAD") == head


@pytest.mark.parametrize(("text", "cause"), [("q1", "very short"), ("often", "most sessions")])
def test_a_risky_text_is_asked_about_again_with_the_count(project, forget, text, cause):
    for name in "abc":
        project.put(name, ("q1", "often"))
    with pytest.raises(CommandError, match="--yes --yes"):
        forget(text, "--yes", answers="")
    asked = forget(text, answers="y\ny\n").split("[y/N]")[1]
    assert cause in asked
    assert "3 occurrences" in asked
    assert traces(text, project.hub / "checkpoints") == []


@pytest.mark.parametrize(("text", "remedy"), [(" ", "Give the text"), ("x" * 2001, "in parts"), ("a\x1bb", "plain")])
def test_bad_text_is_refused(forget, text, remedy):
    with pytest.raises(CommandError, match=remedy):
        forget(text)


def test_a_models_shell_is_refused(project, log, forget, monkeypatch):
    monkeypatch.setenv(DEFAULT.shell_variable, "1")
    with pytest.raises(CommandError, match="Only a person"):
        forget(NAME, "--yes")
    assert NAME in project.file().read_text()


def test_a_hub_off_its_branch_is_refused_before_the_notes_change(project, log, forget):
    note = project.note("MEMORY.md", NAME)
    project.git("switch", "--detach")
    with pytest.raises(CommandError, match="detached HEAD"):
        forget()
    assert note.read_text() == NAME


def test_notes_are_covered_with_no_hub(project, forget):
    shutil.rmtree(project.hub)
    note = project.note("MEMORY.md", NAME)
    assert "no hub" in forget()
    assert note.read_text() == "[forgotten]"


def test_a_binary_file_is_named_rather_than_damaged(project, forget):
    (project.hub / "photo.png").write_bytes(data := b"\x89PNG\0\0Zorblatt")
    assert "photo.png is not a text file" in forget()
    assert (project.hub / "photo.png").read_bytes() == data


def test_a_file_that_the_hub_links_to_is_named_rather_than_copied(project, forget, tmp_path):
    (tmp_path / "outside.md").write_text(NAME)
    (project.hub / "link.md").symlink_to(tmp_path / "outside.md")
    assert "link.md is a link" in forget()
    assert (project.hub / "link.md").is_symlink()


def test_an_empty_current_checkpoint_takes_saves_after_a_failure_midway(project, forget, monkeypatch):
    def fail():
        raise OSError("No space left")

    project.mh("checkpoint", NAME)
    before_git(monkeypatch, "pack-refs", fail)
    with pytest.raises(CommandError, match="No space left"):
        forget()
    project.log().chat(1)
    assert project.save()["saved"]
    forget()
    assert (project.ref().partition("/")[0], traces(NAME, project.hub)) == ("forgotten1", [])


def test_a_failure_while_switching_leaves_the_hub_as_it_was(project, log, forget, monkeypatch):
    def fail():
        raise OSError("No space left")

    project.mh("checkpoint", NAME)
    before = files_of(project.hub), project.git("rev-parse", "HEAD")
    before_git(monkeypatch, "update-ref", fail)
    with pytest.raises(CommandError, match="No space left"):
        forget()
    assert (files_of(project.hub), project.git("rev-parse", "HEAD")) == before
    assert_whole(project)


class TestSync:
    @pytest.fixture
    def remote(self, project, log, tmp_path):
        run("git", "init", "-q", "--bare", tmp_path / "remote.git")
        project.git("remote", "add", "origin", tmp_path / "remote.git")
        return tmp_path / "remote.git"

    @pytest.fixture
    def sync(self, person):
        def sync(session="s1"):
            page = person.post(f"/sessions/{session}/sync/run/", headers={"HX-Request": "true"}).text
            assert "0 ahead, 0 behind" in page
            assert "notice bad" not in page

        return sync

    def test_a_text_that_was_never_pushed_is_never_published(self, project, remote, forget, sync):
        assert "already has" not in forget()
        sync()
        assert "zorblatt" not in run("git", "log", "-p", "--all", cwd=remote).lower()

    def test_the_removal_of_a_pushed_text_reaches_everyones_files(
        self, project, log, remote, forget, sync, new_project
    ):
        sync()
        teammate = new_project("teammate", hub=False)
        run("git", "clone", "-q", remote, teammate.hub)
        teammate.mh("goto", "main")
        theirs = teammate.log("t1").turn("Zorblatt, pushed", "Yes.")
        teammate.save("t1")
        teammate.mh("rm", teammate.ref(), "-x", "3")
        sync("t1")
        theirs.turn("Zorblatt, not pushed", "Yes.")
        teammate.save("t1")

        assert "The remote already has the text" in forget()
        assert traces(NAME, project.hub) == []
        for session in ("s1", "t1", "s1"):
            sync(session)
        log.chat(4)
        project.save()

        assert project.turns() == [ASKED, ("q2", "a2 for [forgotten]"), *pairs(4)]
        assert project.questions("t1") == ["[forgotten], pushed", "[forgotten], not pushed"]
        assert traces(NAME, project.hub / "checkpoints", teammate.hub / "checkpoints") == []
        assert "Zorblatt, not pushed" not in run("git", "log", "-p", "--all", cwd=remote)

    def test_a_second_text_syncs_after_the_first(self, project, log, remote, forget, sync):
        for text in ("Zorblatt chose", NAME, "SQLite", NAME):
            sync()
            log.chat(len(log.events))
            project.save()
            forget(text)
        sync()
        assert project.turns()[0][1] == "[forgotten] [forgotten]."
        assert run("git", "rev-parse", "main", cwd=remote) == project.git("rev-parse", "HEAD")
