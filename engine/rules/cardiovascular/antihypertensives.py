"""Choosing the next step in treating blood pressure."""

from engine.dates import months
from engine.findings.steps import Step, assess, increase, start
from engine.findings.verdicts import Deferred, Excluded
from engine.medicines import Medicine
from engine.rules.cardiovascular.doses import share_of_full_dose
from engine.rules.circumstances import exclude, exclude_dialysis
from engine.rules.starting import (
    allergy_to,
    bar,
    check_ras_inhibitor,
    exclude_allergy,
    labs_first,
    ras_inhibitors,
)
from engine.snapshot import Snapshot
from engine.terminology import CODE, DRUG, LAB, Analyte, DrugClass

WATER_PILLS = DRUG.thiazide | DRUG.loop_diuretic


def intensify(
    chart: Snapshot, *, far_from_goal: bool = False, recheck: str = "4 weeks"
) -> list[Step | None]:
    """Raise a first-line drug that has room, or add a class, which lowers pressure more."""
    suitable = _first_line(chart)
    missing = [drugs for drugs, like in suitable.items() if not chart.taking(like)]
    roomy = [m for drugs in suitable for m in chart.all_taking(drugs) if _has_room(m)]
    if roomy and not (missing and far_from_goal):
        labs = None if roomy[0].is_a(DRUG.dihydropyridine) else labs_first(chart)
        return [labs, increase(roomy[0], f"recheck the pressure in {recheck}")]
    if missing:
        labs = None if missing == [DRUG.dihydropyridine] else labs_first(chart)
        return [labs, start(*missing, detail=f"recheck the pressure in {recheck}")]
    if not bar(chart, check_spironolactone):
        detail = "25 mg daily; check potassium and creatinine in 1 week"
        return [labs_first(chart), start(DRUG.spironolactone, detail=detail)]
    return [assess("Look for a secondary cause, and consider a specialist's opinion")]


def _first_line(chart: Snapshot) -> dict[DrugClass, DrugClass]:
    """The classes that suit this patient, best first, each with the drugs that fill its place."""
    classes: dict[DrugClass, DrugClass] = {}
    if not bar(chart, check_ras_inhibitor):
        classes |= dict.fromkeys(ras_inhibitors(chart), DRUG.ras_inhibitor)
    classes[DRUG.dihydropyridine] = DRUG.calcium_channel_blocker
    if not bar(chart, check_thiazide):
        classes[DRUG.thiazide] = WATER_PILLS
    return {drugs: like for drugs, like in classes.items() if not allergy_to(chart, drugs)}


def _has_room(medicine: Medicine) -> bool:
    """Whether its dose could be doubled. That of a combination cannot."""
    alone = len(medicine.drug.ingredients) == 1
    return alone and share_of_full_dose(medicine, DRUG.antihypertensive) <= 0.5


def check_thiazide(chart: Snapshot) -> None:
    for analyte, least in ((LAB.sodium, 135), (LAB.potassium, 3.5), (LAB.egfr, 30)):
        _defer_below(chart, analyte, least)
    exclude_dialysis(chart)


def check_spironolactone(chart: Snapshot) -> None:
    if sparing := chart.taking(DRUG.potassium_sparing):
        raise Excluded(f"On {sparing}, which also raises potassium")
    potassium = chart.latest(LAB.potassium, months(12))
    if potassium and potassium.above(4.5):
        raise Deferred(f"Latest {potassium}", until="potassium is 4.5 or less")
    _defer_below(chart, LAB.egfr, 45)
    exclude(chart, CODE.kidney_failure)
    exclude_allergy(chart, DRUG.spironolactone)


def _defer_below(chart: Snapshot, analyte: Analyte, least: float) -> None:
    reading = chart.latest(analyte, months(12))
    if reading and reading.below(least):
        raise Deferred(f"Latest {reading}", until=f"{analyte.name} is {least:g} or more")
