"""Our table in config.toml. Every other byte stays as the user wrote it.

No comments mark it, since Codex edits this file too, and would put its own tables between them.
"""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from memorydash.errors import Refusal

type Config = dict[str, Any]

# With any tables within it, such as a tool's approval. Comments after its last line belong to what follows.
OUR_TABLE = re.compile(
    rb"(?:\A|\r?\n)[ \t]*\[mcp_servers\.memorydash[].].*(?:(?:\n[ \t\r]*(?:#.*)?)*\n[ \t]*+[^\[#\r\n].*)*\n?"
)


def parse_config(data: bytes | None, path: Path) -> Config:
    try:
        return tomllib.loads((data or b"").decode("utf-8-sig"))
    except ValueError as error:
        details = {"path": path, "cause": error}
        raise Refusal(_("%(path)s is not valid TOML: %(cause)s. Mend it first.") % details, 409) from error


def with_server(found: bytes | None, path: Path, server: dict[str, object]) -> bytes:
    """What the user has added to our table stays."""
    if found and all(_entry(parse_config(found, path)).get(key) == server[key] for key in ("command", "args")):
        return found
    lines = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in server.items())
    text = (without_server(found, path) or b"") + f"\n[mcp_servers.memorydash]\n{lines}".encode()
    with suppress(Refusal):
        if _entry(parse_config(text, path)) == server:
            return text
    message = _(
        "[mcp_servers.memorydash] cannot be added to %s. Remove the server of that name, "
        "and give each other server a table of its own."
    )
    raise Refusal(message % path, 409)


def without_server(found: bytes | None, path: Path) -> bytes | None:
    config = parse_config(found, path)
    if not found or not str(_entry(config).get("command")).endswith("/memorydash-plugin/python"):
        return found
    text = found
    while table := OUR_TABLE.search(text):
        before, after = text[: table.start()], text[table.end() :]
        text = before + (b"\n" if before and after and not before.endswith(b"\n") else b"") + after
    del config["mcp_servers"]["memorydash"]
    with suppress(Refusal):
        if {"mcp_servers": {}} | parse_config(text, path) == config:
            return text
    raise Refusal(_("The server `memorydash` cannot be taken out of %s. Delete it there by hand.") % path, 409)


def table_at(config: Config, *keys: str) -> Config:
    for key in keys:
        config = inner if isinstance(inner := config.get(key), dict) else {}
    return config


def _entry(config: Config) -> Config:
    return table_at(config, "mcp_servers", "memorydash")
