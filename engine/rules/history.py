"""Finding things in a patient's past, and when they began, which decides what is news."""

import re
from collections.abc import Callable
from datetime import date
from itertools import takewhile

from engine.dates import Span, years
from engine.facts import Concept, Document, Fact, Problem, Procedure, Visit
from engine.findings.concerns import NO_VISITS_TO_SEARCH
from engine.medicines import Move
from engine.readings import Reading
from engine.snapshot import Snapshot
from engine.terminology import Analyte, CodeSet, DrugClass
from engine.terminology.codes import sets_of


def first(chart: Snapshot, *events: CodeSet) -> Fact | None:
    """The earliest record of any of these, resolved or not: a healed infarct still counts."""
    found: list[Fact] = []
    for event in events:
        if latest := chart.had(event):
            problems = [each for each in chart.coded(event, Problem) if each.confirmed]
            found += [latest, *problems[:1], *chart.coded(event, Procedure)[:1]]
    return min(found, key=lambda fact: fact.when) if found else None


def seen_for(chart: Snapshot, complaint: CodeSet, within: Span) -> list[Fact]:
    """Diagnoses of it, and visits that give it as their reason, in the span."""
    cutoff = within.before(chart.today)
    visits = takewhile(lambda visit: visit.when.day >= cutoff, reversed(chart.every(Visit)))
    return [
        *(p for p in chart.coded(complaint, Problem) if p.confirmed and p.when.day >= cutoff),
        *(v for v in visits if any(complaint in sets_of(each) for each in (v.what, *v.reasons))),
    ]


def last_seen_for(chart: Snapshot, complaint: CodeSet, within: Span) -> Fact | None:
    """As `had`, but an illness may be recorded only as the reason for an admission or visit."""
    records = [chart.had(complaint, within)]
    if "Visit" in chart.chart.lacks:
        chart.doubt(NO_VISITS_TO_SEARCH)
    else:
        records += seen_for(chart, complaint, within)
    last = max(filter(None, records), key=lambda record: record.when, default=None)
    chart.seen += [last] if last else []
    return last


def mentions(text: str, complaint: CodeSet) -> bool:
    """Whether a comment or message reports it, and does not deny it."""
    clauses = re.split(r"[.;!?\n]|\bbut\b", text)
    return any(complaint in sets_of(Concept((), (clause,))) for clause in clauses if clause)


def documented(chart: Snapshot, codes: CodeSet, within: Span | None = None) -> Fact | None:
    """The latest record of it. A letter is a bonus: an export without any leaves no doubt."""
    doubts = len(chart.doubts)
    cutoff = within.before(chart.today) if within else date.min
    letters = [each for each in chart.coded(codes, Document) if each.when.day >= cutoff]
    del chart.doubts[doubts:]
    chart.seen += letters[-1:]
    records = filter(None, [chart.done(codes, within), *letters])
    return max(records, key=lambda record: record.when, default=None)


def turned(chart: Snapshot, age: float) -> date:
    """The birthday on which something began to apply."""
    return min(years(age).after(chart.patient.when.day), chart.today)


def untreated_since(chart: Snapshot, drugs: DrugClass, needed_from: date) -> date:
    """The day the need arose, or the day the last such drug ran out if that is later."""
    stops = (change.day for change in chart.changes(drugs) if change.move is Move.STOPPED)
    return max([needed_from, *stops])


def latest_run(chart: Snapshot, test: Analyte, holds: Callable[[float], bool]) -> list[Reading]:
    """The latest values, newest first, back to the last for which this did not hold."""
    return [*takewhile(lambda each: holds(each.value), reversed(chart.series(test)))]


def abnormal_since(chart: Snapshot, reading: Reading, abnormal: Callable[[Reading], bool]) -> date:
    """The first day of the unbroken run of abnormal values that ends with this one."""
    since = reading.day
    for each in reversed(chart.series(reading.analyte)):
        if each.day < since:
            if each.comparator or not abnormal(each):
                break
            since = each.day
    return since
