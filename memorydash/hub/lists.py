"""mh's three lists, of skips, links and stages, as sets of rows."""

import json
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass

from memorydash.files import decode

type Row = tuple[str, ...]


@dataclass(frozen=True)
class ListFile:
    name: str
    table: str

    def parse(self, data: bytes) -> set[Row]:
        """Raises ValueError for a file that is damaged, or holds more than the list."""
        content = tomllib.loads(decode(data))
        rows = content.pop(self.table, [])
        if content or not isinstance(rows, list | dict):
            raise ValueError(self.name)
        rows = [list(pair) for pair in rows.items()] if isinstance(rows, dict) else rows
        found = {tuple(map(str, row)) if isinstance(row, list) else (str(row),) for row in rows}
        if any(len(row) != (1 if self is SKIPS else 2) for row in found):
            raise ValueError(self.name)
        return found

    def render(self, rows: Iterable[Row]) -> str:
        # mh's own writer escapes rare characters in a way that TOML rejects.
        quoted = [[json.dumps(cell, ensure_ascii=False) for cell in row] for row in sorted(rows)]
        if self is STAGES:
            return "[stages]\n" + "".join(f"{name} = {stage}\n" for name, stage in quoted)
        cells = (row[0] if self is SKIPS else f"[{', '.join(row)}]" for row in quoted)
        return f"{self.table} = [\n" + "".join(f"  {cell},\n" for cell in cells) + "]\n"


SKIPS = ListFile("skip.toml", "skip")
LINKS = ListFile("links.toml", "links")
STAGES = ListFile("stages.toml", "stages")
