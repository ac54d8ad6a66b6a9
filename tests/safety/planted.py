"""Records whose every text holds a marker, and what a screen, query or spreadsheet might obey."""

from tests.support import ccda, fhir, oru
from tests.support.documents import note, pdf

MARKER = "Zqxplant"
MARKUP = f"<b>{MARKER}</b>"
TEXT = f"={MARKUP} &Q <img src=x> %s {{0}} '\";-- NEAR(*"


def record(id, potassium=6.6):
    def named(code, words):
        return {"coding": [fhir.coded(code)["coding"][0] | {"display": words}], "text": words}

    person = fhir.patient(
        id,
        age=60,
        name=[{"family": TEXT, "given": [f"@{MARKER}{id}"]}],
        identifier=[{"system": "urn:mrn", "type": fhir.status("MR"), "value": f"+{MARKER}{id}"}],
        telecom=[{"system": "phone", "value": f"=555-010{id[-1]} {MARKUP}"}],
        address=[{"line": [TEXT], "city": TEXT, "state": "OR", "postalCode": "97000"}],
        generalPractitioner=[{"display": TEXT}],
    )
    visit = fhir.appointment(0, id, description=TEXT)
    visit["participant"] += [{"actor": {"reference": "Practitioner/d", "display": TEXT}}]
    # Someone who needs nothing soon, and has no visit booked, can be put on an outreach list.
    pressing = [visit, fhir.message(f"{TEXT} I have chest pain", of=id)] * (potassium > 6)
    return [
        person,
        *pressing,
        fhir.observation("potassium", 4.4, days=90, of=id),
        fhir.observation(named("loinc:2823-3", TEXT), potassium, "mmol/L", of=id, id=f"k{id}"),
        fhir.observation(TEXT, 7, TEXT, of=id),
        fhir.observation(f"Culture {TEXT}", valueString=TEXT, of=id),
        fhir.prescription(
            f"spironolactone 25 mg {TEXT}", dosageInstruction=[{"text": TEXT}], of=id
        ),
        fhir.prescription(TEXT, of=id),
        fhir.condition(named("snomed:44054006", TEXT), of=id),
        fhir.allergy(TEXT, of=id),
        fhir.encounter(type=[{"text": TEXT}], of=id),
        fhir.order(TEXT, days=90, of=id),
        fhir.report(TEXT, conclusion=TEXT, of=id),
        fhir.procedure(TEXT, of=id),
        fhir.immunization(TEXT, of=id),
        note(f"{TEXT} Colonoscopy 2024: normal.", title=TEXT, of=id),
        note(pdf([MARKER]), "application/pdf", of=id),
    ]


def save(folder, records):
    """In every format, with a line that cannot be read and a patient who may be one of these."""
    fhir.write(folder / MARKER / "records.ndjson", *(fhir.bundle(*each) for each in records))
    fhir.write(folder / "broken.ndjson", f'{{"resourceType": "Slot", "id": "{MARKUP} &Q')
    (folder / "summary.xml").write_text(ccda.document(family=MARKER, notes=MARKER), "utf-8")
    lab = oru.message(oru.pid(name=f"{MARKUP}^SAM"), oru.obr(), oru.obx(4.1))
    (folder / "lab.hl7").write_text(lab, "utf-8")
    listed = f"MRN,Last Name,First Name,DOB,Sex\n77,{MARKUP} &Q,Sam,03/14/1986,M\n"
    (folder / "patients.csv").write_text(listed, "utf-8")
    return folder
