"""Saved sessions by day and by harness, for the overview's chart. The files' names tell both."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from itertools import groupby
from typing import NamedTuple

from memorydash.harnesses.registry import HARNESSES
from memorydash.hub.catalog import SavedSession

FEWEST_DAYS, MOST_DAYS = 28, 91  # in one chart
OTHER = "other"

type Days = dict[date, list[SavedSession]]


class Segment(NamedTuple):
    harness: str
    sessions: int
    top: float  # percent of the chart's height
    height: float


class Bar(NamedTuple):
    day: date
    sessions: int
    segments: list[Segment]


class Chart(NamedTuple):
    bars: list[Bar]  # one for every day, newest first
    tallest: int
    harnesses: list[tuple[str, int]]  # each with its sessions


def by_day(newest_first: Iterable[SavedSession]) -> Days:
    """A file whose name has no real date is on no day."""
    days: Days = {}
    for start, sessions in groupby(newest_first, key=lambda session: session.file[:10]):
        with suppress(ValueError):
            if (day := date.fromisoformat(start)).isoformat() == start:
                days[day] = list(sessions)
    return days


def periods_of(days: Days) -> list[range]:
    """The days of each chart as ordinals, newest first. Each ends on a day with sessions, so none is empty."""
    ordinals = sorted((day.toordinal() for day in days), reverse=True)
    periods: list[range] = []
    for last in ordinals:
        if not periods or last not in periods[-1]:
            length = min(max(last - ordinals[-1] + 1, FEWEST_DAYS), MOST_DAYS)
            periods.append(range(last, max(last - length, 0), -1))
    return periods


def chart_of(days: Days, period: range, harness_of_file: Callable[[str], str]) -> Chart:
    def harness(session: SavedSession) -> str:
        return name if (name := harness_of_file(session.file)) in HARNESSES else OTHER

    counts = {day: Counter(map(harness, days.get(day, ()))) for day in map(date.fromordinal, period)}
    tallest = max(count.total() for count in counts.values())
    bars = [Bar(day, count.total(), _stacked(count, tallest)) for day, count in counts.items()]
    return Chart(bars, tallest, _in_order(sum(counts.values(), Counter())))


def _stacked(count: Counter[str], tallest: int) -> list[Segment]:
    segments, top = [], 100.0
    for harness, sessions in _in_order(count):
        top -= (height := 100 * sessions / tallest)
        segments.append(Segment(harness, sessions, top, height))
    return segments


def _in_order(count: Counter[str]) -> list[tuple[str, int]]:
    return [(harness, count[harness]) for harness in (*HARNESSES, OTHER) if count[harness]]
