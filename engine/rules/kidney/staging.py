"""Recognizing chronic kidney disease, and keeping an eye on it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from math import inf

from engine.dates import days, months
from engine.facts import Problem
from engine.findings.evidence import Citable, fact_of
from engine.findings.steps import order, record
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    Answer,
    Concern,
    Excluded,
    Snapshot,
    Unknown,
    each,
    fired,
    rule,
)
from engine.rules.circumstances import exclude, exclude_dialysis, onset
from engine.rules.kidney import sources
from engine.rules.kidney.injury import during_injury
from engine.terminology import CODE, LAB, Analyte


def persistent(
    chart: Snapshot, analyte: Analyte, abnormal: Callable[[Reading], bool], apart: float = 90
) -> tuple[Reading, Reading] | None:
    """The latest value and an earlier one, `apart` days or more before, with none normal since."""
    run: list[Reading] = []
    for reading in reversed(chart.series(analyte)):
        try:
            if not abnormal(reading):
                chart.seen.append(reading)
                break
        except Unknown as gap:
            chart.doubt(str(gap))
            continue
        if not during_injury(chart, reading):
            run.append(reading)
            if (run[0].day - reading.day).days >= apart:
                return run[0], reading
    chart.seen += run
    return None


def kidney_disease(chart: Snapshot) -> Sequence[Citable]:
    """The diagnosis, or else the results that prove it, so that care need not wait for a code."""
    if diagnosis := chart.has(CODE.ckd):
        return (diagnosis,)
    low_egfr = persistent(chart, LAB.egfr, _is_low_egfr)
    return low_egfr or persistent(chart, LAB.uacr, _is_albuminuria) or ()


def _is_low_egfr(egfr: Reading) -> bool:
    return egfr.below(60)


def _is_albuminuria(uacr: Reading) -> bool:
    return uacr.at_least(30)


@rule("kid-ckd-undiagnosed", "Undiagnosed kidney disease", tier=ROUTINE, source=sources.CKD_IN_PART)
def undiagnosed_ckd(chart: Snapshot, *, egfr_below: float = 60, uacr: float = 30) -> Answer:
    """Kidney disease that is not on the problem list is missed when drugs are chosen and dosed.

    Fires on an eGFR below {egfr_below} or a urine albumin/creatinine ratio of {uacr} mg/g or more,
    twice at least 90 days apart with no normal value since, and no diagnosis. Values taken during
    an acute injury do not count.
    """
    low_egfr = persistent(chart, LAB.egfr, lambda value: value.below(egfr_below))
    albuminuria = persistent(chart, LAB.uacr, lambda value: value.at_least(uacr))
    pair = low_egfr or albuminuria
    if not pair or chart.has(CODE.ckd):
        return CLEAR
    latest, earlier = pair
    borderline = low_egfr and not albuminuria and latest.value >= 45
    return fired(
        f"{latest} on {latest.when} and {earlier.number} on {earlier.when}, "
        "with no diagnosis of kidney disease",
        evidence=[*(low_egfr or ()), *(albuminuria or ())],
        searched="Looked for a kidney diagnosis in the whole record",
        steps=[
            record(
                "Confirm with cystatin C, then stage chronic kidney disease and record it"
                if borderline
                else "Stage chronic kidney disease and add it to the problem list"
            ),
            None if chart.series(LAB.uacr) else order(LAB.uacr),
        ],
        trend=latest,
    )


@rule(
    "kid-confirm-abnormal",
    "Abnormal kidney test not confirmed",
    tier=ROUTINE,
    source=sources.CKD_IN_PART,
)
def confirm_abnormal(chart: Snapshot, *, egfr_below: float = 60, uacr: float = 30) -> Answer:
    """One abnormal result may pass or may be kidney disease. Only a repeat tells which.

    Fires 90 days after a first eGFR below {egfr_below} or urine albumin/creatinine ratio of {uacr}
    mg/g or more, if no repeat has been normal and none was that long after. Not in known kidney
    disease, nor for a value from an acute injury or for urine taken within 2 weeks of an infection.
    """
    egfr, albumin = chart.latest(LAB.egfr), chart.latest(LAB.uacr)
    parts = []
    if egfr and egfr.below(egfr_below):
        parts.append(partial(_unconfirmed, chart, egfr, lambda value: value.below(egfr_below)))
    if albumin and albumin.at_least(uacr):
        parts.append(partial(_unconfirmed, chart, albumin, lambda value: value.at_least(uacr)))
    return each(chart, *parts) if parts else CLEAR


def _unconfirmed(
    chart: Snapshot, last: Reading, abnormal: Callable[[Reading], bool]
) -> Concern | None:
    test = last.analyte
    exclude(chart, CODE.ckd)
    first = [*takewhile(abnormal, reversed(chart.series(test)))][-1]
    due = days(90).after(first.day)
    if not last.day < due <= chart.today:
        return CLEAR
    if during_injury(chart, last):
        raise Excluded("Measured during an acute kidney injury")
    infections = chart.coded(CODE.urinary_infection, Problem) if test is LAB.uacr else []
    if any(abs((infection.when.day - last.day).days) <= 14 for infection in infections):
        raise Excluded("The urine was taken during an infection")
    return fired(
        f"{first} on {first.when}, not repeated after 3 months",
        evidence=[first, last, chart.previous(first)],
        searched="Looked for a repeat 90 days or more later",
        sought=[test],
        steps=[order(CODE.basic_metabolic_panel), order(LAB.uacr, "first morning sample")],
        part=test.key,
        trend=last,
        since=due,
    )


@rule(
    "kid-monitoring-overdue",
    "Kidney monitoring overdue",
    tier=ROUTINE,
    source=sources.MONITORING,
    severity=0.4,
)
def monitoring_overdue(chart: Snapshot, *, every_months: float = 12) -> Answer:
    """Kidney disease starts and worsens in silence, and drug doses depend on how far it has gone.

    Fires in kidney disease with no urine albumin/creatinine ratio or no eGFR in {every_months}
    months. The eGFR is due every 6 months below 45 or with a ratio above 300 mg/g, every 4 below 30
    and every 3 below 15. Below 30 it is "soon". Also fires in hypertension with no ratio ever.
    Not on dialysis.
    """
    disease = kidney_disease(chart)
    if not disease:
        return _hypertension_unscreened(chart)
    egfr, uacr = chart.latest(LAB.egfr), chart.latest(LAB.uacr)
    advanced = egfr.value < 30 if egfr else bool(chart.has(CODE.ckd_stage_4_or_5))

    def overdue(test: Analyte, last: Reading | None, every: float) -> Concern | None:
        if chart.latest(test, months(every)):
            return CLEAR
        exclude_dialysis(chart)
        needs_count = egfr and egfr.value < 60 and not chart.latest(LAB.hemoglobin, months(12))
        return fired(
            f"Kidney disease with no {test.name} "
            + (f"since {last.when}, when it was {last.number}" if last else "on record"),
            evidence=[*disease, last, egfr],
            searched=f"Looked for a result in the last {months(every)}",
            sought=[test],
            back_to=months(every).before(chart.today),
            steps=[
                order(CODE.basic_metabolic_panel if test is LAB.egfr else test),
                order(CODE.blood_count) if needs_count else None,
            ],
            part=test.key,
            tier=SOON if advanced else ROUTINE,
            since=months(every).after(last.day) if last else onset(fact_of(disease[-1])),
        )

    return each(
        chart,
        lambda: overdue(LAB.egfr, egfr, min(every_months, _months_between_tests(egfr, uacr))),
        lambda: overdue(LAB.uacr, uacr, every_months),
    )


def _months_between_tests(egfr: Reading | None, uacr: Reading | None) -> float:
    if egfr and egfr.value < 45:
        return 3 if egfr.value < 15 else 4 if egfr.value < 30 else 6
    return 6 if uacr and uacr.above(300) else inf


def _hypertension_unscreened(chart: Snapshot) -> Concern | None:
    hypertension = chart.has(CODE.hypertension)
    if not hypertension or chart.latest(LAB.uacr):
        return CLEAR
    exclude_dialysis(chart)
    return fired(
        "Hypertension with no urine albumin/creatinine ratio on record",
        evidence=[hypertension],
        searched="Looked for a result in the whole record",
        steps=[order(LAB.uacr)],
        part=LAB.uacr.key,
        severity=0.2,
        why="Albumin in the urine is the first sign that blood pressure is harming the kidneys.",
    )
