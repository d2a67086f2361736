"""Connects Claude Code. It loads a plugin from its skills folder by itself, so no file of the user's is edited."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.harnesses.hooks.json_settings import commands_in, parse_settings
from memorydash.harnesses.hooks.plugin import EVENTS, Plugin, as_json, read_if_there, skill_file
from memorydash.harnesses.protocol import Offer, Rival

TOOLS = "mcp__plugin_memorydash_memory"


def connect(home: str, offer: Offer) -> None:
    _plugin(home).write(_files(home, offer))


def disconnect(home: str) -> None:
    _plugin(home).remove()


def is_connected(home: str) -> bool:
    return _plugin(home).folder.is_dir() and _plugin(home).is_ours()


def is_up_to_date(home: str, offer: Offer) -> bool:
    return _plugin(home).holds(_files(home, offer))


def problems(home: str) -> Iterator[tuple[str, str]]:
    path = Path(home, "settings.json")
    try:
        settings = parse_settings(read_if_there(path), path)
    except Refusal as refusal:
        yield str(refusal), _("Until then Claude Code ignores that file.")
        return
    if settings.get("disableAllHooks"):
        yield _("%s turns all hooks off, so nothing is given or saved.") % path, _("Remove `disableAllHooks` from it.")
    match settings:
        case {"enabledPlugins": {"memorydash@skills-dir": False}}:
            yield _("%s turns the memorydash plugin off.") % path, _("Turn it on with /plugin in Claude Code.")


def rivals(home: str) -> Iterator[Rival]:
    return _hooks_of_mh(Path(home, "settings.json"))


def rivals_in_project(project: str) -> Iterator[Rival]:
    for name in ("settings.json", "settings.local.json"):
        yield from _hooks_of_mh(Path(project, ".claude", name))


def _hooks_of_mh(path: Path) -> Iterator[Rival]:
    with suppress(Refusal, OSError):
        commands = (command for *_place, command in commands_in(parse_settings(read_if_there(path), path)))
        if any(" mh hook " in f" {command}".replace("/", " ") for command in commands):
            removal = _(
                "It would also save sessions again, without masking or your deletions. Run `mh hook install --remove` "
                "in the project, with `--user` for your own settings, or delete the `mh hook` entries from that file."
            )
            yield Rival("mh hook", path, removal, {}, {})


def _plugin(home: str) -> Plugin:
    return Plugin("claude", home, Path(home, "skills/memorydash"))


def _files(home: str, offer: Offer) -> dict[Path, bytes | None]:
    plugin = _plugin(home)
    hooks: dict[str, object] = {event: [{"hooks": [plugin.handler(event)]}] for event in (*EVENTS, "StopFailure")}
    hooks["PreToolUse"] = [{"matcher": f"{TOOLS}__.*", "hooks": [plugin.handler("PreToolUse")]}]
    about = {"name": "memorydash", "version": version("memorydash"), "description": "The project's memory."}
    return plugin.files(offer) | {
        plugin.folder / ".claude-plugin/plugin.json": as_json(about),
        plugin.folder / "hooks/hooks.json": as_json({"hooks": hooks}),
        plugin.folder / ".mcp.json": as_json({"mcpServers": {"memory": plugin.relay}}) if offer.tools else None,
        plugin.folder / "skills/mh/SKILL.md": skill_file(offer.skill) if offer.skill else None,
    }
