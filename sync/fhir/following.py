"""What shows how approved work is getting on: tasks, free slots, fills and claims."""

from datetime import datetime
from typing import Any

from engine import facts
from engine.dates import UNDATED, Moment, Precision
from engine.facts import NOTHING, AnyFact
from sync.fhir.elements import (
    NO_PERIOD,
    NO_REFERENCE,
    UNCODED,
    Coded,
    Context,
    Element,
    Identifier,
    Participant,
    Period,
    Quantity,
    Reference,
    Resource,
    concepts,
    contained,
    named,
)
from sync.fhir.medications import Medication
from sync.fhir.systems import ACTION_SYSTEM, DECISION_EXTENSION


def our_action(identifiers: tuple[Identifier, ...]) -> str:
    return next((str(each.value) for each in identifiers if each.system == ACTION_SYSTEM), "")


def decided(source: str, extensions: object, *, void: bool) -> tuple[AnyFact, ...]:
    """Other extensions may have any shape, and must not make their record unreadable."""
    for each in extensions if isinstance(extensions, list) else ():
        match each:
            case {"url": url, "valueString": str(told)} if url == DECISION_EXTENSION:
                return (facts.Decided(source, UNDATED, NOTHING, told, void),)
    return ()


def minutes_between(start: Moment, end: Moment) -> int:
    is_timed = start.precision is end.precision is Precision.TIME
    return max(0, round((end.instant - start.instant) / 60)) if is_timed else 0


def utc_offset(text: str, moment: Moment) -> int:
    if moment.precision is not Precision.TIME:
        return 0
    zone = datetime.fromisoformat(text.strip().upper().replace(":59:60", ":59:59")).utcoffset()
    return round(zone.total_seconds() / 60) if zone else 0


class Task(Resource, frozen=True, rename={"for_": "for", "last_modified": "lastModified"}):
    kind = "Task"
    needs_patient = False

    identifier: tuple[Identifier, ...] = ()
    for_: Reference = NO_REFERENCE
    description: str = ""
    last_modified: str = ""
    extension: Any = None

    def about(self, context: Context) -> str:
        """The EHR's own tasks are none of Praxis's business."""
        return context.target(self.for_, "Patient") if our_action(self.identifier) else ""

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if self.state == "entered-in-error":
            return ()
        when, what = context.moment(self.last_modified), named(self.description)
        task = facts.Task(source, when, what, self.state, our_action(self.identifier))
        # A status for other workstations is nobody's work.
        return decided(source, self.extension, void=False) or (task,)


class Slot(Resource, frozen=True):
    kind = "Slot"

    schedule: Reference = NO_REFERENCE
    service_type: tuple[Coded, ...] = ()
    specialty: tuple[Coded, ...] = ()
    start: str = ""
    end: str = ""

    def about(self, context: Context) -> str:
        return facts.DIARY

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        start = context.moment(self.start)
        if self.state != "free" or start.precision is not Precision.TIME:
            return ()
        slot = facts.Slot(
            source,
            start,
            NOTHING.merged(*concepts((*self.service_type, *self.specialty))),
            self.schedule.display,
            minutes_between(start, context.moment(self.end)),
            utc_offset(self.start, start),
            context.target(self.schedule, "Schedule"),
        )
        return (slot,)


class MedicationDispense(Resource, frozen=True):
    kind = "Dispense"
    needs_patient = False

    medication_codeable_concept: Coded = UNCODED
    medication_reference: Reference = NO_REFERENCE
    authorizing_prescription: tuple[Reference, ...] = ()
    performer: tuple[Participant, ...] = ()
    quantity: Quantity = Quantity()
    when_prepared: str = ""
    when_handed_over: str = ""
    contained: tuple[dict[str, Any], ...] = ()

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if self.state == "entered-in-error":
            return ()
        link = self.medication_reference
        inside = (d for d in contained(self.contained, Medication) if link.reference == f"#{d.id}")
        drug = self.medication_codeable_concept.concept or named(link.display)
        dispense = facts.Dispense(
            source,
            context.moment(self.when_handed_over, self.when_prepared),
            drug.merged(*(each.code.concept for each in inside)),
            self.state == "completed" and self.quantity.number != 0,
            tuple(context.target(r, "MedicationRequest") for r in self.authorizing_prescription),
            self.performer[0].actor.display if self.performer else "",
        )
        return (dispense,)


class Item(Element, frozen=True):
    product_or_service: Coded = UNCODED
    serviced_date: str = ""
    serviced_period: Period = NO_PERIOD


class Claim(Resource, frozen=True):
    """Too many to import: they are asked of the EHR for one patient, when a loop is overdue."""

    kind = "Claim"

    use: str = "claim"
    billable_period: Period = NO_PERIOD
    item: tuple[Item, ...] = ()
    patient: Reference = NO_REFERENCE

    def about(self, context: Context) -> str:
        return context.target(self.patient, "Patient")

    def read(self, source: str, context: Context) -> tuple[AnyFact, ...]:
        if self.state != "active" or self.use != "claim":
            return ()
        billed = self.billable_period.start
        return tuple(
            facts.Claim(
                source,
                context.moment(each.serviced_date, each.serviced_period.start, billed),
                each.product_or_service.concept,
            )
            for each in self.item
        )
