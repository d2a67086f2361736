"""Reads and adds git objects by the thousand, without a process for each."""

import hashlib
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from memorydash.hub.git import Git, GitError

PACK_TYPES = {"commit": 1, "tree": 2, "blob": 3, "tag": 4}
LARGEST_PACK = 32 * 1024**2


class Objects:
    def __init__(self, git: Git, requests: IO[bytes], answers: IO[bytes], *, dry_run: bool) -> None:
        self.git, self._requests, self._answers, self._dry_run = git, requests, answers, dry_run
        self._algorithm = git.text("rev-parse", "--show-object-format")
        self.id_size = hashlib.new(self._algorithm).digest_size
        self._waiting: dict[str, bytes] = {}
        self._waiting_size = 0

    def read(self, name: str) -> tuple[str, bytes]:
        """Its type and its contents."""
        self._requests.write(f"{name}\n".encode())
        self._requests.flush()
        header = self._answers.readline().decode().split()
        if len(header) != 3 or len(data := self._answers.read(int(header[2]) + 1)) <= int(header[2]):
            raise GitError("cat-file", f"{name} cannot be read. Check the hub with git fsck.")
        return header[1], data[:-1]

    def add(self, kind: str, data: bytes) -> str:
        """Git has it only after `flush`."""
        name = hashlib.new(self._algorithm, f"{kind} {len(data)}\0".encode() + data).hexdigest()
        if not self._dry_run and name not in self._waiting:
            self._waiting[name] = _pack_entry(kind, data)
            self._waiting_size += len(self._waiting[name])
            if self._waiting_size > LARGEST_PACK:
                self.flush()
        return name

    def flush(self) -> None:
        if self._waiting:
            pack = b"".join([b"PACK", struct.pack(">II", 2, len(self._waiting)), *self._waiting.values()])
            self.git.run("index-pack", "--stdin", stdin=pack + hashlib.new(self._algorithm, pack).digest())
        self._waiting, self._waiting_size = {}, 0


@contextmanager
def objects_of(git: Git, *, dry_run: bool = False) -> Iterator[Objects]:
    with git.start("--no-replace-objects", "cat-file", "--batch") as child:
        assert child.stdin and child.stdout
        objects = Objects(git, child.stdin, child.stdout, dry_run=dry_run)
        yield objects
    objects.flush()


def _pack_entry(kind: str, data: bytes) -> bytes:
    """As gitformat-pack(5) has it: the type, the size in groups of seven bits, and the deflated contents."""
    header, rest = bytearray([PACK_TYPES[kind] << 4 | len(data) & 0x0F]), len(data) >> 4
    while rest:
        header[-1] |= 0x80
        header.append(rest & 0x7F)
        rest >>= 7
    return bytes(header) + zlib.compress(data, 1)
