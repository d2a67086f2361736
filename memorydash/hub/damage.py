"""Finds out whether git's data in a hub can still be read."""

import hashlib
import os
import re
import threading
import zlib
from dataclasses import dataclass
from pathlib import Path

from memorydash.caching import Cache
from memorydash.files import stamp
from memorydash.hub.discovery import git_folder
from memorydash.hub.git import WHOLE_HISTORY_TIMEOUT, Git, GitError
from memorydash.presence import exists

ATTEMPTS = 3
LOOSE_OBJECT = re.compile(r".*/objects/([0-9a-f]{2})/([0-9a-f]{38}|[0-9a-f]{62})")
# fsck also objects to the form of what it can read, such as an author without an address.
ABOUT_FORM = re.compile(r"(error|warning) in (commit|tree|tag|blob) \w+: \w+: |notice: ")


@dataclass(frozen=True)
class Verdict:
    damage: str  # in git's words; empty for none
    objects: frozenset[int]  # each file's path and stamp, hashed to save memory
    others: frozenset[int]
    tips: tuple[str, ...]


_verdicts: Cache[Path, Verdict] = Cache(100_000, lambda verdict: len(verdict.objects) + 10)
_one_at_a_time = threading.Lock()


def find_damage(hub: Path) -> str:
    """Empty for a sound hub. The whole history is read once, and after that only what was added."""
    with _one_at_a_time:
        for _attempt in range(ATTEMPTS):
            # A save or a repack that runs meanwhile can look like damage, so that counts only if nothing moved.
            if not (verdict := _verdict(hub)).damage or _is_about(verdict, *_listing(hub)):
                break
    return verdict.damage


def is_whole_object(path: str) -> bool:
    """Of a file in git's `objects` folder: whether it is a loose object that has what its name promises."""
    if not (found := LOOSE_OBJECT.fullmatch(path)):
        return False
    try:
        data = zlib.decompress(Path(path).read_bytes())
    except OSError, zlib.error:
        return False
    name = found[1] + found[2]
    return hashlib.new("sha1" if len(name) == 40 else "sha256", data).hexdigest() == name


def _verdict(hub: Path) -> Verdict:
    objects, others = _listing(hub)

    def examine(old: Verdict | None) -> Verdict:
        git = Git(hub, WHOLE_HISTORY_TIMEOUT)
        try:
            tips = tuple(git.text("rev-parse", "--all").split())
            damage = _missing_files(git) or ("" if old and _only_grew(git, old, objects) else _fsck(git))
        except GitError as error:
            if "unknown repository extension" in str(error):  # it is sound, but needs a newer git
                raise
            tips, damage = (), str(error)
        return Verdict(damage, frozenset(objects), others, tips)

    return _verdicts.get(hub, lambda known: _is_about(known, objects, others), examine)


def _is_about(verdict: Verdict, objects: dict[int, str], others: frozenset[int]) -> bool:
    return verdict.others == others and verdict.objects == objects.keys()


def _listing(hub: Path) -> tuple[dict[int, str], frozenset[int]]:
    data = git_folder(hub)

    def files_in(*folders: str) -> list[str]:
        return [f"{top}/{name}" for one in folders for top, _folders, names in os.walk(data / one) for name in names]

    def identity(path: str) -> int:
        return hash((path, stamp(path)))

    others = [*(f"{data}/{name}" for name in ("HEAD", "index", "config", "packed-refs")), *files_in("refs", "reftable")]
    return {identity(path): path for path in files_in("objects")}, frozenset(map(identity, others))


def _missing_files(git: Git) -> str:
    """Git takes a hub that has lost its index or its branch for one that never had them."""
    data = git_folder(git.hub)
    branch = git.text("branch", "--show-current")
    if not branch or git.text("for-each-ref", f"refs/heads/{branch}"):
        return "" if exists(data / "index") else f"{data}/index is missing"
    return f"{data}/refs/heads/{branch} is missing" if exists(data / "logs/refs/heads" / branch) else ""


def _only_grew(git: Git, old: Verdict, objects: dict[int, str]) -> bool:
    if old.damage or not old.objects <= objects.keys():
        return False
    if not all(is_whole_object(objects[new]) for new in objects.keys() - old.objects):
        return False
    known = "".join(f"^{tip}\n" for tip in old.tips).encode()
    git.run("rev-list", "--quiet", "--objects", "--all", "--indexed-objects", "--stdin", stdin=known)
    return True


def _fsck(git: Git) -> str:
    with git.start("fsck", "--no-dangling", "--no-progress") as child:
        output, errors = child.communicate()
    lines = (errors + output).decode(errors="replace").splitlines() if child.returncode else []
    return next((" ".join(line.split()) for line in lines if not ABOUT_FORM.match(line)), "")
