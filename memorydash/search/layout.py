"""Every place of every indexed file, oldest first, as arrays. A change among the newest costs the least."""

import json
import sqlite3
import sys
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from memorydash.search.origins import File
from memorydash.search.store import PLACE

type Places = NDArray[np.signedinteger[Any]]
type Floats = NDArray[np.float32]
type Mask = NDArray[np.bool_]

FILES_PER_READ = 500


class Entry(NamedTuple):
    """What the index holds about a file."""

    title: str
    branch: str
    weight: int


class Kept(NamedTuple):
    """How many places at each end a change has left with their passage."""

    first: int
    last: int


class Column:
    """An array with room to spare, so that a part can be replaced without copying what comes before it."""

    def __init__(self, dtype: Any, *first: int) -> None:
        self.values = self._room = np.array(first, dtype)

    def replace(self, part: slice, values: NDArray[Any], add_to_rest: int = 0) -> NDArray[Any]:
        rest, middle = self.values[part.stop :], part.start + len(values)
        if (end := middle + len(rest)) > len(self._room):
            self._room = np.empty(end + end // 4, self._room.dtype)
            self._room[: part.start] = self.values[: part.start]
        self._room[middle:end] = rest
        if add_to_rest:
            self._room[middle:end] += add_to_rest
        self._room[part.start : middle] = values
        self.values = self._room[:end]
        return self.values


class Labels:
    """A label for each file, as numbers, so that thousands are compared at once."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._column = Column(np.intp)
        self._of_files: Places = np.zeros(0, np.intp)

    def replace(self, part: slice, labels: Iterable[str]) -> None:
        numbers = [self._numbers.setdefault(label, len(self._numbers)) for label in labels]
        self._of_files = self._column.replace(part, np.array(numbers, np.intp))

    def among(self, labels: Iterable[str]) -> Mask:
        wanted = np.zeros(len(self._numbers), bool)
        wanted[[self._numbers[label] for label in labels if label in self._numbers]] = True
        return wanted.take(self._of_files)

    def rated(self, rate: Callable[[str], float]) -> Floats:
        return np.array(list(map(rate, self._numbers)), np.float32).take(self._of_files)


class Layout:
    """Files, exchanges and places are each numbered through the whole hub."""

    # By place.
    row: NDArray[np.int32]
    number: NDArray[np.int32]
    weight: NDArray[np.uint16]
    kind: NDArray[np.uint8]
    cues: NDArray[np.uint8]
    joint: NDArray[np.uint8]
    file: NDArray[np.int32]
    exchange: NDArray[np.int32]

    def __init__(self) -> None:
        self.files: list[File] = []
        self.entries: list[Entry] = []
        self.folders, self.branches, self.days = Labels(), Labels(), Labels()
        self._columns = {name: Column(PLACE[name]) for name in PLACE.names or ()}
        self._file, self._exchange = Column(np.int32), Column(np.int32)
        self._file_starts, self._exchange_starts = Column(np.intp, 0), Column(np.intp, 0)
        # Each has one more at its end, where the next would start.
        self.file_starts: Places = np.zeros(1, np.intp)
        self.exchange_starts: Places = np.zeros(1, np.intp)
        self._replace(slice(0, 0), [])

    @property
    def size(self) -> int:
        return len(self.row)

    def change(self, db: sqlite3.Connection, gone: Collection[File], come: Collection[File]) -> Kept:
        part = slice(bisect_left(self.files, min(changed := [*gone, *come])), bisect_right(self.files, max(changed)))
        files = sorted([*(file for file in self.files[part] if file not in gone), *come])
        start, end = self.file_starts[[part.start, part.stop]].tolist()
        before, last = self.row[start:end].copy(), self.size - end
        for at in range(0, len(files) + 1, FILES_PER_READ):
            self._replace(part, _read(db, some := files[at : at + FILES_PER_READ]))
            part = slice(part.start + len(some), part.start + len(some))
        after = self.row[start : self.size - last][: len(before)]
        return Kept(start + int(np.append(before[: len(after)] != after, True).argmax()), last)

    def _replace(self, part: slice, files: list[tuple[File, Entry, bytes]]) -> None:
        self.files[part] = [file for file, _, _ in files]
        self.entries[part] = [entry for _, entry, _ in files]
        self.folders.replace(part, (file.folder for file, _, _ in files))
        self.branches.replace(part, (entry.branch for _, entry, _ in files))
        self.days.replace(part, (file.name[:10] if file.is_dated else "" for file, _, _ in files))

        places = np.frombuffer(b"".join(blob for _, _, blob in files), PLACE)
        counts = np.array([len(blob) // PLACE.itemsize for _, _, blob in files], np.intp)
        in_file, numbers = np.repeat(np.arange(len(counts)), counts), places["number"]
        opens = np.ones(len(places), bool)
        opens[1:] = (numbers[1:] != numbers[:-1]) | (in_file[1:] != in_file[:-1])

        span = slice(*self.file_starts[[part.start, part.stop]].tolist())
        exchanges = slice(*self.exchange_starts.searchsorted([span.start, span.stop]).tolist())
        for name, column in self._columns.items():
            setattr(self, name, column.replace(span, places[name]))
        self.file = self._file.replace(span, part.start + in_file, len(files) - _length(part))
        more_exchanges, more_places = int(opens.sum()) - _length(exchanges), len(places) - _length(span)
        self.exchange = self._exchange.replace(span, exchanges.start + opens.cumsum() - 1, more_exchanges)
        self.file_starts = self._file_starts.replace(part, span.start + counts.cumsum() - counts, more_places)
        self.exchange_starts = self._exchange_starts.replace(exchanges, span.start + opens.nonzero()[0], more_places)


def _length(part: slice) -> int:
    return int(part.stop - part.start)


def _read(db: sqlite3.Connection, files: list[File]) -> list[tuple[File, Entry, bytes]]:
    query = "SELECT title, branch, weight, places FROM json_each(?) CROSS JOIN files ON signature = value"
    rows = db.execute(query, [json.dumps([file.signature for file in files])])
    return [
        (file, Entry(title, sys.intern(branch), weight), places)
        for file, (title, branch, weight, places) in zip(files, rows, strict=True)
    ]


def spread(starts: Places, ends: Places) -> Places:
    """Every number in each of the ranges."""
    counts = ends - starts
    runs = (ends - counts.cumsum()).repeat(counts)
    runs += np.arange(len(runs), dtype=runs.dtype)
    return runs


def distinct(numbers: Places) -> Places:
    """In order; none may be negative. `np.unique` would load the masked arrays of numpy, which nothing else needs."""
    ordered = np.sort(numbers)
    return ordered.compress(steps(ordered + 1) > 0)


def steps(totals: Places) -> Places:
    """The reverse of `cumsum`, in a tenth of the time that `np.diff` takes for a short array."""
    parts = totals.copy()
    parts[1:] -= totals[:-1]
    return parts
