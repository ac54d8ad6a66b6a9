"""Which glucose-lowering drugs this patient could start, or take more of."""

from contextlib import suppress

from engine.facts import Fact
from engine.findings.steps import Step, increase, start, stop
from engine.medicines import Medicine
from engine.rules import Deferred, Excluded, Snapshot, Unknown
from engine.rules.circumstances import exclude, exclude_dialysis, exclude_history
from engine.rules.starting import (
    bar,
    check_sglt2_inhibitor,
    defer_in_kidney_injury,
    defer_in_pregnancy,
    exclude_allergy,
    labs_first,
)
from engine.terminology import CODE, DRUG, LAB, DrugClass

_INCRETINS = DRUG.glp1_agonist | DRUG.dpp4_inhibitor
_FULL_METFORMIN = 2000
# Below this, metformin is not started or raised, and an SGLT2 inhibitor lowers glucose little.
_ENOUGH_EGFR = 45


def check_glp1_agonist(chart: Snapshot) -> None:
    exclude_allergy(chart, DRUG.glp1_agonist)
    exclude_history(chart, CODE.medullary_thyroid_cancer)
    defer_in_pregnancy(chart)


def glp1_caution(chart: Snapshot) -> Fact | None:
    """Thyroid cancer is here because its codes seldom say whether it was medullary."""
    return (
        chart.had(CODE.pancreatitis)
        or chart.has(CODE.gastroparesis)
        or chart.had(CODE.thyroid_malignancy)
    )


def without_dpp4(chart: Snapshot) -> list[Step]:
    """It adds nothing to a GLP-1 receptor agonist."""
    reason = "only if a GLP-1 receptor agonist is started"
    return [stop(medicine, reason) for medicine in chart.all_taking(DRUG.dpp4_inhibitor)]


def more_insulin(chart: Snapshot, detail: str) -> Step:
    insulin = chart.taking(DRUG.insulin)
    return increase(insulin, detail) if insulin else start(DRUG.insulin_glargine, detail=detail)


def intensify(chart: Snapshot, points_above_goal: float) -> list[Step | None]:
    """More metformin closes a small gap. A wider one takes another drug as well."""
    if chart.has(CODE.type_1_diabetes):
        return [more_insulin(chart, "guided by glucose readings")]
    steps: list[Step | None] = []
    metformin = chart.taking(DRUG.metformin)
    if metformin and _can_raise(chart, metformin):
        steps = [labs_first(chart), increase(metformin, "toward 2,000 mg a day, as tolerated")]
        if points_above_goal < 1.5:
            return steps
    options = _new_drugs(chart)[:3]
    if not options:
        return [*steps, more_insulin(chart, "guided by fasting glucose")]
    return [
        *(steps or [labs_first(chart)]),
        start(*options),
        *(without_dpp4(chart) if DRUG.glp1_agonist in options else ()),
    ]


def _can_raise(chart: Snapshot, metformin: Medicine) -> bool:
    with suppress(Unknown):
        if metformin.daily_dose(DRUG.metformin) < _FULL_METFORMIN:
            barred = bar(chart, check_metformin)
            if isinstance(barred, Deferred):
                barred.advice = "Raise metformin"
                chart.deferred.append(barred)
            return not barred
    return False


def _new_drugs(chart: Snapshot) -> list[DrugClass]:
    """Best first."""
    candidates = (
        (DRUG.metformin, DRUG.metformin, check_metformin),
        (DRUG.glp1_agonist, DRUG.glp1_agonist, check_glp1_for_glucose),
        (DRUG.sglt2_inhibitor, DRUG.sglt2_inhibitor, check_sglt2_for_glucose),
        (DRUG.linagliptin, _INCRETINS, check_dpp4_inhibitor),
    )
    return [
        option
        for option, same_effect, check in candidates
        if not chart.taking(same_effect) and not bar(chart, check)
    ]


def _defer_at_low_egfr(chart: Snapshot) -> None:
    egfr = chart.latest(LAB.egfr)
    if egfr and (egfr.value < _ENOUGH_EGFR or egfr.comparator.startswith("<")):
        raise Deferred(f"Latest {egfr}", until=f"eGFR is stable at {_ENOUGH_EGFR} or more")


def check_metformin(chart: Snapshot) -> None:
    exclude_allergy(chart, DRUG.metformin)
    exclude_dialysis(chart)
    _defer_at_low_egfr(chart)
    exclude(chart, CODE.liver_failure, CODE.ckd_stage_4_or_5)
    defer_in_kidney_injury(chart)


def check_glp1_for_glucose(chart: Snapshot) -> None:
    check_glp1_agonist(chart)
    if caution := glp1_caution(chart):
        raise Excluded(f"History of {caution.what}")


def check_sglt2_for_glucose(chart: Snapshot) -> None:
    check_sglt2_inhibitor(chart)
    exclude(chart, CODE.ckd_stage_4_or_5)
    _defer_at_low_egfr(chart)


def check_dpp4_inhibitor(chart: Snapshot) -> None:
    exclude_allergy(chart, DRUG.dpp4_inhibitor)
    exclude_history(chart, CODE.pancreatitis)
