"""What a workspace's receipts add up to: the tokens given, and the passages recalled most."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from django.db.models import Count, Q, QuerySet, Sum

from memorydash.caching import Memo
from memorydash.errors import Refusal
from memorydash.files import stamp
from memorydash.giving.blocks import find_passages
from memorydash.giving.frame import names_a_note
from memorydash.giving.receipts import STARTS, sources_of
from memorydash.hub.catalog import Catalog, SavedSession
from memorydash.hub.contents import read_contents
from memorydash.hub.document import Document
from memorydash.models import Receipt
from memorydash.notes.files import NoteFile, every_note_file, read_note
from memorydash.search.passages import Passage
from memorydash.workspaces.workspace import Workspace

WEEK = 7  # days, today included
RECEIPTS_COUNTED = 200  # the newest that gave something
RANKED = 300  # far more passages than are shown, since whole sessions of them may have gone


@dataclass(frozen=True)
class Week:
    since: date
    sessions: int
    at_start: int
    at_prompts: int
    loaded: int

    @property
    def tokens(self) -> int:
        return self.at_start + self.at_prompts + self.loaded


class Ranked(NamedTuple):
    id: str
    times: int
    label: str  # of the source that last gave it
    detail: str  # that source's, which names the exchanges


class OftenRecalled(NamedTuple):
    id: str
    times: int
    label: str  # its session's id, or a notes file's label
    session: SavedSession | None
    number: int  # of its exchange; 0 for a summary or a note
    text: str


def given_this_week(workspace: Workspace) -> Week:
    since = date.today() - timedelta(WEEK - 1)
    receipts = _receipts(workspace).filter(given__gte=datetime.combine(since, time.min))
    sums = receipts.aggregate(
        sessions=Count("session", distinct=True),
        at_start=Sum("tokens", filter=Q(reason__in=STARTS), default=0),
        at_prompts=Sum("tokens", filter=Q(reason="prompt"), default=0),
        loaded=Sum("tokens", filter=Q(reason="load"), default=0),
    )
    return Week(since, **sums)


def recalled_most(workspace: Workspace, limit: int) -> list[OftenRecalled]:
    """Receipts give only the counts. The text comes from the files as they are, so nothing that has gone is shown."""
    origin_of = cache(partial(_origin, workspace, workspace.catalog_or_empty()))
    ranking = _ranking(workspace)

    def still_there() -> Iterator[OftenRecalled]:
        for one in ranking:
            if origin := origin_of(one.label):
                together = [other for other in ranking if other.label == one.label]
                if passage := _look_up(workspace, origin, together).get(one.id):
                    session = origin if isinstance(origin, SavedSession) else None
                    label = session.id if session else one.label
                    yield OftenRecalled(one.id, one.times, label, session, passage.number, passage.text)

    return list(islice(still_there(), limit))


def _receipts(workspace: Workspace) -> QuerySet[Receipt]:
    return Receipt.objects.filter(session__workspace__path=workspace.record.path, tokens__gt=0)


_rankings: Memo[str, list[Ranked]] = Memo(8)


def _ranking(workspace: Workspace) -> list[Ranked]:
    """Counted again only when there is a new receipt."""
    newest = _receipts(workspace).exclude(reason="load").order_by("-pk")[:RECEIPTS_COUNTED]
    keys = list(newest.values_list("pk", flat=True))
    return _rankings.get(workspace.record.path, keys, lambda: _count(keys))


def _count(receipts: list[int]) -> list[Ranked]:
    """Of two that were recalled equally often, the later comes first."""
    times: Counter[str] = Counter()
    sources: dict[str, tuple[str, str]] = {}
    for rows in Receipt.objects.filter(pk__in=receipts).order_by("-pk").values_list("sources", flat=True).iterator(10):
        for source in sources_of([row for row in rows if row[0] == "recalled"]):
            for passage in source.passages:
                times[passage] += 1
                sources.setdefault(passage, (source.label, source.detail))
    return [Ranked(passage, count, *sources[passage]) for passage, count in times.most_common(RANKED)]


def _origin(workspace: Workspace, catalog: Catalog, label: str) -> SavedSession | NoteFile | None:
    """None for one that is gone or skipped."""
    if names_a_note(label):
        return next((file for file in every_note_file(workspace) if file.label == label), None)
    with suppress(Refusal):
        if (session := catalog.session(label)).id not in catalog.skips and "skip.toml" not in catalog.broken:
            return session
    return None


_looked_up: Memo[str, dict[str, Passage]] = Memo(32)


def _look_up(workspace: Workspace, origin: SavedSession | NoteFile, wanted: list[Ranked]) -> dict[str, Passage]:
    """Several at once, since a passage that has gone costs a search of the whole file."""
    ids, mask_secrets = {one.id for one in wanted}, workspace.settings.mask_secrets

    def search() -> dict[str, Passage]:
        likely = (int(number) for one in wanted for number in re.findall(r"\d+", one.detail))
        return find_passages(_document(workspace, origin), ids, likely, mask_secrets=mask_secrets)

    return _looked_up.get(origin.path, (stamp(origin.path), mask_secrets, ids), search)


def _document(workspace: Workspace, origin: SavedSession | NoteFile) -> Document:
    if isinstance(origin, NoteFile):
        return Document(lead=read_note(origin, workspace.settings.largest_notes_file).text)
    with suppress(Refusal):
        return read_contents(workspace.require_hub(), origin).document
    return Document()
