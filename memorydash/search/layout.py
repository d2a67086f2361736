"""Every place of every indexed file, oldest first, as arrays. A change costs only what comes after it."""

import json
import sqlite3
import sys
from bisect import bisect_left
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


class Column:
    """An array with room to spare, so that its end can be replaced without copying its start."""

    def __init__(self, dtype: Any, *first: int) -> None:
        self._room = np.array(first, dtype)

    def replace(self, start: int, values: NDArray[Any]) -> NDArray[Any]:
        end = start + len(values)
        if end > len(self._room):
            kept, self._room = self._room[:start], np.empty(end + end // 4, self._room.dtype)
            self._room[:start] = kept
        self._room[start:end] = values
        return self._room[:end]


class Labels:
    """A label for each file, as numbers, so that thousands are compared at once."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._column = Column(np.intp)
        self._of_files = np.zeros(0, np.intp)

    def replace(self, start: int, labels: Iterable[str]) -> None:
        numbers = [self._numbers.setdefault(label, len(self._numbers)) for label in labels]
        self._of_files = self._column.replace(start, np.array(numbers, np.intp))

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
        types = {name: PLACE[name] for name in PLACE.names or ()} | {"file": np.int32, "exchange": np.int32}
        self._columns = {name: Column(dtype) for name, dtype in types.items()}
        self._file_starts, self._exchange_starts = Column(np.intp, 0), Column(np.intp, 0)
        # Each has one more at its end, where the next would start.
        self.file_starts: Places = np.zeros(1, np.intp)
        self.exchange_starts: Places = np.zeros(1, np.intp)
        self._append([])

    @property
    def size(self) -> int:
        return len(self.row)

    def change(self, db: sqlite3.Connection, gone: Collection[File], come: Collection[File]) -> int:
        """Returns how many places at the start have kept their passage."""
        first = bisect_left(self.files, min([*gone, *come]))
        later = sorted([*(file for file in self.files[first:] if file not in gone), *come])
        start = int(self.file_starts[first])
        before = self.row[start:].copy()
        del self.files[first:], self.entries[first:]
        for at in range(0, len(later) + 1, FILES_PER_READ):
            self._append(_read(db, later[at : at + FILES_PER_READ]))
        after = self.row[start : start + len(before)]
        return start + int(np.append(before[: len(after)] != after, True).argmax())

    def _append(self, files: list[tuple[File, Entry, bytes]]) -> None:
        """After the files that are listed, whatever the arrays hold beyond them."""
        first_file = len(self.files)
        start = int(self.file_starts[first_file])
        first_exchange = int(self.exchange_starts.searchsorted(start))
        self.files += [file for file, _, _ in files]
        self.entries += [entry for _, entry, _ in files]
        self.folders.replace(first_file, (file.folder for file, _, _ in files))
        self.branches.replace(first_file, (entry.branch for _, entry, _ in files))
        self.days.replace(first_file, (file.name[:10] if file.is_dated else "" for file, _, _ in files))

        places = np.frombuffer(b"".join(blob for _, _, blob in files), PLACE)
        counts = np.array([len(blob) // PLACE.itemsize for _, _, blob in files], np.intp)
        in_file, numbers = np.repeat(np.arange(len(counts)), counts), places["number"]
        opens = np.ones(len(places), bool)
        opens[1:] = (numbers[1:] != numbers[:-1]) | (in_file[1:] != in_file[:-1])
        derived = {"file": first_file + in_file, "exchange": first_exchange + opens.cumsum() - 1}
        for name, column in self._columns.items():
            setattr(self, name, column.replace(start, derived[name] if name in derived else places[name]))
        self.file_starts = self._file_starts.replace(first_file + 1, start + counts.cumsum())
        starts = start + np.append(np.flatnonzero(opens), len(places))
        self.exchange_starts = self._exchange_starts.replace(first_exchange, starts)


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
    runs = np.repeat(ends - counts.cumsum(), counts)
    runs += np.arange(len(runs), dtype=runs.dtype)
    return runs
