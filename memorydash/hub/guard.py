"""Keeps the git hook that stops `git push` and `mh sync` from publishing deleted text. Our own git runs no hook."""

import json
import logging
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from memorydash.files import write_atomically
from memorydash.hub.discovery import git_folder
from memorydash.hub.git import Git, GitError
from memorydash.hub.lock import private_folder
from memorydash.presence import is_link

# From githooks(5), without those whose mere presence changes what git does.
HOOKS = """applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg commit-msg
post-commit pre-rebase post-checkout post-merge pre-push pre-receive update post-receive post-update
reference-transaction pre-auto-gc post-rewrite sendemail-validate post-index-change""".split()

logger = logging.getLogger(__name__)


def keep_guard(git: Git) -> None:
    """Where the guard is in place, this reads two small files and starts no process."""
    private, hook = private_folder(git.hub), git_folder(git.hub) / "hooks/pre-push"
    try:
        _keep(private / "push-guard", _script("push-guard"))
        is_free = not is_link(hook) and not is_link(hook.parent) and "core.hookspath" not in git.config
        if is_free and (found := _read(hook)) in (None, _script("pre-push")):
            if not found:
                _keep(hook, _script("pre-push"))
        else:
            _go_before_own_hooks(git, private)
    except (OSError, GitError) as error:  # which is no reason to lose a save
        logger.warning("The push guard of %s could not be written: %s", git.hub, error)


def _go_before_own_hooks(git: Git, private: Path) -> None:
    """The person's hooks and settings stay as they are. Git is sent to a folder of ours, which calls theirs.

    That setting names a full path, so it holds only while the hub is there, and only while our file exists."""
    hooks, data = private / "hooks", str(private.parent.resolve())
    if _read(hooks / HOOKS[-1]) != _script("forward"):
        for name in HOOKS:
            _keep(hooks / name, _script("forward"))
    _keep(private / "hooks.config", f"[core]\nhooksPath = {json.dumps(str(hooks), ensure_ascii=False)}\n".encode())
    if (key := f"includeif.gitdir:{re.sub(r'[][*?\\]', r'\\\g<0>', data)}.path") not in git.config:
        git.configure(key, "memorydash/hooks.config")


def _keep(path: Path, data: bytes) -> None:
    if _read(path) != data:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data, mode=0o755)


def _read(path: Path) -> bytes | None:
    with suppress(FileNotFoundError):
        return path.read_bytes()
    return None


@cache
def _script(name: str) -> bytes:
    return (Path(__file__).parent / "hooks" / f"{name}.sh").read_bytes()
