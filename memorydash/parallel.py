"""Hands work to other processes. They have no database and no settings, and report no errors.

Whatever they leave undone the caller does, and so it meets any error itself.
"""

import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen

from django.conf import settings

from memorydash.programs import PYTHON

CORES = min(os.cpu_count() or 1, 4)  # more would only wait for the one that writes
PIPE_SIZE = 1024**2

type Job[Result] = Callable[[], Iterable[Result] | None]  # pickled, so a `partial` of a module's function


@contextmanager
def in_other_processes[Result](
    jobs: Sequence[Job[Result]], take: Callable[[Result], object] = id
) -> Iterator[Callable[[], object]]:
    """One process a job. `take` is given each result, on another thread.

    Yields a function that waits for all of them. Leaving the block ends those that still run."""
    with ThreadPoolExecutor(CORES) as threads, ExitStack() as stack:
        exchanges = []
        for job in jobs:
            with suppress(OSError):
                process = Popen([*PYTHON, __name__], stdin=PIPE, stdout=PIPE, stderr=DEVNULL, pipesize=PIPE_SIZE)
                stack.callback(process.kill)
                exchanges.append(threads.submit(_exchange, process, job, take))
        yield lambda: wait(exchanges)


def _exchange[Result](process: Popen[bytes], job: Job[Result], take: Callable[[Result], object]) -> None:
    assert process.stdin and process.stdout
    with suppress(OSError, EOFError, pickle.UnpicklingError), process:
        pickle.dump(job, process.stdin)
        process.stdin.flush()
        while True:
            take(pickle.load(process.stdout))


def _work() -> None:
    os.nice(5)
    gc.set_threshold(100_000)
    settings.configure(USE_I18N=False)
    job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    for result in job() or ():
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.flush()
    os._exit(0)  # without freeing each object


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    _work()
