"""Finds the two plugins that memorydash replaces, and their options."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.harnesses.dsh.patch import PATCH_FILE, plugin_rows, rows_in
from memorydash.harnesses.protocol import Rival

ROW_IDS = {"dsh-memoryhub": "memoryhub", "dsh-memory-loader": "memory-loader"}
SETTING_FOR = {
    "autoLoad": "load_at_start",
    "loadBudget": "checkpoint_budget",
    "maxBytes": "notes_budget",
    "maxSourceBytes": "largest_notes_file",
    "noHubHint": "no_hub_hint",
    "contextWindowTokens": "fallback_window",
    "registerTools": "register_tools",
    "registerSkill": "register_skill",
    "uiTab": "memory_tab",
    "uiReadOnly": "map_read_only",
    "uiBudget": "map_budget",
    "timeoutMs": "child_timeout",
}


def find_old_plugins(home: str) -> Iterator[Rival]:
    for folder in (Path(home), *sorted(Path(home).glob("profiles/*/"))):
        patch, package = folder / PATCH_FILE, folder / "package.json"
        rows = []
        with suppress(FileNotFoundError, Refusal):
            rows = list(plugin_rows(rows_in(patch.read_bytes(), patch)))
        for name, row_id in ROW_IDS.items():
            own = [row for row in rows if name in str(row.get("name")) or row.get("id") in (name, row_id)]
            bundled = package.is_file() and f'"{name}"'.encode() in package.read_bytes()
            if not (own or bundled) or any(row.get("disabled") is True for row in own):
                continue
            if bundled:
                removal = _("Remove it with: %s") % f"dsh plugin --profile {folder.name} remove {name}"
            else:
                removal = _("Remove its row from %s.") % patch
            configs = (row["config"] for row in own if isinstance(row.get("config"), dict))
            options = {option: value for config in configs for option, value in config.items()}
            yield Rival(name, folder, removal, options, _as_settings(options))


def _as_settings(options: dict[str, object]) -> dict[str, object]:
    values = {SETTING_FOR[name]: value for name, value in options.items() if name in SETTING_FOR}
    if "checkpoint_budget" in values:  # it was a budget for whole sessions
        values["recent_sessions"] = "whole"
    if values.get("map_budget") == "none":
        values["map_budget"] = None
    if isinstance(milliseconds := values.get("child_timeout"), int):
        values["child_timeout"] = -(-milliseconds // 1000)
    return values
