"""Drugs that the patient is recorded as reacting to."""

import re
from functools import partial

from engine.facts import Allergy, Concept
from engine.findings.steps import call, record, stop
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    CRITICAL,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Excluded,
    Snapshot,
    Source,
    fired,
    rule,
)
from engine.rules.circumstances import onset
from engine.rules.medication.therapy import (
    began,
    doubt_unread_medicines,
    exclude_if_noted,
    for_each,
    needs_taper,
    withdraw,
)
from engine.terminology import CODE, DRUG
from engine.terminology.codes import sets_of
from engine.terminology.drugs import allergens
from engine.terminology.marks import MAPPED

_FAMILIES = (DRUG.penicillin, DRUG.nsaid | DRUG.aspirin, DRUG.acei)
_DANGEROUS = (CODE.anaphylaxis, CODE.angioedema, CODE.severe_skin_reaction)
_TOLERATES = re.compile(r"(?<!not )(?<!never )\b(?:tolerates|has tolerated|desensitized)\b([^.;]*)")


@rule(
    "med-allergy-conflict",
    "Drug listed as an allergy",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=Source(
        "FDA labels", Checked.PARTLY, "https://medlibrary.org/lib/rx/meds/amoxicillin-22/page/2/"
    ),
    severity=0.7,
    version=2,
)
def allergy_conflict(chart: Snapshot) -> Answer:
    """Either the patient is taking a drug that has harmed them, or the allergy list is wrong.

    Fires when an active drug, by any route, is named by an allergy or shares its family:
    penicillins, NSAIDs with aspirin, or ACE inhibitors (with sacubitril, after angioedema).
    Stomach upset does not extend to the family, and a sulfa allergy never matches a diuretic.
    Critical after anaphylaxis, angioedema or a severe skin reaction, and urgent if the entry is
    only marked high-risk. Not if the entry or the order says that the drug is tolerated.
    """
    allergies = chart.every(Allergy)
    if not allergies:
        return CLEAR
    conflicts: dict[Medicine, Allergy] = {}
    for allergy in sorted(allergies, key=lambda each: (bool(_danger(each)), each.severe)):
        barred = _barred_by(allergy)
        codes = {code for code in allergy.what.codes if code.startswith("rxnorm:")}
        if not (barred or codes):
            continue
        for medicine in chart.active_medicines:
            if barred & medicine.drug.ingredients or codes & set(medicine.prescription.what.codes):
                conflicts[medicine] = allergy
            elif not barred and MAPPED not in allergy.what.codes:
                chart.doubt(f"The allergy “{str(allergy.what)[:60]}” was not recognized")
        doubt_unread_medicines(chart)
    return for_each(chart, conflicts.items(), partial(_conflict, chart))


def _barred_by(allergy: Allergy) -> frozenset[str]:
    named = allergens(allergy.what)
    if len(named) > 1:  # A reaction to a combination painkiller is to its other part.
        named -= DRUG.acetaminophen.ingredients
    reactions = [sets_of(reaction) for reaction in allergy.reactions]
    if reactions and not allergy.severe and all(r == {CODE.stomach_upset} for r in reactions):
        return named
    if named & DRUG.acei.ingredients and _danger(allergy):
        named |= DRUG.arni.ingredients
    return named.union(*(kin.ingredients for kin in _FAMILIES if named & kin.ingredients))


def _danger(allergy: Allergy) -> str:
    said = [sets_of(concept) for concept in (*allergy.reactions, allergy.what)]
    return next((kind.name for kind in _DANGEROUS if any(kind in sets for sets in said)), "")


def _conflict(chart: Snapshot, conflict: tuple[Medicine, Allergy]) -> Concern:
    medicine, allergy = conflict
    _exclude_tolerated(medicine, allergy)
    danger = _danger(allergy)
    serious = bool(danger or allergy.severe)
    ask = f"ask whether they take {medicine}, and what the reaction was"
    if serious:
        ask += "; 911 for swelling, wheeze or a blistering rash"
    return fired(
        f"On {medicine} despite a listed allergy: {allergy.what}{f' ({danger})' * bool(danger)}",
        evidence=[medicine, allergy],
        steps=[
            call(ask, when="now" if danger else "today" if serious else "this week"),
            stop(
                medicine,
                "unless the entry proves wrong" + "; cover any withdrawal" * needs_taper(medicine),
            )
            if danger
            else withdraw(medicine, "if the reaction is confirmed"),
            record("Correct the allergy list if the drug is tolerated"),
        ],
        part=str(medicine),
        tier=CRITICAL if danger else URGENT if serious else SOON,
        since=min(max(began(chart, medicine), onset(allergy)), chart.today),
    )


def _exclude_tolerated(medicine: Medicine, allergy: Allergy) -> None:
    reason = f"Recorded as tolerating {medicine}"
    exclude_if_noted(_TOLERATES, reason, medicine)
    for name in (name for said in (allergy.what, *allergy.reactions) for name in said.names):
        note = _TOLERATES.search(name.lower())
        if note and allergens(Concept((), (note[1],))) & medicine.drug.ingredients:
            raise Excluded(reason)
