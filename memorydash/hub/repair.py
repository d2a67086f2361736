"""Replaces a hub's damaged git data, and keeps the old aside. The hub's files are the truth.

`.git` itself stays in place, so its hooks, our lock, the ledger and the pauses hold at every instant."""

import shutil
from datetime import datetime
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash.errors import Refusal
from memorydash.files import flush
from memorydash.hub.discovery import git_folder
from memorydash.hub.journal import journal_file, read_journal
from memorydash.hub.lock import private_folder
from memorydash.hub.rebuilding import head_of, rebuild
from memorydash.hub.salvage import refs_in, salvaged
from memorydash.hub.swap import Swap
from memorydash.hub.writer import locked
from memorydash.presence import exists, is_file, is_folder

# Git refuses a folder without HEAD, which therefore leaves first and arrives last.
REBUILT = ("HEAD", "objects", "refs", "logs", "index", "config")
OBSOLETE = ("packed-refs", "reftable", "sharedindex.*", "FETCH_HEAD", "ORIG_HEAD", "*.lock")


def repair(hub: Path, timeout: float) -> bool:
    """Returns whether all of the branch's history was kept. If this is cut short, doing it again finishes it."""
    data = git_folder(hub)
    if is_file(hub / ".git") and not is_folder(data / "objects"):
        raise Refusal(_("%s names no repository of the hub's own. Remove it, then repair again.") % (hub / ".git"), 409)
    data.mkdir(exist_ok=True)
    with locked(hub, timeout):
        return _repair(hub, data)


def damaged_copies(hub: Path) -> list[Path]:
    """What repairs have set aside, oldest first."""
    return sorted(private_folder(hub).glob("damaged/*"))


def _repair(hub: Path, data: Path) -> bool:
    building, ready = private_folder(hub) / "rebuilding", private_folder(hub) / "rebuilt"
    if exists(ready / "HEAD") and not exists(data / "HEAD"):
        _exchange(hub, data, ready)
        return False  # whether the killed repair kept the history is unknown, and marking deletions is harmless
    for folder in (building, ready):
        shutil.rmtree(folder, ignore_errors=True)
    try:
        git, refs = salvaged(hub, data, building), refs_in(hub, data)
        head = head_of(git, data, refs)
        _settle_journal(hub, refs.get(head))
        kept_history = rebuild(git, data, refs, head)
        for path in building.rglob("*"):
            flush(path)
        building.rename(ready)
    finally:
        shutil.rmtree(building, ignore_errors=True)
    _exchange(hub, data, ready)
    return kept_history


def _settle_journal(hub: Path, tip: str | None) -> None:
    """A killed write that cannot be finished without git's old data is undone. The next writer finishes any other."""
    if not exists(journal_file(hub)) or not (journal := read_journal(hub)):
        return
    swap = Swap(hub)
    if swap.is_partial or (journal.move and journal.move.new != tip):
        swap.undo(journal.steps, journal.new_folders)
    elif not journal.move:
        return
    journal_file(hub).unlink()
    swap.close()


def _exchange(hub: Path, data: Path, ready: Path) -> None:
    aside = private_folder(hub) / "damaged" / datetime.now().strftime("%Y-%m-%d_%H%M%S_%f")
    aside.mkdir(mode=0o700, parents=True)
    waiting = [name for name in REBUILT if exists(ready / name)]
    for path in [path for pattern in (*waiting, *OBSOLETE) for path in data.glob(pattern)]:
        path.rename(aside / path.name)
    for name in reversed(waiting):
        (ready / name).rename(data / name)
    flush(data)
    shutil.rmtree(ready)
