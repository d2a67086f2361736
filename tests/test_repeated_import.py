"""An import passes over a session only if reading it would change nothing."""

import os

from memorydash.harnesses.registry import Home
from memorydash.saving.importing import import_sessions
from memorydash.workspaces.workspace import find_workspace
from tests.support.logs import Log
from tests.support.project import pairs
from tests.support.records import command


def test_it_masks_what_was_saved_while_masking_was_off(project, configure):
    configure(mask_secrets=False)
    project.log().turn("password: wKxRtPq4LmVb7", "Noted.")
    command("import", project.path)
    configure(mask_secrets=True)
    command("import", project.path)
    assert project.questions() == ["password: [masked secret]"]


def test_it_mends_a_file_that_lost_its_text_but_not_its_time(project):
    project.log().chat(1)
    command("import", project.path)
    before = project.file().stat()
    project.file().write_bytes(b"")
    os.utime(project.file(), ns=(before.st_atime_ns, before.st_mtime_ns))
    command("import", project.path)
    assert project.turns() == pairs(1)


def test_it_takes_an_edit_that_an_editor_saved_under_an_earlier_name(project):
    project.log().chat(1, 2)
    command("import", project.path)
    file = project.file()
    file.with_name("2020" + file.name[4:]).write_text(file.read_text().replace("a1", "edited"))
    command("import", project.path)
    assert project.turns() == [("q1", "edited"), *pairs(2)]


def test_a_shorter_copy_of_a_log_in_another_home_hides_no_turn(project, tmp_path):
    project.log(clock=1_700_000_000).chat(1, 2)
    Log(tmp_path / "backup", project.path, "s1", clock=1_700_000_000).chat(1)
    homes = [Home.of(path=project.home), Home.of(path=tmp_path / "backup")]
    import_sessions(find_workspace(str(project.path), homes[0]), homes, dry_run=False, progress=lambda *steps: None)
    assert project.turns() == pairs(1, 2)
