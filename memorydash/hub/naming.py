"""The names of a session's file."""

import hashlib
import re
from datetime import datetime

from memoryhub.checkpoint import STAMP_FMT


def session_key(session_id: str) -> str:
    return "dsh-" + hashlib.sha256(session_id.encode()).hexdigest()[:16]


def old_plugin_key(session_id: str) -> str:
    """The key under which dsh-memoryhub saved. Many ids share one, so check the file's own id."""
    return "pi-" + re.sub(r"[^\w.-]", "_", session_id).replace("-", "")[:12]


def file_name(key: str, ended: float) -> str:
    """Stamped with the session's end in local time, as mh does, since names decide load order."""
    return f"{datetime.fromtimestamp(ended):{STAMP_FMT}}_{key}.md"
