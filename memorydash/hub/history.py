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


class History:
    """Asks git once, and only if needed. `since` keeps that quick on a hub with a long past."""

    def __init__(self, git: Git, keys: list[str] | None = None, since: float = 0) -> None:
        self.git, self.keys, self.since = git, keys, since
        self._blobs: dict[str | None, list[str]] | None = None

    def versions(self, key: str) -> Iterator[Document]:
        """Newest first."""
        for blob in list(dict.fromkeys(self._listing().get(key, ())))[:VERSIONS_READ]:
            yield parse(decode(self.git.run("cat-file", "blob", blob)))

    def _listing(self) -> dict[str | None, list[str]]:
        if self._blobs is None:
            paths = [f":(glob)checkpoints/**/*_{key}.md" for key in self.keys] if self.keys else ["checkpoints"]
            since = max(int(self.since) - CLOCK_SLACK, 1)
            options = ["--all", "--date-order", "--full-history", f"--max-age={since}", "--diff-filter=AM"]
            shape = ["--raw", "--root", "--no-abbrev", "--no-renames", "--format=", "-z"]
            fields = os.fsdecode(self.git.run("log", *options, *shape, "--", *paths)).split("\0")
            self._blobs = defaultdict(list)
            for change, path in zip(fields[::2], fields[1::2], strict=False):
                self._blobs[session_key(os.path.basename(path))].append(change.split()[3])
        return self._blobs
