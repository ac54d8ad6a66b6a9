"""Kidney function that is falling."""

from collections.abc import Sequence
from itertools import takewhile
from statistics import linear_regression

from engine.dates import days, months, spell, years
from engine.findings.steps import assess, avoid, lower, order, refer, stop
from engine.medicines import Change
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    SOON,
    Aim,
    Answer,
    Deferred,
    Excluded,
    Snapshot,
    Unknown,
    fired,
    graded,
    rule,
)
from engine.rules.circumstances import exclude_dialysis
from engine.rules.kidney import sources
from engine.rules.kidney.injury import SICK_DAY_DRUGS, during_injury
from engine.rules.kidney.referral import nephrology_care
from engine.rules.phrases import after, likely_cause
from engine.terminology import CODE, DRUG, LAB

_CAUSE_A_DIP = DRUG.ras_inhibitor | DRUG.sglt2_inhibitor | DRUG.mra
_DRYING = DRUG.loop_diuretic | DRUG.thiazide
_DIP_LASTS = days(56)
_YEAR = months(12)


def _low_egfr_trend(chart: Snapshot, below: float) -> list[Reading]:
    """Outpatient values by one equation, or none unless the latest is low.

    The laboratory's own numbers stand in only where creatinine gives no trend up to that day.
    """
    latest = chart.latest(LAB.egfr)
    if not latest or not latest.below(below):
        return []
    ours = chart.calculated_egfr
    reported = [each for each in chart.series(LAB.egfr) if not each.comparator]
    by_creatinine = len(ours) > 1 and ours[-1].day == latest.day
    if latest.acute:
        raise Excluded("Measured in hospital or an emergency department")
    if latest.comparator:
        raise Unknown(f"The result of {latest.when}, {latest}, is not an exact number")
    values = {each.day: each for each in (ours if by_creatinine else reported) if not each.acute}
    trend = list(values.values())
    return trend if trend and trend[-1].value < below else []


@rule("kid-egfr-drop", "Fall in eGFR", tier=SOON, aim=Aim.SAFETY, source=sources.CKD)
def egfr_drop(
    chart: Snapshot, *, percent: float = 20, expected: float = 30, egfr_below: float = 60
) -> Answer:
    """A fall this size is more than chance, and often has a cause that can be undone.

    Fires when the eGFR is below {egfr_below} and more than {percent}% under the previous outpatient
    value of the last 12 months, both by one equation. A fall of up to {expected}% within 8 weeks of
    starting or raising a RAS inhibitor, SGLT2 inhibitor or mineralocorticoid antagonist is
    expected, and fires only if it goes 8 weeks without a recheck. Not in acute kidney injury, which
    has its own rule, nor on dialysis.
    """
    trend = _low_egfr_trend(chart, egfr_below)
    if not trend:
        return CLEAR
    latest = trend[-1]
    if len(trend) < 2 or trend[-2].day < _YEAR.before(latest.day):
        exclude_dialysis(chart)
        raise Unknown(f"No eGFR in the year before {latest.when} to compare with")
    before = trend[-2]
    fall = round(100 * (1 - latest.value / max(before.value, 1)), 6)
    if fall <= percent:
        return CLEAR
    exclude_dialysis(chart)
    if during_injury(chart, latest):
        raise Excluded("Part of an acute kidney injury")
    dip = _start_before(chart, latest, before) if fall <= expected else None
    if dip and chart.today <= _DIP_LASTS.after(latest.day):
        chart.seen += [latest, before, dip]
        raise Deferred(
            f"A fall in eGFR of {fall:.0f}% is expected after {dip} on {spell(dip.day)}, "
            "so continue it and recheck in 2 to 4 weeks",
            until=f"the fall passes {expected:g}%, potassium passes 5.5, or they become dry",
            advice=f"Lower or stop {dip.ingredient}",
        )
    cause = likely_cause(chart, latest, SICK_DAY_DRUGS)
    return fired(
        f"{latest} on {latest.when}, down {fall:.0f}% from {before.number} on {before.when}"
        + after(cause, latest),
        evidence=[latest, before, cause, *chart.all_taking(SICK_DAY_DRUGS)],
        steps=[
            *(stop(medicine) for medicine in chart.all_taking(DRUG.nsaid)),
            *(lower(medicine, "unless congested") for medicine in chart.all_taking(_DRYING)),
            assess("Assess volume, and ask about new and over-the-counter drugs"),
            order(CODE.basic_metabolic_panel, "in 1 to 2 weeks", after_days=7),
            order(CODE.urinalysis),
            avoid(_CAUSE_A_DIP, until="the eGFR has been repeated and is stable"),
        ],
        trend=latest,
        severity=graded(fall, percent, 50),
        since=_DIP_LASTS.after(latest.day) if dip else latest.day,
    )


def _start_before(chart: Snapshot, latest: Reading, before: Reading) -> Change | None:
    """The start or increase, between two values, of a drug that is still taken."""
    since = max(before.day, _DIP_LASTS.before(latest.day))
    taken = {name for each in chart.all_taking(_CAUSE_A_DIP) for name in each.drug.ingredients}
    for change in reversed(chart.increases(_CAUSE_A_DIP, since=since)):
        if change.day < latest.day and change.is_of(taken):
            return change
    return None


def _yearly_loss(values: Sequence[Reading]) -> float | None:
    if len(values) < 3 or values[0].day > _YEAR.before(values[-1].day):
        return None
    return _slope(values)


def _slope(values: Sequence[Reading]) -> float:
    times = [(each.day - values[0].day).days / 365.25 for each in values]
    return -round(linear_regression(times, [each.value for each in values]).slope, 1)


@rule(
    "kid-rapid-progression",
    "Kidney disease progressing fast",
    tier=SOON,
    source=sources.PROGRESSION,
)
def rapid_progression(chart: Snapshot, *, loss: float = 5, egfr_below: float = 60) -> Answer:
    """At this rate the kidneys could fail within years, unless a cause is found or treated.

    Fires when the eGFR is below {egfr_below} and the line through the last 3 years' outpatient
    values falls by more than {loss} a year. It takes three values spanning 12 months, by one
    equation. Values from an acute injury do not count, nor does one sudden fall after stable
    values. Not on dialysis.
    """
    trend = _low_egfr_trend(chart, egfr_below)
    if not trend:
        return CLEAR
    exclude_dialysis(chart)
    cutoff = years(3).before(chart.today)
    values = [each for each in trend if each.day >= cutoff and not during_injury(chart, each)]
    if values and values[-1].value >= egfr_below:
        raise Excluded("Low only during an acute kidney injury")
    yearly = _yearly_loss(values)
    if yearly is None:
        raise Unknown("Fewer than three eGFR results spanning a year, in the last 3 years")
    if yearly <= loss:
        return CLEAR
    first, latest = values[0], values[-1]
    if len(values) > 3 and latest.value < 0.8 * values[-2].value and _slope(values[:-1]) < loss / 2:
        raise Excluded("One sudden fall after stable values, which needs a repeat first")

    def held_then(count: int) -> bool:
        return values[count - 1].value < egfr_below and (_yearly_loss(values[:count]) or 0) > loss

    arose = values[min(takewhile(held_then, range(len(values), 0, -1))) - 1]
    return fired(
        f"eGFR is falling by {yearly:g} a year: {first.number} on {first.when}, "
        f"{latest.number} on {latest.when}",
        evidence=[*reversed(values[-5:]), first],
        steps=[
            *(stop(medicine) for medicine in chart.all_taking(DRUG.nsaid)),
            assess("Look for a cause, and review blood pressure, glucose and kidney protection"),
            None if chart.latest(LAB.uacr, months(6)) else order(LAB.uacr),
            None if nephrology_care(chart) else refer(CODE.nephrology, "if no cause is found"),
        ],
        trend=latest,
        severity=graded(yearly, loss, 20),
        since=arose.day,
    )
