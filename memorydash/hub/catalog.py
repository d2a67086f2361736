"""A hub's checkpoints and file names, listed again only where a stamp has moved."""

import heapq
import os
import re
import tomllib
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from django.utils.translation import gettext as _
from memoryhub import checkpoint as mh
from memoryhub.hub import MhError

from memorydash.caching import Cache
from memorydash.errors import NotFound, Refusal
from memorydash.files import Stamp, decode, stamp, stays_inside
from memorydash.hub.naming import key_of
from memorydash.hub.normalise import storable

NAMES_IN_ERRORS = 30
CHECKPOINT_FOLDER = re.compile(r"(?P<created>\d{4}-\d\d-\d\d_\d{6})_(?P<name>.+)", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Checkpoint:
    name: str  # dotted for a sub-checkpoint
    created: str
    path: str
    files: tuple[str, ...]  # oldest first
    subfolders: tuple[str, ...]
    notices: tuple[str, ...]
    stamp: Stamp | None

    @cached_property
    def _listing(self) -> str:
        return "/".join(("", *self.files, ""))

    def files_with_key(self, key: str) -> list[str]:
        """A search of one string: after each save, a table of 5,000 keys would take milliseconds to build."""
        found, at = [], -1
        while (at := self._listing.find(f"_{key}.md/", at + 1)) >= 0:
            found.append(self._listing[self._listing.rfind("/", 0, at) + 1 : self._listing.index("/", at)])
        return [file for file in found if key_of(file) == key]

    def has_between(self, first: str, last: str) -> bool:
        return bisect_right(self.files, first) < bisect_left(self.files, last)

    @property
    def lineage(self) -> list[str]:
        return _lineage(self.name)


class SavedSession(NamedTuple):
    checkpoint: Checkpoint
    file: str

    @property
    def id(self) -> str:
        return f"{self.checkpoint.name}/{self.file}"

    @property
    def path(self) -> str:
        return f"{self.checkpoint.path}/{self.file}"

    @property
    def date(self) -> str:
        return self.file[:10] if key_of(self.file) else ""


@dataclass(frozen=True, eq=False)
class Catalog:
    hub: Path
    checkpoints: tuple[Checkpoint, ...]  # in the order they were created
    current_name: str
    links: list[tuple[str, str]]
    skips: frozenset[str]
    broken: dict[str, str]  # file name -> why it cannot be read
    notices: tuple[str, ...]
    stamps: dict[str, Stamp | None]

    @cached_property
    def total(self) -> int:
        return sum(len(checkpoint.files) for checkpoint in self.checkpoints)

    @cached_property
    def by_path(self) -> dict[str, Checkpoint]:
        return {checkpoint.path: checkpoint for checkpoint in self.checkpoints}

    @cached_property
    def by_name(self) -> dict[str, Checkpoint]:
        """Of two with one name, the older."""
        return {checkpoint.name: checkpoint for checkpoint in reversed(self.checkpoints)}

    @cached_property
    def skipped(self) -> Counter[str]:
        """How many sessions each checkpoint has skipped. The list may also name files that are gone."""
        places = (name.rpartition("/") for name in self.skips)
        files = {checkpoint.name: checkpoint.files for checkpoint in self.checkpoints}
        return Counter(name for name, _slash, file in places if file in files.get(name, ()))

    @cached_property
    def current(self) -> Checkpoint | None:
        return self.find(self.current_name)

    @cached_property
    def loaded(self) -> list[Checkpoint]:
        """What a new session draws on."""
        return self.select([self.current]) if self.current else []

    def find(self, name: str) -> Checkpoint | None:
        """By exact name or its slug. mh's prefixes and numbers would guess, and save in the wrong place."""
        named = self.by_name
        try:
            return (
                named.get(name) or named.get(".".join(map(mh.slugify, name.split(".")))) or named.get(mh.slugify(name))
            )
        except MhError:
            return None

    def named(self, name: str | None) -> Checkpoint:
        """The checkpoint of that name, or the current one."""
        if checkpoint := self.current if name is None else self.find(name):
            return checkpoint
        raise Refusal(self.why_no(name), 409)

    def why_no(self, name: str | None) -> str:
        names = ", ".join(checkpoint.name for checkpoint in self.checkpoints[-NAMES_IN_ERRORS:])
        if name is not None:
            cause = _("There is no checkpoint “%s”.") % name[:80]
        elif self.current_name:
            cause = _("The current checkpoint, “%s”, no longer exists.") % self.current_name[:80]
        else:
            cause = self.broken.get("current") or _("The hub has no current checkpoint.")
        remedy = _("Choose one of these, or create one: %s.") % names if names else _("Create one first.")
        return f"{cause} {remedy}"

    def select(self, start: Iterable[Checkpoint], *, links: bool = True, tree: bool = False) -> list[Checkpoint]:
        """The checkpoints that `mh load` takes: these, their parents and whatever is linked."""
        names: set[str] = set()
        grown = {checkpoint.name for checkpoint in start}
        while grown != names:
            names = grown
            grown = {ancestor for name in names for ancestor in _lineage(name)}
            if tree:
                grown |= {c.name for c in self.checkpoints if c.lineage[0] in grown}
            if links:
                grown = mh.closure(grown, self.links)
        return [checkpoint for checkpoint in self.checkpoints if checkpoint.name in names]

    def loadable(self, checkpoints: Sequence[Checkpoint]) -> Iterator[SavedSession]:
        """Their sessions that are not skipped, newest first, at a cost of only those taken."""
        if "skip.toml" in self.broken:
            raise Refusal(self.broken["skip.toml"], 409)
        runs = [zip(repeat(c), reversed(c.files)) for c in reversed(checkpoints)]
        sessions = map(SavedSession._make, heapq.merge(*runs, key=itemgetter(1), reverse=True))
        return (session for session in sessions if session.id not in self.skips)

    def with_key(self, key: str) -> SavedSession | None:
        found = [SavedSession(c, file) for c in self.checkpoints for file in c.files_with_key(key)]
        return max(found, key=itemgetter(1), default=None)

    def session(self, session_id: str) -> SavedSession:
        """By `checkpoint/file`. A later save may have renamed or moved the file, so its key counts too."""
        name, _slash, file = session_id.rpartition("/")
        checkpoint = self.find(name)
        if checkpoint and file in checkpoint.files:
            return SavedSession(checkpoint, file)
        if (key := key_of(file)) and (session := self.with_key(key)):
            return session
        raise NotFound(_("There is no saved session “%s”. Search again for its name.") % session_id[:200])

    def partners(self, checkpoint: Checkpoint) -> list[str]:
        return mh.partners_of(checkpoint.name, self.links)


_catalogs: Cache[Path, Catalog] = Cache(64)


def read_catalog(hub: Path) -> Catalog:
    return _catalogs.get(
        hub,
        lambda known: all(stamp(path) == was for path, was in known.stamps.items()),
        lambda old: _scan(hub, {checkpoint.path: checkpoint for checkpoint in old.checkpoints} if old else {}),
    )


@lru_cache(maxsize=16)
def empty_catalog(root: Path) -> Catalog:
    """Stands in for a project with no hub, whose notes are still indexed."""
    return Catalog(root, (), "", [], frozenset(), {}, (), {})


def _scan(hub: Path, known: dict[str, Checkpoint]) -> Catalog:
    stamps: dict[str, Stamp | None] = {}
    broken: dict[str, str] = {}
    checkpoints: list[Checkpoint] = []

    def visit(path: str, name: str, created: str) -> Checkpoint:
        stamps[path] = now = stamp(path)
        folder = known[path] if path in known and known[path].stamp == now else _list(path, name, created, now)
        for subfolder in folder.subfolders:
            if parsed := CHECKPOINT_FOLDER.fullmatch(subfolder):
                child = f"{name}.{parsed['name']}" if name else parsed["name"]
                checkpoints.append(visit(f"{path}/{subfolder}", child, parsed["created"]))
        return folder

    def setting[T](file: str, parse: Callable[[str], T]) -> T:
        path = f"{hub}/{file}"
        stamps[path] = stamp(path)
        try:
            if os.path.islink(path) and not stays_inside(path, hub):
                raise ValueError("it links to a file outside the hub")
            return parse(decode(Path(path).read_bytes()) if os.path.isfile(path) else "")
        except (OSError, ValueError, TypeError) as error:
            broken[file] = f"The hub's {file} cannot be read: {error}. Mend or remove it."
            return parse("")

    top = visit(f"{hub}/checkpoints", "", "")
    current = setting("current", str.strip)
    links = setting("links.toml", lambda text: [(str(a), str(b)) for a, b in _rows(text, "links")])
    skips = setting("skip.toml", lambda text: frozenset(map(str, _rows(text, "skip"))))
    checkpoints.sort(key=lambda checkpoint: (checkpoint.created, checkpoint.path))
    notices = (*broken.values(), *top.notices, *(n for c in checkpoints for n in c.notices))
    return Catalog(hub, tuple(checkpoints), current, links, skips, broken, notices, stamps)


def _list(path: str, name: str, created: str, now: Stamp | None) -> Checkpoint:
    files, subfolders, notices = [], [], []
    try:
        if os.path.islink(path):
            notices.append(f"{path} is a symbolic link, which is not followed.")
        elif now:
            with os.scandir(path) as entries:
                for entry in entries:
                    if not entry.name.isascii() and storable(entry.name) != entry.name:
                        notices.append(f"{storable(entry.path)} is left out: its name is not plain UTF-8 text.")
                    elif entry.name.endswith(".md") and entry.is_file():
                        files.append(entry.name)
                    elif entry.is_dir(follow_symlinks=False):
                        subfolders.append(entry.name)
                    elif entry.is_symlink():
                        notices.append(f"{entry.path} is a symbolic link, which is not followed.")
                    elif entry.name.lower().endswith(".md"):
                        notices.append(f"{entry.path} is left out: mh reads only names that end in “.md”.")
    except OSError as error:
        notices.append(f"{path} cannot be read: {error.strerror}.")
    files.sort()
    return Checkpoint(name, created, path, tuple(files), tuple(sorted(subfolders)), tuple(notices), now)


def _rows(text: str, table: str) -> list[Sequence[object]]:
    rows = tomllib.loads(text).get(table, [])
    if not isinstance(rows, list):
        raise TypeError(f"“{table}” is not a list")
    return rows


def _lineage(name: str) -> list[str]:
    parts = name.split(".")
    return [".".join(parts[: depth + 1]) for depth in range(len(parts))]
