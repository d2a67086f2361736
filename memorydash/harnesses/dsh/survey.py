"""What the headers of a home's logs tell."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from django.utils.translation import gettext as _

from memorydash.dialog.messages import Header
from memorydash.errors import Refusal
from memorydash.harnesses.dsh.homes import list_logs, newest_log, session_folders
from memorydash.harnesses.dsh.log import read_header


def list_forks(home: str) -> dict[str, str]:
    parents = {}
    for folder in session_folders(home):
        with suppress(Refusal, OSError):
            if fork := _as_fork(folder):
                parents[fork.id] = fork.parent
    return parents


def problems(home: str) -> Iterator[tuple[str, str]]:
    with suppress(Refusal, OSError):
        latest = max((log.path for log in list_logs(home)), key=os.path.getmtime, default=None)
        if latest and not read_header(latest).takes_memory:
            problem = _(
                "The harness at %s writes logs older than format v3. Its sessions are saved but given no memory, "
                "since our message would keep them from opening after an upgrade."
            )
            yield problem % home, _("Upgrade DeepSeek Harness to 0.1.5 or later.")


@lru_cache(maxsize=20_000)
def _as_fork(folder: str) -> Header | None:
    """A header never changes. One that is not there yet raises, and so is not remembered."""
    if not (path := newest_log(folder)):
        raise FileNotFoundError(folder)
    header = read_header(path)
    return header if header.parent and not header.subagent else None
