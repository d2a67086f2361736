"""One `mh ui` process."""

import http.client
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.utils.translation import gettext as _
lazy import psutil

from memorydash.errors import Refusal
from memorydash.hub.git import Git
from memorydash.maps.attention import Attention


@dataclass(frozen=True)
class MapOptions:
    read_only: bool
    budget: int | None
    ports: range
    asked_by: str = field(compare=False)  # the workspace


class Map:
    """We bind the port and choose the token. Left to itself, `mh ui` would hand back a map that the
    user has running, whatever options we asked for."""

    def __init__(self, hub: Path, options: MapOptions, timeout: float) -> None:
        self.hub, self.options = hub, options
        self.token = secrets.token_urlsafe(24)
        self.started = time.time()
        self.attention = Attention()
        self.ready = False
        env = Git(hub, timeout).environment | {"MH_HUB": str(hub), "MH_UI_TOKEN": self.token}
        with _listen(options.ports) as listener:
            self.port: int = listener.getsockname()[1]
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by stop)
            arguments = [
                "ui",
                "--adopt-socket",
                str(listener.fileno()),
                "--budget",
                str(options.budget or "none"),
            ]
            self.process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    "memorydash.hub.mh",
                    *arguments,
                    *["--read-only"] * options.read_only,
                ],
                cwd=settings.STATE_DIR,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=self._errors,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )

    @property
    def name(self) -> str:
        return f"{self.port}-{self.started}"

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    @property
    def megabytes(self) -> int:
        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            return sum(member.memory_info().rss for member in (process, *process.children())) >> 20
        return 0

    def url(self, host: str) -> str:
        return f"http://{host}:{self.port}/?t={self.token}"

    def wait_until_ready(self, timeout: float) -> None:
        """The port already listens, so the first request simply waits for the child."""
        if self.ready:
            return
        try:
            with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=timeout)) as connection:
                connection.request("GET", f"/?t={self.token}")
                response = connection.getresponse()
                response.read()
            self.ready, cause = response.status == 200, f"HTTP {response.status}"
        except TimeoutError:
            cause = _("it did not answer within %s s") % timeout
        except OSError, http.client.HTTPException:
            cause = self._error_output()
        if not self.ready:
            program = os.environ.get("MEMORYDASH_MH_BIN", "mh")
            raise Refusal(_("The map (%(mh)s ui) could not start: %(cause)s") % {"mh": program, "cause": cause}, 503)

    def stop(self) -> None:
        if self.alive:
            with suppress(subprocess.TimeoutExpired):
                self.process.communicate(timeout=2)  # closes its standard input, which ends it
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        with self.process, self._errors:
            pass  # leaving reaps the process and closes the files

    def _error_output(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(1)
        words = b""
        with suppress(ValueError):  # another request has stopped it already
            self._errors.seek(0)
            words = self._errors.read()
        return " ".join(words.decode(errors="replace").split())[-300:] or f"exit {self.process.returncode}"


def _listen(ports: range) -> socket.socket:
    for port in ports:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", port))
    message = _("No port from %(first)s to %(last)s is free for the map. Widen the port range in Settings.")
    raise Refusal(message % {"first": ports[0], "last": ports[-1]}, 503)
