"""Our marked block in the harness's patch file. Every other byte stays as the user wrote it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _
lazy from ruamel.yaml import YAML  # only `connect` and `doctor` read YAML
lazy from ruamel.yaml.error import YAMLError

from memorydash.errors import Refusal
from memorydash.files import write_atomically

PATCH_FILE = "cordis.patch.yml"
# The notes in brackets tell `disconnect` what else to put back.
BLOCK = re.compile(rb"^# >>> memorydash(?P<notes>[^\n]*)\n.*?^# <<< memorydash\r?(?:\n|\Z)", re.MULTILINE | re.DOTALL)
EMPTY_LIST = re.compile(rb"(?:^|(?<=\xef\xbb\xbf))(?=\[[ \t]*\][ \t]*(?:#.*)?\r?$)", re.MULTILINE)
SET_ASIDE = b"#memorydash# "
NEW_FILE, ADDED_NEWLINE = b" [new file]", b" [newline added]"


def has_block(home: Path) -> bool:
    path = home / PATCH_FILE
    return path.is_file() and BLOCK.search(path.read_bytes()) is not None


def with_block(path: Path, plugin: Path) -> bytes:
    found = path.read_bytes() if path.exists() else None
    original = _without_block(found)
    text, notes = original or b"", b"" if original is not None else NEW_FILE
    before = rows_in(text, path)
    if not before:
        text = EMPTY_LIST.sub(SET_ASIDE, text, count=1)
    if text and not text.endswith(b"\n"):
        text, notes = text + b"\n", ADDED_NEWLINE
    indent = first[1] if (first := re.search(rb"^(?:\xef\xbb\xbf)?( *)-(?!-)", text, re.MULTILINE)) else b""
    row = {"insert": [{"id": "memorydash", "name": plugin.as_uri()}]}
    lines = indent + b"- " + json.dumps(row).encode() + b"\n"
    if found and (block := BLOCK.search(found)) and lines in block[0].replace(b"\r", b""):
        return found
    text += b"# >>> memorydash" + notes + b"\n" + lines + b"# <<< memorydash\n"
    try:
        appended = len(rows_in(text, path)) == len(before) + 1
    except Refusal:
        appended = False
    if not appended:
        message = _("A row cannot be added to %s. Save it as UTF-8, with each row on its own line after “- ”.")
        raise Refusal(message % path, 409)
    return text


def remove_block(home: Path) -> None:
    if has_block(home):
        path = (home / PATCH_FILE).resolve()
        original = _without_block(path.read_bytes())
        if original is None:
            path.unlink()
        else:
            write_atomically(path, original)


def rows_in(text: bytes, path: Path) -> list[Any]:
    try:
        rows = YAML().load(text)
    except YAMLError as error:
        details = {"path": path, "cause": " ".join(str(error).split())[:200]}
        raise Refusal(_("%(path)s is not valid YAML: %(cause)s. Mend it first.") % details, 409) from error
    if not isinstance(rows, list | None):
        raise Refusal(_("%s should hold a list of rows. Mend it first.") % path, 409)
    return rows or []


def plugin_rows(rows: list[Any]) -> Iterator[dict[str, Any]]:
    """Each row, and each row that one inserts."""
    for row in rows:
        if isinstance(row, dict):
            yield row
            if isinstance(row.get("insert"), list):
                yield from plugin_rows(row["insert"])


def _without_block(text: bytes | None) -> bytes | None:
    if text is None or not (block := BLOCK.search(text)):
        return text
    before, after = text[: block.start()], text[block.end() :]
    if ADDED_NEWLINE in block["notes"] and not after:
        before = before.removesuffix(b"\n")
    if NEW_FILE in block["notes"] and not (before + after):
        return None
    if re.search(rb"^ *-(?!-)", before + after, re.MULTILINE):
        return before + after  # the user has added rows since, so the empty list stays set aside
    return (before + after).replace(SET_ASIDE, b"", 1)
