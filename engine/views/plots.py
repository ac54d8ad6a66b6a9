"""What a trend plot shows, apart from how it is drawn."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct

from engine.dates import years
from engine.findings.verdicts import Finding, Measure
from engine.medicines import Move
from engine.readings import Reading
from engine.snapshot import Snapshot
from engine.terminology import LAB

_MOST_PLOTS = 2
_LOOK_BACK = years(3)


class Point(Struct, frozen=True):
    day: date
    value: float
    label: str
    source: str


class Mark(Struct, frozen=True):
    """A drug change. `cited` if the finding rests on that drug."""

    day: date
    drug: str
    move: Move
    cited: bool


class Plot(Struct, frozen=True):
    name: str
    unit: str
    points: tuple[Point, ...]
    flagged: Point
    normal: tuple[float, float] | None
    baseline: Point | None
    marks: tuple[Mark, ...]

    @property
    def is_abnormal(self) -> bool:
        return bool(self.normal and not self.normal[0] <= self.flagged.value <= self.normal[1])


def for_findings(chart: Snapshot, findings: Sequence[Finding]) -> list[Plot]:
    cited = {each.source for finding in findings for each in finding.evidence}
    measures = {f.measure.analyte: f.measure for f in reversed(findings) if f.measure}
    in_order = dict.fromkeys(f.measure.analyte for f in findings if f.measure)
    found = (_for_measure(chart, measures[analyte], cited) for analyte in in_order)
    return [plot for plot in found if len(plot.points) > 1][:_MOST_PLOTS]


def for_chart(chart: Snapshot) -> list[Plot]:
    """Whatever was measured more than once, with its latest value marked. Abnormal ones lead."""
    every = (series for analyte in LAB if len(series := chart.series(analyte)) > 1)
    found = (_plot(chart, series, series[-1], set()) for series in every)
    return sorted(found, key=lambda plot: not plot.is_abnormal)


def _for_measure(chart: Snapshot, measure: Measure, cited: set[str]) -> Plot:
    series = chart.series(LAB[measure.analyte])
    # A trend may rest on eGFRs that were all calculated by one equation.
    if not any((r.result.source, r.value) == (measure.source, measure.value) for r in series):
        series = chart.calculated_egfr or series
    flagged = next((r for r in series if r.result.source == measure.source), series[-1])
    return _plot(chart, series, flagged, cited)


def _plot(chart: Snapshot, series: Sequence[Reading], flagged: Reading, cited: set[str]) -> Plot:
    analyte = flagged.analyte
    start = min([_LOOK_BACK.before(flagged.day), *(each.day for each in series[-2:])])
    points = {
        id(r): Point(r.day, r.value, r.number, r.result.source) for r in series if r.day >= start
    }
    first_day = min(point.day for point in points.values())
    drugs = {
        d for m in chart.medicines if m.prescription.source in cited for d in m.drug.ingredients
    }
    usual = chart.baseline(flagged)
    return Plot(
        name=analyte.name,
        unit=analyte.unit,
        points=tuple(points.values()),
        flagged=points[id(flagged)],
        normal=flagged.normal,
        baseline=Point(first_day, usual.value, analyte.spell(usual.value), "") if usual else None,
        marks=tuple(
            Mark(change.day, change.ingredient, change.move, change.is_of(drugs))
            for change in chart.all_changes
            if change.day >= first_day
        ),
    )
