"""Where a hub's files lie, by their checkpoints' names. Two clones may have different folders for one name."""

import os
from collections.abc import Container, Iterable
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from memorydash.hub.catalog import CHECKPOINT_FOLDER

type Name = tuple[str, ...]  # of a checkpoint, after its parents'; empty for a file that is in none


class Place(NamedTuple):
    checkpoint: Name
    file: str  # from the checkpoint's folder, or else from the hub

    @property
    def id(self) -> str:
        """As mh names a session."""
        return f"{'.'.join(self.checkpoint)}/{self.file}" if self.checkpoint else self.file

    def path(self, stamps: dict[Name, str]) -> str:
        return f"{folder_of(self.checkpoint, stamps)}/{self.file}" if self.checkpoint else self.file


def place_of(path: str) -> Place:
    name = _checkpoints_in(os.path.dirname(path))[0]
    return Place(name, path.split("/", len(name) + 1)[-1] if name else path)


def folder_of(name: Name, stamps: dict[Name, str]) -> str:
    return "/".join(["checkpoints", *(f"{stamps[name[:depth]]}_{leaf}" for depth, leaf in enumerate(name, 1))])


def stamps_of(folders: Iterable[str]) -> dict[Name, str]:
    """When each checkpoint was first created, which all clones can agree on."""
    found = map(_checkpoints_in, set(folders))
    pairs = {(name[:depth], stamp) for name, stamps in found for depth, stamp in enumerate(stamps, 1)}
    return dict(sorted(pairs, reverse=True))


def free_path(path: str, taken: Container[str]) -> str:
    stem, ending = os.path.splitext(path)
    return next(new for number in count(2) if (new := f"{stem}-{number}{ending}") not in taken)


@lru_cache(maxsize=1024)
def _checkpoints_in(folder: str) -> tuple[Name, tuple[str, ...]]:
    top, *parts = folder.split("/")
    found = []
    for part in parts if top == "checkpoints" else []:
        if not (parsed := CHECKPOINT_FOLDER.fullmatch(part)):
            break
        found.append(parsed)
    return tuple(one["name"] for one in found), tuple(one["created"] for one in found)
