"""Electrolytes that are abnormal but short of critical."""

from collections.abc import Callable, Sequence
from itertools import takewhile

from engine.dates import days, months
from engine.findings.evidence import Citable
from engine.findings.steps import Step, assess, avoid, call, hold, increase, order, start, stop
from engine.readings import Reading
from engine.rules import (
    CLEAR,
    PRACTICE_POLICY,
    SOON,
    URGENT,
    Aim,
    Answer,
    Concern,
    Excluded,
    Snapshot,
    each,
    fired,
    graded,
    rule,
)
from engine.rules.kidney import sources
from engine.rules.kidney.staging import kidney_disease
from engine.rules.phrases import after, likely_cause, movement
from engine.rules.specimens import is_hemolyzed
from engine.terminology import CODE, DRUG, LAB, DrugClass

_STOP_FOR_POTASSIUM = DRUG.potassium_supplement | DRUG.nsaid | DRUG.trimethoprim
_RAISE_POTASSIUM = _STOP_FOR_POTASSIUM | DRUG.potassium_sparing | DRUG.ras_inhibitor
_LOWER_POTASSIUM = DRUG.thiazide | DRUG.loop_diuretic
_MOVE_SODIUM = DRUG.diuretic | DRUG.ssri | DRUG.snri | DRUG.carbamazepine | DRUG.oxcarbazepine


def _exclude_critical(reading: Reading, critical: bool) -> None:
    if critical or reading.critical_flag:
        raise Excluded(f"{reading} is raised as a critical value")


@rule("kid-hyperkalemia", "High potassium", tier=URGENT, aim=Aim.SAFETY, source=sources.POTASSIUM)
def hyperkalemia(chart: Snapshot, *, above: float = 5.5, critical: float = 6) -> Answer:
    """Potassium at this level can climb to a dangerous one within days if its cause continues.

    Fires when the latest outpatient potassium is above {above} and below {critical} mmol/L. A
    hemolyzed sample is repeated before any drug is changed. A RAS inhibitor is left as it is.
    Unrepeated, it becomes "soon" after 30 days.
    """
    potassium = chart.unresolved(LAB.potassium, lambda value: value.above(above))
    if not potassium:
        return CLEAR
    _exclude_critical(potassium, potassium.value >= critical)
    cause = likely_cause(chart, potassium, _RAISE_POTASSIUM)
    hemolyzed = is_hemolyzed(potassium)
    if hemolyzed:
        steps = [
            call("arrange a redraw"),
            order(LAB.potassium, "within 24 hours; the last sample was hemolyzed"),
        ]
    else:
        steps = [
            call("ask about weakness, palpitations, salt substitutes and over-the-counter NSAIDs"),
            *(stop(medicine) for medicine in chart.all_taking(_STOP_FOR_POTASSIUM)),
            *(
                hold(medicine, "until potassium is below 5.0")
                for medicine in chart.all_taking(DRUG.potassium_sparing)
            ),
            order(CODE.basic_metabolic_panel, "in 24 to 72 hours", after_days=1),
        ]
    return fired(
        movement(chart, potassium) + after(cause, potassium) + " (hemolyzed sample)" * hemolyzed,
        evidence=[potassium, chart.previous(potassium), cause, *chart.all_taking(_RAISE_POTASSIUM)],
        steps=[*steps, avoid(_RAISE_POTASSIUM, until="potassium is below 5.0 twice")],
        trend=potassium,
        severity=graded(potassium.value, above, critical + 0.5),
        since=potassium.day,
        urgent_for=days(30),
    )


@rule(
    "kid-electrolyte-moderate",
    "Abnormal sodium, potassium or bicarbonate",
    tier=SOON,
    aim=Aim.SAFETY,
    source=PRACTICE_POLICY,
)
def moderate_electrolytes(
    chart: Snapshot,
    *,
    sodium_below: float = 130,
    high_sodium: float = 150,
    potassium_below: float = 3.3,
    bicarbonate_below: float = 18,
) -> Answer:
    """A value this far out causes falls, confusion or arrhythmia if it drifts further.

    Fires on a latest outpatient value that is short of critical: sodium below {sodium_below} or
    from {high_sodium} mmol/L, potassium below {potassium_below}, or, in kidney disease or on an
    SGLT2 inhibitor, bicarbonate below {bicarbonate_below}. It is urgent for 30 days when the sodium
    is new, the potassium is on digoxin, or the bicarbonate is on an SGLT2 inhibitor. Not within a
    personal limit, nor for a stable sodium whose disorder is on the problem list.
    """
    return each(
        chart,
        lambda: _sodium(chart, lambda na: na.below(sodium_below) or na.at_least(high_sodium)),
        lambda: _potassium(chart, lambda k: k.below(potassium_below)),
        lambda: _bicarbonate(chart, lambda hco3: hco3.below(bicarbonate_below)),
    )


def _sodium(chart: Snapshot, abnormal: Callable[[Reading], bool]) -> Concern | None:
    sodium = chart.unresolved(LAB.sodium, abnormal)
    if not sodium:
        return CLEAR
    _exclude_critical(sodium, not 125 <= sodium.value < 155)
    before = chart.previous(sodium)
    stable = (
        before is not None
        and before.day >= months(12).before(sodium.day)
        and abnormal(before)
        and abs(before.value - sodium.value) <= 3
    )
    if stable and chart.has(CODE.sodium_disorder):
        raise Excluded("A known sodium disorder, and stable")
    low = sodium.value < 140
    steps = [
        *(hold(m, "until sodium recovers") for m in chart.all_taking(DRUG.thiazide) if low),
        assess("Review fluid intake, glucose and every drug that affects sodium"),
        avoid(DRUG.thiazide, until="sodium is normal") if low else None,
    ]
    ask = "ask about confusion, headache, nausea, falls and fluid intake"
    return _concern(chart, sodium, abnormal, _MOVE_SODIUM, ask, steps, urgent=not stable)


def _potassium(chart: Snapshot, abnormal: Callable[[Reading], bool]) -> Concern | None:
    potassium = chart.unresolved(LAB.potassium, abnormal)
    if not potassium:
        return CLEAR
    _exclude_critical(potassium, potassium.value < 3)
    digoxin, supplement = chart.taking(DRUG.digoxin), chart.taking(DRUG.potassium_supplement)
    replaced = chart.increases(DRUG.potassium_supplement, since=potassium.day)
    more = increase(supplement) if supplement else start(DRUG.potassium_chloride)
    steps = [
        None if replaced else more,
        order(LAB.magnesium),
        avoid(_LOWER_POTASSIUM, until="potassium is 3.5 or more"),
    ]
    ask = "ask about weakness, palpitations, vomiting and diarrhea"
    return _concern(
        chart, potassium, abnormal, _LOWER_POTASSIUM, ask, steps, urgent=bool(digoxin), on=digoxin
    )


def _bicarbonate(chart: Snapshot, abnormal: Callable[[Reading], bool]) -> Concern | None:
    bicarbonate = chart.unresolved(LAB.bicarbonate, abnormal)
    if not bicarbonate:
        return CLEAR
    _exclude_critical(bicarbonate, bicarbonate.value < 15)
    sglt2 = chart.taking(DRUG.sglt2_inhibitor)
    if not (sglt2 or kidney_disease(chart)):
        return CLEAR
    steps = [
        hold(sglt2, "until ketoacidosis is ruled out") if sglt2 else None,
        assess(
            f"Check the anion gap{' and blood ketones, even if glucose is normal' * bool(sglt2)}"
        ),
        avoid(DRUG.sglt2_inhibitor, until="the acidosis is explained"),
    ]
    ask = "ask about vomiting, diarrhea, abdominal pain and fast breathing"
    return _concern(
        chart, bicarbonate, abnormal, DRUG.sglt2_inhibitor, ask, steps, urgent=bool(sglt2), on=sglt2
    )


def _concern(
    chart: Snapshot,
    reading: Reading,
    abnormal: Callable[[Reading], bool],
    suspects: DrugClass,
    ask: str,
    steps: Sequence[Step | None],
    *,
    urgent: bool,
    on: Citable | None = None,
) -> Concern:
    _exclude_personal_limit(chart, reading)
    cause = likely_cause(chart, reading, suspects)
    run = [reading, *takewhile(abnormal, reversed(chart.series(reading.analyte)))]
    return fired(
        movement(chart, reading) + after(cause, reading) + (f", on {on}" if on else ""),
        evidence=[reading, chart.previous(reading), cause, on, *chart.all_taking(suspects)],
        steps=[
            call(ask, when="today" if urgent else "this week"),
            *steps,
            order(CODE.basic_metabolic_panel, "within 48 hours" if urgent else "within 7 days"),
        ],
        part=reading.analyte.key,
        tier=URGENT if urgent else SOON,
        severity=0.7,
        trend=reading,
        since=reading.day if urgent else run[-1].day,
        urgent_for=days(30) if urgent else None,
    )


def _exclude_personal_limit(chart: Snapshot, reading: Reading) -> None:
    goal, normal = chart.goal(reading.analyte), reading.analyte.normal
    if goal and normal:
        low = normal[0] if goal.low is None else goal.low
        high = normal[1] if goal.high is None else goal.high
        if low <= reading.value <= high:
            raise Excluded(f"{reading} is within this patient's own limits")
