"""One version of a hub, with each file known by what it is, wherever that version keeps it."""

import os
from dataclasses import dataclass
from typing import NamedTuple

from memorydash.files import decode
from memorydash.hub.document import parse
from memorydash.hub.layout import Name, Place, free_path, place_of, stamps_of
from memorydash.hub.naming import harness_of, is_our_key, key_of, session_key
from memorydash.hub.objects import Objects
from memorydash.hub.trees import Blob, Tree
from memorydash.sharing.renames import Renames, renames_of

type Identity = str | Place  # a session's key, or else the file's place


class File(NamedTuple):
    place: Place
    blob: Blob


@dataclass(frozen=True)
class Version:
    files: dict[Identity, File]
    paths: dict[Identity, str]
    renames: Renames
    stamps: dict[Name, str]
    identities: dict[str, Identity]  # by the name that this version's skips have for the file


def read_versions(objects: Objects, base: Tree, mine: Tree, theirs: Tree) -> list[Version]:
    settled = {path for path, blob in base.items() if mine.get(path) == blob == theirs.get(path)}
    pairs = zip((base, mine, theirs), renames_of(base, mine, theirs), strict=True)
    return [_read_version(objects, tree, renames, settled) for tree, renames in pairs]


def _read_version(objects: Objects, tree: Tree, renames: Renames, settled: set[str]) -> Version:
    """The `settled` paths are the same in every version, and are not read."""
    paths: dict[Identity, str] = {}
    files: dict[Identity, File] = {}
    identities: dict[str, Identity] = {}
    for path, blob in sorted(tree.items(), key=lambda item: os.path.basename(item[0]), reverse=True):
        own = place_of(path)
        place = own._replace(checkpoint=renames.of(own.checkpoint))
        key = key_of(place.file) if place.checkpoint and path not in settled and blob.is_file else ""
        if key and not is_our_key(key):  # mh's keys collide, and change when we take its file over
            session_id = parse(decode(objects.read(blob.name)[1])).session_id
            key = session_key(session_id, harness_of(key)) if session_id else ""
        identity: Identity = key if key and key not in files else place
        if identity in files and files[identity].blob != blob:  # in twin checkpoints
            identity = place = place._replace(file=free_path(place.file, {one.place.file for one in files.values()}))
        files[identity], paths[identity], identities[own.id] = File(place, blob), path, identity
    stamps = sorted(stamps_of(map(os.path.dirname, tree)).items(), key=lambda item: item[1], reverse=True)
    return Version(files, paths, renames, {renames.of(name): stamp for name, stamp in stamps}, identities)
