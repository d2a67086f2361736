"""The revisions of saved sessions, from the hub's git history."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from memorydash.files import decode
from memorydash.hub.document import Document, parse
from memorydash.hub.git import Git
from memorydash.hub.naming import key_of

CLOCK_SLACK = 2 * 86_400
BEFORE_SYNCS = "refs/memorydash"  # what the hub's branch was before each Sync folded its commits
OWN_HISTORY = ("HEAD", f"--glob={BEFORE_SYNCS}/*")
# mh commits every changed file with each of its commands, whether or not the command concerned it.
SWEEPING = ("save:", "import:", "curate:", "checkpoint:", "link:", "unlink:", "template:", "mh:")
CHANGE = re.compile(
    r"\0(?P<commit>\w+) (?P<subject>[^\0]*)\0(?=\n)|\n?:\d+ \d+ \w+ (?P<blob>\w+) \w\0(?P<path>[^\0]+)\0"
)

type Revisions = dict[str, list[Revision]]  # by the key in the file's name, newest first


@dataclass(frozen=True, eq=False)
class Revision:
    key: str
    subject: str | None  # of its commit; None while it is not committed
    read: Callable[[], bytes]
    blob: str = ""

    @cached_property
    def data(self) -> bytes:
        return self.read()

    @cached_property
    def document(self) -> Document:
        return parse(decode(self.data))

    @property
    def is_our_save(self) -> bool:
        return self._is_about_this_file("save:") or (self.subject or "").startswith("import:")

    @property
    def edits_an_exchange(self) -> bool:
        return self._is_about_this_file("curate: drop exchange", "curate: rewrite exchange")

    @property
    def is_deliberate(self) -> bool:
        """Committed by a person's own git command, such as a revert, or brought by a Sync."""
        return self.subject is not None and not self.subject.startswith(SWEEPING)

    def _is_about_this_file(self, *openings: str) -> bool:
        return self.subject is not None and self.subject.startswith(openings) and self.key in self.subject


class History:
    """With `whole`, git is asked once for all sessions, as suits an import."""

    def __init__(self, git: Git, *, whole: bool = False) -> None:
        self.git, self.whole = git, whole

    def revisions(self, keys: Sequence[str], since: float) -> Revisions:
        """`since` keeps this quick on a hub with a long past."""
        if self.whole:
            return self._everything
        return self._with_staged(self.log(*OWN_HISTORY, since=since, paths=_paths(keys)), _paths(keys))

    def off_the_branch(self, key: str, since: float) -> list[Revision]:
        """Those that only a side branch or a detached HEAD has ever had."""
        branch = self.git.text("rev-parse", "--symbolic-full-name", "HEAD")
        once_on_branch = self.git.text("rev-list", "--walk-reflogs", branch).split()
        without = "".join(f"^{commit}\n" for commit in once_on_branch).encode()
        everywhere = ("--all", "--reflog", "--stdin", "--not", *OWN_HISTORY)
        return self.log(*everywhere, since=since, paths=_paths([key]), stdin=without)[key]

    def log(
        self, *commits: str, since: float = 0, paths: Sequence[str] = ("checkpoints",), stdin: bytes = b""
    ) -> Revisions:
        options = ["--date-order", "--full-history", "--diff-filter=AM", "--root", "--no-renames"]
        shape = ["--raw", "--no-abbrev", "--format=%x00%H %s", "-z"]
        listing = os.fsdecode(
            self.git.run("log", *options, *shape, _max_age(since), *commits, "--", *paths, stdin=stdin)
        )
        changes = list(_changes(listing))
        if len(changes) > 1 and (syncs := self._syncs_after(since)):
            changes.sort(key=lambda change: syncs.get(change[0], 0))
        found: Revisions = defaultdict(list)
        for _commit, subject, blob, path in changes:
            revisions = found[key := key_of(os.path.basename(path))]
            if revisions and revisions[-1].blob == blob:
                revisions.pop()  # the later commit only moved the file
            revisions.append(self._revision(key, subject, blob))
        return found

    def _syncs_after(self, since: float) -> dict[str, int]:
        """For each commit, how many Syncs came after it. Git can order the folded ones only by their dates,
        which tie within a second, and come from other people's clocks."""
        tips = self.git.text("for-each-ref", "--format=%(objectname)", BEFORE_SYNCS).split()  # oldest first
        rows = self.git.text("rev-list", "--parents", _max_age(since), OWN_HISTORY[1]).splitlines() if tips else []
        parents = {commit: others for commit, *others in map(str.split, rows)}
        syncs: dict[str, int] = {}
        for number, tip in enumerate(tips):
            waiting = [tip]
            while waiting:
                if (commit := waiting.pop()) not in syncs:
                    syncs[commit] = len(tips) - number
                    waiting += parents.get(commit, [])
        return syncs

    @cached_property
    def _everything(self) -> Revisions:
        return self._with_staged(self.log(*OWN_HISTORY), ["checkpoints"])

    def _with_staged(self, found: Revisions, paths: Sequence[str]) -> Revisions:
        """The log does not show what a merge produced, nor what a person has checked out from the past."""
        staged: dict[str, list[str]] = defaultdict(list)
        for row in os.fsdecode(self.git.run("ls-files", "--stage", "-z", "--", *paths)).split("\0")[:-1]:
            facts, _tab, path = row.partition("\t")
            staged[key_of(os.path.basename(path))].append(facts.split()[1])
        for key, blobs in staged.items():
            if not found[key] or found[key][0].blob not in blobs:
                found[key].insert(0, self._revision(key, "staged", blobs[-1]))
        return found

    def _revision(self, key: str, subject: str, blob: str) -> Revision:
        return Revision(key, subject, partial(self.git.run, "cat-file", "blob", blob), blob)


def _changes(listing: str) -> Iterator[tuple[str, str, str, str]]:
    commit = subject = ""
    for found in CHANGE.finditer(listing):
        if found["blob"]:
            yield commit, subject, found["blob"], found["path"]
        else:
            commit, subject = found["commit"], found["subject"]


def _paths(keys: Sequence[str]) -> list[str]:
    return [f":(glob)checkpoints/**/*_{key}.md" for key in keys]


def _max_age(since: float) -> str:
    return f"--max-age={max(int(since) - CLOCK_SLACK, 1)}"
