"""The names of a session's file."""

import hashlib
import re
from datetime import datetime

from memoryhub.checkpoint import STAMP_FMT


def session_key(session_id: str, harness: str) -> str:
    return f"{harness}-{hashlib.sha256(session_id.encode()).hexdigest()[:16]}"


def old_plugin_key(session_id: str) -> str:
    """The key under which dsh-memoryhub saved. Many ids share one, so check the file's own id."""
    return "pi-" + re.sub(r"[^\w.-]", "_", session_id).replace("-", "")[:12]


def file_name(key: str, ended: float) -> str:
    """Stamped with the session's end in local time, as mh does, since names decide load order."""
    return f"{datetime.fromtimestamp(ended):{STAMP_FMT}}_{key}.md"


def escape_id(session_id: str) -> str:
    """Safe in a URL, in Markdown and as a folder's name. dsh names its folders the same way."""

    def units(found: re.Match[str]) -> str:
        return "~" + found[0].encode("utf-16-be").hex("~", 2).upper()

    return re.sub(r"^\.\.?\Z|[^A-Za-z0-9._-]", units, session_id)


def unescape_id(escaped: str) -> str:
    def text(found: re.Match[str]) -> str:
        return bytes.fromhex(found[0].replace("~", "")).decode("utf-16-be", "replace")

    return re.sub(r"(?:~[0-9A-F]{4})+", text, escaped)
