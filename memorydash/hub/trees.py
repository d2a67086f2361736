"""A commit's files as a table, and a table as a commit."""

import os
from typing import NamedTuple

from memorydash.hub.git import Git
from memorydash.hub.writer import Writer

PLAIN = "100644"


class Blob(NamedTuple):
    mode: str
    name: str  # git's id

    @property
    def is_file(self) -> bool:
        """Rather than a link or a submodule."""
        return self.mode.startswith("100")


type Tree = dict[str, Blob]  # by path


def read_tree(git: Git, commit: str | None) -> Tree:
    rows = os.fsdecode(git.run("ls-tree", "-r", "-z", commit)).split("\0")[:-1] if commit else []
    return {path: Blob(*facts.split()[::2]) for facts, path in (row.split("\t", 1) for row in rows)}


def commit_tree(writer: Writer, tree: Tree, parents: list[str], message: str) -> str:
    """Moves no branch and touches no file."""
    rows = b"".join(os.fsencode(f"{blob.mode} {blob.name}\t{path}\0") for path, blob in sorted(tree.items()))
    with writer.swapping() as swap:
        writer.git.run("update-index", "-z", "--index-info", stdin=rows, index=swap.folder / "index")
        name = writer.git.run("write-tree", index=swap.folder / "index").decode().strip()
    return writer.git.text("commit-tree", name, *(word for parent in parents for word in ("-p", parent)), "-m", message)
