"""What a person has written or changed in the hub by hand, and no commit has yet."""

import os
import re
from pathlib import Path

from memorydash.hub.catalog import read_catalog
from memorydash.hub.git import Git
from memorydash.hub.writer import Change, Writer
from memorydash.presence import is_taken

KEEPER = ".gitkeep"  # git carries no empty folder
SHARED = re.compile(r"checkpoints/.*[^/]|(skip|links|stages|template)\.toml", re.DOTALL)
# An editor's copy may hold text that has been deleted since.
SCRAP = re.compile(r"/(?!\.gitkeep$)[.#]|(~|\.(bak|orig|rej|tmp|sw.)|/Thumbs\.db|/desktop\.ini)$")


def unsaved_files(git: Git) -> list[str]:
    # A person's rules for code, which may well ignore "checkpoints/", are not meant for a hub.
    status = ("-c", f"core.excludesFile={os.devnull}", "status", "--porcelain", "-z", "--no-renames", "-uall")
    rows = ((row[:2], row[3:]) for row in os.fsdecode(git.run(*status)).split("\0")[:-1])
    return [path for state, path in rows if state != "??" or (SHARED.fullmatch(path) and not SCRAP.search(path))]


def commit_unsaved(writer: Writer) -> None:
    """Also the empty checkpoints, and in a clone that came out empty a first commit."""
    empty = [Path(one.path, KEEPER) for one in read_catalog(writer.hub).checkpoints if not one.files]
    keepers = [Change(path, b"", None) for path in empty if not is_taken(path)]
    by_hand = [writer.hub / path for path in unsaved_files(writer.git)]
    is_first = not writer.git.text("for-each-ref", "--count=1", "refs/heads")
    if keepers or by_hand or is_first:
        writer.commit("curate: changes made by hand", keepers, also=by_hand, empty=is_first)
