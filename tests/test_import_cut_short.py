"""What an import leaves when it is interrupted or fails, and what the next one makes of that."""

import resource
import shutil
import subprocess
from functools import partial

import pytest
from django.core.management import CommandError

from memorydash import models
from memorydash.hub.naming import session_key
from memorydash.models import SaveState
from memorydash.saving import importing
from tests.support.git import before_git
from tests.support.project import pairs
from tests.support.records import command


def press_ctrl_c(*_arguments, **_options):
    raise KeyboardInterrupt


@pytest.fixture
def past(project):
    for number in range(3):
        project.log(f"s{number}").chat(number)
    return project


@pytest.fixture
def uncommitted(past, monkeypatch):
    before_git(monkeypatch, "update-index", press_ctrl_c)
    with pytest.raises(CommandError, match="Stopped"):
        command("import", past.path)
    assert len(past.files()) == 3
    return past


def saved_ids():
    return set(models.Session.objects.filter(state=SaveState.SAVED).values_list("id", flat=True))


def test_a_session_that_was_deleted_before_its_commit_stays_deleted(uncommitted, person):
    uncommitted.file("s1").unlink()
    assert "Saved: 0. Already saved: 2. Deleted earlier, and left so: 1." in command("import", uncommitted.path)
    assert len(uncommitted.files()) == 2
    assert uncommitted.git("status", "--porcelain") == ""
    person.post("/sessions/s1/save/")
    assert uncommitted.turns("s1") == pairs(1)


def test_a_session_that_was_moved_before_its_commit_goes_on_there(uncommitted):
    uncommitted.mh("checkpoint", "other")
    [other] = uncommitted.hub.glob("checkpoints/*other")
    moved = (path := uncommitted.file("s1")).rename(other / path.name)
    assert "Saved: 0. Already saved: 3." in command("import", uncommitted.path)
    assert uncommitted.file("s1") == moved
    assert uncommitted.turns("s1") == pairs(1)


def test_the_next_import_lists_what_was_not_committed(uncommitted):
    command("import", uncommitted.path)
    assert saved_ids() == {"s0", "s1", "s2"}


def test_the_next_import_lists_what_was_committed_and_not_recorded(past, monkeypatch):
    with monkeypatch.context() as once, pytest.raises(CommandError, match="Stopped"):
        once.setattr(importing, "record_outcome", press_ctrl_c)
        command("import", past.path)
    assert "Saved: 0. Already saved: 3." in command("import", past.path)
    assert saved_ids() == {"s0", "s1", "s2"}


def test_a_killed_git_is_named_and_does_not_hold_up_the_next_import(past, monkeypatch):
    def with_tiny_files(real, arguments, **options):
        if "update-index" in arguments:
            options["preexec_fn"] = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (10, 10))
        return real(arguments, **options)

    with monkeypatch.context() as once, pytest.raises(CommandError, match="File size limit exceeded"):
        once.setattr(subprocess, "Popen", partial(with_tiny_files, subprocess.Popen))
        command("import", past.path)
    assert past.files() == []
    assert "Saved: 3." in command("import", past.path)


def test_the_next_import_records_a_session_that_was_listed_as_unsaved(past, monkeypatch):
    past.start("s1")
    with monkeypatch.context() as once, pytest.raises(CommandError, match="Stopped"):
        once.setattr(importing, "record_outcome", press_ctrl_c)
        command("import", past.path)
    command("import", past.path)
    assert "s1" in saved_ids()


def test_an_import_leaves_a_reopened_session_on_top(past):
    command("import", past.path)
    past.start("s0")
    (path := past.file("s0")).write_text(path.read_text() + "\nAdded by hand.\n")
    before = list(models.Session.objects.order_by("id").values_list("active"))
    command("import", past.path)
    assert list(models.Session.objects.order_by("id").values_list("active")) == before


def test_a_deleted_sessions_damaged_ledger_stops_no_other_save(uncommitted):
    uncommitted.file("s1").unlink()
    (ledgers := uncommitted.hub / ".git/memorydash/sessions").mkdir(exist_ok=True)
    (ledgers / f"{session_key('s1', 'dsh')}.json").write_text("{")
    assert uncommitted.save("s2")["saved"]


def test_an_import_from_an_old_copy_of_the_home_leaves_the_record(project, tmp_path):
    log = project.log().chat(1)
    old = shutil.copytree(project.home, tmp_path / "old")
    log.chat(2)
    project.save()
    before = list(models.Session.objects.values())
    command("import", project.path, "--dsh-home", old)
    assert list(models.Session.objects.values()) == before


def test_an_import_leaves_the_record_of_a_save_that_overtook_it(project, monkeypatch):
    def after_a_save(*arguments, real=importing._record):
        log.chat(2)
        project.save()
        newer.extend(models.Session.objects.values())
        real(*arguments)

    log, newer = project.log().chat(1), []
    monkeypatch.setattr(importing, "_record", after_a_save)
    command("import", project.path)
    assert list(models.Session.objects.values()) == newer
