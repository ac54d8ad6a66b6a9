"""Doses and monitoring of the direct oral anticoagulants."""

from collections.abc import Callable

from engine.dates import months
from engine.facts import Fact, Problem
from engine.findings.steps import Role, Step, call, increase, lower, record, start, stop
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Excluded,
    Snapshot,
    Source,
    Unknown,
    fired,
    rule,
)
from engine.rules.circumstances import dialysis
from engine.rules.history import turned
from engine.rules.medication.clearance import KIDNEY_TESTS_LAST, WEIGHTS_LAST, Clearance, run_began
from engine.rules.medication.lapses import lapse
from engine.rules.medication.therapy import began, for_each, is_given_for, likely_dose
from engine.terminology import CODE, DRUG, LAB
from engine.terminology.codes import sets_of
from engine.text import listed

LABELS = Source(
    "FDA labels",
    Checked.SECONDARY,
    "https://www.ccjm.org/highwire/markup/12689/expansion?height=500&iframe=true&width=1000",
)

# Doses a day, the full dose in mg, the clearance at or below which it is cut, and to what.
_RENAL_DOSES = {
    DRUG.rivaroxaban: (1, 20, 50, "15 mg daily with the evening meal"),
    DRUG.dabigatran: (2, 150, 30, "75 mg twice daily"),
    DRUG.edoxaban: (1, 60, 50, "30 mg daily"),
}
_DOSED_BY_CLEARANCE = DRUG.rivaroxaban | DRUG.dabigatran | DRUG.edoxaban
_HALVE_APIXABAN = DRUG.ketoconazole | DRUG.itraconazole | DRUG.ritonavir | DRUG.cobicistat
_TESTS = (LAB.creatinine, LAB.hemoglobin)


def _fibrillation(chart: Snapshot) -> Fact | None:
    """An episode marked resolved is still why the drug is taken."""
    return chart.has(CODE.atrial_fibrillation) or chart.had(CODE.atrial_fibrillation)


def _exclude_venous_clot(chart: Snapshot, doac: Medicine) -> None:
    clot = CODE.clot_in_vein_or_lung
    current = [
        problem
        for problem in chart.coded(clot, Problem)
        if problem.confirmed
        and chart.continues(problem)
        and CODE.past_clot not in sets_of(problem.what)
    ]
    if (
        is_given_for(doac, clot)
        or chart.had(clot, within=months(6))
        or (current and not is_given_for(doac, CODE.atrial_fibrillation))
    ):
        raise Excluded("Dosed for venous thromboembolism")


@rule(
    "med-apixaban-dose",
    "Wrong apixaban dose",
    tier=SOON,
    aim=Aim.SAFETY,
    source=LABELS,
    version=2,
)
def apixaban_dose(
    chart: Snapshot, *, age: float = 80, weight_kg: float = 60, creatinine: float = 1.5
) -> Answer:
    """Too much apixaban causes bleeding, and too little leaves the patient open to stroke.

    Fires in atrial fibrillation on 5 mg twice daily with two of age {age} or more, weight
    {weight_kg} kg or less, and creatinine {creatinine} or more; or on 2.5 mg with fewer than two.
    Not if it treats a venous clot, or is halved for an interacting drug.
    """
    apixaban = chart.taking(DRUG.apixaban)
    if not apixaban or not (fibrillation := _fibrillation(chart)):
        return CLEAR
    dose = likely_dose(chart, apixaban, DRUG.apixaban, times=2)
    weight = chart.latest(LAB.weight, WEIGHTS_LAST)
    level = chart.latest(LAB.creatinine, KIDNEY_TESTS_LAST)
    met = {}
    if chart.age >= age:
        met[f"age {age:g} or more"] = turned(chart, age)
    if weight and weight.at_most(weight_kg):
        met[f"weight {weight.amount}"] = run_began(chart, weight, lambda kg: kg <= weight_kg)
    if level and level.at_least(creatinine):
        met[str(level)] = run_began(chart, level, lambda value: value >= creatinine)
    if len(met) < 2 <= len(met) + (not weight) + (not level):
        raise Unknown(f"No recent {'creatinine' if weight else 'weight'} to check the dose against")
    if (len(met) >= 2) == (dose <= 5):
        return CLEAR
    _exclude_venous_clot(chart, apixaban)
    since = began(chart, apixaban)
    if dose > 5:
        problem, since = f"despite {listed(met)}", max(since, sorted(met.values())[1])
        step = lower(apixaban, "to 2.5 mg twice daily")
    elif inhibitor := chart.taking(_HALVE_APIXABAN):
        raise Excluded(f"The dose is halved with {inhibitor}")
    else:
        problem = f"with {f'only one reason ({listed(met)})' if met else 'no reason'} to reduce it"
        step = increase(apixaban, "to 5 mg twice daily, unless it was cut on purpose for bleeding")
    return fired(
        f"Apixaban {dose:g} mg a day {problem}",
        evidence=[apixaban, fibrillation, chart.patient, weight, level],
        steps=[step],
        part="high" if dose > 5 else "low",
        since=since,
    )


@rule(
    "med-doac-renal-dose",
    "DOAC does not suit kidney function",
    tier=SOON,
    aim=Aim.SAFETY,
    source=LABELS,
    severity=0.7,
    version=2,
)
def doac_renal_dose(chart: Snapshot, *, urgent_below: float = 30) -> Answer:
    """The kidneys clear this anticoagulant, so their function decides whether its dose is safe.

    Fires in atrial fibrillation, by Cockcroft-Gault with actual weight, on rivaroxaban 20 mg or
    edoxaban 60 mg at 50 or less, dabigatran 150 mg at 30 or less, any of them below 15 or on
    dialysis, and edoxaban above 95. Urgent below {urgent_below}. Not if it treats a venous clot.
    """
    doacs = chart.all_taking(_DOSED_BY_CLEARANCE)
    if not doacs or not _fibrillation(chart):
        return CLEAR
    return for_each(chart, doacs, lambda doac: _unsuited(chart, doac, urgent_below))


def _unsuited(chart: Snapshot, doac: Medicine, urgent_below: float) -> Concern | None:
    drug = next(drug for drug in _RENAL_DOSES if doac.is_a(drug))
    times, full, limit, reduced = _RENAL_DOSES[drug]
    clearance, on_dialysis = Clearance.of(chart), dialysis(chart)

    def concern(problem: str, holds: Callable[[float], bool], *steps: Step) -> Concern:
        _exclude_venous_clot(chart, doac)
        urgent = on_dialysis or clearance.value < urgent_below
        return fired(
            f"{problem} {'on dialysis' if on_dialysis else f'with {clearance}'}",
            evidence=[doac, on_dialysis, clearance.creatinine, clearance.weight],
            steps=[call("ask about bleeding") if urgent else None, *steps],
            part=drug.name,
            tier=URGENT if urgent else SOON,
            since=max(began(chart, doac), clearance.since(chart, holds)),
        )

    switch = stop(doac, "only as its replacement begins")
    if on_dialysis or clearance.value < 15:
        replacement = start(DRUG.apixaban, DRUG.warfarin, detail="agree on it with nephrology")
        return concern(f"Taking {doac}", lambda value: value < 15, switch, replacement)
    if drug is DRUG.edoxaban and clearance.value > 95:
        replacement = start(DRUG.apixaban, DRUG.rivaroxaban)
        return concern("Edoxaban works poorly", lambda value: value > 95, switch, replacement)
    if clearance.value > limit:
        return CLEAR
    dose = likely_dose(chart, doac, drug, times=times)
    if dose < full * times:
        return CLEAR
    step = lower(doac, f"to {reduced}")
    return concern(f"{doac} {dose:g} mg a day", lambda value: value <= limit, step)


@rule(
    "med-doac-labs",
    "DOAC monitoring overdue",
    tier=ROUTINE,
    source=Source(
        "2021 EHRA practical guide to DOACs",
        Checked.PARTLY,
        "https://www.sps.nhs.uk/monitorings/doacs-direct-oral-anticoagulants-monitoring",
    ),
    version=2,
)
def doac_labs(
    chart: Snapshot, *, every_months: float = 12, closer_months: float = 6, from_age: float = 75
) -> Answer:
    """A quiet fall in kidney function or hemoglobin changes whether this dose is safe.

    Fires with no creatinine or no blood count in {every_months} months, or in {closer_months} from
    age {from_age} or at a creatinine clearance below 60.
    """
    doac = chart.taking(DRUG.doac)
    if not doac:
        return CLEAR
    weigh = record("Record a current weight", owner=Role.NURSE)
    closer = lapse(chart, doac, _TESTS, months(closer_months), weigh)
    if not closer or chart.age >= from_age:
        return closer
    yearly = lapse(chart, doac, _TESTS, months(every_months), weigh)
    return yearly or (closer if Clearance.of(chart).value < 60 else CLEAR)
