"""One version of a hub, with each file known by what it is, wherever that version keeps it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from memorydash.files import decode
from memorydash.hub.document import parse
from memorydash.hub.layout import Name, Place, free_path, place_of, stamps_of
from memorydash.hub.naming import harness_of, is_our_key, key_of, session_key
from memorydash.hub.trees import Blob, Tree

type Identity = str | Place  # a session's key, or else the file's place


class File(NamedTuple):
    place: Place
    blob: Blob


@dataclass(frozen=True)
class Version:
    files: dict[Identity, File]
    stamps: dict[Name, str]
    identities: dict[str, Identity]  # by the name that this version's skips have for the file


@dataclass(frozen=True)
class Renames:
    """The checkpoints that either side has renamed. Their stamps tell, since mh keeps those."""

    new_names: dict[Name, Name]

    @classmethod
    def between(cls, base: Tree, mine: Tree, theirs: Tree) -> "Renames":
        old, ours, others = (stamps_of(map(os.path.dirname, tree)) for tree in (base, mine, theirs))

        def renamed(side: dict[Name, str]) -> dict[Name, Name]:
            new = {(stamp, len(name)): name for name, stamp in side.items() if name not in old}
            gone = ((name, (stamp, len(name))) for name, stamp in old.items() if name not in side)
            return {name: new[mark] for name, mark in gone if mark in new}

        by_me, by_them = renamed(ours), renamed(others)
        return cls(by_me | {by_me[name]: new for name, new in by_them.items() if name in by_me} | by_them)

    def of(self, name: Name) -> Name:
        for depth in range(len(name), 0, -1):
            if name[:depth] in self.new_names:
                return self.new_names[name[:depth]] + name[depth:]
        return name

    def of_dotted(self, name: str) -> str:
        return ".".join(self.of(tuple(name.split("."))))


def read_version(tree: Tree, renames: Renames, settled: set[str], read: Callable[[Blob], bytes]) -> Version:
    """The `settled` paths are the same in every version, and are not read."""
    files: dict[Identity, File] = {}
    identities: dict[str, Identity] = {}
    for path, blob in sorted(tree.items(), key=lambda item: os.path.basename(item[0]), reverse=True):
        own = place_of(path)
        place = own._replace(checkpoint=renames.of(own.checkpoint))
        key = key_of(place.file) if place.checkpoint and path not in settled and blob.is_file else ""
        if key and not is_our_key(key):  # mh's keys collide, and change when we take its file over
            session_id = parse(decode(read(blob))).session_id
            key = session_key(session_id, harness_of(key)) if session_id else ""
        identity: Identity = key if key and key not in files else place
        if identity in files and files[identity].blob != blob:  # in twin checkpoints
            identity = place = place._replace(file=free_path(place.file, {one.place.file for one in files.values()}))
        files[identity], identities[own.id] = File(place, blob), identity
    stamps = sorted(stamps_of(map(os.path.dirname, tree)).items(), key=lambda item: item[1], reverse=True)
    return Version(files, {renames.of(name): stamp for name, stamp in stamps}, identities)
