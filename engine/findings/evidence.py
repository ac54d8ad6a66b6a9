"""Turning what a rule looked at into citations that a clinician can read."""

from collections.abc import Iterable

from engine import entries
from engine.facts import (
    Allergy,
    Appointment,
    Claim,
    Consent,
    Dispense,
    Fact,
    Message,
    Order,
    Patient,
    Prescription,
    Relative,
    Report,
    Result,
    Task,
    Visit,
)
from engine.findings.verdicts import Evidence
from engine.medicines import Change, Medicine
from engine.readings import Reading
from engine.terminology.analytes import analyte_of
from engine.text import excerpt, sentence

Citable = Fact | Reading | Medicine | Change
ALLERGY = "Allergy or intolerance: "


def fact_of(item: Citable) -> Fact:
    match item:
        case Reading():
            return item.result
        case Medicine():
            return item.prescription
        case Change():
            return item.medicine.prescription
        case _:
            return item


def identity(fact: Fact) -> str:
    """A result is known by its test, time and value, since it can come again under a new id."""
    if not isinstance(fact, Result):
        return fact.source
    test = min(fact.what.codes, default=fact.what.name)
    value = fact.answer if fact.value is None else f"{fact.comparator}{fact.value:g}"
    return f"{test} {fact.when.instant} {value}"


def cite(items: Iterable[Citable | None]) -> tuple[Evidence, ...]:
    """One citation for each different thing said, in the order given."""
    return tuple(dict.fromkeys(_cite(item) for item in items if item is not None))


def _cite(item: Citable) -> Evidence:
    fact = fact_of(item)
    says = _reading(item) if isinstance(item, Reading) else describe(fact)
    origin = ", entered in Praxis" if fact.source.startswith(entries.PREFIX) else ""
    return Evidence(fact.source, sentence(says) + origin, str(fact.when))


def _reading(reading: Reading) -> str:
    result = reading.result
    notes = [
        reading.derived,
        f"reported as {result.value:g} {result.unit}"
        if not reading.derived and result.value not in (None, reading.value)
        else "",
        "flagged critical by the lab" if reading.critical_flag else "",
        "preliminary" if result.preliminary else "corrected" if result.corrected else "",
        "in hospital" if reading.acute else "",
    ]
    return ", ".join(filter(None, [f"{reading.analyte.name} {reading.amount}", *notes]))


def _test(result: Result) -> str:
    """As the laboratory named it, unless it sent only a code."""
    analyte = None if result.what.names else analyte_of(result.what)
    return analyte.name if analyte else str(result.what)


def _unit(result: Result) -> str:
    """A ratio has none, so laboratories send its name there, as "INR" or UCUM's "{INR}"."""
    is_name = result.unit.strip("{}").casefold() in ("inr", "ph", "[ph]", "1")
    return "" if is_name else result.unit


def describe(fact: Fact) -> str:
    match fact:
        case Patient():
            return f"{fact.name}, {fact.sex}, date of birth"
        case Result(value=None):
            return f"{_test(fact)}: {fact.answer or 'no value'}"
        case Result():
            return f"{_test(fact)} {fact.comparator}{fact.value:g} {_unit(fact)}".rstrip()
        case Report() if fact.conclusion:
            return f"{fact.what}: {excerpt(str(fact.conclusion))}"
        case Prescription():
            directions = f", {excerpt(fact.sig)}" if fact.sig else ""
            return f"{fact.what}{directions}{'' if fact.active else ' (no longer active)'}"
        case Allergy():
            reactions = f" ({', '.join(map(str, fact.reactions))})" if fact.reactions else ""
            return f"{ALLERGY}{fact.what}{reactions}"
        case Message():
            direction = "from" if fact.from_patient else "to"
            return f"Message {direction} the patient: {excerpt(fact.text)}"
        case Visit():
            return f"{fact.setting} visit{f': {fact.what}' if fact.what else ''}"
        case Order():
            return f"Order for {fact.what}"
        case Appointment():
            return f"Appointment{f': {fact.what}' if fact.what else ''}"
        case Dispense():
            return f"{fact.what} {'dispensed' if fact.handed_over else 'not yet dispensed'}"
        case Task():
            return f"Task {fact.status.replace('-', ' ')}: {excerpt(str(fact.what))}"
        case Claim():
            return f"Claim for {fact.what}"
        case Relative():
            return f"Contact: {fact.person}"
        case Consent():
            return f"Consent {'given' if fact.permits else 'refused'}: {fact.what}"
        case _:
            return str(fact.what)
