"""Serves on loopback until told to stop. One server per state folder."""

import atexit
import gc
import os
import signal
import socket
import sqlite3
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import filelock
from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from waitress.server import create_server

from memorydash.errors import Refusal
from memorydash.hub.packing import keep_packed
from memorydash.maps.pool import pool
from memorydash.programs import PYTHON
from memorydash.server.access import links
from memorydash.server.address import Address, address_file, build_on_disk, server_lock, write_address
from memorydash.server.control import stop_other_build
from memorydash.server.database import is_damaged
from memorydash.server.heap import return_free_memory, share_one_heap
from memorydash.server.housekeeping import keep_house
from memorydash.server.process import this_server
from memorydash.server.state import restart_to_rebuild, secret_key
from memorydash.server.workers import Workers

USUAL_PORT = 8765


class Application(WSGIHandler):
    def get_response(self, request: HttpRequest) -> HttpResponseBase:
        response = self._checked_response(request)
        # Without a length, waitress would close the plugin's connection.
        if isinstance(response, JsonResponse) and request.META.get("HTTP_CONNECTION") == "keep-alive":
            response["Content-Length"] = len(response.content)
        elif request.resolver_match:  # a page, which may have needed megabytes
            return_free_memory()
        return response

    def _checked_response(self, request: HttpRequest) -> HttpResponseBase:
        """Looks at the database after any error from it, whichever part of the request met or swallowed that."""
        response = super().get_response(request)
        with suppress(sqlite3.Error):  # such as a lock, which the response has reported
            if connection.errors_occurred and is_damaged():
                message = str(restart_to_rebuild())
                if response.status_code >= 500 and "Authorization" in request.headers:
                    return JsonResponse({"error": message}, status=503)
                if response.status_code >= 500:
                    return HttpResponse(message, "text/plain; charset=utf-8", status=503, headers={"Refresh": "3"})
        return response


def serve(port: int | None, *, idle_exit: float | None, ready: Callable[[str], None]) -> None:
    """Calls `ready` with a sign-in link: this server's, or that of the one which is already running."""
    lock = server_lock()
    if other := _take_over(lock):
        ready(other.call("/hooks/link", {})["url"])
        return

    settings.SECRET_KEY = secret_key()
    listener = _listen(port)
    port = listener.getsockname()[1]
    this_server.build = build_on_disk()
    this_server.address = replace(this_server.address, url=f"http://127.0.0.1:{port}")
    workers = Workers()
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    options: dict[str, Any] = {
        "max_request_body_size": 4 * limit,
        "connection_limit": 400,
        "channel_timeout": 3600,  # seconds; the plugin keeps its connection while the person thinks
        "asyncore_use_poll": True,
    }
    # With waitress's own threads, 4 make a session's start wait for saves, and 40 take the server past 150 MB.
    server = create_server(Application(), sockets=[listener], _dispatcher=workers, **options)  # type: ignore[arg-type]
    gc.freeze()
    share_one_heap()
    _end_on_signal()
    threading.Thread(target=server.run, name="waitress", daemon=True).start()
    write_address(this_server.address)
    chores = threading.Thread(target=keep_house, args=[idle_exit], name="housekeeping", daemon=True)
    chores.start()
    packer = threading.Thread(target=keep_packed, args=[this_server.ending], name="packing", daemon=True)
    packer.start()
    ready(links.issue())

    this_server.ending.wait()
    address_file().unlink(missing_ok=True)
    server.accepting = False  # type: ignore[union-attr]
    workers.finish()
    packer.join()
    pool.stop()
    if this_server.restart:
        how = ["--background"] if idle_exit else ["--no-browser"]
        os.execv(sys.executable, [*PYTHON, "memorydash", "serve", f"--port={port}", *how])
    atexit.register(_leave_at_once)


def _leave_at_once() -> None:
    """The last steps of Python's own ending would abort the process if a thread were inside a Rust library."""
    with suppress(DatabaseError), connection.cursor() as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")  # so that the database's main file is whole
    os._exit(0)


def _end_on_signal() -> None:
    """A signal that reaches another thread does not wake the main one, where Python runs handlers.
    Whichever thread gets it does write to the wakeup pipe."""
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: None)

    def wait() -> None:
        os.read(signals, 1)
        this_server.end()

    threading.Thread(target=wait, name="signals", daemon=True).start()


def _take_over(lock: filelock.BaseFileLock) -> Address | None:
    """None once the lock is ours; otherwise the server that has it."""
    while True:
        with suppress(filelock.Timeout):
            lock.acquire()
            address_file().unlink(missing_ok=True)
            return None
        if address := stop_other_build():
            return address


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port), backlog=256)
    except OSError as error:
        if port is None:
            return _listen(0)
        raise Refusal(f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Try --port 0.", 409) from error
