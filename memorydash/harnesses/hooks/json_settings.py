"""Reads a harness's JSON settings. Both harnesses list their hooks in the same shape."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from memorydash.errors import Refusal

type Settings = dict[str, Any]


def parse_settings(data: bytes | None, path: Path) -> Settings:
    try:
        settings = json.loads(data) if data and data.strip() else {}
    except (ValueError, RecursionError) as error:
        details = {"path": path, "cause": str(error)[:200]}
        raise Refusal(_("%(path)s is not valid JSON: %(cause)s. Mend it first.") % details, 409) from error
    events = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(events, dict) or not all(isinstance(groups, list) for groups in events.values()):
        message = _("%s should hold an object, whose `hooks` has a list for each event. Mend it first.")
        raise Refusal(message % path, 409)
    return dict(settings)


def commands_in(settings: Settings) -> Iterator[tuple[str, int, int, str]]:
    """Each hook's command, after its event, the number of its group, and its number in the group."""
    for event, groups in settings.get("hooks", {}).items():
        for number, group in enumerate(groups):
            match group:
                case {"hooks": list(handlers)}:
                    for place, handler in enumerate(handlers):
                        match handler:
                            case {"command": str(command)}:
                                yield event, number, place, command
