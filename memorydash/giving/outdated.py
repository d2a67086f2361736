"""Tells a model which of the saved text that it is given no longer holds, and what replaced it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from memorydash.giving.frame import Part, block
from memorydash.giving.outgoing import safe_text
from memorydash.notes.entries import BY_MODEL
from memorydash.notes.outdated import Outdated, Replacement, outdated_in, replacements_in
from memorydash.search.excerpts import Excerpt
from memorydash.search.queries import Result
from memorydash.workspaces.workspace import Workspace

LONGEST_QUOTE = 120
HEADING = re.compile(r"\ABriefing: .*")


@dataclass(frozen=True)
class MarkedExcerpt(Excerpt):
    marks: Sequence[Outdated]
    label: str

    def __str__(self) -> str:
        return self.label + super().__str__()


@dataclass(frozen=True)
class Marker:
    replacements: Sequence[Replacement] = ()
    mask_secrets: bool = True

    @classmethod
    def of(cls, workspace: Workspace) -> Marker:
        return cls(replacements_in(workspace), workspace.settings.mask_secrets)

    def label(self, text: str, name: str) -> str:
        """To stand before a passage, where no cut can take it off. Usually empty."""
        if not self.replacements:
            return ""
        return "".join(f"[{self._outdated(one)}] " for one in outdated_in(text, name, self.replacements))

    def marked(self, result: Result) -> Result:
        def mark(excerpt: Excerpt) -> Excerpt:
            marks = outdated_in(str(excerpt), result.id, self.replacements)
            if not marks:
                return excerpt
            return MarkedExcerpt(excerpt.number, excerpt.pieces, marks, self.label(str(excerpt), result.id))

        return replace(result, excerpts=tuple(map(mark, result.excerpts)))

    def with_warnings(self, fill: Callable[[int], list[Part]], room: int) -> list[Part]:
        """The parts that `fill` fits into a room of quarter tokens, then a warning for each outdated thing in them."""
        kept = 0
        while True:
            parts = fill(room - kept)
            warnings = self.warnings(parts)
            if not warnings.blocks or sum(part.cost for part in parts) + warnings.cost <= room:
                return [*parts, warnings]
            kept = max(warnings.cost, 2 * kept)

    def warnings(self, parts: Sequence[Part]) -> Part:
        """For a handoff, summaries and whole sessions. Recalled passages have labels of their own."""
        found: dict[Replacement, Outdated] = {}
        for part in (part for part in parts if self.replacements and part.sources and not part.passages):
            names = [source.label for source in part.sources]
            for text, _cost in part.blocks:
                name = next((name for name in names if name in text[:1000]), next(iter(names), ""))
                found |= {one.replacement: one for one in outdated_in(HEADING.sub("", text), name, self.replacements)}
        lines = [f"\n- “{_short(one.sentence)}” is {self._outdated(one)}" for one in found.values()]
        return Part([block("Briefing: some of the above no longer holds." + "".join(lines))] if lines else [])

    def _outdated(self, mark: Outdated) -> str:
        new = mark.replacement.new
        text = safe_text(new.text, mask_secrets=self.mask_secrets)
        return f"OUTDATED, replaced on {mark.replacement.date}{BY_MODEL if new.by_model else ''} by: {text}"


def _short(sentence: str) -> str:
    return sentence if len(sentence) <= LONGEST_QUOTE else sentence[:LONGEST_QUOTE].rstrip() + "…"
