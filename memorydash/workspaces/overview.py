"""A hub's checkpoints in figures, for the tools and the tab."""

from dataclasses import dataclass

from memorydash.hub.catalog import Catalog, Checkpoint, SavedSession


@dataclass(frozen=True)
class Line:
    checkpoint: Checkpoint
    current: bool
    loaded: bool
    skipped: int
    links: list[str]

    @property
    def last_save(self) -> str:
        dates = (SavedSession(self.checkpoint, file).date for file in reversed(self.checkpoint.files))
        return next(filter(None, dates), "")

    @property
    def depth(self) -> int:
        return self.checkpoint.name.count(".")


def as_tree(catalog: Catalog) -> list[Checkpoint]:
    """Newest first, each followed by its sub-checkpoints."""
    age = {checkpoint.name: -number for number, checkpoint in enumerate(catalog.checkpoints)}
    return sorted(catalog.checkpoints, key=lambda checkpoint: [age.get(name, 0) for name in checkpoint.lineage])


def describe(catalog: Catalog, checkpoints: list[Checkpoint]) -> list[Line]:
    return [
        Line(c, c is catalog.current, c in catalog.loaded, catalog.skipped[c.name], catalog.partners(c))
        for c in checkpoints
    ]
