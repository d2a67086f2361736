"""Dates that a question names, such as "in March 2026" or "2026-03-14", as a preference among sessions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import islice
from typing import NamedTuple

MONTHS = "january february march april may june july august september october november december".split()
NUMERIC = re.compile(r"(?<!\d)(?P<year>20\d\d)[-/年](?P<month>\d\d?)(?:[-/月](?P<day>\d\d?))?(?![\d:])")
NAMED = re.compile(
    rf"\b(?:(?P<day>\d\d?)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{'|'.join(MONTHS)})\b"
    r"(?: (?P<day_after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>20\d\d))?",
    re.IGNORECASE,
)
TOLD_WITHIN = 10  # days: what happened on a day is often spoken of soon after it


class Period(NamedTuple):
    year: int | None
    month: int
    day: int | None

    def nearness(self, day: date) -> float:
        """1 within the period, fading over the days after it."""
        return max(self._nearness_in(year, day) for year in ([self.year] if self.year else [day.year - 1, day.year]))

    def _nearness_in(self, year: int, day: date) -> float:
        try:
            first = date(year, self.month, self.day or 1)
        except ValueError:  # a day that no month has
            return 0
        last = first if self.day else (first + timedelta(31)).replace(day=1) - timedelta(1)
        return 0 if day < first else max(0, min(1, 1 - (day - last).days / TOLD_WITHIN))


def periods_in(text: str) -> list[Period]:
    return list(islice(_periods(text), 4))


def nearness(periods: list[Period], session_date: str) -> float:
    with suppress(ValueError):  # a session with no date
        return max((period.nearness(date.fromisoformat(session_date)) for period in periods), default=0)
    return 0


def _periods(text: str) -> Iterator[Period]:
    for found in NUMERIC.finditer(text):
        yield Period(int(found["year"]), int(found["month"]), int(found["day"] or 0) or None)
    for found in NAMED.finditer(text):
        day, year = int(found["day"] or found["day_after"] or 0), int(found["year"] or 0)
        # Alone, "may" and "march" are more often verbs.
        if day or year or found["month"].lower() not in ("may", "march") or text.endswith("in ", 0, found.start()):
            yield Period(year or None, MONTHS.index(found["month"].lower()) + 1, day or None)
