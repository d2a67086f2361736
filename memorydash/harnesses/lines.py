"""The finished lines of a log, plain or zstd, from any offset and in bounded memory."""

import io
import json
import os
import re
import sys
from collections.abc import Iterator
from compression import zstd
from dataclasses import dataclass
from typing import BinaryIO

LARGEST_LOG = 1024**3
LONGEST_LINE = 64 * 1024**2
CHUNK = 1024**2


class Unreadable(Exception):
    pass


@dataclass(frozen=True)
class Position:
    offset: int = 0
    unpacked: int = 0
    rest: bytes = b""  # the start of a line that the next batch finishes


class NewLines:
    """Iterate once; `end` is then where the next read starts."""

    def __init__(self, file: BinaryIO, start: Position, not_dialog: re.Pattern[bytes], stop: int | None = None) -> None:
        self.file, self.start, self.packed = file, start, _is_packed(file)
        self.not_dialog = not_dialog  # how a line starts that is passed over if it is too long
        self.stop = sys.maxsize if stop is None else stop  # the offset beyond which nothing is read
        self.end = start

    def __iter__(self) -> Iterator[bytes]:
        offset, size = self._extent()
        self.file.seek(self.start.offset)
        stream = zstd.ZstdFile(self.file) if self.packed and size else self.file
        rest, left, passing = bytearray(self.start.rest), size, False
        while left and (chunk := stream.read(min(left, CHUNK))):
            left -= len(chunk)
            # Only \n ends a line: U+2028 occurs raw inside them.
            first, *others = chunk.split(b"\n")
            if not passing:
                rest += first
            if others:
                yield from filter(bytes.strip, [bytes(rest), *others[:-1]])
                rest, passing = bytearray(others[-1]), False
            elif len(rest) > LONGEST_LINE:
                if not self.not_dialog.match(rest):
                    raise Unreadable("it has a message of over 64 MiB")
                rest, passing = bytearray(), True
        if rest and _is_whole(rest):
            yield bytes(rest)
            rest.clear()
        self.end = Position(offset, self.start.unpacked + size, bytes(rest)) if not passing else Position()

    def _extent(self) -> tuple[int, int]:
        """The end of the last whole frame, and the bytes up to it. Known first, so that refusal is quick."""
        if not self.packed:
            end = min(os.fstat(self.file.fileno()).st_size, self.stop)
            return end, self._within_limit(end - self.start.offset)
        end = self.file.seek(self.start.offset)
        size = running = 0
        frame, data = zstd.ZstdDecompressor(), b""
        while data or not frame.needs_input or (data := self.file.read(io.DEFAULT_BUFFER_SIZE * 4)):
            try:
                running = self._within_limit(running + len(frame.decompress(data, CHUNK)))
            except zstd.ZstdError as error:
                raise Unreadable(f"it is corrupt after byte {end}") from error
            data = frame.unused_data
            if frame.eof and self.file.tell() - len(data) > self.stop:
                break
            if frame.eof:
                end, size, frame = self.file.tell() - len(data), running, zstd.ZstdDecompressor()
        return end, size

    def _within_limit(self, size: int) -> int:
        if self.start.unpacked + size > LARGEST_LOG:
            raise Unreadable("it is over 1 GiB unpacked")
        return size


def first_line(file: BinaryIO) -> bytes:
    try:
        return (zstd.ZstdFile(file) if _is_packed(file) else file).readline(CHUNK)
    except (zstd.ZstdError, EOFError) as error:
        raise Unreadable("its header is corrupt") from error


def _is_packed(file: BinaryIO) -> bool:
    return file.name.endswith(".zstd")


def _is_whole(line: bytearray) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError, RecursionError:
        return False
