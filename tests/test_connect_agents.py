"""What `connect` and `disconnect` do to Claude Code's and Codex's files."""

import json
import subprocess
import tomllib

import pytest
from django.core.management import CommandError

from memorydash import checks
from memorydash.server.connections import connected_homes, refresh_plugins
from memorydash.server.process import this_server
from tests.test_connect import command

MINE = {"hooks": [{"type": "command", "command": "say 完成"}]}
THEIR_HOOKS = json.dumps({"hooks": {"Stop": [MINE], "PreCompact": []}}, indent="\t").encode()


@pytest.fixture
def codex(transactional_db, own_home):
    (own_home / ".codex").mkdir()
    return own_home / ".codex"


@pytest.fixture
def claude(transactional_db, own_home):
    (own_home / ".claude").mkdir()
    return own_home / ".claude"


def contents(folder):
    return {
        str(path.relative_to(folder)): (path.lstat().st_mode, path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }


def findings():
    return [f"{finding.msg} {finding.hint}" for finding in checks.registry.run_checks(tags=["harness"]) if finding.hint]


def connected():
    return sorted(home.harness.name for home in connected_homes())


@pytest.mark.parametrize(
    ("hooks", "config"),
    [
        (None, None),
        (b"", b""),
        (b"{}", b"# only a comment"),
        (THEIR_HOOKS, b'model = "x"\r\n\r\n[mcp_servers.mine] # mine\r\ncommand = "y"\r\n'),
        (b'\xef\xbb\xbf{"hooks":{}}\r\n', "a = '''\n[mcp_servers.memory]\n说明'''\n\n\n".encode()),
    ],
)
def test_disconnect_restores_every_byte(own_home, codex, claude, hooks, config):
    for path, data in (
        (codex / "hooks.json", hooks),
        (codex / "config.toml", config),
        (claude / "settings.json", hooks),
    ):
        if data is not None:
            path.write_bytes(data)
    before = contents(own_home)
    command("connect")
    once = contents(own_home)
    command("connect")
    assert (connected(), contents(own_home)) == (["claude", "codex"], once)
    assert this_server.address.token not in str(once)
    for _ in range(2):
        command("disconnect")
        assert contents(own_home) == before


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_home_that_connect_made_is_taken_away_again(transactional_db, own_home, name):
    before = contents(own_home)
    command("connect", name)
    assert connected() == [name]
    command("disconnect", name)
    assert contents(own_home) == before


def test_later_changes_survive_disconnect(codex):
    (codex / "hooks.json").write_bytes(THEIR_HOOKS)
    (codex / "config.toml").write_text('model = "x"')
    command("connect", "codex")
    hooks = json.loads((codex / "hooks.json").read_text())
    assert hooks["hooks"]["Stop"][0] == MINE  # where Codex has trusted it
    hooks["hooks"]["SessionStart"][0]["hooks"] += MINE["hooks"]
    (codex / "hooks.json").write_text(json.dumps(hooks))
    later = '\n# about mine\n[mcp_servers.mine]\ncommand = "y"\n'
    with (codex / "config.toml").open("a") as config:
        config.write(f'enabled = true\n\n[mcp_servers.memorydash.tools.mh_save]\napproval_mode = "prompt"\n{later}')
    (codex / "skills/mine").mkdir()
    refresh_plugins()
    assert "approval_mode" in (codex / "config.toml").read_text()
    command("disconnect", "codex")
    assert json.loads((codex / "hooks.json").read_text()) == {"hooks": {"Stop": [MINE], "SessionStart": [MINE]}}
    assert (codex / "config.toml").read_text() == f'model = "x"\n{later}'
    assert [path.name for path in (codex / "skills").iterdir()] == ["mine"]


def test_files_kept_among_dotfiles_stay_links(codex, tmp_path):
    for name in ("hooks.json", "config.toml"):
        (tmp_path / name).write_text("")
        (codex / name).symlink_to(tmp_path / name)
    command("connect", "codex")
    assert all("memorydash" in (tmp_path / name).read_text() for name in ("hooks.json", "config.toml"))
    command("disconnect", "codex")
    assert [(path.is_symlink(), path.read_text()) for path in codex.iterdir()] == [(True, "")] * 2


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("hooks.json", b'{"hooks": '),
        ("hooks.json", b"[]"),
        ("hooks.json", b'{"hooks": {"Stop": {}}}'),
        ("config.toml", b"model = "),
        ("config.toml", b"\xff"),
        ("config.toml", b"mcp_servers = {mine = {command = 'y'}}"),
        ("config.toml", b"[mcp_servers.memorydash]\ncommand = 'mine'"),
    ],
)
def test_a_file_that_cannot_take_our_entries_is_left_alone(codex, claude, name, data):
    (codex / name).write_bytes(data)
    with pytest.raises(CommandError, match=str(codex / name)):
        command("connect")
    assert [path.read_bytes() for path in codex.iterdir()] == [data]
    assert connected() == ["claude"]


def test_a_file_damaged_after_connect_is_named_by_doctor(codex):
    command("connect", "codex")
    (codex / "config.toml").write_text("model = ")
    assert [text for text in findings() if f"{codex / 'config.toml'} is not valid TOML" in text]


@pytest.mark.parametrize(
    ("text", "said"), [("{", "is not valid JSON"), ('{"disableAllHooks": true}', "turns all hooks off")]
)
def test_claude_settings_that_are_trouble_are_named(claude, text, said):
    (claude / "settings.json").write_text(text)
    assert f"{claude / 'settings.json'} {said}" in command("connect", "claude")
    assert said in "".join(findings())


@pytest.mark.parametrize("level", [[], ["--user"]])
def test_doctor_finds_mhs_own_hooks(claude, project, configure, level):
    configure(project)
    command("connect", "claude")
    project.mh("hook", "install", *level)
    assert [text for text in findings() if "without masking" in text]
    project.mh("hook", "install", "--remove", *level)
    assert not findings()


def test_the_plugins_follow_the_settings_without_touching_codexs_hooks(codex, claude, configure):
    command("connect")
    hooks = (codex / "hooks.json").read_bytes()
    assert "memorydash" in tomllib.loads((codex / "config.toml").read_text())["mcp_servers"]
    configure(register_tools=False, register_skill=False)
    refresh_plugins()
    names = {path.name for home in (codex, claude) for path in home.rglob("*")}
    assert names.isdisjoint({"config.toml", ".mcp.json", "SKILL.md"})
    assert (codex / "hooks.json").read_bytes() == hooks


def test_dsh_home_means_dsh_alone(codex, tmp_path):
    command("connect", "--dsh-home", tmp_path / "dsh")
    assert connected() == ["dsh"]
    with pytest.raises(CommandError, match="CODEX_HOME"):
        command("connect", "codex", "--dsh-home", tmp_path / "dsh")


def test_serve_connects_only_dsh(codex, tmp_path, monkeypatch):
    monkeypatch.setattr("memorydash.management.commands.serve.serve", lambda *_, **__: None)
    (tmp_path / "dsh").mkdir()
    assert "Found Codex" in command("serve", "--connect")
    assert connected() == ["dsh"]


def test_homes_buttons_change_only_a_listed_harness(codex, person, tmp_path):
    assert "Connect Codex" in person.get("/harnesses/").text
    person.post("/harnesses/connect/", {"harness": "codex", "home": tmp_path / "elsewhere"})
    person.post("/harnesses/connect/", {"harness": "codex", "home": codex})
    assert [home.path for home in connected_homes()] == [str(codex)]
    assert "Disconnect Codex" in person.get("/harnesses/").text
    person.post("/harnesses/disconnect/", {"harness": "codex", "home": codex})
    assert not list(codex.iterdir())


@pytest.mark.parametrize("later", [b"", b"\n[mine]\nb = 2\n"])
@pytest.mark.parametrize(("old", "new"), [(b"\n", b"\r\n"), (b"\n[", b"\n  [")])
def test_our_table_is_taken_out_of_a_config_that_an_editor_has_reformatted(codex, old, new, later):
    (config := codex / "config.toml").write_bytes(b"a = 1\n")
    command("connect", "codex")
    config.write_bytes((config.read_bytes() + later).replace(old, new))
    command("disconnect", "codex")
    assert config.read_bytes() == (b"a = 1\n" + later).replace(old, new)


@pytest.fixture
def their_skill(claude):
    (claude / "skills/memorydash").mkdir(parents=True)
    (claude / "skills/memorydash/SKILL.md").write_text("How I use it")
    return contents(claude)


def test_connect_refuses_the_users_own_skill_of_our_name(claude, their_skill):
    with pytest.raises(CommandError, match="skills/memorydash"):
        command("connect", "claude")
    assert contents(claude) == their_skill


def test_the_users_own_skill_of_our_name_is_not_taken_for_our_plugin(claude, their_skill):
    refresh_plugins()
    command("disconnect", "claude")
    assert (connected(), contents(claude)) == ([], their_skill)


def test_a_plugin_folder_that_was_moved_among_dotfiles_is_disconnected(claude, tmp_path):
    command("connect", "claude")
    (claude / "skills/memorydash").symlink_to((claude / "skills/memorydash").rename(tmp_path / "kept"))
    command("disconnect", "claude")
    assert (contents(claude), (tmp_path / "kept").exists()) == ({}, False)


def test_a_home_with_quotes_in_its_path_gets_commands_that_run(transactional_db, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(home := tmp_path / 'Jo\'s "$home" 说明'))
    command("connect", "codex")
    hook = json.loads((home / "hooks.json").read_bytes())["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert "memorydash doctor" in subprocess.run(["sh", "-c", hook], input="{}", capture_output=True, text=True).stderr
    command("disconnect", "codex")
    assert not home.exists()


@pytest.mark.parametrize("name", ["hooks.json", "config.toml"])
@pytest.mark.parametrize("is_link", [False, True])
def test_a_settings_file_that_cannot_be_written_leaves_the_home_as_it_was(codex, tmp_path, name, is_link):
    (codex / name).symlink_to(tmp_path / "unmounted" / name) if is_link else (codex / name).touch(0o444)
    before = contents(codex)
    with pytest.raises(CommandError, match=str(codex / name)):
        command("connect", "codex")
    assert contents(codex) == before
