"""Who needs a nephrologist."""

from datetime import date
from itertools import takewhile

from engine.calculators.kidney import FailureRisk, kfre
from engine.dates import age_on, months
from engine.facts import Fact, Result, Sex
from engine.findings.steps import order, refer
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    SOON,
    Answer,
    Deferred,
    Snapshot,
    Unknown,
    fired,
    rule,
)
from engine.rules.circumstances import exclude_dialysis, exclude_history
from engine.rules.history import documented, latest_run, seen_for
from engine.rules.kidney import sources
from engine.rules.kidney.injury import during_injury
from engine.terminology import CODE, LAB

_YEAR = months(12)


def nephrology_care(chart: Snapshot) -> Fact | None:
    visits = seen_for(chart, CODE.nephrology, _YEAR)
    chart.seen += visits[:1]
    return visits[0] if visits else documented(chart, CODE.nephrology, _YEAR)


def _hematuria(chart: Snapshot) -> Fact | None:
    """The diagnosis, or 3 or more red cells a field in the last year's latest microscopy."""
    urine = chart.done(CODE.urine_red_cells, _YEAR)
    if isinstance(urine, Result) and "hpf" in urine.unit.lower() and "<" not in urine.comparator:
        return urine if (urine.value or 0) >= 3 else chart.has(CODE.hematuria)
    return chart.has(CODE.hematuria)


def _failure_risk(chart: Snapshot, egfr: Reading, uacr: Reading) -> FailureRisk:
    """For a ratio such as "<30" it is the most that the risk could be."""
    age = chart.age - age_on(chart.today, egfr.day)
    return kfre(max(egfr.exact, 1), max(uacr.value, 1), age, female=chart.female)


@rule("kid-referral", "Needs a nephrologist", tier=SOON, source=sources.CKD_IN_PART, severity=0.7)
def referral(
    chart: Snapshot, *, egfr_below: float = 30, risk: float = 5, uacr: float = 300
) -> Answer:
    """Seeing a nephrologist early slows kidney disease, and leaves time to plan for its end.

    Fires with no nephrology visit in 12 months on an eGFR below {egfr_below}, a 5-year risk of
    kidney failure of {risk}% or more (four-variable KFRE, North American calibration), or a urine
    albumin/creatinine ratio of {uacr} mg/g or more with hematuria. Not on dialysis, during an acute
    injury, or after a choice of conservative care.
    """
    egfr, albumin = chart.latest(LAB.egfr), chart.latest(LAB.uacr, months(24))
    reduced = egfr if egfr and egfr.below(60) else None
    blood = _hematuria(chart) if albumin and albumin.at_least(uacr) else None
    if not (egfr or blood) and chart.has(CODE.ckd) and not nephrology_care(chart):
        exclude_dialysis(chart)
        raise Unknown("Kidney disease with no eGFR on record")
    if not (reduced or blood) or nephrology_care(chart):
        return CLEAR
    exclude_dialysis(chart)
    exclude_history(chart, CODE.conservative_kidney_care)
    chance = None
    if reduced and albumin and not reduced.comparator and chart.patient.sex is not Sex.UNKNOWN:
        chance = _failure_risk(chart, reduced, albumin) if chart.known_age else None
    if reduced and reduced.below(egfr_below):
        run = latest_run(chart, LAB.egfr, lambda value: value < egfr_below)
        reason, since = f"{reduced} on {reduced.when}", (run[-1] if run else reduced).day
    elif albumin and blood:
        reason = f"albuminuria ({albumin.amount} on {albumin.when}) with hematuria"
        heavy = latest_run(chart, LAB.uacr, lambda value: value >= uacr)
        since = max(heavy[-1].day, blood.when.day)
    elif reduced:
        albumin = chart.require(LAB.uacr, within=months(24))
        chance = _failure_risk(chart, reduced, albumin)
        if chance.five_years < risk:
            return CLEAR
        if albumin.comparator.startswith("<"):
            raise Unknown(f"The result of {albumin.when}, {albumin}, is not an exact number")
        reason, since = f"{reduced} on {reduced.when}", _at_risk_since(chart, reduced, risk)
    if reduced and not blood and during_injury(chart, reduced):
        raise Deferred(
            "The eGFR was measured during an acute kidney injury",
            until="it has been repeated after recovery",
            advice="Refer to nephrology",
        )
    if chance and albumin and not albumin.comparator:
        reason += f" and a 5-year risk of kidney failure of {min(chance.five_years, 99):.0f}%"
    imminent = chance and chance.two_years > 40
    return fired(
        f"{reason}, with no nephrology visit",
        evidence=[reduced, albumin, blood],
        searched=f"Looked for a nephrology visit or letter in the last {_YEAR}",
        steps=[
            refer(CODE.nephrology, "to plan for dialysis or a transplant" if imminent else ""),
            None if albumin else order(LAB.uacr),
        ],
        trend=reduced or albumin,
        severity=0.9 if imminent else None,
        since=since,
    )


def _at_risk_since(chart: Snapshot, latest: Reading, risk: float) -> date:
    """The first day of results from which the risk has stayed this high."""
    egfrs, ratios = chart.series(LAB.egfr), chart.series(LAB.uacr)

    def held_on(day: date) -> bool:
        egfr = next((each for each in reversed(egfrs) if each.day <= day), None)
        uacr = next((each for each in reversed(ratios) if each.day <= day), None)
        if not (egfr and uacr) or egfr.comparator or egfr.value >= 60:
            return False
        return _failure_risk(chart, egfr, uacr).five_years >= risk

    result_days = sorted({each.day for each in (*egfrs, *ratios)}, reverse=True)
    return min(takewhile(held_on, result_days), default=latest.day)
