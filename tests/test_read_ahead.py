"""A large import has other processes read its logs, and saves just what it would have saved alone."""

import signal
import sys
from contextlib import contextmanager

import psutil
import pytest
from django.core.management import CommandError

from memorydash import parallel
from memorydash.dialog import cleaning
from memorydash.dialog.cleaning import Rules
from memorydash.saving import importing, read_ahead
from tests.support.records import command

SECRET = "wKxRtPq4LmVb7"


@pytest.fixture
def logs(project, monkeypatch):
    monkeypatch.setattr(read_ahead, "WORTH_SHARING", 0)
    monkeypatch.setattr(read_ahead, "CORES", 3)
    logs = [project.log(f"s{number}", clock=1_700_000_000 + 100 * number) for number in range(4)]
    for number, log in enumerate(logs):
        log.turn(f"q{number} password: {SECRET}", "Noted.")
    return logs


@pytest.fixture
def afterwards(monkeypatch):
    """The others finish before the import begins. What is added to this list is called in between."""
    actions = []

    @contextmanager
    def finished_first(*arguments):
        with parallel.in_other_processes(*arguments) as finish:
            finish()
            for action in actions:
                action()
            yield finish

    monkeypatch.setattr(read_ahead, "in_other_processes", finished_first)
    return actions


def saved(project):
    return "".join(path.read_text() for path in sorted(project.hub.glob("checkpoints/*/*.md")))


def assert_all_saved_and_masked(project):
    assert all(f"q{number} password: [masked secret]" in saved(project) for number in range(4))
    assert SECRET not in saved(project)


def test_the_import_cleans_nothing_that_others_have_cleaned(project, logs, afterwards, monkeypatch):
    monkeypatch.setattr(cleaning, "_clean_message", None)
    command("import", project.path)
    assert_all_saved_and_masked(project)


def test_a_turn_that_ends_after_its_log_was_read_ahead_is_saved(project, logs, afterwards):
    afterwards.append(lambda: logs[3].turn("One more", f"It is still {SECRET}."))
    command("import", project.path)
    assert "It is still [masked secret]." in saved(project)


def test_a_dialog_that_was_cleaned_by_other_rules_is_not_used(project, logs, afterwards, monkeypatch):
    monkeypatch.setattr(importing, "rules_of", lambda session: Rules(mask_secrets=False, root=session.checkout))
    command("import", project.path)
    assert_all_saved_and_masked(project)


@pytest.mark.parametrize("program", ["exit(1)", "print('not a pickle')", "import time; time.sleep(600)"])
def test_the_import_does_what_a_broken_process_leaves_undone(project, logs, monkeypatch, program):
    monkeypatch.setattr(parallel, "PYTHON", [sys.executable, "-c", program])
    before = set(psutil.Process().children())
    command("import", project.path)
    assert_all_saved_and_masked(project)
    assert set(psutil.Process().children()) <= before


def test_a_corrupt_log_is_reported_as_without_the_others(project, logs, afterwards):
    broken = project.log("broken", clock=1_700_001_000)
    broken.turn("Lost", "Lost")
    broken.path.write_bytes(broken.path.read_bytes() + b"\xff not a frame\n" * 9)
    with pytest.raises(CommandError, match="cannot be read"):
        command("import", project.path)
    assert_all_saved_and_masked(project)


def test_ctrl_c_ends_the_others_and_says_so(project, logs, monkeypatch):
    monkeypatch.setattr(importing, "dialog_of", lambda session: signal.raise_signal(signal.SIGINT))
    before = set(psutil.Process().children())
    with pytest.raises(CommandError, match="Stopped"):
        command("import", project.path)
    assert set(psutil.Process().children()) <= before
