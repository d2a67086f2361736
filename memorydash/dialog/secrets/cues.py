"""Finds in one pass which of the rules' cues a text has, since most text has none."""

from ahocorasick_rs import BytesAhoCorasick, Implementation


class Cues:
    def __init__(self, cues: set[str]) -> None:
        self._cues = list(cues)
        self._searcher = BytesAhoCorasick([cue.encode() for cue in self._cues], implementation=Implementation.DFA)

    def found_in(self, text: str) -> set[str]:
        matches = self._searcher.find_matches_as_indexes(text.encode(errors="replace"), overlapping=True)
        return {self._cues[number] for number, _start, _end in matches}
