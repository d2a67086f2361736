"""Runs `mh ui` behind our gateway, and ends it when standard input closes, as it does when the server dies."""

import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

from memoryhub import cli

from memorydash.hub.ui.gateway import Gateway


def main() -> None:
    threading.Thread(target=_end_with_server, daemon=True).start()
    # The gateway takes the socket that was meant for mh, and mh gets one that only the gateway calls.
    arguments = sys.argv[1:]
    place = arguments.index("--adopt-socket") + 1
    outer, inner = socket.socket(fileno=int(arguments[place])), socket.create_server(("127.0.0.1", 0))
    arguments[place] = str(inner.fileno())
    gateway = Gateway(outer, inner.getsockname()[1], Path(os.environ["MH_HUB"]), os.environ["MH_UI_TOKEN"])
    threading.Thread(target=gateway.serve_forever, daemon=True).start()
    if program := os.environ.get("MEMORYDASH_MH_BIN"):
        try:
            sys.exit(subprocess.call([program, *arguments], stdin=subprocess.DEVNULL, pass_fds=[inner.fileno()]))
        except OSError as error:
            sys.exit(f"MEMORYDASH_MH_BIN={program}: {error.strerror}")
    cli.app(arguments, prog_name="mh")


def _end_with_server() -> None:
    os.read(0, 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main()
