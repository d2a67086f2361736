"""Merges two versions of a value, a set or a text, given the version that both began from."""

from difflib import SequenceMatcher
from itertools import pairwise


def changed_one[T](base: T, mine: T, theirs: T) -> T:
    """Theirs if both changed, since the remote's is the one that everybody else has."""
    return mine if theirs == base else theirs


def both_changed[T](base: T, mine: T, theirs: T) -> bool:
    return base != mine != theirs != base


def merge_sets[T](base: set[T], mine: set[T], theirs: set[T]) -> set[T]:
    return (mine & theirs) | ((mine | theirs) - base)


def merge_text(base: str, mine: str, theirs: str) -> str | None:
    """None if both changed the same line, or added lines at the same place."""
    if not both_changed(base, mine, theirs):
        return changed_one(base, mine, theirs)
    lines = base.split("\n")
    edits = sorted(_edits(lines, mine.split("\n")) | _edits(lines, theirs.split("\n")))
    if any(later[0] < earlier[1] or later[:2] == earlier[:2] for earlier, later in pairwise(edits)):
        return None
    for start, end, new in reversed(edits):
        lines[start:end] = new
    return "\n".join(lines)


def _edits(old: list[str], new: list[str]) -> set[tuple[int, int, tuple[str, ...]]]:
    blocks = SequenceMatcher(None, old, new).get_opcodes()
    return {(start, end, tuple(new[first:last])) for tag, start, end, first, last in blocks if tag != "equal"}
