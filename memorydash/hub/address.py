"""A remote's address. It is a user's text, so it is never an option or a command, and it may hold a password."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from django.utils.translation import gettext as _

from memorydash.errors import Refusal

LONGEST = 2000
HIDDEN = "***"
HOST = r"(?:\w[\w.-]*|\[[0-9a-fA-F:.]+\])"
URL = re.compile(rf"(?:https?|ssh|git)://(?:[^-@/?#\s][^@/?#\s]*@)?{HOST}(?::\d{{1,5}})?(?:/.*)?|file:///.+")
SCP_STYLE = re.compile(rf"(?:\w[\w.+-]*@)?{HOST}:(?![-:]|//)[^@]+")
# Over HTTP a name alone may be a token, and so may a query.
CREDENTIALS = re.compile(r"(?:https?://|\w+://[^:@]*:|^[^:@/]+:(?!//))(.+)@|https?://[^?]*\?(.+)", re.IGNORECASE)


def checked_address(text: str, folder: Path) -> str:
    """As git should store it. A relative path is taken from the folder."""
    text = text.strip()
    if text.isprintable() and 0 < len(text) <= LONGEST and not text.startswith("-"):
        if URL.fullmatch(text) or SCP_STYLE.fullmatch(text):
            return text
        if ":" not in text.partition("/")[0]:
            return os.path.abspath(folder / os.path.expanduser(text))
    message = _(
        "That is not a git remote's address. Give one like https://host/team/memory.git or git@host:team/memory.git, "
        "or a folder's path. In a password, write @ as %40, / as %2F, ? as %3F and # as %23."
    )
    raise Refusal(message)


def shown_address(address: str) -> str:
    for secret in _secrets(address):
        address = address.replace(f"{secret}@", f"{HIDDEN}@").replace(f"?{secret}", f"?{HIDDEN}")
    return address


def without_password(text: str, address: str) -> str:
    """Git leaves a password out of what it prints, but not one that it took for a part of the host or the path."""
    parts = {part for secret in _secrets(address) for part in (secret, *re.split(r"[:@/?#&=]", secret))}
    for part in sorted(filter(None, {*parts, *map(unquote, parts)}), key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", HIDDEN, text)
    return text


def repository_at(address: str) -> str:
    """The same whether it is reached over SSH or HTTP, and whoever signs in."""
    bare = re.sub(r"^(?:\w+://)?(?:[^/]*@)?", "", address).replace(":", "/")
    return re.sub(r"(?:/?\.git)?/*$", "", bare)


def _secrets(address: str) -> list[str]:
    without_name = re.sub(r"//.*@", "//", address)
    found = filter(None, map(CREDENTIALS.match, (address, without_name)))
    return [match[1] or match[2] for match in found]
