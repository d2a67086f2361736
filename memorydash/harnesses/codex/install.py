"""Connects Codex: hooks in hooks.json, the tools in config.toml, and the skill. Trust is the person's to give."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import write_atomically
from memorydash.harnesses.codex.config_file import parse_config, table_at, with_server, without_server
from memorydash.harnesses.codex.hooks_file import OUR_SCRIPT, our_places, with_hooks, without_hooks
from memorydash.harnesses.hooks.json_settings import parse_settings
from memorydash.harnesses.hooks.plugin import EVENTS, Plugin, read_if_there, skill_file
from memorydash.harnesses.protocol import Offer

HOOKS, CONFIG, SKILL = "hooks.json", "config.toml", "skills/memorydash-mh/SKILL.md"
# In our folder, for `disconnect`: hooks.json as it was, and a mark that there was a config.toml.
HOOKS_BEFORE, HAD_CONFIG = "hooks-before.json", "had-config"
GIVE_MEMORY = ("SessionStart", "UserPromptSubmit", "SubagentStart")


def connect(home: str, offer: Offer) -> None:
    # Worked out first, so that a file which cannot take our entries leaves the home untouched.
    plugin, files = _plugin(home), _files(home, offer)
    hooks, config = read_if_there(Path(home, HOOKS)), read_if_there(Path(home, CONFIG))
    theirs = {Path(home, name): files.pop(Path(home, name)) for name in (CONFIG, HOOKS)}
    _require_writable(theirs)
    is_new = not any(our_places(parse_settings(hooks, Path(home, HOOKS))))
    had_config = config is not None and without_server(config, Path(home, CONFIG)) == config
    plugin.write(files)
    if is_new:
        _put(plugin.folder / HOOKS_BEFORE, hooks)
    if had_config:
        _put(plugin.folder / HAD_CONFIG, b"")
    for path, data in theirs.items():
        _put(path, data)


def disconnect(home: str) -> None:
    plugin, hooks_path, config_path = _plugin(home), Path(home, HOOKS), Path(home, CONFIG)
    hooks = without_hooks(read_if_there(hooks_path), hooks_path, read_if_there(plugin.folder / HOOKS_BEFORE))
    config = _config_without_us(home)
    _require_writable({hooks_path: hooks, config_path: config})
    _put(hooks_path, hooks)
    _put(config_path, config)
    _put(Path(home, SKILL), None)
    plugin.remove()


def is_connected(home: str) -> bool:
    hooks = Path(home, HOOKS)
    has_hooks = os.access(hooks, os.R_OK) and OUR_SCRIPT.encode() in hooks.read_bytes()
    return has_hooks and _plugin(home).is_ours()


def is_up_to_date(home: str, offer: Offer) -> bool:
    return _plugin(home).holds(_files(home, offer))


def problems(home: str) -> Iterator[tuple[str, str]]:
    hooks, path = Path(home, HOOKS), Path(home, CONFIG)
    try:
        ours = list(our_places(parse_settings(read_if_there(hooks), hooks)))
        config = parse_config(read_if_there(path), path)
    except Refusal as refusal:
        yield str(refusal), _("Then run `memorydash connect codex`.")
        return
    if table_at(config, "features").get("hooks") is False:
        yield _("%s turns all hooks off, so nothing is given or saved.") % path, _("Remove `hooks = false` from it.")
    if waiting := [event for event, *place in ours if not _is_trusted(config, hooks, event, place)]:
        problem = _("Codex does not run memorydash's hooks until you trust them: %s.") % ", ".join(waiting)
        yield problem, _("Start Codex and review them when it asks, or with /hooks.")


def _is_trusted(config: dict[str, object], hooks: Path, event: str, place: list[int]) -> bool:
    name = re.sub(r"\B([A-Z])", r"_\1", event).lower()
    keys = (f"{file}:{name}:{place[0]}:{place[1]}" for file in (hooks, hooks.parent.resolve() / hooks.name))
    states = (table_at(config, "hooks", "state", key) for key in keys)
    return any("trusted_hash" in state and state.get("enabled", True) for state in states)


def _plugin(home: str) -> Plugin:
    return Plugin("codex", home, Path(home, "memorydash-plugin"))


def _files(home: str, offer: Offer) -> dict[Path, bytes | None]:
    plugin, hooks, config = _plugin(home), Path(home, HOOKS), Path(home, CONFIG)
    handlers = {event: plugin.handler(event) for event in (*EVENTS, "Interrupt")}
    for event in GIVE_MEMORY:
        handlers[event]["additionalContextLimit"] = 0  # or Codex would cut the middle out beyond 10,000 bytes
    server = plugin.relay | {"env_vars": ["MH_HUB"]}
    return plugin.files(offer) | {
        Path(home, SKILL): skill_file(offer.skill) if offer.skill else None,
        hooks: with_hooks(read_if_there(hooks), hooks, handlers),
        config: with_server(read_if_there(config), config, server) if offer.tools else _config_without_us(home),
    }


def _config_without_us(home: str) -> bytes | None:
    found = read_if_there(path := Path(home, CONFIG))
    config = without_server(found, path)
    return config if config or config == found or (_plugin(home).folder / HAD_CONFIG).exists() else None


def _require_writable(files: dict[Path, bytes | None]) -> None:
    """Replacing a file would get past its being read-only."""
    for path, data in files.items():
        if os.path.lexists(path) and data != read_if_there(path):
            is_read_only = path.exists() and not path.stat().st_mode & stat.S_IWUSR
            if is_read_only or not os.access(path.resolve().parent, os.W_OK):
                raise Refusal(_("%s cannot be written. Make it writable, with the folder that it is in.") % path, 409)


def _put(path: Path, data: bytes | None) -> None:
    """A link stays a link, as in a home that is kept among dotfiles."""
    if data is None:
        path.resolve().unlink(missing_ok=True)
    elif data != read_if_there(path):
        write_atomically(path.resolve(), data, mode=0o600)
