"""Earlier versions of saved sessions, from the hub's git history."""

import os
from collections import defaultdict
from collections.abc import Iterator

from memoryhub.checkpoint import session_key

from memorydash.files import decode
from memorydash.hub.document import Document, parse
from memorydash.hub.git import Git

CLOCK_SLACK = 2 * 86_400
VERSIONS_READ = 50

type Blobs = dict[str | None, list[str]]  # by the key in the file's name


class History:
    """With `whole`, git is asked once for all sessions, as suits an import."""

    def __init__(self, git: Git, *, whole: bool = False) -> None:
        self.git, self.whole = git, whole
        self._all: Blobs | None = None

    def versions(self, keys: list[str], since: float) -> dict[str, Iterator[Document]]:
        """Newest first, and read only as they are taken. `since` keeps this quick on a hub with a long past."""
        if not self.whole:
            blobs = self._list([f":(glob)checkpoints/**/*_{key}.md" for key in keys], since)
        elif (blobs := self._all) is None:  # type: ignore[assignment]
            blobs = self._all = self._list(["checkpoints"], 0)
        return {key: map(self._read, list(dict.fromkeys(blobs.get(key, ())))[:VERSIONS_READ]) for key in keys}

    def _read(self, blob: str) -> Document:
        return parse(decode(self.git.run("cat-file", "blob", blob)))

    def _list(self, paths: list[str], since: float) -> Blobs:
        options = ["--all", "--date-order", "--full-history", f"--max-age={max(int(since) - CLOCK_SLACK, 1)}"]
        shape = ["--diff-filter=AM", "--raw", "--root", "--no-abbrev", "--no-renames", "--format=", "-z"]
        fields = os.fsdecode(self.git.run("log", *options, *shape, "--", *paths)).split("\0")
        blobs: Blobs = defaultdict(list)
        for change, path in zip(fields[::2], fields[1::2], strict=False):
            blobs[session_key(os.path.basename(path))].append(change.split()[3])
        return blobs
