"""Orders for drugs, statements about them, and the drugs they refer to."""

from typing import Annotated, Any

import msgspec

from engine import facts
from engine.dates import UNDATED, Moment
from engine.facts import AnyFact
from sync.fhir.elements import (
    NO_PERIOD,
    NO_REFERENCE,
    UNCODED,
    Coded,
    Context,
    Element,
    Period,
    Quantity,
    Reference,
    Resource,
    concepts,
    contained,
    named,
)

_DAYS = {"min": 1 / 1440, "h": 1 / 24, "hour": 1 / 24, "d": 1, "day": 1, "wk": 7, "week": 7}
_DAYS |= {"mo": 30, "month": 30, "a": 365, "year": 365}
# A status that is missing or "unknown" counts as active: overlooking a drug is the worse mistake.
_FINISHED = ("completed", "stopped", "on-hold", "ended")
_NEVER_TAKEN = ("entered-in-error", "cancelled", "draft", "not-taken", "intended")

Count = Annotated[int, msgspec.Meta(ge=0, le=2**31)]


def in_days(number: float | None, unit: str) -> float | None:
    days = _DAYS.get(unit.lower().removesuffix("s"))
    return number * days if number and days and 0.001 < number < 100_000 else None


class Repeat(Element, frozen=True):
    frequency: Count = 0
    frequency_max: Count = 0
    period: float = 0
    period_unit: str = ""
    day_of_week: tuple[str, ...] = ()
    when: tuple[str, ...] = ()
    time_of_day: tuple[str, ...] = ()
    bounds_period: Period = NO_PERIOD
    bounds_duration: Quantity = Quantity()

    @property
    def per_day(self) -> float | None:
        period = in_days(self.period, self.period_unit)
        times = self.frequency_max or self.frequency or len(self.time_of_day or self.when) or 1
        if self.day_of_week and (period is None or period <= 1):
            return times / (period or 1) * len(self.day_of_week) / 7
        return max(times, len(self.day_of_week)) / period if period else None


class Timing(Element, frozen=True):
    repeat: Repeat = Repeat()
    code: Coded = UNCODED


class DoseRange(Element, frozen=True):
    high: Quantity = Quantity()


class Dose(Element, frozen=True):
    dose_quantity: Quantity | None = None
    dose_range: DoseRange = DoseRange()


class Dosage(Element, frozen=True):
    text: str = ""
    patient_instruction: str = ""
    timing: Timing = Timing()
    route: Coded = UNCODED
    as_needed_boolean: bool = False
    as_needed_codeable_concept: Coded = UNCODED
    dose_and_rate: tuple[Dose, ...] = ()


class Ingredient(Element, frozen=True):
    item_codeable_concept: Coded = UNCODED
    item_reference: Reference = NO_REFERENCE
    is_active: bool = True


class Medication(Resource, frozen=True):
    kind = "Product"

    code: Coded = UNCODED
    form: Coded = UNCODED
    ingredient: tuple[Ingredient, ...] = ()

    def read(self, source: str, context: Context) -> tuple[facts.Product]:
        parts = (
            each.item_codeable_concept.concept or named(each.item_reference.display)
            for each in self.ingredient
            if each.is_active
        )
        return (
            facts.Product(source, UNDATED, self.code.concept.merged(*parts), self.form.concept),
        )


class MedicationUse(Resource, frozen=True):
    kind = "Prescription"

    medication_codeable_concept: Coded = UNCODED
    medication_reference: Reference = NO_REFERENCE
    reason_code: tuple[Coded, ...] = ()
    reason_reference: tuple[Reference, ...] = ()
    contained: tuple[dict[str, Any], ...] = ()

    def prescription(
        self, source: str, context: Context, dosages: tuple[Dosage, ...], start: Moment, end: str
    ) -> facts.Prescription:
        link, first = self.medication_reference, dosages[0] if dosages else Dosage()
        # Several instructions, as in a taper, have no one dose. Their words still count.
        only = first if len(dosages) == 1 else Dosage()
        amounts = [each.dose_quantity or each.dose_range.high for each in only.dose_and_rate]
        dose, course = amounts[0] if amounts else Quantity(), only.timing.repeat.bounds_duration
        ends = [each.timing.repeat.bounds_period.end for each in dosages]
        sigs = (d.text or d.patient_instruction or d.timing.code.concept.name for d in dosages)
        reasons = (named(each.display) for each in self.reason_reference)
        prescription = facts.Prescription(
            source,
            context.moment(first.timing.repeat.bounds_period.start) or start,
            self.medication_codeable_concept.concept or named(link.display),
            active=self.state not in _FINISHED,
            on_hold=self.state == "on-hold",
            ends=context.moment(max(ends) if ends and all(ends) else end),
            sig="; ".join(filter(None, sigs)),
            route=first.route.concept,
            dose=dose.number,
            dose_unit=dose.unit or dose.code,
            doses_per_day=only.timing.repeat.per_day,
            as_needed=first.as_needed_boolean or bool(first.as_needed_codeable_concept.concept),
            course_days=in_days(course.number, course.best_unit),
            reasons=(*concepts(self.reason_code), *filter(None, reasons)),
            product="" if link.reference.startswith("#") else context.target(link, "Medication"),
        )
        for drug in contained(self.contained, Medication):
            if link.reference == f"#{drug.id}":
                return prescription.of_product(drug.read(source, context)[0])
        return prescription


class Dispensing(Element, frozen=True):
    validity_period: Period = NO_PERIOD
    number_of_repeats_allowed: Count | None = None
    quantity: Quantity = Quantity()
    expected_supply_duration: Quantity = Quantity()


class MedicationRequest(MedicationUse, frozen=True):
    intent: str = ""
    do_not_perform: bool = False
    category: tuple[Coded, ...] = ()
    authored_on: str = ""
    dosage_instruction: tuple[Dosage, ...] = ()
    dispense_request: Dispensing = Dispensing()

    @property
    def written(self) -> str:
        return self.authored_on

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if self.state in _NEVER_TAKEN or self.do_not_perform or self.intent == "proposal":
            return ()
        dispensing = self.dispense_request
        valid, supply = dispensing.validity_period, dispensing.expected_supply_duration
        start = context.moment(self.authored_on, valid.start)
        basics = self.prescription(source, context, self.dosage_instruction, start, valid.end)
        on_the_ward = any("inpatient" in each.codes for each in self.category)
        prescription = msgspec.structs.replace(
            basics,
            active=basics.active and not on_the_ward,
            supply_days=in_days(supply.number, supply.best_unit or "d"),
            quantity=dispensing.quantity.number,
            refills=dispensing.number_of_repeats_allowed,
            affirmed=start,
        )
        return (prescription,)


class MedicationStatement(MedicationUse, frozen=True):
    effective_date_time: str = ""
    effective_period: Period = NO_PERIOD
    date_asserted: str = ""
    dosage: tuple[Dosage, ...] = ()

    @property
    def written(self) -> str:
        return self.date_asserted

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if self.state in _NEVER_TAKEN:
            return ()
        period = self.effective_period
        start = context.moment(self.effective_date_time, period.start, self.date_asserted)
        stated = self.prescription(source, context, self.dosage, start, period.end)
        return (msgspec.structs.replace(stated, affirmed=context.moment(self.date_asserted)),)
