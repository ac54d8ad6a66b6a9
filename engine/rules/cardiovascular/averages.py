"""Blood pressure as it usually runs, away from hospital."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import groupby, islice, pairwise
from operator import attrgetter

from msgspec import Struct

from engine.dates import days, months, spell
from engine.facts import Setting, Visit
from engine.findings.verdicts import Excluded
from engine.readings import Reading
from engine.snapshot import Snapshot
from engine.terminology import LAB

YEAR = months(12)
_AT_HOME = re.compile(r"\b(?:home|self.(?:measured|monitored))\b", re.IGNORECASE)
_DAY, _EXACT = attrgetter("day"), attrgetter("exact")


class Average(Struct, frozen=True):
    """The mean pressure of one day or of several. `readings` run from newest to oldest."""

    systolic: float
    diastolic: float
    readings: tuple[Reading, ...]

    @classmethod
    def of(cls, parts: Sequence[Average]) -> Average:
        if len(parts) == 1:
            return parts[0]
        return cls(
            sum(each.systolic for each in parts) / len(parts),
            sum(each.diastolic for each in parts) / len(parts),
            tuple(reading for each in parts for reading in each.readings),
        )

    @property
    def day(self) -> date:
        return self.readings[0].day

    def reaches(self, systolic: float, diastolic: float) -> bool:
        return self.systolic >= systolic or self.diastolic >= diastolic

    def __str__(self) -> str:
        # Rounded down, so that a mean under a limit is never shown as the limit itself.
        numbers, first = f"{int(self.systolic)}/{int(self.diastolic)}", self.readings[-1].day
        if first == self.day:
            return f"{numbers} on {spell(first)}"
        return f"averaged {numbers} on {spell(first)} and {spell(self.day)}"


def daily(chart: Snapshot, since: date = date.min) -> Iterator[Average]:
    """Each day's outpatient pressure, newest first."""
    diastolics = chart.series(LAB.diastolic)
    end = len(diastolics)
    for day, group in groupby(reversed(chart.series(LAB.systolic)), _DAY):
        if day < since:
            return
        upper = [each for each in group if not each.acute]
        lower = []
        while end and diastolics[end - 1].day >= day:
            end -= 1
            if diastolics[end].day == day and not diastolics[end].acute:
                lower.append(diastolics[end])
        if upper and lower:
            yield Average(_mean(upper), _mean(lower), (*upper, *lower))
        elif upper:
            chart.doubt(f"The blood pressure of {spell(day)} has no diastolic value")


def last_two_days(chart: Snapshot) -> list[Average]:
    """Those in the last year, newest first."""
    found = list(islice(daily(chart, YEAR.before(chart.today)), 2))
    for each in found:
        chart.seen += each.readings
    return found


def reached_on(chart: Snapshot, systolic: float, diastolic: float) -> date | None:
    """The day since which every two-day mean has been at least this high."""
    since = None
    for pair in pairwise(daily(chart)):
        if not Average.of(pair).reaches(systolic, diastolic):
            break
        since = pair[0].day
    return since


def at_home(chart: Snapshot, reading: Reading) -> bool:
    result = reading.result
    if _AT_HOME.search(" ".join((*result.what.names, result.note))):
        return True
    away = (Setting.HOME, Setting.REMOTE)
    return any(v.setting in away and v.source == result.visit for v in chart.every(Visit))


def exclude_normal_at_home(
    chart: Snapshot, office: Average, systolic: float, diastolic: float
) -> None:
    nearby = daily(chart, days(90).before(office.day))
    home = [each for each in nearby if at_home(chart, each.readings[0])]
    if home and not Average.of(home).reaches(systolic, diastolic):
        chart.seen += home[0].readings
        raise Excluded(f"Home readings average below {systolic:g}/{diastolic:g}")


def _mean(readings: Sequence[Reading]) -> float:
    return sum(map(_EXACT, readings)) / len(readings)
