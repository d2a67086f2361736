"""Clears what a git leaves behind when it is killed or runs out of space."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy import psutil

from memorydash.files import CLOCK_TICK, SECOND
from memorydash.hub.discovery import git_folder
from memorydash.hub.git import GitKilled

ABANDONED_AFTER = 30  # seconds, for a git lock that was not ours
LOCKS = ("*.lock", "refs/**/*.lock", "reftable/*.lock")
PARTIAL_OBJECTS = ("objects/??/tmp_obj_*", "objects/pack/tmp_*", "objects/pack/.tmp-*")
PACKING_COMMANDS = {"count-objects", "repack", "pack-objects", "prune-packed"}  # these hold none of the locks


def clear_locks(hub: Path, ours_since: float) -> None:
    """A lock made since that time is taken for a killed writer's. Any other gets time to go by itself."""
    with suppress(FileNotFoundError):  # its git has finished
        left = [p for p in _find(hub, LOCKS) if not time.time() - ABANDONED_AFTER < p.stat().st_mtime < ours_since]
        if left and all(_verb(command) in PACKING_COMMANDS for command in _running_gits(hub)):
            for path in left:
                path.unlink()


@contextmanager
def clearing_locks_if_killed(hub: Path) -> Iterator[None]:
    """So that a git of ours that is killed within the block does not hold up the next."""
    began = time.time() - CLOCK_TICK / SECOND
    try:
        yield
    except GitKilled:
        clear_locks(hub, ours_since=began)
        raise


def clear_partial_objects(hub: Path) -> None:
    left = _find(hub, PARTIAL_OBJECTS)
    if left and not any(_running_gits(hub)):
        for path in left:
            path.unlink(missing_ok=True)


def is_being_packed(hub: Path) -> bool:
    return any(PACKING_COMMANDS.intersection(command) for command in _running_gits(hub))


def _find(hub: Path, patterns: tuple[str, ...]) -> list[Path]:
    data = git_folder(hub)
    return [path for pattern in patterns for path in data.glob(pattern)]


def _verb(command: list[str]) -> str:
    return next((word for word in command[1:] if not word.startswith("-")), "")


def _running_gits(hub: Path) -> Iterator[list[str]]:
    """The command line of each git that works in the hub."""
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.name() == "git":
                folder, command = process.cwd(), process.cmdline()
                named = [word.removeprefix("--git-dir=") for word in command if word.startswith("--git-dir=")]
                if any(Path(folder, name).is_relative_to(hub) for name in [".", *named]):
                    yield command
