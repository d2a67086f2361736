"""Hands work to other processes, which is quicker and leaves the server its time and its memory.

A job that fails only stops sending results. The caller must notice what is missing.
"""

import gc
import logging
import os
import pickle
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

import django
from django.conf import settings

from memorydash import settings as our_settings
from memorydash.programs import PYTHON

CORES = min(os.process_cpu_count() or 1, 4)  # more would only wait for the one that writes
PIPE_SIZE = 1024**2  # a busy caller empties the pipe only every few milliseconds

logger = logging.getLogger(__name__)

type Send[Result] = Callable[[Result], object]
type Job[Result] = Callable[[Send[Result]], None]  # it is pickled, so a `partial` of a module's function


@contextmanager
def in_other_processes[Result](
    jobs: Sequence[Job[Result]], take: Send[Result] = id, *, with_django: bool = False
) -> Iterator[Callable[[], None]]:
    """Starts a process for each job, and yields a function that waits for them. Leaving the block ends them.

    `take` is given what they send, on another thread. Only `with_django` do they have settings, the database,
    translations and our log, which makes them slower to start."""
    values = {name: getattr(settings, name) for name in dir(our_settings) if with_django and name.isupper()}
    running: dict[Popen[bytes], threading.Thread] = {}

    def follow(process: Popen[bytes], job: Job[Result]) -> None:
        for result in _results(process, values, job):
            take(result)

    def finish() -> None:
        for process, thread in running.items():
            thread.join()
            _log_failure(process)

    try:
        for job in jobs:
            if not (process := _start(with_django)):
                break
            # A daemon, or the server could not end before the job did.
            running[process] = threading.Thread(target=follow, args=[process, job], daemon=True)
            running[process].start()
        yield finish
    finally:
        for process, thread in running.items():
            process.kill()
            thread.join()


def from_another_process[Result](job: Job[Result]) -> Generator[Result]:
    """Yields what the job sends. Closing this ends the process."""
    if process := _start(with_django=False):
        yield from _results(process, {}, job)
        _log_failure(process)


def _start(with_django: bool) -> Popen[bytes] | None:
    options: dict[str, Any] = {} if with_django else {"stderr": DEVNULL, "pipesize": PIPE_SIZE}
    try:
        return Popen([*PYTHON, __name__], stdin=PIPE, stdout=PIPE, start_new_session=True, **options)
    except OSError as error:
        logger.warning("A process could not be started: %s", error)
        return None


def _log_failure(process: Popen[bytes]) -> None:
    if process.returncode:
        logger.warning("A process that was given work ended with status %s.", process.returncode)


def _results[Result](process: Popen[bytes], values: dict[str, object], job: Job[Result]) -> Iterator[Result]:
    assert process.stdin and process.stdout
    with suppress(OSError, EOFError, pickle.UnpicklingError), process:
        process.stdin.write(pickle.dumps(values) + pickle.dumps(job))
        process.stdin.flush()
        while True:
            yield pickle.load(process.stdout)


def _work() -> None:
    os.nice(5)
    gc.set_threshold(100_000)
    if values := pickle.load(sys.stdin.buffer):
        settings.configure(**values)
        django.setup()
    else:
        settings.configure(USE_I18N=False)
    job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    job(_send)
    os._exit(0)  # without freeing each object


def _send(result: object) -> None:
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.flush()


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    _work()
