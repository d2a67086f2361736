"""Follows checkpoints through renames, by the stamp in their folder's name, which mh keeps."""

import os
from collections import Counter
from dataclasses import dataclass

from memorydash.hub.layout import Name, place_of, stamps_of
from memorydash.hub.trees import Tree
from memorydash.sharing.three_way import changed_one


@dataclass(frozen=True)
class Renames:
    """From the names in one version of the hub to those that its checkpoints will have after the merge."""

    new_names: dict[Name, Name]

    def of(self, name: Name) -> Name:
        return self.new_names.get(name) or ((*self.of(name[:-1]), name[-1]) if name else ())

    def of_dotted(self, name: str) -> str:
        return ".".join(self.of(tuple(name.split("."))))


def renames_of(base: Tree, mine: Tree, theirs: Tree) -> list[Renames]:
    """One for each of the three, since a name that one side has freed may be another checkpoint's there."""
    ours, others = _names_on_side(base, mine), _names_on_side(base, theirs)
    merged: dict[Name, Name] = {}
    for name in sorted(ours):
        merged[name] = (*merged.get(name[:-1], ()), changed_one(name[-1], ours[name][-1], others[name][-1]))
    sides = (Renames({side[name]: new for name, new in merged.items()}) for side in (ours, others))
    return [Renames(merged), *sides]


def _names_on_side(base: Tree, side: Tree) -> dict[Name, Name]:
    """What the side calls each of the base's checkpoints."""
    old, now = (stamps_of(map(os.path.dirname, tree)) for tree in (base, side))
    unclaimed = {name for name, stamp in now.items() if old.get(name) != stamp}
    names: dict[Name, Name] = {}
    for name, stamp in sorted(old.items()):
        parent = names.get(name[:-1], ())
        names[name] = same = (*parent, name[-1])
        # An earlier stamp under the same name is that of a twin with which it was united.
        if same not in now or now[same] > stamp:
            found = sorted(one for one in unclaimed if (one[:-1], now[one]) == (parent, stamp))
            names[name] = _with_most_files(name, base, found, side) if found else same
        unclaimed.discard(names[name])
    return names


def _with_most_files(name: Name, base: Tree, candidates: list[Name], side: Tree) -> Name:
    """Two people can each create a checkpoint in the same second."""
    files = {place.file for place in map(place_of, base) if place.checkpoint[: len(name)] == name}
    shared = Counter(place.checkpoint[: len(name)] for place in map(place_of, side) if place.file in files)
    return max(candidates, key=shared.__getitem__)
