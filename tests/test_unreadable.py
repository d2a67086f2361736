"""What may not be read must never count as absent."""

import ctypes
import os
import re
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.core.management import CommandError

import memorydash
from memorydash.errors import Refusal
from memorydash.forgetting.forget import forget, preview_forgetting
from memorydash.hub.repair import repair
from memorydash.hub.swap import Swap
from memorydash.saving.repairing import hub_trouble
from memorydash.workspaces.session import session_by_id
from memorydash.workspaces.workspace import Actor
from tests.support.records import command

CAPABILITIES_VERSION, IGNORING_MODES = 0x20080522, 0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH


@contextmanager
def with_mode(folder, mode):
    """Root heeds the mode too, on this thread."""
    library, header = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(CAPABILITIES_VERSION, 0)
    capabilities, is_root = (ctypes.c_uint32 * 6)(), os.geteuid() == 0

    def switch():
        if is_root:
            assert library.capget(header, capabilities) == 0
            capabilities[0] ^= IGNORING_MODES & capabilities[1]
            assert library.capset(header, capabilities) == 0

    folder.chmod(mode)
    switch()
    try:
        yield
    finally:
        switch()
        folder.chmod(0o755)


@pytest.mark.parametrize("mode", [0o644, 0])
def test_forgetting_stops_at_a_checkpoint_that_it_cannot_read(project, mode):
    project.log().turn("Ask Zorblatt", "I will.")
    project.save()
    path, workspace = project.file(), session_by_id("s1").workspace
    with with_mode(path.parent, mode), pytest.raises(Refusal, match="Permission denied"):
        forget(workspace, Actor.PERSON, "Zorblatt")
    forget(workspace, Actor.PERSON, "Zorblatt")
    assert "Zorblatt" not in project.file().read_text()


def test_forgetting_stops_at_ledgers_that_it_cannot_read(project):
    project.log().turn("Ask Zorblatt", "I will.")
    project.save()
    workspace = session_by_id("s1").workspace
    with with_mode(project.hub / ".git/memorydash/sessions", 0), pytest.raises(Refusal, match="Permission denied"):
        forget(workspace, Actor.PERSON, "Zorblatt")


@pytest.mark.parametrize("mode", [0o644, 0])
@pytest.mark.parametrize("name", ["memory", "memory/deep"])
def test_forgetting_names_a_notes_folder_that_it_cannot_read(project, name, mode):
    project.log().chat(1)
    project.save()
    (folder := project.path / name).mkdir(parents=True)
    (folder / "people.md").write_text("Ask Zorblatt")
    with with_mode(folder, mode):
        limits = preview_forgetting(session_by_id("s1").workspace, Actor.PERSON, "Zorblatt").limits
    assert any(limit.startswith(f"{folder} cannot be read") for limit in limits)


def test_an_unreadable_project_is_not_saved_into_the_one_around_it(project, new_project):
    inner = new_project("shop/inner")
    inner.log().chat(1)
    with with_mode(inner.path, 0):
        inner.request("/hooks/turn-end")
    assert project.files() == []
    assert inner.save()["saved"]
    assert len(inner.files()) == 1


def test_an_unreadable_hub_is_not_offered_for_repair(project):
    project.log().chat(1)
    project.save()
    with with_mode(project.hub, 0):
        workspace = session_by_id("s1").workspace
        assert "cannot be read" in workspace.hub_problem
        assert hub_trouble(workspace) is None


def test_a_half_done_write_that_cannot_be_read_does_not_count_as_done(project, monkeypatch):
    def stop_at_the_second(swap, number, step, real=Swap._apply):
        if number:
            raise KeyboardInterrupt
        real(swap, number, step)

    for number in range(3):
        project.log(f"s{number}").chat(number)
    with monkeypatch.context() as once, pytest.raises(CommandError, match="Stopped"):
        once.setattr(Swap, "_apply", stop_at_the_second)
        command("import", project.path)
    with with_mode(project.hub / ".git/memorydash/swap", 0):
        assert "Permission denied" in project.refused("/hooks/turn-end", "s0")
    assert "Saved: 3." in command("import", project.path)


@pytest.mark.parametrize("mode", [0o644, 0])
def test_repair_drops_no_branch_that_it_cannot_read(project, mode):
    project.git("branch", "side")
    (project.hub / ".git/index").write_text("junk")
    with with_mode(project.hub / ".git/refs/heads", mode), pytest.raises(PermissionError):
        repair(project.hub, 20)
    assert "side" in project.git("branch")


def test_the_code_that_changes_a_hub_does_not_ask_pathlib_what_is_there():
    package = Path(memorydash.__file__).parent
    asks = re.compile(r"(?<!entry)\.(exists|is_file|is_dir|is_symlink)\(\)")
    sources = [path for folder in ("hub", "forgetting") for path in (package / folder).glob("*.py")]
    assert [path.name for path in sources if asks.search(path.read_text())] == []
