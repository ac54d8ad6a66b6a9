"""Drugs that older adults tolerate poorly."""

from datetime import date

from engine.dates import months
from engine.findings.steps import assess, lower
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    ROUTINE,
    SOON,
    Aim,
    Answer,
    Checked,
    Excluded,
    Snapshot,
    Source,
    fired,
    rule,
)
from engine.rules.circumstances import exclude_hospice
from engine.rules.history import turned
from engine.rules.medication.sources import BEERS, BEERS_INTERACTIONS
from engine.rules.medication.therapy import (
    among,
    began,
    doubt_unread_medicines,
    treats_addiction,
    withdraw,
)
from engine.terminology import CODE, DRUG, dosing
from engine.text import listed

# Those that do the least good for their harm come first.
_TAPER_ORDER = (
    DRUG.muscle_relaxant,
    DRUG.z_drug,
    DRUG.benzodiazepine,
    DRUG.tricyclic,
    DRUG.gabapentinoid,
    DRUG.opioid,
    DRUG.antipsychotic,
    DRUG.cns_active,
)
_SEDATIVES = DRUG.benzodiazepine | DRUG.z_drug
_QUESTIONED = (
    DRUG.anticholinergic | _SEDATIVES | DRUG.sulfonylurea | DRUG.aspirin | DRUG.antipsychotic
)
_PREVENT_SEIZURES = DRUG.antiepileptic | DRUG.benzodiazepine
_STEADY_THE_MIND = DRUG.antipsychotic | DRUG.valproate | DRUG.lamotrigine | DRUG.carbamazepine
_REASONS_FOR_ASPIRIN = (
    CODE.ascvd,
    CODE.mechanical_valve,
    CODE.tissue_valve,
    CODE.appendage_occlusion,
)


def _aged(chart: Snapshot, age: float) -> date:
    """The day on which the patient reached this age. Ends the rule for anyone younger."""
    if chart.age < age:
        raise Excluded(f"Under {age:g}")
    return turned(chart, age)


def _needed_for(chart: Snapshot, medicine: Medicine) -> str:
    """The illness for which it must not be withdrawn, if there is one."""
    for drugs, illness in (
        (_PREVENT_SEIZURES, CODE.seizure_disorder),
        (_STEADY_THE_MIND, CODE.schizophrenia_or_bipolar),
    ):
        if medicine.is_a(drugs) and chart.has(illness):
            return illness.name
    return CODE.opioid_use_disorder.name if treats_addiction(chart, medicine) else ""


@rule(
    "med-cns-polypharmacy",
    "Several sedating drugs in an older adult",
    tier=ROUTINE,
    aim=Aim.CONTRAINDICATION,
    source=Source(BEERS.name, Checked.SECONDARY, BEERS_INTERACTIONS),
)
def cns_polypharmacy(chart: Snapshot, *, from_age: float = 65, drugs: float = 3) -> Answer:
    """Each added drug that acts on the brain makes falls and fractures more likely.

    Fires from age {from_age} on {drugs} or more antiseizure drugs, antidepressants, antipsychotics,
    benzodiazepines, Z-drugs, opioids or muscle relaxants; sooner after a fall in the last 12
    months. Not in hospice.
    """
    reached = _aged(chart, from_age)
    taken = chart.all_taking(DRUG.cns_active)
    names = {name for each in taken for name in each.drug.ingredients} & DRUG.cns_active.ingredients
    if len(names) < drugs:
        doubt_unread_medicines(chart)
        return CLEAR
    exclude_hospice(chart)
    fall = chart.had(CODE.fall, within=months(12))
    spares = (m for kind in _TAPER_ORDER for m in among(taken, kind) if not _needed_for(chart, m))
    spare = next(spares, None)
    return fired(
        f"On {len(names)} drugs that act on the brain: {listed(sorted(names))}"
        + (f", with a fall noted on {fall.when}" if fall else ""),
        evidence=[*taken, fall],
        steps=[
            assess("Review the need for each with the patient and its prescriber"),
            lower(spare, "taper this one first, never abruptly") if spare else None,
        ],
        tier=SOON if fall else ROUTINE,
        since=max(began(chart, *taken), reached, fall.when.day if fall else date.min),
    )


@rule(
    "med-beers-avoid",
    "Drug best avoided in an older adult",
    tier=ROUTINE,
    aim=Aim.CONTRAINDICATION,
    source=Source(
        BEERS.name,
        Checked.PARTLY,
        "https://pharmacist.therapeuticresearch.com/Content/Segments/PRL/2015/Dec/"
        "Potentially-Harmful-Drugs-Beers-Criteria-9170",
    ),
)
def best_avoided(chart: Snapshot, *, from_age: float = 65) -> Answer:
    """In later life these drugs cause confusion, falls, low sugars or bleeding more than they help.

    Fires once, from age {from_age}, on a strong anticholinergic (not doxepin up to 6 mg),
    benzodiazepine, Z-drug or sulfonylurea, aspirin with no vascular disease or heart implant, or an
    antipsychotic in dementia. Not in hospice, nor for drugs that treat seizures, schizophrenia or
    bipolar disorder.
    """
    reached = _aged(chart, from_age)
    harms = {m: harm for m in chart.all_taking(_QUESTIONED) if (harm := _harm(chart, m))}
    if not harms:
        return CLEAR
    exclude_hospice(chart)
    needs = {medicine: _needed_for(chart, medicine) for medicine in harms}
    spares = [medicine for medicine in harms if not needs[medicine]]
    if not spares:
        raise Excluded(f"Needed for {listed(needs.values())}")
    return fired(
        f"On {listed(spares)}, best avoided from age {from_age:g}",
        evidence=[*spares, chart.patient],
        steps=[
            assess("Review the need for each with the patient and its prescriber"),
            *(withdraw(medicine, harms[medicine]) for medicine in spares),
        ],
        since=max(min(began(chart, medicine) for medicine in spares), reached),
    )


def _harm(chart: Snapshot, medicine: Medicine) -> str:
    """Why this patient is better off without it, if they are."""
    if medicine.is_a(DRUG.antipsychotic) and chart.has(CODE.dementia):
        return "in dementia it raises the risk of stroke and death"
    if medicine.is_a(_SEDATIVES):
        return "it causes falls and confusion"
    if medicine.is_a(DRUG.anticholinergic):
        doxepin = dosing.daily_dose(medicine.prescription, medicine.drug, "doxepin")
        return "" if doxepin and doxepin <= 6 else "it causes confusion, constipation and retention"
    if medicine.is_a(DRUG.sulfonylurea):
        return "it causes low sugars; check first whether it needs a substitute"
    if medicine.is_a(DRUG.aspirin):
        doubts = len(chart.doubts)
        has_reason = chart.has(CODE.ascvd) or any(map(chart.had, _REASONS_FOR_ASPIRIN))
        if not has_reason and len(chart.doubts) == doubts:
            return "no vascular disease is listed; confirm that there is none"
    return ""
