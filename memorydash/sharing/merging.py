"""Merges two versions of a hub: checkpoints by name, sessions by key, and skips, links and stages as sets."""

from contextlib import suppress
from pathlib import Path, PurePosixPath

from django.utils.translation import gettext as _

from memorydash.hub import deletions
from memorydash.hub.deletions import Deletions
from memorydash.hub.layout import Place, free_path
from memorydash.hub.lists import LINKS, SKIPS, STAGES, ListFile, Row
from memorydash.hub.objects import Objects
from memorydash.hub.trees import PLAIN, Blob, Tree
from memorydash.sharing.choices import Choices, Conflict
from memorydash.sharing.contents import merge_contents
from memorydash.sharing.three_way import both_changed, changed_one, merge_sets
from memorydash.sharing.versions import File, Identity, Version, read_versions

IGNORE_RULES = Place((), ".gitignore")


class HubMerge:
    def __init__(self, objects: Objects, base: Tree, mine: Tree, theirs: Tree, choices: Choices) -> None:
        self._objects, self._choices = objects, choices
        self._versions = read_versions(objects, base, mine, theirs)
        self._base, self._mine, self._theirs = self._versions

    def merged(self, *, is_rewound: bool = False) -> Tree:
        lists: dict[Identity, ListFile] = {Place((), kind.name): kind for kind in (SKIPS, LINKS, STAGES)}
        everything = [identity for identity in self._theirs.files | self._mine.files if identity not in lists]
        files = {identity: file for identity in everything if (file := self._file(identity))}
        files |= {identity: file for identity, kind in lists.items() if (file := self._list(kind, files))}
        if is_rewound:  # so the remote's history no longer shows that these were deleted
            self._objects.flush()  # a mark that was just merged is read again
            for key in (key for key in self._base.files if isinstance(key, str) and key not in files):
                mark = self._mark(files, key).updated(session_deleted=True).as_bytes() + b"\n"
                files[_mark_of(key)] = File(_mark_of(key), Blob(PLAIN, self._objects.add("blob", mark)))
        return self._laid_out(list(files.values()))

    def _file(self, identity: Identity) -> File | None:
        base, mine, theirs = (version.files.get(identity) for version in self._versions)
        if not (left := theirs or mine):
            return None
        if not (mine and theirs):
            if identity == IGNORE_RULES:
                return left
            if not base and isinstance(identity, str) and self._only_one_marks_deleted(identity):
                return None
        place = left.place
        if base and mine and theirs:
            place = Place(
                changed_one(base.place.checkpoint, mine.place.checkpoint, theirs.place.checkpoint),
                changed_one(base.place.file, mine.place.file, theirs.place.file),
            )
        blob = self._blob(place, *(file.blob if file else None for file in (base, mine, theirs)))
        return File(place, blob) if blob else None

    def _blob(self, place: Place, base: Blob | None, mine: Blob | None, theirs: Blob | None) -> Blob | None:
        if not both_changed(base, mine, theirs):
            return changed_one(base, mine, theirs)
        if not all(blob.is_file for blob in (base, mine, theirs) if blob):
            ours, others = (" ".join(blob) if blob else None for blob in (mine, theirs))
            return self._choices.ask(Conflict(place.id, _("The whole file"), ours, others, False)).of(mine, theirs)[0]
        old, our_data, their_data = (self._read(blob) if blob else None for blob in (base, mine, theirs))
        data = merge_contents(place, old, our_data, their_data, self._choices)
        mode = changed_one(*(blob.mode if blob else PLAIN for blob in (base, mine, theirs)))
        return None if data is None else Blob(mode, self._objects.add("blob", data))

    def _only_one_marks_deleted(self, key: str) -> bool:
        """Both had the session before it was ever pushed, and the one that now lacks it has deleted it."""
        deleter, keeper = (self._theirs, self._mine) if key in self._mine.files else (self._mine, self._theirs)
        earlier, kept, deleted = (self._mark(one.files, key).session_deleted for one in (self._base, keeper, deleter))
        return deleted and not (earlier or kept)

    def _mark(self, files: dict[Identity, File], key: str) -> Deletions:
        file = files.get(_mark_of(key))
        return Deletions.parse(self._read(file.blob), Path(file.place.file)) if file else Deletions()

    def _list(self, kind: ListFile, files: dict[Identity, File]) -> File | None:
        place = Place((), kind.name)
        found = [version.files.get(place) for version in self._versions]
        with suppress(ValueError):  # a damaged list is merged like any other file
            written = [kind.parse(self._read(file.blob) if file and file.blob.is_file else b"") for file in found]
            pairs = zip(written, self._versions, strict=True)
            base, mine, theirs = ({self._row(kind, row, one, files) for row in rows} for rows, one in pairs)
            rows = merge_sets(base, mine, theirs)
            if kind is STAGES:  # a checkpoint has one stage
                rows = set({row[0]: row for row in sorted(rows, key=lambda row: row in theirs)}.values())
            if rows in written[1:]:
                return found[2] if rows == written[2] else found[1]
            return File(place, Blob(PLAIN, self._objects.add("blob", kind.render(rows).encode())))
        return self._file(place)

    def _row(self, kind: ListFile, row: Row, version: Version, files: dict[Identity, File]) -> Row:
        """With the names that things will have after the merge."""
        if kind is SKIPS:
            file = files.get(version.identities.get(row[0], ""))
            return (file.place.id,) if file else row
        if kind is LINKS:
            return tuple(sorted(map(version.renames.of_dotted, row)))
        return version.renames.of_dotted(row[0]), row[1]

    def _laid_out(self, files: list[File]) -> Tree:
        dated = [*self._mine.stamps.items(), *self._theirs.stamps.items()]
        changed = [(name, stamp) for name, stamp in dated if stamp != self._base.stamps.get(name)]
        stamps = self._base.stamps | dict(sorted(changed, key=lambda item: item[1], reverse=True))
        paths = [file.place.path(stamps) for file in files]
        parents = {PurePosixPath(folder) for folder in {path.rpartition("/")[0] for path in paths}}
        folders = {str(folder) for parent in parents for folder in (parent, *parent.parents)}
        tree: Tree = {}
        for path, file in zip(paths, files, strict=True):
            is_taken = path in folders or tree.get(path, file.blob) != file.blob
            tree[free_path(path, {*paths, *folders, *tree}) if is_taken else path] = file.blob
        return tree

    def _read(self, blob: Blob) -> bytes:
        return self._objects.read(blob.name)[1]


def _mark_of(key: str) -> Place:
    return Place((), f"{deletions.FOLDER}/{key}.json")
