"""One Sync at a time for a hub, whichever process runs it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub.leftovers import clear_locks, clearing_locks_if_killed
from memorydash.hub.lock import private_folder
from memorydash.hub.writer import writing
from memorydash.presence import exists


class AlreadySyncing(Refusal):
    def __init__(self) -> None:
        super().__init__(_("This hub is being synced already. Wait for that, or stop it."), 409)


@contextmanager
def syncing(hub: Path, timeout: float) -> Iterator[None]:
    began = private_folder(hub) / "sync-began"
    try:
        with filelock.FileLock(private_folder(hub) / "syncing", timeout=0):
            if exists(began):  # that Sync was killed, and no journal covers the locks of a fetch
                with writing(hub, timeout):
                    clear_locks(hub, ours_since=began.stat().st_mtime)
            began.touch()
            try:
                with clearing_locks_if_killed(hub):
                    yield
            finally:
                began.unlink(missing_ok=True)
    except filelock.Timeout:
        raise AlreadySyncing from None
