"""Runs `mh ui` for the pool, and ends it when standard input closes, as it does when the server dies."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from memoryhub import cli, server

from memorydash.hub.lock import hub_lock

LOCK_PATIENCE = 60


def main() -> None:
    threading.Thread(target=_end_with_server, daemon=True).start()
    if program := os.environ.get("MEMORYDASH_MH_BIN"):
        try:
            sys.exit(subprocess.call([program, *sys.argv[1:]], stdin=subprocess.DEVNULL, close_fds=False))
        except OSError as error:
            sys.exit(f"MEMORYDASH_MH_BIN={program}: {error.strerror}")
    _take_turns_with_saves()
    cli.app(prog_name="mh")


def _end_with_server() -> None:
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


def _take_turns_with_saves() -> None:
    """mh takes no lock, so an edit in the map and a save could each undo the other."""
    dispatch = server.dispatch

    def locked(hub: Path, method: str, *args: Any) -> Any:
        if method == "GET":
            return dispatch(hub, method, *args)
        with hub_lock(hub, LOCK_PATIENCE):
            return dispatch(hub, method, *args)

    server.dispatch = locked  # type: ignore[assignment]


if __name__ == "__main__":
    main()
