"""What every critical-value rule shares."""

from collections.abc import Callable, Sequence

from engine.dates import days
from engine.findings.evidence import Citable
from engine.findings.rule import Rule
from engine.findings.steps import Step, call
from engine.readings import Reading
from engine.rules import (
    CRITICAL,
    Aim,
    Answer,
    Checked,
    Concern,
    Excluded,
    Snapshot,
    Source,
    fired,
    rule,
)
from engine.rules.phrases import after, likely_cause, movement
from engine.terminology import Analyte, DrugClass

STARLING = Source(
    "Starling Labs' critical values",
    Checked.PRIMARY,
    "https://www.starlingphysicians.com/starling-labs-shares-updated-values/",
)
WAKEMED = Source(
    "WakeMed's critical values", Checked.PRIMARY, "http://www.wakemed.org/body.cfm?id=165"
)
HIGH, LOW, EITHER = ("HH",), ("LL",), ("HH", "LL")


def override(
    id: str, title: str, source: Source = STARLING
) -> Callable[[Callable[..., Answer]], Rule]:
    return rule(id, title, tier=CRITICAL, aim=Aim.SAFETY, source=source, severity=0.8, any_age=True)


def critical_value(
    chart: Snapshot, analyte: Analyte, flags: tuple[str, ...], test: Callable[[Reading], bool]
) -> Reading | None:
    """Our limits are for adults; the laboratory's own flag holds at any age."""
    if chart.is_child:
        if flagged := chart.unresolved(analyte, lambda r: r.critical_flag in flags):
            return flagged
        raise Excluded("Children are not covered, except by the laboratory's own critical flag")
    return chart.unresolved(analyte, lambda r: r.critical_flag in flags or test(r))


def alarm(
    chart: Snapshot,
    reading: Reading,
    ask: str,
    *steps: Step | None,
    suspects: DrugClass | None = None,
    context: Sequence[Citable | None] = (),
    note: str = "",
    severity: float | None = None,
    part: str = "",
) -> Concern:
    """A call, with the previous value and any drug that could be to blame."""
    cause = likely_cause(chart, reading, suspects) if suspects else None
    drugs = chart.all_taking(suspects) if suspects else []
    return fired(
        f"{movement(chart, reading)}{after(cause, reading)}{note and f' ({note})'}",
        evidence=[reading, chart.previous(reading), cause, *drugs, *context],
        steps=[call(ask, when="now"), *steps],
        part=part,
        severity=severity,
        trend=reading,
        since=reading.day,
        urgent_for=days(14),
    )


def same_day(chart: Snapshot, analyte: Analyte, reading: Reading) -> Reading | None:
    return next((r for r in reversed(chart.series(analyte)) if r.day == reading.day), None)
