"""Critical vital signs, troponin and severe kidney injury."""

from math import inf

from engine.findings.steps import assess, order
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    PRACTICE_POLICY,
    Answer,
    Checked,
    Concern,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    each,
    graded,
)
from engine.rules.circumstances import exclude_dialysis
from engine.rules.kidney.injury import SICK_DAY_DRUGS, rise_over_baseline, sick_day_holds
from engine.rules.overrides.common import EITHER, HIGH, LOW, alarm, critical_value, override
from engine.terminology import CODE, DRUG, LAB, Analyte, DrugClass

KDIGO_STAGES = Source(
    "KDIGO 2012 staging of acute kidney injury",
    Checked.SECONDARY,
    "https://qxmd.com/calculate/definition_17/kdigo-aki-staging",
)
SLOW_THE_HEART = DRUG.beta_blocker | DRUG.non_dihydropyridine | DRUG.digoxin | DRUG.amiodarone
SLOW_BREATHING = DRUG.opioid | DRUG.benzodiazepine


@override("crit-aki-severe", "Severe acute kidney injury", KDIGO_STAGES)
def severe_kidney_injury(chart: Snapshot, *, times: float = 2.0, level: float = 4.0) -> Answer:
    """Kidney function has fallen sharply. Potassium, acid and renally cleared drugs can build up
    within days.

    Fires when creatinine is {times} times its baseline or more, or has risen by 0.3 to reach
    {level} mg/dL. The baseline is the median of the year before, leaving out the last week.
    Not on dialysis.
    """

    def is_severe(creatinine: Reading) -> bool:
        rise = rise_over_baseline(chart, creatinine)
        if rise is None:
            return False
        return rise.times >= times or (creatinine.value >= level and rise.amount >= 0.3)

    creatinine = critical_value(chart, LAB.creatinine, HIGH, is_severe)
    if not creatinine:
        latest = chart.latest(LAB.creatinine)
        if latest and latest.value >= level / 2 and not rise_over_baseline(chart, latest):
            exclude_dialysis(chart)
            raise Unknown(f"No creatinine in the year before {latest.when} to compare with")
        return CLEAR
    exclude_dialysis(chart)
    rise = rise_over_baseline(chart, creatinine)
    return alarm(
        chart,
        creatinine,
        "arrange assessment today, usually in the emergency department",
        *sick_day_holds(chart),
        order(CODE.basic_metabolic_panel, "today"),
        suspects=SICK_DAY_DRUGS,
        context=rise.readings[-3:] if rise else (),
        note=str(rise or ""),
        severity=graded(rise.times, times, 4) if rise else None,
    )


@override("crit-vitals", "Critical vital sign", PRACTICE_POLICY)
def vital_signs(
    chart: Snapshot,
    *,
    systolic_below: float = 80,
    pulse_below: float = 40,
    pulse_above: float = 150,
    saturation_below: float = 88,
) -> Answer:
    """If this reading is right, the patient may be acutely unwell.

    Fires at a systolic pressure below {systolic_below}, a heart rate below {pulse_below} or above
    {pulse_above}, or an oxygen saturation below {saturation_below}%. A patient's own wider limits
    apply. An impossible value is reported as unreadable instead.
    """

    def check(
        sign: Analyte, flags: tuple[str, ...], drugs: DrugClass, below: float, above: float = inf
    ) -> Concern | None:
        own = chart.goal(sign)
        low, high = (own.low, own.high) if own else (None, None)
        # A personal limit can only widen the practice's: a pressure goal of 130 is no alarm.
        below = below if low is None else min(below, low)
        above = above if high is None else max(above, high)
        reading = critical_value(chart, sign, flags, lambda r: r.below(below) or r.value > above)
        if not reading:
            return CLEAR
        ask = "recheck it; emergency department if it is confirmed or they are unwell"
        return alarm(chart, reading, ask, suspects=drugs, part=sign.key)

    return each(
        chart,
        lambda: check(LAB.systolic, LOW, DRUG.antihypertensive, systolic_below),
        lambda: check(LAB.standing_systolic, LOW, DRUG.antihypertensive, systolic_below),
        lambda: check(LAB.heart_rate, EITHER, SLOW_THE_HEART, pulse_below, pulse_above),
        lambda: check(LAB.oxygen_saturation, LOW, SLOW_BREATHING, saturation_below),
    )


@override("crit-troponin", "Raised outpatient troponin", PRACTICE_POLICY)
def raised_troponin(chart: Snapshot) -> Answer:
    """A raised troponin means injury to the heart until shown otherwise.

    Fires above the laboratory's own upper limit, or on its high or abnormal flag. Assays differ,
    so a result with neither a limit nor a flag is unknown.
    """
    troponin = critical_value(chart, LAB.troponin, HIGH, _is_above_lab_limit)
    if not troponin:
        return CLEAR
    step = assess("Arrange emergency evaluation; they should not drive themselves")
    return alarm(chart, troponin, "send to the emergency department", step, severity=1)


def _is_above_lab_limit(troponin: Reading) -> bool:
    flags, limit = set(troponin.result.flags), troponin.lab_range[1]
    if flags & {"H", "HU", "A", ">"}:
        return True
    if troponin.comparator.startswith("<"):  # Below what the assay can detect.
        return False
    if limit is not None:
        return troponin.above(limit)
    if flags & {"N", "NEG", "L"}:
        return False
    if troponin.acute:
        raise Excluded("Measured in hospital or an emergency department")
    raise Unknown(f"The troponin of {troponin.when} came without the laboratory's limit")
