"""What must hold before a drug is proposed.

A lasting bar excludes the advice. A passing one defers it, with what would reopen it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from engine.dates import days, years
from engine.facts import Allergy, Problem
from engine.findings.steps import Step, order
from engine.findings.verdicts import Deferred, Excluded
from engine.rules.circumstances import exclude_dialysis, exclude_history, pregnancy
from engine.rules.history import last_seen_for
from engine.rules.kidney.injury import injury
from engine.snapshot import Snapshot
from engine.terminology import CODE, DRUG, LAB, DrugClass
from engine.terminology.codes import sets_of
from engine.terminology.drugs import allergens

_RECENT = days(90)


@contextmanager
def advising(advice: str) -> Iterator[None]:
    """Names what a shared gate is holding back, should it defer."""
    try:
        yield
    except Deferred as deferral:
        deferral.advice = advice
        raise


def bar(chart: Snapshot, check: Callable[[Snapshot], None]) -> Excluded | None:
    """What stands in the way of one option, where there are others to fall back on."""
    try:
        check(chart)
    except Excluded as exclusion:
        return exclusion
    return None


def labs_first(chart: Snapshot) -> Step | None:
    """The order that must come first when potassium and creatinine are not both recent."""
    if chart.recent(LAB.potassium, _RECENT) and chart.recent(LAB.egfr, _RECENT):
        return None
    return order(CODE.basic_metabolic_panel, "before starting")


def allergy_to(chart: Snapshot, drugs: DrugClass) -> Allergy | None:
    """An allergy or intolerance to any drug of the class."""
    for allergy in chart.every(Allergy):
        if not allergens(allergy.what).isdisjoint(drugs.ingredients):
            chart.seen.append(allergy)
            return allergy
    return None


def exclude_allergy(chart: Snapshot, drugs: DrugClass) -> None:
    if allergy := allergy_to(chart, drugs):
        raise Excluded(f"Allergic to or intolerant of {allergy.what}")


def tolerated(chart: Snapshot, *options: DrugClass) -> list[DrugClass]:
    """The options with no allergy or intolerance. Ends the rule if that leaves none."""
    if left := [drugs for drugs in options if not allergy_to(chart, drugs)]:
        return left
    raise Excluded(f"Allergic to or intolerant of every suitable drug ({options[0].name} first)")


def defer_in_pregnancy(chart: Snapshot) -> None:
    if pregnancy(chart):
        raise Deferred("Pregnant", until="after delivery, with a review of breastfeeding")


def defer_in_kidney_injury(chart: Snapshot) -> None:
    creatinine = chart.latest(LAB.creatinine, _RECENT)
    diagnosed = last_seen_for(chart, CODE.acute_kidney_injury, days(30))
    if diagnosed or (creatinine and injury(chart, creatinine)):
        until = "they are eating and drinking, and creatinine is near baseline"
        raise Deferred("Acute kidney injury", until=until)


@advising("Start an ACE inhibitor or ARB")
def check_ras_inhibitor(chart: Snapshot) -> None:
    if chart.has(CODE.renal_artery_stenosis):
        raise Excluded("Has renal artery stenosis")
    defer_in_pregnancy(chart)
    potassium = chart.latest(LAB.potassium, years(1))
    if potassium and potassium.above(5):
        raise Deferred(f"Latest {potassium}", until="potassium is 5.0 or less")
    systolic = chart.latest(LAB.systolic, years(1))
    if systolic and systolic.below(100):
        raise Deferred(f"Latest {systolic}", until="systolic pressure is 100 or more")
    defer_in_kidney_injury(chart)


@advising("Start a statin")
def check_statin(chart: Snapshot) -> None:
    exclude_allergy(chart, DRUG.statin)
    exclude_history(chart, CODE.rhabdomyolysis, CODE.statin_intolerance)
    if chart.has(CODE.liver_failure):
        raise Excluded("Has decompensated liver disease")
    defer_in_pregnancy(chart)
    if chart.had(CODE.breastfeeding, within=years(2)) and chart.has(CODE.breastfeeding):
        raise Deferred("Breastfeeding", until="breastfeeding has ended")


@advising("Start an SGLT2 inhibitor")
def check_sglt2_inhibitor(chart: Snapshot) -> None:
    exclude_allergy(chart, DRUG.sglt2_inhibitor)
    exclude_history(chart, CODE.type_1_diabetes, CODE.ketoacidosis, CODE.kidney_transplant)
    exclude_dialysis(chart)
    infections = chart.coded(CODE.genital_yeast_infection, Problem)
    recent = {each.when.day for each in infections if each.when.day >= years(2).before(chart.today)}
    if len(recent) > 1 or any("recurr" in str(each.what).lower() for each in infections):
        raise Excluded("Recurrent genital infection")
    defer_in_pregnancy(chart)
    defer_in_kidney_injury(chart)
    if chart.has(CODE.foot_ulcer):
        raise Deferred("Has a foot ulcer", until="the ulcer has healed")


def had_angioedema(chart: Snapshot) -> bool:
    """As a diagnosis or as the reaction to anything. It rules out ACE inhibitors and ARNIs."""
    reactions = (reaction for allergy in chart.every(Allergy) for reaction in allergy.reactions)
    return bool(chart.had(CODE.angioedema)) or any(CODE.angioedema in sets_of(r) for r in reactions)


def ras_inhibitors(chart: Snapshot) -> list[DrugClass]:
    return [DRUG.arb] if had_angioedema(chart) else [DRUG.acei, DRUG.arb]
