"""Calculations, each returned as a sentence that can be cited."""

from typing import Annotated, Literal

from msgspec import Meta

from engine.agents.case import Case
from engine.agents.contracts import Passage
from engine.agents.tools.registry import (
    Kind,
    Words,
    analyte_named,
    tool,
    worked_out,
)
from engine.calculators.kidney import cockcroft_gault, kfre
from engine.dates import days, months
from engine.facts import Concept
from engine.findings.verdicts import Unknown
from engine.reconcile.starts import flagged
from engine.rules.kidney.injury import during_injury
from engine.terminology import LAB
from engine.terminology.drugs import identify
from engine.trends import change_score

_JUDGED_BY_PERCENT = ("creatinine", "egfr")
_TELLING_WHILE_NORMAL = (*_JUDGED_BY_PERCENT, "bicarbonate", "hemoglobin", "platelets", "weight")


@tool(Kind.COMPUTE)
def baseline(case: Case, analyte: Words) -> list[Passage]:
    """The patient's own usual value, before the latest one."""
    chart, measured = case.chart, analyte_named(analyte)
    latest = chart.latest(measured)
    if not (latest and (usual := chart.baseline(latest))):
        raise Unknown(f"Too few {measured.name} results for a baseline")
    text = f"the {measured.name} baseline is {measured.spell(usual.value)}"
    return worked_out(case, f"baseline:{analyte}", text, *usual.readings)


@tool(Kind.COMPUTE)
def trend(
    case: Case, analyte: Words, last_days: Annotated[int, Meta(ge=1, le=730)] = 455
) -> list[Passage]:
    """The latest value, if it is abnormal or has moved in a way that matters."""
    chart, measured = case.chart, analyte_named(analyte)
    latest = chart.require(measured, days(last_days))
    usual, (low, high) = chart.baseline(latest), latest.normal or (latest.value, latest.value)
    moved = 100 * (latest.value / usual.value - 1) if usual and usual.value else 0
    is_abnormal = not low <= latest.value <= high
    matters = is_abnormal or not latest.normal or analyte in _TELLING_WHILE_NORMAL
    text = f"{measured.name} {latest.amount} on {latest.when}"
    if usual and matters and abs(moved) > measured.variation and not latest.comparator:
        share = f" {abs(moved):.0f}%" if analyte in _JUDGED_BY_PERCENT else ""
        way = "up" if moved > 0 else "down"
        text += f", {way}{share} from a baseline of {measured.spell(usual.value)}"
    elif is_abnormal:
        is_steady = usual is not None and not latest.comparator
        text += f", {'low' if latest.value < low else 'high'}{' but steady' * is_steady}"
    else:
        return []
    return worked_out(case, f"trend:{analyte}", text, latest, *(usual.readings if usual else ()))


@tool(Kind.COMPUTE)
def measure(
    case: Case, name: Literal["creatinine_clearance", "kidney_failure_risk"]
) -> list[Passage]:
    """An approved formula, on this patient's latest values."""
    chart, recent = case.chart, months(15)
    if name == "creatinine_clearance":
        first, second = chart.require(LAB.creatinine, recent), chart.require(LAB.weight, recent)
        rate = cockcroft_gault(first.exact, chart.age, second.exact, female=chart.female)
        text = f"creatinine clearance {rate:.0f} mL/min, by Cockcroft-Gault at actual weight"
    else:
        first, second = chart.require(LAB.egfr, recent), chart.require(LAB.uacr, recent)
        if during_injury(chart, first) or change_score(chart.series(LAB.egfr), first) > 0.5:
            raise Unknown("The risk equation needs a steady eGFR")
        risk = kfre(first.exact, second.exact, chart.age, female=chart.female)[1]
        text = f"the 5-year risk of kidney failure is {risk:.0f}%"
    return worked_out(case, f"measure:{name}", text, first, second)


@tool(Kind.COMPUTE)
def check_interactions(case: Case, drug: Words) -> list[Passage]:
    """What the safety rules would say if this drug were started today."""
    ingredients = identify(Concept((), (drug,))).ingredients
    if not ingredients:
        raise Unknown("That drug was not recognized")
    chart = case.chart
    flags = flagged(chart, ingredients, case.book.contraindications)
    name = "/".join(sorted(ingredients))
    if not flags and not all(m.drug.recognised for m in chart.active_medicines):
        raise Unknown("Not all of this patient's medications were recognized")
    text = "; ".join(each.headline for each in flags) or f"no safety rule would flag {name}"
    return worked_out(case, f"interactions:{name}", text, *chart.active_medicines)
