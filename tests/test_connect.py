import json
import shlex
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from memorydash.harnesses.dsh.patch import rows_in
from memorydash.server.connections import refresh_plugins
from memorydash.workspaces.configuration import stored_configuration
from tests.support.harness import Harness
from tests.support.project import run

ODD_HOME = 'it\'s "my" 家 #1'


@pytest.fixture
def home(transactional_db, tmp_path):
    (tmp_path / ODD_HOME).mkdir()
    return tmp_path / ODD_HOME


def command(*args):
    call_command(*args, stdout=(output := StringIO()))
    return output.getvalue()


@pytest.mark.parametrize(
    "original",
    [
        None,
        b"",
        b"[]",
        b"# mine\n[] # empty\n",
        b"\xef\xbb\xbf[]\r\n",
        b"\xef\xbb\xbf- id: a\r\n  disabled: true\r\n",
        b"---\n  - id: a\n    config: {x: !!js process.env.X}  # no newline",
        "- id: a\n  config:\n    text: |\n      说明\n".encode(),
    ],
)
def test_connect_is_repeatable_and_disconnect_restores_every_byte(home, original):
    patch = home / "cordis.patch.yml"
    if original is not None:
        patch.write_bytes(original)
    command("connect", "--dsh-home", home)
    once = patch.read_bytes()
    command("connect", "--dsh-home", home)
    assert patch.read_bytes() == once
    *theirs, ours = rows_in(once, patch)
    assert len(theirs) == len(rows_in(original or b"", patch))
    assert ours["insert"][0]["name"] == (home / "memorydash-plugin/index.mjs").as_uri()
    for _ in range(2):
        command("disconnect", "--dsh-home", home)
    assert {path.name: path.read_bytes() for path in home.iterdir()} == (
        {} if original is None else {patch.name: original}
    )


def test_rows_added_after_ours_stay(home):
    patch = home / "cordis.patch.yml"
    patch.write_text("[]")
    command("connect", "--dsh-home", home)
    patch.write_text(patch.read_text() + "- id: later\n")
    command("disconnect", "--dsh-home", home)
    assert rows_in(patch.read_bytes(), patch) == [{"id": "later"}]


@pytest.mark.parametrize("original", [b"- [", b"a: b\n", b"[{id: a}]\n", "- id: a\n".encode("utf-16")])
def test_a_patch_file_that_cannot_take_a_row_is_left_alone(home, original):
    (home / "cordis.patch.yml").write_bytes(original)
    with pytest.raises(CommandError, match=r"cordis\.patch\.yml"):
        command("connect", "--dsh-home", home)
    assert [path.read_bytes() for path in home.iterdir()] == [original]


def test_the_real_harness_loads_the_plugin_from_an_odd_path(stopped_server, model):
    stopped_server.home = stopped_server.folder / ODD_HOME
    stopped_server.home.mkdir()
    (stopped_server.home / "cordis.patch.yml").write_text("[]")
    stopped_server.command("connect", "--dsh-home", stopped_server.home)
    project = stopped_server.project(f"shop {ODD_HOME}").with_hub()
    project.put("x", ("q", "REMEMBERED"))
    with Harness(project, model) as dsh:
        dsh.say("a", "Hello")
    assert "REMEMBERED" in model.sent("a")


def test_the_skills_mh_command_works_and_imports_nothing_from_the_project(home, project):
    command("connect", "--dsh-home", home)
    (project.path / "typer.py").write_text("raise SystemExit('imported')")
    skill = json.loads((home / "memorydash-plugin/manifest.json").read_text())["skill"]["content"]
    line = next(line for line in skill.splitlines() if line.endswith(" --help"))
    assert "main" in run(*shlex.split(line)[:-1], "list", cwd=project.path)


def test_the_plugin_follows_the_settings_and_mends_itself(home, configure):
    command("connect", "--dsh-home", home)
    plugin = home / "memorydash-plugin"
    original = (plugin / "index.mjs").read_text()
    assert "dsh" in json.loads((plugin / "package.json").read_text())
    (plugin / "index.mjs").write_text("old")
    configure(memory_tab=False)
    refresh_plugins()
    assert (plugin / "index.mjs").read_text() == original
    assert "dsh" not in json.loads((plugin / "package.json").read_text())


def test_the_old_plugins_are_noticed_and_their_options_carried_over(home):
    profile = home / "profiles/web"
    profile.mkdir(parents=True)
    (profile / "package.json").write_text('{"dependencies": {"dsh-memoryhub": "github:x/y"}}')
    (profile / "cordis.patch.yml").write_text(
        "- id: memoryhub\n"
        "  config: {loadBudget: 7000, timeoutMs: 2500, uiBudget: none, uiReadOnly: true, mhBin: /opt/mh}\n"
        "- insert:\n  - {id: x, name: ./dsh-memory-loader.mjs, config: {maxBytes: 9000, maxSourceBytes: lots}}\n"
    )
    output = command("connect", "--dsh-home", home)
    assert output.count("given twice") == 2
    assert all(
        text in output for text in ("--profile web remove dsh-memoryhub", "--carry-over", "MEMORYDASH_MH_BIN=/opt/mh")
    )
    assert stored_configuration().checkpoint_budget == 6000

    assert "not valid: largest_notes_file=lots" in command("connect", "--dsh-home", home, "--carry-over")
    now = stored_configuration()
    assert (now.checkpoint_budget, now.child_timeout, now.map_budget, now.map_read_only) == (7000, 3, None, True)
    assert (now.notes_budget, now.largest_notes_file) == (9000, 65_536)
