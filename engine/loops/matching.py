"""Which records answer a loop, and which only speak of it."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from engine.chart import Chart
from engine.dates import AsOf, Moment
from engine.facts import (
    Appointment,
    Concept,
    Document,
    Fact,
    Order,
    Prescription,
    Result,
    Setting,
    Slot,
    Visit,
)
from engine.loops.goals import Kind, Loop
from engine.rules.prevention.due import names
from engine.rules.prevention.orders import fulfilled
from engine.snapshot import Snapshot
from engine.terminology import CODE, LAB, CodeSet
from engine.terminology.analytes import analyte_of
from engine.terminology.drugs import identify
from engine.terminology.orders import asked_for

MOST_SLOTS = 6
DISCHARGE_SUMMARY = "loinc:18842-5"
# LOINC document types. Anything else, such as a psychotherapy note, is never fetched.
APPROVED_DOCUMENTS = {
    "loinc:11488-4": "consultation note",
    DISCHARGE_SUMMARY: "discharge summary",
    "loinc:28570-0": "procedure note",
    "loinc:11502-2": "laboratory report",
    "loinc:18748-4": "imaging report",
    "loinc:11526-1": "pathology report",
}

_SPECIALTIES = [codes for codes in CODE if codes.key.endswith("ology")]
_OUTPATIENT = (Setting.OFFICE, Setting.HOME, Setting.REMOTE)


def result_for(loop: Loop, order: Order, chart: Chart, as_of: AsOf) -> Fact | None:
    """Never a note or a preliminary value; and a visit answers only a referral."""

    def counts(fact: Fact) -> bool:
        if isinstance(fact, Visit):
            return loop.kind is Kind.REFERRAL and loop.is_news(fact)
        return not (isinstance(fact, Document) or (isinstance(fact, Result) and fact.preliminary))

    facts = (each for each in chart.facts if counts(each) and each.when.day >= loop.counts_from)
    known = Snapshot(replace(chart, facts=tuple(facts)), as_of)
    found = fulfilled(known, replace(order, when=Moment.on(loop.counts_from)))
    parts = [each for each in LAB if each.panel in loop.targets]
    if not (found and parts) or found.source.startswith("Entry/"):
        return found
    # A fingerstick glucose is part of a metabolic panel, and says nothing of the potassium.
    back = {each.key: readings[0].result for each in parts if (readings := known.series(each))}
    if loop.needs:
        return back[loop.needs[-1]] if back.keys() >= set(loop.needs) else None
    return found if len(back) >= min(2, len(parts)) or not isinstance(found, Result) else None


def is_about(loop: Loop, fact: Fact) -> bool:
    """Loosely: it names the test or the service, whether or not it shows it done."""
    if loop.order is None:
        return False
    if not set(fact.what.codes).isdisjoint(loop.order.what.codes):
        return True
    analyte = analyte_of(fact.what)
    if analyte and analyte.key in asked_for(loop.order.what):
        return True
    words = " ".join(fact.what.names).lower()
    return loop.order.what.name.lower() in words or any(names(fact, c) for c in _services(loop))


def _services(loop: Loop) -> Iterator[CodeSet]:
    return (CODE[key] for key in loop.targets if key in CODE)


def is_for_visit(loop: Loop, fact: Appointment | Slot | Visit) -> bool:
    """A specialist's time for a referral, and the practice's own for anything else."""
    if loop.order:
        return is_about(loop, fact)
    if isinstance(fact, Visit) and fact.setting not in _OUTPATIENT:
        return False
    is_a_call = "phone" in fact.what.name.lower()
    if is_a_call and loop.kind is Kind.VISIT:
        return False
    return not any(names(fact, each) for each in _SPECIALTIES)


def suitable(loop: Loop, slots: Iterable[Slot], now: datetime) -> tuple[Slot, ...]:
    ahead = (
        s for s in slots if s.when.instant > now.timestamp() and s.when.day >= loop.counts_from
    )
    fitting = (each for each in ahead if each.minutes and is_for_visit(loop, each))
    return tuple(sorted(fitting, key=lambda slot: (slot.when, slot.source))[:MOST_SLOTS])


def is_the_drug(loop: Loop, what: Concept) -> bool:
    drug = identify(what)
    return drug.systemic and any(
        name.replace(" ", "_") in loop.targets for name in drug.ingredients
    )


def is_approved_document(what: Concept) -> bool:
    return not APPROVED_DOCUMENTS.keys().isdisjoint(what.codes)


def ingredients(prescription: Prescription) -> list[str]:
    return sorted(identify(prescription.what).ingredients)
