"""Makes changed copies of commits. One in whose past nothing changes keeps its id, and no ref is moved here."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Protocol

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.hub.objects import Objects

FOLDER_MODE, SUBMODULE_MODE = b"40000", b"160000"
LINK = re.compile(rb"^(tree|parent|object) ([0-9a-f]+)$", re.MULTILINE)
PERSON = re.compile(rb"^(author|committer|tagger|tag) (.*?)( \d+ [+-]\d+)?$", re.MULTILINE)
SIGNATURE = re.compile(rb"\n(?:gpgsig\S*|mergetag) .*(?:\n .*)*")


class Edits(Protocol):
    """Each gives the same answer whenever it is asked, so that two clones come to the same commits."""

    def path(self, path: str) -> str: ...
    def contents(self, path: str, data: bytes) -> bytes: ...
    def message(self, data: bytes) -> bytes: ...


class Rewriter:
    def __init__(self, objects: Objects, edits: Edits) -> None:
        self.objects, self._edits = objects, edits
        self.new_ids: dict[str, str] = {}  # of commits and tags, and of whatever else a ref names
        self.replaced: set[str] = set()  # objects that have a changed copy
        self._entry = re.compile(rb"\d+ [^\0]+\0.{%d}" % objects.id_size, re.DOTALL)
        self._entries: dict[str, dict[bytes, bytes]] = defaultdict(dict)  # by folder

    def rewrite(self, tips: Iterable[str], *, start: str | None = None) -> None:
        """Fills `new_ids`. With `start`, that commit's past is left off."""
        tips = list(tips)
        if start:
            self.new_ids[start] = self._commit(start, "commit", self.objects.read(start)[1], is_root=True)
        wanted = "".join(f"{line}\n" for line in [*tips, *([f"^{start}"] if start else [])]).encode()
        listing = ("--no-replace-objects", "rev-list", "--topo-order", "--reverse", "--stdin")
        for name in [*self.objects.git.text(*listing, stdin=wanted).split(), *tips]:
            self.rewrite_one(name)

    def rewrite_one(self, name: str) -> str:
        """A commit's parents must have been rewritten already."""
        if name not in self.new_ids:
            kind, data = self.objects.read(name)
            if kind == "tree":
                self.new_ids[name] = self._tree(name, "")
            elif kind == "blob":
                self.new_ids[name] = self._blob(name, "")
            else:
                self.new_ids[name] = self._commit(name, kind, data)
        return self.new_ids[name]

    def _commit(self, name: str, kind: str, data: bytes, *, is_root: bool = False) -> str:
        def relinked(link: re.Match[bytes]) -> bytes:
            old = link[2].decode()
            return (
                link[1]
                + b" "
                + (self.new_ids.get(old, old) if link[1] == b"parent" else self.rewrite_one(old)).encode()
            )

        head, gap, message = data.partition(b"\n\n")
        new_head = LINK.sub(relinked, re.sub(rb"\nparent \w+", b"", head) if is_root else head)
        new_head = PERSON.sub(lambda who: who[1] + b" " + self._edits.message(who[2]) + (who[3] or b""), new_head)
        new_message = self._edits.message(message)
        if (new_head, new_message) == (head, message):
            return name
        return self._replace(name, kind, SIGNATURE.sub(b"", new_head) + gap + new_message)

    def _tree(self, name: str, folder: str) -> str:
        entries, known = self._entry.findall(self.objects.read(name)[1]), self._entries[folder]
        for entry in set(entries).difference(known):
            known[entry] = self._rewritten_entry(entry, folder)
        if (new := list(map(known.__getitem__, entries))) == entries:
            return name
        size = self.objects.id_size
        if any(one is not other and one[:-size] != other[:-size] for one, other in zip(new, entries, strict=True)):
            new.sort(key=_git_order)
            if len({_git_order(entry).rstrip(b"/") for entry in new}) < len(new):
                raise Refusal(_("Two files in %s would get the same name. Forget a longer text.") % folder, 409)
        return self._replace(name, "tree", b"".join(new))

    def _rewritten_entry(self, entry: bytes, folder: str) -> bytes:
        mode, file = entry[: entry.index(b"\0")].split(b" ", 1)
        path, name = folder + os.fsdecode(file), entry[-self.objects.id_size :].hex()
        if mode == FOLDER_MODE:
            name = self._tree(name, f"{path}/")
        elif mode != SUBMODULE_MODE:
            name = self._blob(name, path)
        new = mode + b" " + os.fsencode(os.path.basename(self._edits.path(path))) + b"\0" + bytes.fromhex(name)
        return entry if new == entry else new

    def _blob(self, name: str, path: str) -> str:
        data = self.objects.read(name)[1]
        return name if (new := self._edits.contents(path, data)) == data else self._replace(name, "blob", new)

    def _replace(self, name: str, kind: str, data: bytes) -> str:
        self.replaced.add(name)
        return self.objects.add(kind, data)


def _git_order(entry: bytes) -> bytes:
    mode, file = entry[: entry.index(b"\0")].split(b" ", 1)
    return file + b"/" if mode == FOLDER_MODE else file
