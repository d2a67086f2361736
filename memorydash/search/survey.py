"""Finds the files that have changed since the last question, without looking at all of a large hub's."""

import os
from collections.abc import Iterable

from memorydash.files import is_settled, stamp
from memorydash.hub.catalog import Catalog, Checkpoint
from memorydash.search.origins import File, Listing, signature
lazy from memorydash.search.watcher import Watcher

CHECKED_EACH_TIME = 100  # files; a larger hub is watched
NOTES = ""  # in place of a folder's path


class Survey:
    def __init__(self) -> None:
        self._files: dict[str, list[File]] = {}  # by folder
        self._catalog: Catalog | None = None
        self._watcher: Watcher | None = None
        self._unsettled: set[str] = set()  # folders with a file too new for its stamp to be relied on
        self._checked: set[str] = set()  # for the question at hand
        self._mask_secrets = True

    def forget(self) -> None:
        """The next look is at every file, and finds them all new."""
        self._files, self._catalog = {}, None

    def changes(self, listing: Listing, *, thorough: bool = False) -> tuple[set[File], set[File]]:
        """The versions that have gone, and those that have come."""
        catalog, edited = listing.catalog, self._edited(listing.catalog)
        if thorough or edited is None or not self._catalog or listing.mask_secrets != self._mask_secrets:
            folders = self._files.keys() | catalog.by_path.keys()
        else:
            folders = edited | self._unsettled | _relisted(self._catalog, catalog)
        self._catalog, self._mask_secrets = catalog, listing.mask_secrets
        self._checked, self._unsettled = folders | {NOTES}, set()
        gone, come = set[File](), set[File]()
        for folder in self._checked:
            before = self._files.pop(folder, [])
            now = self._notes(listing) if folder == NOTES else self._sessions(catalog.by_path.get(folder), before)
            if now:
                self._files[folder] = now
            if now != before:
                gone |= set(before).difference(now)
                come |= set(now).difference(before)
        return gone, come

    def confirms(self, listing: Listing, files: Iterable[File]) -> bool:
        """Whether these are on disk just so. The watcher may be late, or deaf on a network drive."""
        unchecked = (f for f in files if f.folder not in self._checked and f.folder in listing.catalog.by_path)
        return all(signature(stamp(f"{f.folder}/{f.name}"), self._mask_secrets) == f.signature for f in unchecked)

    def _edited(self, catalog: Catalog) -> set[str] | None:
        top = f"{catalog.hub}/checkpoints"
        if catalog.total <= CHECKED_EACH_TIME or not (now := catalog.stamps.get(top)):
            self._watcher = None
            return None
        if self._watcher and self._watcher.inode == now[0]:
            return self._watcher.edited_folders()
        self._watcher = Watcher(top, now[0])
        return None

    def _notes(self, listing: Listing) -> list[File]:
        stamps = ((note, stamp(note.path)) for note in listing.notes)
        return [File.of(note.file, note.id, signature(now, self._mask_secrets)) for note, now in stamps if now]

    def _sessions(self, checkpoint: Checkpoint | None, before: list[File]) -> list[File]:
        if not checkpoint:
            return []
        try:
            folder = os.open(checkpoint.path, os.O_RDONLY)
        except OSError:
            self._unsettled.add(checkpoint.path)
            return []
        known, files = {file.signature: file for file in before}, []
        for name in checkpoint.files:
            if now := stamp(name, folder):
                file = known.get(current := signature(now, self._mask_secrets))
                files.append(file if file and file.name == name else File.of(name, checkpoint.path, current))
            if not now or not is_settled(now):
                self._unsettled.add(checkpoint.path)
        os.close(folder)
        return files


def _relisted(before: Catalog, now: Catalog) -> set[str]:
    """The folders in which a file was added, replaced or removed."""
    return set() if before is now else {one.path for one in set(before.checkpoints) ^ set(now.checkpoints)}
