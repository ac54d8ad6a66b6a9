"""What the orders say of a medicine: when it began, its dose, and how it can be ended."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial

from engine.dates import days, months
from engine.findings.steps import Step, lower, stop
from engine.medicines import Medicine
from engine.rules import Concern, Excluded, Snapshot, Unknown, each
from engine.terminology import CODE, DRUG, CodeSet, DrugClass, dosing
from engine.terminology.codes import sets_of
from engine.terminology.drugs import Per

GIVEN_IN_COURSES = (
    DRUG.macrolide
    | DRUG.fluoroquinolone
    | DRUG.trimethoprim
    | DRUG.metronidazole
    | DRUG.fluconazole
    | DRUG.nirmatrelvir
)
_NO_DRUG = DrugClass("", "", frozenset())
_NEEDS_TAPER = (
    DRUG.opioid
    | DRUG.benzodiazepine
    | DRUG.z_drug
    | DRUG.antiepileptic
    | DRUG.antidepressant
    | DRUG.antipsychotic
    | DRUG.beta_blocker
    | DRUG.central_alpha_agonist
    | DRUG.baclofen
    | DRUG.tizanidine
    | DRUG.carisoprodol
)


def for_each[Item](
    chart: Snapshot, items: Iterable[Item], check: Callable[[Item], Concern | None]
) -> list[Concern]:
    """Checks each item as a part of its own."""
    parts = [partial(check, item) for item in items]
    return each(chart, *parts) if parts else []


def among(medicines: Iterable[Medicine], drugs: DrugClass) -> list[Medicine]:
    return [medicine for medicine in medicines if medicine.is_a(drugs)]


def doubt_unread_medicines(chart: Snapshot) -> None:
    """For a rule that must see the whole list. Finding no drug is what raises those doubts."""
    chart.taking(_NO_DRUG)


def began(chart: Snapshot, *medicines: Medicine) -> date:
    """The day since which all of these have been taken, looking back through renewals."""
    return max(_first_day(chart, medicine) for medicine in medicines)


def _first_day(chart: Snapshot, medicine: Medicine) -> date:
    grace = 1 if medicine.is_a(GIVEN_IN_COURSES) else 60
    first, drug = medicine.day, medicine.drug
    for earlier in reversed(chart.medicines):
        if (
            date.min < earlier.day < first
            and earlier.drug.ingredients >= drug.ingredients
            and earlier.drug.systemic == drug.systemic
            and (first - _ran_until(earlier)).days <= grace
        ):
            first = earlier.day
    return first


def _ran_until(medicine: Medicine) -> date:
    """A closed order seldom says when it closed, so it is given the usual life of one."""
    order = medicine.prescription
    if medicine.last_day:
        return medicine.last_day
    if order.supply_days and order.refills is not None:
        return days(order.supply_days * (order.refills + 1)).after(medicine.day)
    if medicine.is_a(GIVEN_IN_COURSES):
        return days(14).after(medicine.day)
    return date.max if order.active else months(13).after(medicine.day)


def is_new(chart: Snapshot, *medicines: Medicine, within_days: float) -> bool:
    return (chart.today - began(chart, *medicines)).days <= within_days


def overlap_days(chart: Snapshot, *medicines: Medicine) -> int:
    """How long the orders run together as written, counting the days still to come."""
    end = min(medicine.last_day or date.max for medicine in medicines)
    return (end - began(chart, *medicines)).days + 1


def by_age(chart: Snapshot, medicines: Iterable[Medicine]) -> list[Medicine]:
    """The longest taken first."""
    return sorted(medicines, key=lambda medicine: (began(chart, medicine), str(medicine)))


def pair_key(*medicines: Medicine) -> str:
    return "+".join(sorted(map(str, medicines)))


def likely_dose(chart: Snapshot, medicine: Medicine, drug: DrugClass, *, times: int = 1) -> float:
    """Mg a day. With no directions at all, one tablet the usual `times` a day, and a doubt."""
    try:
        return medicine.daily_dose(drug)
    except Unknown:
        order, tablet = medicine.prescription, medicine.drug.strength(drug.name)
        if order.sig or order.doses_per_day or not tablet or tablet.per is not Per.UNIT:
            raise
        chart.doubt(f"The order for {drug.name} has no directions: confirm the dose")
        return times * (dosing.single_dose(order, medicine.drug, drug.name) or tablet.mg)


def is_given_for(medicine: Medicine, condition: CodeSet) -> bool:
    return any(condition in sets_of(reason) for reason in medicine.prescription.reasons)


def treats_addiction(chart: Snapshot, opioid: Medicine) -> bool:
    if opioid.is_a(DRUG.buprenorphine):
        return True
    disorder = CODE.opioid_use_disorder
    return opioid.is_a(DRUG.methadone) and bool(
        is_given_for(opioid, disorder) or chart.had(disorder)
    )


def exclude_if_noted(note: re.Pattern[str], reason: str, *medicines: Medicine) -> None:
    """Ends the check if the directions of any of these orders record a decision."""
    if any(note.search(medicine.prescription.sig.lower()) for medicine in medicines):
        raise Excluded(reason)


def needs_taper(medicine: Medicine) -> bool:
    return medicine.drug.systemic and medicine.is_a(_NEEDS_TAPER)


def withdraw(medicine: Medicine, detail: str = "") -> Step:
    """Stops a drug, or tapers it where stopping suddenly is itself a danger."""
    if needs_taper(medicine):
        return lower(medicine, "; ".join(filter(None, ["taper off, never abruptly", detail])))
    return stop(medicine, detail)


def stop_nsaid(nsaid: Medicine) -> Step:
    return stop(nsaid, "acetaminophen and topicals are safer for pain")
