"""Marks of the texts that a person had forgotten. They are committed, so that no log or clone brings one back.

A mark holds no text. It does tell a text's length, and whoever has the hub can test a guess against it.
"""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from memorydash.caching import Memo
from memorydash.files import stamp
from memorydash.formats import Shape, Versioned
from memorydash.hub.git import Git
from memorydash.presence import names_in

FOLDER = "forgotten"


class Spelling(Shape, frozen=True):
    length: int
    checksum: int  # 16 bits that are quick to work out at every place in a text
    digest: str  # salted


class TextMark(Versioned, frozen=True):
    """One file each, so that two clones' marks merge."""

    number: int  # tells apart the names in which different texts were replaced
    salt: Annotated[str, Meta(pattern=r"^[0-9a-f]{32}\Z")]
    spellings: tuple[Spelling, ...]

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.salt}.json"


_marks: Memo[str, TextMark | None] = Memo(1000)


def read_marks(hub: Path) -> list[TextMark]:
    names = names_in(hub / FOLDER)
    return [mark for name in names if name.endswith(".json") and (mark := _read(f"{hub}/{FOLDER}/{name}"))]


def marks_in(git: Git, commit: str) -> list[TextMark]:
    paths = git.text("ls-tree", "--name-only", "-z", commit, f"{FOLDER}/").split("\0")
    marks = (path for path in paths if path.endswith(".json"))
    return [TextMark.parse(git.run("cat-file", "blob", f"{commit}:{path}"), git.hub / path) for path in marks]


def _read(path: str) -> TextMark | None:
    return _marks.get(path, stamp(path), lambda: TextMark.read(Path(path)))
