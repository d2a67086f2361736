"""Has the other cores read and clean an import's logs, from the last one back, until they meet the import.

Their results only fill the caches of logs and dialogs, which check each entry as they check their own.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memorydash.dialog.cleaning import Dialog, Rules, keep_dialog, read_dialog
from memorydash.dialog.messages import Header
from memorydash.errors import Refusal
from memorydash.harnesses.logs import LogSoFar, logs_read
from memorydash.harnesses.registry import Home
from memorydash.parallel import CORES, Send, in_other_processes

WORTH_SHARING = 5_000_000  # bytes of logs; fewer are read before another process has started

type Cleaned = dict[Path, tuple[LogSoFar, Dialog]]


class PastLog(NamedTuple):
    path: Path
    header: Header
    home: Home
    size: int


def read_ahead(logs: Sequence[PastLog], likely_rules: Callable[[PastLog], Rules | None]) -> Iterator[PastLog]:
    """Yields the logs in order. One that was read ahead is in the caches as it is yielded."""
    is_worth_it = sum(log.size for log in logs) >= WORTH_SHARING
    waiting = [(log, rules) for log in reversed(logs) if is_worth_it and (rules := likely_rules(log))]
    others = min(CORES - 1, len(waiting) - 1)
    ready: Cleaned = {}
    with in_other_processes([partial(_read, waiting[first::others]) for first in range(others)], ready.update):
        for log in logs:
            if found := ready.pop(log.path, None):
                logs_read.put(log.path, found[0])
                keep_dialog(found[1])
            yield log


def _read(logs: list[tuple[PastLog, Rules]], send: Send[Cleaned]) -> None:
    for log, rules in logs:
        with suppress(Refusal, OSError):
            dialog = read_dialog(log.home.harness.read_log(log.path), rules)
            if so_far := logs_read.peek(log.path):
                send({log.path: (so_far, dialog)})
