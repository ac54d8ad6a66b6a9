"""Fluid building up in heart failure."""

from engine.dates import days
from engine.findings.steps import Step, assess, avoid, call, increase, order, start
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    URGENT,
    Aim,
    Answer,
    Checked,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    fired,
    graded,
    rule,
)
from engine.rules.cardiovascular.averages import at_home
from engine.rules.circumstances import dialysis
from engine.terminology import CODE, DRUG, LAB
from engine.text import count

_POUNDS_PER_KG = 2.204623
# A week's gain of more than this share of body weight is a slip of the unit or the keyboard.
_BELIEVABLE = 0.15


def _pounds(weight: Reading, earlier: Reading) -> float:
    return round((weight.exact - earlier.exact) * _POUNDS_PER_KG, 1)


def _week_before(chart: Snapshot, weight: Reading) -> list[Reading]:
    """Weights of the last seven days that are likely to be from the same scale."""
    return [
        each
        for each in chart.series(LAB.weight)
        if 1 <= (weight.day - each.day).days <= 7
        and each.acute == weight.acute
        and at_home(chart, each) == at_home(chart, weight)
        and len({each.result.device, weight.result.device} - {""}) < 2
    ]


def _more_diuretic(chart: Snapshot, weight: Reading) -> Step | None:
    if dialysis(chart) or chart.increases(DRUG.loop_diuretic, since=weight.day):
        return None
    loop, detail = chart.taking(DRUG.loop_diuretic), "if congested on examination"
    return increase(loop, detail) if loop else start(DRUG.loop_diuretic, detail=detail)


@rule(
    "cv-hf-weight-gain",
    "Rapid weight gain in heart failure",
    tier=URGENT,
    aim=Aim.SAFETY,
    source=Source(
        "Heart failure self-care guidance",
        Checked.SECONDARY,
        "https://www.allinahealth.org/health-conditions-and-treatments/health-library"
        "/patient-education/heart-failure/your-heart/how-to-manage-heart-failure",
    ),
)
def weight_gain(chart: Snapshot, *, in_a_day: float = 3, in_a_week: float = 5) -> Answer:
    """Weight gained this fast is fluid, and treating it early can prevent an admission.

    Fires in heart failure when the latest outpatient weight is up more than {in_a_day} lb in a day
    or {in_a_week} lb in 7 days. Home, office and hospital weights, and those from different
    scales, are not compared. After 14 days without a repeat it becomes "soon".
    """
    failure = chart.has(CODE.heart_failure)
    if not failure:
        return CLEAR

    def gained_from(weight: Reading) -> Reading | None:
        lighter = [
            each
            for each in _week_before(chart, weight)
            if _pounds(weight, each)
            > (in_a_day if (weight.day - each.day).days == 1 else in_a_week)
        ]
        believable = [each for each in lighter if weight.value <= each.value * (1 + _BELIEVABLE)]
        if lighter and not believable:
            raise Unknown(f"The gain in weight by {weight.when} is too large to believe")
        return min(reversed(believable), key=lambda each: each.value, default=None)

    weight = chart.unresolved(LAB.weight, lambda each: gained_from(each) is not None)
    if not weight or not (earlier := gained_from(weight)):
        latest = chart.latest(LAB.weight)
        if latest and not chart.doubts and not _week_before(chart, latest):
            raise Excluded("No weight from the same scale in the week before the latest")
        return CLEAR
    gain = _pounds(weight, earlier)
    return fired(
        f"Weight up {weight.exact - earlier.exact:.1f} kg ({gain:g} lb) "
        f"in {count((weight.day - earlier.day).days, 'day')} to {weight.when}, with heart failure",
        evidence=[weight, earlier, failure, chart.taking(DRUG.loop_diuretic)],
        steps=[
            call("ask about breathlessness, swelling, salt and missed doses"),
            assess("Examine for congestion the same day"),
            order(CODE.basic_metabolic_panel),
            _more_diuretic(chart, weight),
            avoid(DRUG.beta_blocker, until="congestion has cleared"),
        ],
        trend=weight,
        severity=graded(gain, in_a_day, 15),
        since=weight.day,
        urgent_for=days(14),
    )
