"""Finds the text in the hub's files, and works out what each must become."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.forgetting.redaction import Occurrence, Redactor
from memorydash.hub.writer import Change
from memorydash.presence import is_file, is_link, is_taken, walk


@dataclass(frozen=True)
class Place:
    label: str
    occurrences: list[Occurrence]


@dataclass
class Found:
    places: list[Place] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    folders: dict[Path, Path] = field(default_factory=dict)  # to rename, outermost first
    unreached: list[str] = field(default_factory=list)
    _taken: set[Path] = field(default_factory=set)

    def add(self, label: str, redactor: Redactor) -> None:
        if occurrences := redactor.take_found():
            self.places.append(Place(label, occurrences))

    def claim(self, old: Path, new: Path) -> None:
        if new != old and (is_taken(new) or new in self._taken):
            raise Refusal(
                _("%(old)s would become %(new)s, which is taken. Rename it first.") % {"old": old, "new": new}, 409
            )
        self._taken.add(new)

    def add_change(self, old: Path, new: Path, before: bytes, data: bytes) -> None:
        if (new, data) != (old, before):
            self.claim(old, new)
            self.changes.append(Change(new, data, before, old if new != old else None))


def in_hub(hub: Path, redactor: Redactor) -> Found:
    """Whether or not git tracks them, so that an edit that is not committed stays so."""
    found, quiet = Found(), Redactor(redactor.forgotten)
    for folder, subfolders, files in walk(hub):
        subfolders[:] = sorted(set(subfolders) - {".git"})
        for name in [*subfolders, *sorted(set(files) - {".git"})]:
            old = folder / name
            relative = str(old.relative_to(hub))
            new = hub / quiet.path(relative)
            if new.name != name:
                redactor.name(name)  # only the last part is shown, or a folder would count once for each file
            if name in subfolders:
                found.folders |= {old: new} if new != old else {}
            elif is_link(old):
                held = os.fsencode(f"{name} {old.readlink()} ") + (old.read_bytes() if is_file(old) else b"")
                if quiet.contents(name, held) != held:
                    found.unreached.append(_("%s is a link, and is not changed. Remove it.") % old)
            elif is_file(old):
                found.add_change(old, new, before := old.read_bytes(), redactor.contents(relative, before))
            found.add(relative, redactor)
    found.unreached += [_("%s is not a text file. Delete it.") % (hub / path) for path in sorted(redactor.binary_files)]
    return found


@contextmanager
def renaming(folders: dict[Path, Path]) -> Iterator[None]:
    """Within this their files move. An empty checkpoint, which git knows nothing of, has a folder at every instant."""
    for new in folders.values():
        new.mkdir(exist_ok=True)
    try:
        yield
    except Refusal, OSError:
        for new in reversed(folders.values()):
            with suppress(OSError):
                new.rmdir()
        raise
    for old, new in reversed(folders.items()):
        for link in [path for path in old.iterdir() if is_link(path)]:
            link.rename(new / link.name)
        old.rmdir()
