"""A recent git, a small disk, a teammate, and a way to act at a chosen moment of a write."""

import os
import random
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from memorydash.hub.git import Git
from tests.support.project import run


def use_recent_git(monkeypatch):
    """Put git 2.54 or later on PATH: the system's, or the one that RECENT_GIT names."""
    program = os.environ.get("RECENT_GIT") or shutil.which("git")
    if tuple(map(int, run(program, "--version").split()[2].split(".")[:2])) < (2, 54):
        pytest.skip("This needs git 2.54 or later: put it on PATH, or name it in RECENT_GIT")
    monkeypatch.setenv("PATH", f"{Path(program).parent}:{os.environ['PATH']}")


def use_reftable(project, monkeypatch):
    use_recent_git(monkeypatch)
    project.git("refs", "migrate", "--ref-format=reftable")


@contextmanager
def small_disk(folder, megabytes):
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder]
    mounted = subprocess.run(command, capture_output=True, text=True)
    if mounted.returncode:
        pytest.skip(f"No tmpfs can be mounted; on Linux, try `unshare -rm pytest`: {mounted.stderr.strip()}")
    try:
        yield folder
    finally:
        run("umount", "--lazy", folder)


def fill(disk, *, leave=0):
    """Take all the free space but `leave` bytes."""
    with open(disk / "filler", "ab", buffering=0) as filler:
        with suppress(OSError):
            while filler.write(bytes(65_536)):
                pass
        filler.truncate(max(os.fstat(filler.fileno()).st_size - leave, 0))


def before_git(monkeypatch, command, action):
    """Do something once, just before memorydash next runs that git command."""
    real, pending = Git.run, [action]

    def run_later(git, *args, **options):
        if args[0] == command and pending:
            pending.pop()()
        return real(git, *args, **options)

    monkeypatch.setattr(Git, "run", run_later)


def files_of(hub):
    """Every file with its bytes, and every folder."""
    paths = (path for path in hub.rglob("*") if ".git" not in path.parts)
    return {str(path.relative_to(hub)): path.is_file() and path.read_bytes() for path in paths}


def noise(seed, size):
    """Text that compresses about as well as prose."""
    rng = random.Random(seed)
    words = ("".join(rng.choices("etaoinshr", k=rng.randint(2, 7))) for _ in range(size // 3))
    return " ".join(words)[:size].strip()


def fall_behind(project, remote):
    """Give the hub a remote on which a teammate has changed, added and removed files."""
    for name in ("first", "second", "third"):
        project.put(name, (name, noise(name, 30_000)))
    project.git("add", "-A")
    project.git("commit", "-m", "three sessions")
    run("git", "clone", "-q", project.hub, remote)
    project.git("remote", "add", "origin", remote)
    first, second, third = sorted(remote.glob("checkpoints/*/2026-03-01_*.md"))
    for path in (first, third):
        path.write_text(path.read_text() + noise(path.name, 20_000))
    (remote / "checkpoints/2099-01-01_000000_later").mkdir()
    second.rename(remote / "checkpoints/2099-01-01_000000_later" / second.name)
    run("git", "add", "-A", cwd=remote)
    run("git", "commit", "-m", "a teammate's work", cwd=remote)
    project.git("fetch", "origin")
    return files_of(remote) | {"current": b"main\n"}
