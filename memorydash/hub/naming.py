"""The names of a session's file."""

import hashlib
import re
from datetime import datetime

from memoryhub import checkpoint as mh

MILLISECONDS = re.compile(r"^\d{5}_")
MH_KEYS = {"dsh": r"pi-.*", "claude": r"[0-9a-f]{8}", "codex": r"cx-.*"}


def session_key(session_id: str, harness: str) -> str:
    return f"{harness}-{hashlib.sha256(session_id.encode()).hexdigest()[:16]}"


def mh_key(session_id: str, harness: str) -> str:
    """The key under which mh saves, by itself or for dsh's old plugin. Ids may share one, so check the file's own."""
    name = re.sub(r"[^\w.-]", "_", session_id)
    if harness == "claude":
        return name.partition("-")[0][:8]
    return ("cx-" if harness == "codex" else "pi-") + name.replace("-", "")[:12]


def file_name(key: str, ended: float) -> str:
    """Names decide load order. mh's stamp is the end in local time, to the minute; the milliseconds follow it."""
    moment = datetime.fromtimestamp(ended)
    return f"{moment:{mh.STAMP_FMT}}_{moment.second * 1000 + moment.microsecond // 1000:05}_{key}.md"


def key_of(file: str) -> str:
    """What a file is known by through every rename. Empty for a name with no stamp."""
    return MILLISECONDS.sub("", mh.session_key(file) or "")


def slug_of(name: str) -> str:
    """As in a checkpoint's name. It must have a letter or a digit."""
    return mh.slugify(name)


def is_our_key(key: str) -> bool:
    return re.fullmatch(r"[a-z]+-[0-9a-f]{16}", key) is not None


def harness_of(key: str) -> str:
    """For a key of ours or of mh's. Empty for any other."""
    if is_our_key(key):
        return key.partition("-")[0]
    return next((harness for harness, shape in MH_KEYS.items() if re.fullmatch(shape, key)), "")


def escape_id(session_id: str) -> str:
    """Safe in a URL, in Markdown and as a folder's name. dsh names its folders the same way."""

    def units(found: re.Match[str]) -> str:
        return "~" + found[0].encode("utf-16-be").hex("~", 2).upper()

    return re.sub(r"^\.\.?\Z|[^A-Za-z0-9._-]", units, session_id)


def unescape_id(escaped: str) -> str:
    def text(found: re.Match[str]) -> str:
        return bytes.fromhex(found[0].replace("~", "")).decode("utf-16-be", "replace")

    return re.sub(r"(?:~[0-9A-F]{4})+", text, escaped)
