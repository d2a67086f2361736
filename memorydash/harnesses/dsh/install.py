"""Puts the plugin into a harness home, with all that it needs to know while no server runs."""

import json
import shlex
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from django.conf import settings

from memorydash.files import write_atomically
from memorydash.harnesses.dsh.patch import PATCH_FILE, remove_block, with_block
from memorydash.harnesses.dsh.tools import TOOLS
from memorydash.models import Configuration

HERE = Path(__file__).parent
FOLDER = "memorydash-plugin"
# -P keeps the working directory, and so the project's own modules, off the import path.
PYTHON = [sys.executable, "-P", "-m"]
SERVE = [*PYTHON, "memorydash", "serve", "--background"]
SKILL_DESCRIPTION = (
    "The project's memory of earlier sessions: when to search or load it, how to save or summarise "
    "this session, and checkpoints. 项目记忆：回忆、保存、总结、检查点。"
)


def install(home: Path, configuration: Configuration) -> None:
    path = (home / PATCH_FILE).resolve()
    # Worked out first, so that a patch file which cannot take the row leaves the home untouched.
    patched = with_block(path, home / FOLDER / "index.mjs")
    refresh(home, configuration)
    write_atomically(path, patched)


def uninstall(home: Path) -> None:
    remove_block(home)
    if (home / FOLDER).exists():
        shutil.rmtree(home / FOLDER)


def is_ours(home: Path) -> bool:
    """False if the plugin there was connected from another state folder."""
    try:
        return bool(json.loads((home / FOLDER / "manifest.json").read_bytes())["state"] == str(settings.STATE_DIR))
    except (OSError, ValueError, KeyError):
        return True


def refresh(home: Path, configuration: Configuration) -> None:
    (home / FOLDER).mkdir(parents=True, exist_ok=True)
    for name, data in outdated_files(home, configuration).items():
        write_atomically(home / FOLDER / name, data)


def outdated_files(home: Path, configuration: Configuration) -> dict[str, bytes]:
    files = {path.name: path.read_bytes() for path in (HERE / "plugin").iterdir()}
    files["package.json"] = _json(_package(configuration))
    files["manifest.json"] = _json(_manifest(home, configuration))
    installed = {path.name: path.read_bytes() for path in (home / FOLDER).glob("*.*")}
    return {name: data for name, data in files.items() if installed.get(name) != data}


def _package(configuration: Configuration) -> dict[str, object]:
    browser_half = {"dsh": {"client": {"platform": "web"}}} if configuration.memory_tab else {}
    exports = {".": "./index.mjs", "./client": "./client.js"}
    # Without a version, dsh 0.1.5 fails every request to the model.
    package = {"name": "memorydash", "version": version("memorydash"), "private": True, "type": "module"}
    return {**package, "exports": exports, **browser_half}


def _manifest(home: Path, configuration: Configuration) -> dict[str, object]:
    text = (HERE / "skill.md").read_text(encoding="utf-8").replace("{mh}", shlex.join([*PYTHON, "memoryhub"]))
    skill = {"name": "mh", "description": SKILL_DESCRIPTION, "content": text}
    return {
        "home": str(home),
        "state": str(settings.STATE_DIR),
        "serve": SERVE,
        "tools": [tool.definition() for tool in TOOLS.values()] if configuration.register_tools else [],
        "skill": skill if configuration.register_skill else None,
        "tab": configuration.memory_tab,
    }


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1).encode()
