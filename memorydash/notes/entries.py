"""The single notes in a notes file: its list items and other lines."""

import re
from dataclasses import dataclass
from datetime import date

from memorydash.hub.normalise import open_fences

BY_MODEL = " (noted by the model)"
BULLET = r"[ \t]*(?:[-*+]|\d+[.)])[ \t]+"
# Who wrote it comes before the text, so that no text can claim another author.
ENTRY = re.compile(rf"(?:{BULLET})?(?:(\d{{4}}-\d\d-\d\d)({re.escape(BY_MODEL)})?: )?(.*)", re.DOTALL)
CONTINUES = re.compile(rf"(?!{BULLET})[ \t]+\S")
NOT_A_NOTE = re.compile(r"\s*(?:#{1,6} |```|~~~|[\W_]*$)")


@dataclass(frozen=True)
class Entry:
    start: int  # the number of its first line, from 0
    written: str  # as the file has it, perhaps wrapped over several lines
    date: str
    by_model: bool
    text: str

    @classmethod
    def of(cls, written: str, start: int = 0) -> Entry:
        day, by_model, text = ENTRY.findall(written)[0]
        return cls(start, written, day, bool(by_model), one_line(text))

    @classmethod
    def new(cls, text: str, *, by_model: bool) -> Entry:
        return cls.of(f"- {date.today()}{BY_MODEL if by_model else ''}: {text}")


def entries_in(text: str) -> list[Entry]:
    lines = text.split("\n")
    found: dict[int, list[str]] = {}
    current: list[str] = []
    for number, (line, fence) in enumerate(zip(lines, open_fences(lines), strict=True)):
        if fence or NOT_A_NOTE.match(line):
            current = []
        elif current and CONTINUES.match(line):
            current.append(line)
        else:
            current = found[number] = [line]
    return [Entry.of("\n".join(own), start) for start, own in found.items()]


def with_added(text: str, written: str) -> str:
    *_, fence = open_fences(text.split("\n"))
    return text + ("\n" if text and not text.endswith("\n") else "") + (fence and f"{fence}\n") + f"{written}\n"


def with_replaced(text: str, entry: Entry, written: str) -> str:
    """With nothing `written`, the entry is removed."""
    lines = text.split("\n")
    lines[entry.start : entry.start + entry.written.count("\n") + 1] = [written] if written else []
    return "\n".join(lines)


def one_line(text: str) -> str:
    return " ".join(text.split())


def wording(text: str) -> str:
    """Equal for two texts that differ only in letter case, spacing, emphasis and the closing stop."""
    return one_line(re.sub('[`*"“”]', "", text.casefold().replace("’", "'"))).rstrip(" .!。！")
