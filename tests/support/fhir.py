"""FHIR resources for tests. Dates count back from 1 Dec 2026, the day of the test clock.

Every builder takes further FHIR fields as keywords, and leaves out any field given as None.
"""

import json
from datetime import date, timedelta
from itertools import count

from engine.terminology import LAB
from sync.fhir.systems import ADDRESSES

TODAY = date(2026, 12, 1)
UCUM = "http://unitsofmeasure.org"
_numbers = count(1)


def ago(days):
    return (TODAY - timedelta(days)).isoformat()


def coded(*codes, text=None):
    """A CodeableConcept from codes such as "loinc:2823-3"."""
    pairs = (code.rpartition(":")[::2] for code in codes)
    coding = [{"system": ADDRESSES.get(system, system), "code": code} for system, code in pairs]
    return _given(coding=coding or None, text=text)


def _concept(what):
    """From a code, from words, or as it is."""
    if not isinstance(what, str):
        return what
    return coded(what) if what.partition(":")[0] in ADDRESSES else coded(text=what)


def _given(**fields):
    return {name: value for name, value in fields.items() if value is not None}


def resource(kind, of="p1", link="subject", **fields):
    usual = {"resourceType": kind, "id": f"r{next(_numbers)}"}
    return _given(**usual | {link: of and {"reference": f"Patient/{of}"}} | fields)


def patient(id="p1", age=40, gender="male", family=None, **fields):
    usual = {
        "name": [{"family": family or f"Tester-{id}", "given": ["Sam"]}],
        "birthDate": f"{TODAY.year - age}-03-14",
    }
    return resource("Patient", None, id=id, gender=gender, **usual | fields)


def quantity(value, unit=None, **fields):
    return _given(**{"value": value, "unit": unit, "system": unit and UCUM, "code": unit} | fields)


def observation(what, value=None, unit=..., days=1, **fields):
    """`what` may be an analyte's key, such as "potassium", which gives the code and the unit."""
    if isinstance(what, str) and what in LAB:
        what, unit = f"loinc:{LAB[what].loinc[0]}", LAB[what].unit if unit is ... else unit
    usual = {
        "status": "final",
        "code": _concept(what),
        "effectiveDateTime": f"{ago(days)}T12:00:00Z",
        "valueQuantity": None if value is None else quantity(value, None if unit is ... else unit),
    }
    return resource("Observation", **usual | fields)


def pressure(systolic, diastolic, panel="loinc:85354-9", unit="mm[Hg]", **fields):
    parts = [
        {"code": coded(code), "valueQuantity": quantity(value, unit)}
        for code, value in (("loinc:8480-6", systolic), ("loinc:8462-4", diastolic))
    ]
    return observation(panel, component=parts, **fields)


def status(code):
    return code and {"coding": [{"code": code}]}


def condition(what, days=1000, clinical="active", verification="confirmed", **fields):
    usual = {
        "code": _concept(what),
        "clinicalStatus": status(clinical),
        "verificationStatus": status(verification),
        "onsetDateTime": ago(days),
    }
    return resource("Condition", **usual | fields)


def prescription(what, days=10, **fields):
    usual = {
        "status": "active",
        "intent": "order",
        "medicationCodeableConcept": _concept(what),
        "authoredOn": ago(days),
    }
    return resource("MedicationRequest", **usual | fields)


def statement(what, days=10, **fields):
    usual = {"status": "active", "medicationCodeableConcept": _concept(what)}
    return resource("MedicationStatement", **usual | {"effectiveDateTime": ago(days)} | fields)


def medication(what, **fields):
    return resource("Medication", None, code=_concept(what), **fields)


def encounter(days=30, setting="AMB", **fields):
    period = {"start": f"{ago(days)}T08:00:00Z", "end": f"{ago(days)}T20:00:00Z"}
    usual = {"status": "finished", "class": {"code": setting}, "period": period}
    return resource("Encounter", **usual | fields)


def procedure(what, days=30, **fields):
    usual = {"status": "completed", "code": _concept(what), "performedDateTime": ago(days)}
    return resource("Procedure", **usual | fields)


def report(what, days=1, **fields):
    usual = {"status": "final", "code": _concept(what), "effectiveDateTime": ago(days)}
    return resource("DiagnosticReport", **usual | fields)


def order(what, days=30, **fields):
    usual = {"status": "active", "intent": "order", "code": _concept(what), "authoredOn": ago(days)}
    return resource("ServiceRequest", **usual | fields)


def allergy(what, **fields):
    return resource("AllergyIntolerance", link="patient", code=_concept(what), **fields)


def immunization(what, days=30, **fields):
    usual = {"status": "completed", "vaccineCode": _concept(what), "occurrenceDateTime": ago(days)}
    return resource("Immunization", link="patient", **usual | fields)


def message(text, days=1, of="p1", **fields):
    usual = {
        "status": "completed",
        "sent": f"{ago(days)}T12:00:00Z",
        "sender": {"reference": f"Patient/{of}"},
        "payload": [{"contentString": text}],
    }
    return resource("Communication", of, **usual | fields)


def appointment(in_days=7, of="p1", **fields):
    usual = {
        "status": "booked",
        "start": f"{ago(-in_days)}T15:00:00Z",
        "participant": [{"actor": {"reference": f"Patient/{of}"}}],
    }
    return resource("Appointment", None, **usual | fields)


def document(what, days=30, **fields):
    usual = {"status": "current", "type": _concept(what), "date": f"{ago(days)}T12:00:00Z"}
    return resource("DocumentReference", **usual | fields)


def updated(days):
    """For `meta=`."""
    return {"lastUpdated": f"{ago(days)}T12:00:00Z"}


def bundle(*resources, type="collection", **fields):
    """Takes resources, or whole entries."""
    entries = [{"resource": each} if "resourceType" in each else each for each in resources]
    return _given(resourceType="Bundle", type=type, entry=entries, **fields)


def write(path, *documents):
    """One document to a line. Text is written as it is, so that a line can be broken."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (each if isinstance(each, str) else json.dumps(each) for each in documents)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def export(folder, *resources):
    """As a Bulk export: a file for each type."""
    for kind in {each["resourceType"] for each in resources}:
        write(folder / f"{kind}.ndjson", *(r for r in resources if r["resourceType"] == kind))
    return folder
