"""What the window and the command line both say about a spreadsheet's columns and rows."""

from app.tables import Field, ListOf
from app.tables.mapping import Sample
from engine.facts import AnyFact, Appointment, Patient, Prescription, Problem, Result, Sex
from engine.intake.identity import UNNAMED

KINDS = {kind: kind.capitalize() for kind in ListOf} | {
    ListOf.RESULTS: "Labs and vitals",
    ListOf.DRUGS: "Medications",
    ListOf.NOTHING: "Nothing to import",
}
FIELDS = {field: field.replace("_", " ").capitalize() for field in Field} | {
    Field.IGNORE: "Not used",
    Field.MRN: "Record number",
    Field.PATIENT_ID: "Other patient number",
    Field.PATIENT_NAME: "Patient’s name",
    Field.BORN: "Birth date",
    Field.DIED: "Date of death",
    Field.ZIP: "ZIP code",
    Field.NAME: "Name of the item",
    Field.ANOTHER: "Another item",
    Field.SYSTEM: "Code system",
    Field.LOINC: "LOINC code",
    Field.ICD10: "ICD-10 code",
    Field.ICD9: "ICD-9 code",
    Field.SNOMED: "SNOMED CT code",
    Field.RXNORM: "RxNorm code",
    Field.NDC: "NDC",
    Field.CVX: "CVX code",
    Field.CPT: "CPT code",
    Field.END: "End date",
    Field.ACTIVE: "Active, yes or no",
    Field.STOPPED: "Ended, yes or no",
    Field.VISIT: "Visit number",
    Field.VALUE: "Result",
    Field.CRITICAL: "Critical, yes or no",
    Field.RANGE: "Reference range",
    Field.LOW: "Lower limit",
    Field.HIGH: "Upper limit",
    Field.ACCESSION: "Accession number",
    Field.MEASUREMENT: "The test in its header",
    Field.ITS_DATE: "That test’s date",
    Field.ITS_UNIT: "That test’s unit",
    Field.ITS_FLAG: "That test’s flag",
    Field.GENERIC: "Generic name",
    Field.SIG: "Directions",
    Field.SUPPLY: "Days’ supply",
    Field.RENEWED: "Last filled",
}
# Each question about a list, with its answers. "" is none.
QUESTIONS = {
    "dates": (
        "01/02/2024 is",
        {"": "As the list shows", "month-first": "January 2", "day-first": "February 1"},
    ),
    "decimal": (
        "Decimal mark",
        {"": "As the list shows", "point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    ),
    "century": ("Born in ’25 means", {"": "Ask", "1900s": "1925", "2000s": "2025"}),
    "missing": (
        "A row that has gone",
        {"": "Ask", "ended": "Has ended", "kept": "Still counts"},
    ),
    "covers": (
        "It is complete for",
        {
            "": "Decide by its size",
            "everyone": "All patients",
            "named": "Those it names",
            "nobody": "Nobody",
        },
    ),
    "history": (
        "It holds",
        {"": "Decide by its rows", "whole": "The whole history", "partial": "Only some of it"},
    ),
}


def person(patient: Patient) -> str:
    return _joined(
        patient.name if patient.name != UNNAMED else "",
        patient.mrn and f"MRN {patient.mrn}",
        patient.when and f"born {patient.when}",
    )


def reading(sample: Sample) -> str:
    """What a row gives, in a line."""
    patient = sample.patient
    if sample.is_patient and patient:
        sex = patient.sex is not Sex.UNKNOWN and patient.sex.capitalize()
        state = "deceased" if patient.died is not None else not patient.active and "inactive"
        return _joined(sex, state, patient.phone, patient.clinician)
    return "; ".join(map(_fact, sample.facts)) or "Nothing to import"


def _fact(fact: AnyFact) -> str:
    when = fact.when and str(fact.when)
    match fact:
        case Result():
            value = fact.answer.name if fact.value is None else f"{fact.comparator}{fact.value:g}"
            said = " ".join(filter(None, (str(fact.what), value, fact.unit, *fact.flags)))
            return _joined(said, when)
        case Prescription():
            state = f"until {fact.ends}" if fact.ends else "active" if fact.active else "stopped"
            return _joined(fact.what, fact.sig, when and f"from {when}", state)
        case Problem():
            return _joined(fact.what, when and f"from {when}", "active" if fact.active else "past")
        case Appointment():
            time = fact.starts(None)
            return _joined(when, time and f"{time:%H:%M}", fact.what, fact.clinician)
        case _:
            return _joined(fact.what, when)


def _joined(*parts: object) -> str:
    return ", ".join(str(part) for part in parts if part)
