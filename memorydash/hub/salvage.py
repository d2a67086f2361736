"""Takes what can still be read from a damaged git folder into a new one."""

import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any, override

from memorydash.hub.damage import is_whole_object
from memorydash.hub.git import WHOLE_HISTORY_TIMEOUT, Git, GitError
from memorydash.presence import files_under, is_file, is_folder

OBJECT_NAME = r"[0-9a-f]{40}(?:[0-9a-f]{24})?"
PACKED_REF = re.compile(rf"^({OBJECT_NAME}) (refs/\S+)$", re.MULTILINE)
REFLOG_LINE = re.compile(rf"^{OBJECT_NAME} ({OBJECT_NAME}) ", re.MULTILINE)
BAD_CONFIG_LINE = re.compile(r"bad config line (\d+)")


class NewGit(Git):
    """Works on the hub's files, with its data in another folder than `.git`."""

    def __init__(self, hub: Path, folder: Path) -> None:
        super().__init__(hub, WHOLE_HISTORY_TIMEOUT)
        self.folder = folder

    @override
    def start(self, *args: str, **options: Any) -> subprocess.Popen[bytes]:
        return super().start(f"--git-dir={self.folder}", *args, **options)

    def is_whole(self, name: str | None, *, trusting: str = "") -> bool:
        """Whether the object is here with all that it leads to. What `trusting` leads to is not looked at again."""
        known = [f"^{trusting}"] if trusting else []
        with suppress(GitError):
            return bool(name) and not self.run("rev-list", "--quiet", "--objects", f"{name}^{{}}", *known, "--")
        return False


def salvaged(hub: Path, old: Path, new: Path) -> NewGit:
    """A repository with the old one's settings and every object that is intact, but no ref yet."""
    for name in ("objects/pack", "objects/info", "refs/heads", "info"):
        (new / name).mkdir(parents=True)
    (new / "HEAD").write_text("ref: refs/heads/main\n")
    for name in ("config", "shallow", "info/attributes", "objects/info/alternates"):
        if is_file(old / name):
            shutil.copyfile(old / name, new / name)
    _mend_config(NewGit(hub, new))
    git = NewGit(hub, new)
    for path in old.glob("objects/??/*"):
        if is_whole_object(str(path)):
            (target := new / path.relative_to(old)).parent.mkdir(exist_ok=True)
            shutil.copyfile(path, target)
    for pack in old.glob("objects/pack/*.pack"):
        _take_pack(git, pack)
    return git


def refs_in(hub: Path, old: Path) -> dict[str, str]:
    """Read from the files, since git gives up at the first that is damaged."""
    if is_folder(old / "reftable"):
        with suppress(GitError):
            listing = Git(hub, WHOLE_HISTORY_TIMEOUT).text("for-each-ref", "--format=%(objectname) %(refname)")
            return {ref: name for name, ref in PACKED_REF.findall(listing)}
    refs = {ref: name for name, ref in PACKED_REF.findall(_text_of(old / "packed-refs"))}
    for path in files_under(old / "refs"):
        if path.suffix != ".lock":
            ref, name = str(path.relative_to(old)), _text_of(path).strip()
            refs.pop(ref, None)  # the packed one is older
            refs |= {ref: name} if re.fullmatch(OBJECT_NAME, name) else {}
    return refs


def head_in(hub: Path, old: Path) -> str:
    """The ref that HEAD names, or its commit if it is detached. Empty if that is lost."""
    if is_folder(old / "reftable"):
        with suppress(GitError):
            return Git(hub, WHOLE_HISTORY_TIMEOUT).text("symbolic-ref", "HEAD")
        return ""
    found = re.fullmatch(rf"ref: (refs/heads/[^\s\0]+)|({OBJECT_NAME})", _text_of(old / "HEAD").strip())
    return found[1] or found[2] if found else ""


def former_tips(old: Path, ref: str) -> list[str]:
    """The commits that the ref has named, the latest first."""
    return REFLOG_LINE.findall(_text_of(old / "logs" / ref))[::-1]


def _mend_config(git: NewGit) -> None:
    """Drops the lines that git cannot read, so that the remote outlasts damage elsewhere in the file."""
    path = git.folder / "config"
    lines = [line for line in _text_of(path).split("\n") if "\0" not in line and "refstorage" not in line.lower()]
    while True:
        path.write_bytes(os.fsencode("\n".join(lines)))
        with git.start("config", "--local", "--list", env=Git(git.hub, git.timeout).environment) as child:
            found = BAD_CONFIG_LINE.search(os.fsdecode(child.communicate()[1]))
        if not found or not lines:
            return
        del lines[min(int(found[1]), len(lines)) - 1]


def _take_pack(git: NewGit, pack: Path) -> None:
    copy = Path(shutil.copyfile(pack, git.folder / "objects/pack" / pack.name))
    try:
        git.run("index-pack", str(copy))
    except GitError:
        copy.unlink()
        with suppress(GitError):  # it keeps the objects before the damage, and fails all the same
            git.run("unpack-objects", "-q", "-r", stdin=pack.read_bytes())


def _text_of(path: Path) -> str:
    return os.fsdecode(path.read_bytes()) if is_file(path) else ""
