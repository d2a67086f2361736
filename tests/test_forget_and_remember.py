"""Forgetting where it meets the notes, remembering, worktrees and the other harnesses."""

import os
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.db import connection

from memorydash.harnesses.registry import HARNESSES, Home
from memorydash.remembering.suggestions import dismiss, suggestions
from memorydash.workspaces.workspace import find_workspace
from tests.support.project import Project
from tests.support.records import command
from tests.support.traces import traces
from tests.support.transcripts import AgentProject

NAME, RULE = "Zorblatt", "Zorblatt reviews each release."


@pytest.fixture
def run_in(monkeypatch):
    def run_in(project, *words):
        monkeypatch.chdir(project.path)
        return command(*words)

    return run_in


@pytest.fixture
def forget(run_in):
    return lambda project, text=NAME: run_in(project, "forget", text, "--yes", "--yes")


def notes(project):
    return (project.path / "memory/MEMORY.md").read_text()


@pytest.mark.parametrize("hub", [True, False])
@pytest.mark.parametrize("door", ["tool", "composer", "terminal"])
def test_remembering_does_not_bring_the_text_back(new_project, forget, run_in, door, hub):
    project = new_project(hub=hub)
    project.log().turn(RULE, "Noted.")
    forget(project)
    if door == "tool":
        project.tool("mh_remember", text=RULE, replaces="Zorblatt writes the docs")
    elif door == "composer":
        project.call("/commands/remember", "no-log-yet", text=RULE)
    else:
        run_in(project, "remember", RULE)
    assert notes(project).endswith(": [forgotten] reviews each release.\n")
    assert traces(NAME, project.path / "memory") == []


def test_a_note_of_nothing_but_the_text_is_refused(project, forget, run_in):
    forget(project)
    with pytest.raises(CommandError, match="nothing to remember"):
        run_in(project, "remember", NAME)


def test_a_text_forgotten_with_no_hub_stays_out_of_a_later_one(new_project, forget):
    project = new_project(hub=False)
    project.log().turn(RULE, "Noted.")
    forget(project)
    project.with_hub().save()
    assert project.questions() == ["[forgotten] reviews each release."]


def test_another_project_with_no_hub_may_remember_the_text(new_project, forget):
    forget(new_project(hub=False))
    (other := new_project("other", hub=False)).tool("mh_remember", text=RULE)
    assert RULE in notes(other)


@pytest.mark.parametrize("hub", [True, False])
@pytest.mark.parametrize("asked_in", [0, 1])
def test_the_notes_of_every_worktree_are_covered(project, forget, asked_in, hub):
    checkouts = [project, project.worktree("topic")]
    if not hub:
        project.hub.rename(project.path.parent / "unused")
    files = [one.note("MEMORY.md", RULE) for one in checkouts]
    forget(checkouts[asked_in])
    assert traces(NAME, *(file.parent for file in files)) == []


def test_the_notes_of_a_subfolder_that_had_a_session_are_covered(project, forget):
    inner = Project(project.path / "api", project.home, project.post)
    inner.note("MEMORY.md", "")
    inner.start()
    inner.tool("mh_remember", "next", text=RULE)
    forget(project)
    assert notes(inner).endswith("[forgotten] reviews each release.\n")


def test_a_folder_of_notes_loses_the_text_from_its_name(project, forget):
    project.note("zorblatt/with-zorblatt/zorblatt.md", RULE)
    forget(project)
    assert (project.path / "memory/forgotten1/with-forgotten1/forgotten1.md").read_text().startswith("[forgotten]")
    assert traces(NAME, project.path / "memory") == []


def test_a_name_that_is_part_of_the_private_tag_lays_nothing_bare(project, forget):
    project.note("MEMORY.md", "Iva reviews.\n<private>The client is Zanzibar Holdings.</private>\n")
    forget(project, "Iva")
    given = project.start()["text"]
    assert "[forgotten] reviews." in given
    assert "Zanzibar" not in given


def test_a_name_that_is_part_of_a_secrets_label_lays_nothing_bare(project, forget):
    project.note("MEMORY.md", text := "Ken reviews.\nAPI_TOKEN=sunshine42\n")
    assert "sunshine42" not in project.start()["text"]
    with pytest.raises(CommandError, match="<private>"):
        forget(project, "Ken")
    assert notes(project) == text


def test_a_hub_that_cannot_be_used_is_not_taken_for_none(project, forget):
    project.hub.symlink_to(project.hub.rename(project.path.parent / "elsewhere"))
    with pytest.raises(CommandError, match="symbolic link"):
        forget(project)


def test_a_worktree_named_after_the_text_is_said_to_stay(project, forget):
    project.worktree("zorblatt-fix").start()
    assert "path has the text" in forget(project)


def test_a_dismissed_suggestion_stays_dismissed(project, forget):
    project.put("old", ("From now on, always ask Zorblatt before a release.", "I will."))
    workspace = find_workspace(str(project.path), Home.of())
    [suggestion] = suggestions(workspace)
    dismiss(workspace, suggestion.id)
    forget(project)
    assert suggestions(workspace) == []


def test_a_moved_project_is_covered(project, forget, settings):
    project.log().turn(RULE, "Noted.")
    project.save()
    project.tool("mh_remember", text="Quux reviews each release.", replaces=RULE)
    project.start(prompt=RULE)
    moved = Project(project.path.rename(project.path.with_name("moved")), project.home, project.post)
    forget(moved)
    moved.save()
    assert traces(NAME, moved.path, moved.hub, settings.STATE_DIR, Path(connection.settings_dict["NAME"]).parent) == []


@pytest.mark.parametrize("harness", ["claude", "codex"])
def test_a_rewind_in_another_harness_does_not_bring_the_text_back(project, forget, settings, harness):
    agent = AgentProject(project, harness)
    log = agent.log().turn(RULE, "Noted.").turn("Ask Zorblatt", "Asked.").titled("Zorblatt's review")
    agent.save()
    agent.start(prompt=RULE)
    forget(project)
    log.rewind("Ask Zorblatt").turn("Thank Zorblatt", "Done.").edit("zorblatt.py")
    agent.save()
    log.fork("fork").turn("Zorblatt again", "Yes.")
    agent.save("fork")
    assert traces(NAME, project.hub, settings.STATE_DIR, Path(connection.settings_dict["NAME"]).parent) == []
    assert agent.questions()[-1] == "Thank [forgotten]"


@pytest.mark.parametrize("harness", HARNESSES.values(), ids=HARNESSES)
def test_no_models_shell_is_taken_for_the_person(project, forget, run_in, monkeypatch, harness):
    monkeypatch.setenv(harness.shell_variable, "unknown")
    run_in(project, "remember", RULE)
    with pytest.raises(CommandError, match="Only a person"):
        forget(project)
    assert notes(project).endswith(f"(noted by the model): {RULE}\n")


def test_in_one_harness_within_another_the_note_is_the_inner_sessions(project, new_project, run_in, monkeypatch):
    os.utime(AgentProject(new_project("outer"), "codex").log("outer").chat(1).path, (0, 0))
    AgentProject(project, "claude").log("inner").turn("The client is <private>Zanzibar Holdings</private>.", "Noted.")
    monkeypatch.setenv("CODEX_THREAD_ID", "outer")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "inner")
    run_in(project, "remember", "Bill Zanzibar Holdings monthly.")
    assert notes(project).endswith("Bill [masked private] monthly.\n")


def test_an_edited_title_outlasts_forgetting_a_word_of_the_harnesss(project, forget):
    log = project.log().chat(1).titled(f"{NAME} and the release")
    project.save()
    project.file().write_text(project.file().read_text().replace(f"{NAME} and the release", "Release plans"))
    forget(project)
    log.chat(2)
    project.save()
    assert "Release plans" in project.file().read_text()


def test_the_command_reaches_a_hub_that_only_the_harness_names(project, new_project, forget):
    elsewhere = new_project("elsewhere", hub=False)
    elsewhere.log().turn(RULE, "Noted.")
    elsewhere.save(hub=str(project.hub))
    forget(elsewhere)
    assert project.turns() == [("[forgotten] reviews each release.", "Noted.")]
