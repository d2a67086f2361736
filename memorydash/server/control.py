"""Starts and stops the server from another process."""

import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from subprocess import DEVNULL

from django.conf import settings
from django.utils.translation import gettext as _
lazy import psutil

from memorydash.errors import Refusal
from memorydash.programs import SERVE
from memorydash.server.address import PATIENCE, Address, build_on_disk, find_server, is_running, read_address


def stop_running() -> bool:
    """The lock, not an answer, shows that the pid is the server's, so a hung one can be stopped too."""
    if not is_running():
        return False
    if address := read_address() or ((found := find_server()) and found[0]):
        _stop(address)
    return True


def stop_other_build() -> Address | None:
    """Returns the running server if it is this same memorydash. The plugin starts a new one when needed."""
    if not (found := find_server()):
        return None
    if found[1] == build_on_disk():
        return found[0]
    _stop(found[0])
    return None


@contextmanager
def a_server() -> Iterator[Address]:
    """The running server, or one started as the plugin would, for just this long."""
    if found := find_server():
        yield found[0]
        return
    with subprocess.Popen(SERVE, cwd=settings.STATE_DIR, stderr=subprocess.PIPE, text=True) as child:
        try:
            yield _once_started(child, lambda: child.communicate()[1])
        finally:
            child.terminate()


def lasting_server() -> Address:
    """The running server, or one started as the plugin would, which outlives this process."""
    if found := find_server():
        return found[0]
    settings.STATE_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    log = settings.STATE_DIR / "server.log"
    log.touch(mode=0o600)
    with log.open("a") as errors:
        child = subprocess.Popen(
            SERVE,
            cwd=settings.STATE_DIR,
            stdin=DEVNULL,
            stdout=DEVNULL,
            stderr=errors,
            start_new_session=True,
            text=True,
        )
    return _once_started(child, lambda: log.read_text(errors="replace"))


def _once_started(child: subprocess.Popen[str], errors: Callable[[], str]) -> Address:
    while not ((address := read_address()) and address.greet()):
        if child.poll():
            raise Refusal(_("The server cannot start: %s") % errors().strip()[-300:], 503)
        time.sleep(0.02)
    return address


def _stop(address: Address) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(address.pid)
        process.terminate()
        give_up = time.monotonic() + PATIENCE
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > give_up:
                process.kill()
            time.sleep(0.01)
