"""Reads what was said from a session's log: of a log that has grown, only the new part."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from django.utils.translation import gettext as _

from memorydash.caching import Cache
from memorydash.dialog.messages import Log
from memorydash.errors import Refusal
from memorydash.files import Stamp, stamp
from memorydash.harnesses.lines import NewLines, Position, Unreadable, first_line
from memorydash.harnesses.reader import WRONG_SHAPE, Reader, Record

CACHED_CHARACTERS = 1_000_000  # a larger log counts as a quarter of this, so that it is still kept

type Start = Callable[[Path], Reader]  # makes the reader that is given the first line


@dataclass(frozen=True)
class LogSoFar:
    reader: Reader
    position: Position
    stamp: Stamp | None
    ends: bytes  # to tell a log that grew from one that was rewritten


logs_read: Cache[Path, LogSoFar] = Cache(
    CACHED_CHARACTERS,
    lambda read: min(read.reader.log.characters + len(read.position.rest) + 2000, CACHED_CHARACTERS // 4),
)


def first_record(file: BinaryIO) -> Record:
    record: Record = json.loads(first_line(file))
    return record


def read_with(start: Start, path: Path, size: int | None = None) -> Log:
    """With `size`, the log as it was when it had that many bytes."""
    if size is not None:
        return _read_on(start, path, None, None, size).reader.log
    now = stamp(path)
    progress = logs_read.get(path, lambda known: known.stamp == now, lambda known: _read_on(start, path, known, now))
    return progress.reader.log


def _read_on(start: Start, path: Path, known: LogSoFar | None, now: Stamp | None, size: int | None = None) -> LogSoFar:
    with opened(path) as file:
        if known and _only_grew(known, now, file):
            reader, position = known.reader.copy(), known.position
        else:
            reader, position = start(path), Position()
        lines = NewLines(file, position, reader.NOT_DIALOG, stop=size)
        for line in lines:
            for record in reader.parse(line):
                reader.take(record)
        reader.log.size = now[1] if now else 0
        return LogSoFar(reader, lines.end, now, _ends(file, lines.end.offset))


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            yield file
    except (Unreadable, *WRONG_SHAPE) as error:
        message = _("The log %(path)s cannot be read: %(cause)s. What was saved earlier is kept.")
        cause = error if isinstance(error, Unreadable) else "it has a corrupt line, or one of an unknown shape"
        raise Refusal(message % {"path": path, "cause": cause}, 422) from error


def _only_grew(known: LogSoFar, now: Stamp | None, file: BinaryIO) -> bool:
    if not now or not known.stamp or not known.position.offset:
        return False
    # A stamp from the last instant matches nothing, though the log may be just as it was.
    is_longer_or_same = now[1] > known.stamp[1] or now[:3] == known.stamp[:3]
    return now[0] == known.stamp[0] and is_longer_or_same and _ends(file, known.position.offset) == known.ends


def _ends(file: BinaryIO, offset: int) -> bytes:
    size = min(offset, 512)
    return os.pread(file.fileno(), size, 0) + os.pread(file.fileno(), size, offset - size)
