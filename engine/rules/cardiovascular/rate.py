"""Heart rate in atrial fibrillation."""

from engine.dates import days
from engine.findings.steps import Step, assess, call, increase, order, start
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Snapshot,
    Source,
    Unknown,
    fired,
    graded,
    rule,
)
from engine.rules.cardiovascular.beta_blockers import check_beta_blocker
from engine.rules.cardiovascular.clotting import AF_GUIDELINE
from engine.rules.starting import bar
from engine.terminology import CODE, DRUG, LAB

_WINDOW = days(14)


def _slow_the_rate(chart: Snapshot) -> Step | None:
    if bar(chart, check_beta_blocker) or chart.taking(DRUG.sotalol):
        return None
    detail = "if the ECG confirms it and there is no acute cause"
    if beta_blocker := chart.taking(DRUG.beta_blocker):
        return increase(beta_blocker, detail)
    if calcium_blocker := chart.taking(DRUG.non_dihydropyridine):
        return None if chart.has(CODE.heart_failure) else increase(calcium_blocker, detail)
    return start(DRUG.metoprolol, DRUG.bisoprolol, detail=detail)


@rule(
    "cv-af-rate",
    "Fast atrial fibrillation",
    tier=SOON,
    aim=Aim.SAFETY,
    source=Source(
        AF_GUIDELINE.name, Checked.PARTLY, "https://eguideline.guidelinecentral.com/i/387790/71"
    ),
)
def fast_af(chart: Snapshot, *, fast: float = 110, very_fast: float = 130) -> Answer:
    """A rate that stays this fast weakens the heart, and may be the first sign of another illness.

    Fires in atrial fibrillation when the latest outpatient heart rate, in the last 14 days, is
    {fast} or more. From {very_fast} it is urgent, and after 14 days without a repeat "soon".
    """
    fibrillation = chart.has(CODE.atrial_fibrillation)
    if not fibrillation:
        return CLEAR
    pulse = chart.unresolved(LAB.heart_rate, lambda each: each.at_least(fast))
    if not pulse:
        return CLEAR
    urgent = pulse.value >= very_fast
    if not urgent and pulse.day < _WINDOW.before(chart.today):
        raise Unknown(f"The {pulse} of {pulse.when} has not been rechecked")
    symptoms = "ask about chest pain, breathlessness and fainting; emergency department if any"
    return fired(
        f"Atrial fibrillation with {pulse} on {pulse.when}",
        evidence=[pulse, fibrillation, chart.previous(pulse), chart.taking(DRUG.beta_blocker)],
        steps=[
            call(symptoms, when="today" if urgent else "this week"),
            assess("Look for missed doses, infection, bleeding, alcohol and thyroid disease"),
            order(CODE.ecg),
            _slow_the_rate(chart),
        ],
        tier=URGENT if urgent else SOON,
        trend=pulse,
        severity=graded(pulse.value, fast, 160),
        since=pulse.day,
        urgent_for=_WINDOW,
    )
