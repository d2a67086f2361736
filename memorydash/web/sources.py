"""The sources of what a model is given, as a person reads them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from memorydash.errors import Refusal
from memorydash.giving.frame import RecalledPassage, Source, names_a_note
from memorydash.giving.outgoing import safe_title
from memorydash.giving.translating import translated, translated_label
from memorydash.hub.glance import glance_at
from memorydash.hub.naming import key_of
from memorydash.web.filters import checksum
from memorydash.web.tab import Tab

SHOWN = 60


class SourceRow(NamedTuple):
    id: int  # for its HTML elements. The same after a redraw, even if a save has renamed the file.
    source: Source
    title: str
    detail: str
    passages: list[RecalledPassage]


def source_rows(tab: Tab, sources: Iterable[Source], recalled: Sequence[RecalledPassage]) -> list[SourceRow]:
    """Sessions that are only listed come last, or they would push what was recalled off the screen."""
    rows, repeats = [], Counter[str]()
    for number, source in enumerate(sorted(sources, key=lambda source: source.role == "listed")):
        name = f"{source.kind} {key_of(source.label.rpartition('/')[2]) or source.label}"
        repeats[name] += 1
        title = title_of(tab, source.label) if number < SHOWN else ""
        own = [passage for passage in recalled if source.kind == "recalled" and passage.session == source.label]
        rows.append(SourceRow(checksum(f"{name} {repeats[name]}"), source, title, translated(source.detail), own))
    return rows


def title_of(tab: Tab, label: str) -> str:
    """A saved session is easier to know by its title than by its file's name."""
    if names_a_note(label):
        return translated_label(label)
    with suppress(Refusal):
        if tab.catalog:
            opening = glance_at(tab.catalog.hub, tab.catalog.session(label)).opening
            return safe_title(opening, mask_secrets=tab.workspace.settings.mask_secrets)
    return ""
