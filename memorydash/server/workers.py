"""The threads that serve requests, in place of waitress's fixed ring of them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.db import connection

WARM = 3


class Workers:
    """A few threads stay, each with its database connection. When all are busy a request gets a thread of
    its own, so a crowd of slow saves holds up nobody and leaves no memory behind."""

    def __init__(self) -> None:
        self._warm = ThreadPoolExecutor(WARM, "warm")
        self._free = threading.Semaphore(WARM)

    def add_task(self, task: Any) -> None:
        if self._free.acquire(blocking=False):
            self._warm.submit(task.service).add_done_callback(lambda _done: self._free.release())
        else:
            threading.Thread(target=_serve_once, args=[task], name="request", daemon=False).start()

    def finish(self) -> None:
        """Wait for the requests that are under way."""
        for thread in threading.enumerate():
            if thread.name == "request":
                thread.join()
        for _worker in range(WARM):
            self._free.acquire()


def _serve_once(task: Any) -> None:
    try:
        task.service()
    finally:
        connection.close()
