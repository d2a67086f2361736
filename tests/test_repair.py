"""A damaged or removed hub: Home says so, and Repair mends it."""

import itertools
import shutil
from functools import partial

import pytest
from django.core.management import CommandError, call_command

from memorydash.files import stamp
from memorydash.forgetting.forget import preview_forgetting
from memorydash.hub import damage
from memorydash.hub.repair import damaged_copies, repair
from memorydash.hub.writer import Change, writing
from memorydash.models import Workspace
from memorydash.workspaces.records import workspace_by_id
from memorydash.workspaces.workspace import Actor
from tests.support.broken_hubs import DAMAGE, GRAVE, SLIGHT, empty_head_commit, remove_objects
from tests.support.git import files_of, use_reftable
from tests.support.project import pairs, run
from tests.support.records import command
from tests.support.server import eventually
from tests.support.traces import traces
from tests.test_kills import die_at_call

HTMX = {"HX-Request": "true"}


@pytest.fixture(autouse=True)
def no_hook_check(monkeypatch):
    """It would start a server for each look at the health."""
    monkeypatch.setattr("memorydash.checks.PARTS", ("hubs",))


@pytest.fixture
def chat(project):
    log = project.log()
    for number in (1, 2):
        log.chat(number)
        project.save()
    return log


@pytest.fixture
def remote(project, tmp_path):
    run("git", "init", "-q", "--bare", path := tmp_path / "remote.git")
    project.git("remote", "add", "origin", path)
    return path


def number():
    return Workspace.objects.get().pk


def row(person):
    return person.get("/health/", {"shown": number()}).text.partition(f"#health-{number()}")[2].strip('">\n ')


def press_repair(person):
    response = person.post(f"/workspaces/{number()}/repair/", headers=HTMX)
    assert response.status_code == 200, response.text
    return person.get("/").text


def press_sync(person):
    response = person.post(f"/workspaces/{number()}/sync/run/", headers=HTMX)
    assert not response.context.get("error")


def delete_by_git(project, session_id):
    project.git("rm", "-q", project.file(session_id))
    project.git("commit", "-qm", "delete")


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_shows_on_the_row_of_a_hub_that_was_sound_before(project, chat, person, kind):
    assert "Repair" not in row(person)
    DAMAGE[kind](project)
    assert ">Repair<" in row(person)


@pytest.mark.parametrize("kind", DAMAGE)
def test_saving_goes_on_after_a_repair(project, chat, person, kind):
    DAMAGE[kind](project)
    before = files_of(project.hub)
    assert "is repaired" in press_repair(person)
    assert files_of(project.hub) == before
    chat.chat(3)
    project.save()
    assert project.turns() == pairs(1, 2, 3)
    assert project.git("status", "--porcelain") + project.git("fsck", "--no-dangling") == ""
    assert ">Repair<" not in row(person)


@pytest.mark.parametrize("kind", SLIGHT)
def test_a_history_that_can_be_read_is_kept(project, chat, person, kind):
    history = project.git("log")
    SLIGHT[kind](project)
    assert "with all its files and its history" in press_repair(person)
    assert project.git("log") == history


def test_the_history_before_a_lost_commit_is_kept(project, chat, person):
    earlier = project.git("log", "HEAD~1")
    empty_head_commit(project)
    press_repair(person)
    assert project.git("log", "HEAD~1") == earlier


def test_a_reftable_hub_is_repaired(project, chat, person, monkeypatch):
    use_reftable(project, monkeypatch)
    history = project.git("log")
    SLIGHT["corrupt index"](project)
    press_repair(person)
    assert project.git("log") == history


def test_the_save_that_failed_is_made_up(project, chat, person):
    empty_head_commit(project)
    chat.chat(3)
    project.refused("/hooks/turn-end")
    press_repair(person)
    assert project.turns() == pairs(1, 2, 3)


def test_the_damaged_data_is_kept_aside(project, chat, person):
    SLIGHT["corrupt index"](project)
    press_repair(person)
    [copy] = damaged_copies(project.hub)
    assert (copy / "index").read_bytes() == b"junk" * 40
    assert str(copy) in row(person)


@pytest.mark.parametrize("kind", ["no objects", "garbled config"])
def test_the_remote_and_the_hooks_stay(project, chat, remote, person, kind):
    (hook := project.hub / ".git/hooks/post-commit").write_text("mine")
    DAMAGE[kind](project)
    press_repair(person)
    assert (project.git("remote", "get-url", "origin").strip(), hook.read_text()) == (str(remote), "mine")


@pytest.mark.parametrize("kind", ["no objects", "no .git"])
def test_a_pause_is_still_with_the_hub(project, chat, person, set_paused, kind):
    set_paused(project, True)
    DAMAGE[kind](project)
    press_repair(person)
    assert '"ended": null' in (project.hub / ".git/memorydash/pauses.json").read_text()


@pytest.mark.parametrize("kind", ["empty commit", "no objects", "no .git"])
def test_a_deleted_session_is_not_imported_even_without_the_ledger(project, chat, person, kind):
    project.log("secret").chat(9)
    project.save("secret")
    delete_by_git(project, "secret")
    GRAVE[kind](project)
    press_repair(person)
    shutil.rmtree(project.hub / ".git/memorydash")
    assert "Saved: 0." in command("import", project.path)


@pytest.mark.parametrize("kind", ["empty commit", "no objects"])
def test_a_reverted_save_stays_reverted_even_without_the_ledger(project, chat, person, kind):
    project.git("revert", "--no-edit", "HEAD")
    GRAVE[kind](project)
    press_repair(person)
    shutil.rmtree(project.hub / ".git/memorydash")
    chat.chat(3)
    project.save()
    assert project.turns() == pairs(1, 3)


def test_a_file_that_the_crash_emptied_is_restored_by_the_next_save(project, chat, person):
    project.log("other").chat(9)
    project.save("other")
    project.file().write_bytes(b"")
    empty_head_commit(project)
    press_repair(person)
    project.save()
    assert project.turns() == pairs(1, 2)


@pytest.mark.parametrize("kind", ["empty commit", "no objects"])
def test_deleted_text_is_not_published(project, chat, remote, person, kind):
    press_sync(person)
    project.log("secret").turn("About the walrus", "Yes.")
    project.save("secret")
    shutil.copy(project.file("secret"), f"{project.file('secret')}~")  # an editor's backup
    delete_by_git(project, "secret")
    GRAVE[kind](project)
    press_repair(person)
    press_sync(person)
    assert "walrus" not in run("git", "log", "-p", "--all", cwd=remote)


@pytest.mark.parametrize("also_lost", [[], ["logs", "refs"]], ids=["objects", "all but the settings"])
def test_a_sync_brings_back_no_deleted_file_but_still_a_teammates_new_one(
    project, chat, remote, person, tmp_path, also_lost
):
    old = project.put("old", ("q", "a"))
    project.git("add", "-A")
    project.git("commit", "-qm", "theirs")
    project.log("second").chat(5)
    project.save("second")
    press_sync(person)
    run("git", "clone", "-q", remote, clone := tmp_path / "clone")
    new = old.with_name("2026-04-01_0900_new.md")
    (clone / new.relative_to(project.hub)).write_text("A teammate's.\n")
    for step in (["add", "-A"], ["commit", "-qm", "new"], ["push", "-q", "--no-verify"]):
        run("git", *step, cwd=clone)
    project.git("rm", "-q", old)
    project.git("commit", "-qm", "delete")
    remove_objects(project)
    for name in also_lost:
        shutil.rmtree(project.hub / ".git" / name)
    press_repair(person)
    press_sync(person)
    assert (old.exists(), new.exists()) == (False, True)


def test_without_the_remote_that_it_needs_a_repair_changes_nothing(project, chat, remote, person):
    press_sync(person)
    remove_objects(project)
    remote.rename(remote.with_name("away"))
    before = sorted(project.hub.rglob("*"))
    assert "needs history from the remote" in person.post(f"/workspaces/{number()}/repair/", headers=HTMX).text
    assert sorted(project.hub.rglob("*")) == before


def test_forgetting_names_the_copy(project, chat, person):
    empty_head_commit(project)
    press_repair(person)
    limits = preview_forgetting(workspace_by_id(number()), Actor.PERSON, "q1").limits
    assert any(str(damaged_copies(project.hub)[0]) in limit for limit in limits)


def test_a_forgotten_text_is_gone_once_the_copy_is_deleted(project, chat, person, monkeypatch):
    chat.turn("About the walrus", "Yes.")
    project.save()
    empty_head_commit(project)
    press_repair(person)
    monkeypatch.chdir(project.path)
    command("forget", "walrus", "--yes")
    person.post(f"/workspaces/{number()}/delete-copies/")
    assert (damaged_copies(project.hub), traces("walrus", project.hub)) == ([], [])


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_repair_killed_at_any_step_is_finished_by_the_next(project, chat, tmp_path):
    earlier, files = project.git("log", "HEAD~1"), files_of(project.hub)
    empty_head_commit(project)
    for step in itertools.count():
        hub = shutil.copytree(project.hub, tmp_path / f"copy {step}")
        died = die_at_call(step, partial(repair, hub, 20))
        if damage.find_damage(hub):
            repair(hub, 20)
        assert (damage.find_damage(hub), files_of(hub)) == ("", files)
        assert run("git", "log", "HEAD~1", cwd=hub) == earlier
        if not died:
            break
    assert step > 20


def test_a_removed_hub_shows_on_the_row(project, chat, person):
    shutil.rmtree(project.hub)
    assert "was removed" in row(person)


def test_the_sessions_of_a_removed_hub_are_not_called_saved(project, chat, person):
    shutil.rmtree(project.hub)
    assert "Not saved: there is no hub" in person.get("/").text


def test_a_project_whose_hub_was_removed_is_not_offered_as_a_new_one(project, chat, person):
    shutil.rmtree(project.hub)
    assert "Start memory" not in person.get("/workspaces/past/").text


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_write_that_was_killed_halfway_is_undone_first(project, chat, person):
    files = files_of(project.hub)

    def write():
        with writing(project.hub, 20) as writer:
            writer.commit("two", [Change(project.hub / name, b"x = 1\n", None) for name in ("a.toml", "b.toml")])

    for step in itertools.count():
        if not die_at_call(step, write) or (project.hub / "a.toml").exists():
            break
    assert not (project.hub / "b.toml").exists()
    remove_objects(project)
    press_repair(person)
    assert (files_of(project.hub), project.git("status", "--porcelain")) == (files, "")


def test_repairing_a_removed_hub_imports_nothing_unasked(project, chat, person):
    shutil.rmtree(project.hub)
    assert "new, empty hub" in press_repair(person)
    assert (project.files(), ">Repair<" in row(person)) == ([], False)


def test_a_folder_that_came_with_the_repository_is_not_adopted(new_project, person):
    project = new_project(hub=False)
    project.hub.mkdir()
    project.start()
    assert person.post(f"/workspaces/{number()}/repair/").status_code == 409
    assert list(project.hub.iterdir()) == []


def test_a_sound_hub_is_left_alone(project, chat):
    assert "nothing to repair" in command("doctor", "--repair", project.path)
    assert damaged_copies(project.hub) == []


def test_the_doctor_gives_the_command_that_repairs(project, chat, capsys):
    empty_head_commit(project)
    with pytest.raises(CommandError):
        call_command("doctor")
    printed = capsys.readouterr().out.partition("Run: memorydash ")[2].splitlines()[0]
    assert "is repaired" in command(*printed.split())


def test_a_model_cannot_repair(project, chat, monkeypatch):
    empty_head_commit(project)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    with pytest.raises(CommandError, match="Only a person"):
        command("doctor", "--repair", project.path)


def test_after_a_save_the_history_is_not_read_again(project, chat, person, monkeypatch):
    eventually(lambda: stamp(project.hub / ".git/index") == stamp(project.hub / ".git/index"))
    row(person)
    chat.chat(3)
    project.save()
    monkeypatch.setattr(damage, "_fsck", lambda _git: "it was read again")
    assert "read again" not in row(person)
