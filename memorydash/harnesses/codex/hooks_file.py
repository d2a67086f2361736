"""Our entries in hooks.json. Codex trusts a hook by its position, so ours go last and then stay where they are."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path

from memorydash.errors import Refusal
from memorydash.harnesses.hooks.json_settings import Settings, commands_in, parse_settings
from memorydash.harnesses.hooks.plugin import as_json

OUR_SCRIPT = "/memorydash-plugin/hook.py"


def our_places(settings: Settings) -> Iterator[tuple[str, int, int]]:
    return ((event, group, place) for event, group, place, command in commands_in(settings) if OUR_SCRIPT in command)


def with_hooks(found: bytes | None, path: Path, handlers: dict[str, dict[str, object]]) -> bytes:
    before = parse_settings(found, path)
    settings, missing = deepcopy(before), dict(handlers)
    for event, group, place in our_places(before):
        if event in missing:
            settings["hooks"][event][group]["hooks"][place] = missing.pop(event)
    for event, handler in missing.items():
        settings.setdefault("hooks", {}).setdefault(event, []).append({"hooks": [handler]})
    return found if found and settings == before else as_json(settings)


def without_hooks(found: bytes | None, path: Path, original: bytes | None) -> bytes | None:
    """`original` is the file as `connect` found it, which comes back if the user has changed nothing since."""
    settings = parse_settings(found, path)
    if not (ours := list(our_places(settings))):
        return found
    events = settings["hooks"]
    for event, group, place in reversed(ours):
        del events[event][group]["hooks"][place]
        if not events[event][group]["hooks"]:
            del events[event][group]
        if not events[event]:
            del events[event]
    with suppress(Refusal):
        if _in_effect(parse_settings(original, path)) == _in_effect(settings):
            return original
    return as_json(settings)


def _in_effect(settings: Settings) -> Settings:
    return settings | {"hooks": {event: groups for event, groups in settings.get("hooks", {}).items() if groups}}
