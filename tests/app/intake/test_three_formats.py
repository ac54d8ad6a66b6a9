"""One patient, sent as FHIR, as C-CDA and as spreadsheets, is judged alike."""

import os

import pytest

from app.workspace import Workspace
from engine.cards.outcomes import NoAction
from engine.findings.verdicts import Status
from engine.terminology import LAB
from tests.support import ccda, fhir
from tests.support.fhir import ago
from tests.support.importing import Practice

PROBLEMS = [("E11.9", "Type 2 diabetes", 3000), ("I10", "Hypertension", 2500)]
# With the days since each began, and since it ended.
DRUGS = [
    ("metformin 1000 MG Oral Tablet", 900, None),
    ("lisinopril 20 MG Oral Tablet", 800, None),
    ("spironolactone 25 MG Oral Tablet", 20, None),
    ("amoxicillin 500 MG Oral Capsule", 2, None),
    ("warfarin 5 MG Oral Tablet", 700, 400),
]
LABS = [("potassium", 4.4, 200), ("potassium", 6.3, 1), ("egfr", 48, 200), ("egfr", 27, 1)]
LABS += [("a1c", 9.6, 420), ("ldl", 132, 200)]
VITALS = [("systolic", 152, 20), ("diastolic", 94, 20), ("weight", 88, 20)]
VACCINES = [("141", "Influenza", 40), ("115", "Tdap", 4500)]
NEVER = "snomed:266919005 Never smoker"
PROCEDURES = [("45378", 900), ("77067", 1400)]


def loinc(key):
    return LAB[key].loinc[0]


def as_fhir(practice, with_order):
    practice.bundle(
        fhir.patient(age=68, gender="female"),
        *(fhir.condition(fhir.coded(f"icd10:{c}", text=n), d) for c, n, d in PROBLEMS),
        *(
            fhir.statement(
                name,
                start,
                effectivePeriod=end and {"end": ago(end)},
                status="completed" if end else "active",
            )
            for name, start, end in DRUGS
        ),
        *(fhir.observation(key, value, days=days) for key, value, days in LABS + VITALS),
        *(fhir.immunization(fhir.coded(f"cvx:{c}", text=n), d) for c, n, d in VACCINES),
        fhir.observation("loinc:72166-2", days=20, valueCodeableConcept={"text": "Never smoker"}),
        fhir.allergy("Penicillin"),
        *(fhir.procedure(f"cpt:{code}", days) for code, days in PROCEDURES),
        fhir.encounter(20),
        *[fhir.order("loinc:3016-3", 60)] * with_order,
    )


def as_ccda(practice):
    def results(rows):
        return [ccda.result(f"loinc:{loinc(k)}", v, LAB[k].unit, d) for k, v, d in rows]

    asked = f'<author><time value="{ccda.day(60)}"/></author>'
    summary = ccda.document(
        born="19580314",
        sex="F",
        problems=[ccda.problem(f"icd10:{c} {name}", days) for c, name, days in PROBLEMS],
        medications=[ccda.medication(n, s, e, "completed" if e else "active") for n, s, e in DRUGS],
        results=results(LABS),
        vitals=results(VITALS),
        social=[ccda.result("loinc:72166-2", ccda.code(NEVER, "value", "CD"), when=20)],
        vaccines=[ccda.vaccine(f"cvx:{c} {name}", days) for c, name, days in VACCINES],
        allergies=[ccda.allergy("Penicillin")],
        procedures=[ccda.event("procedure", f"cpt:{code}", days) for code, days in PROCEDURES],
        encounters=[ccda.event("encounter", "cpt:99213", 20)],
        plan=[
            ccda.act("observation", ccda.code("loinc:3016-3"), asked, mood="RQO", status="active")
        ],
    )
    assert practice.file(summary).complete


def as_lists(practice):
    lists = {
        "patients": ["First Name,Last Name,DOB,Sex", ("Sam", "Tester-p1", "1958-03-14", "F")],
        "problems": ["ICD10,Problem,Onset Date", *((c, n, ago(d)) for c, n, d in PROBLEMS)],
        "medications": [
            "Medication,Start Date,End Date",
            *((n, ago(s), ago(e) if e else "") for n, s, e in DRUGS),
        ],
        "smoking": ["Date,Smoking status", (ago(20), "Never smoker")],
        "results": [
            "LOINC,Value,Units,Date",
            *((loinc(k), v, LAB[k].unit, ago(d)) for k, v, d in LABS + VITALS),
        ],
        "vaccines": ["CVX,Vaccine,Date", *((c, n, ago(d)) for c, n, d in VACCINES)],
        "allergies": ["Allergen", ("Penicillin",)],
        "procedures": ["CPT,Date", *((code, ago(days)) for code, days in PROCEDURES)],
        "visits": ["Visit Date,Visit Type", (ago(20), "Office visit")],
    }
    (folder := practice.new_folder()).mkdir(parents=True)
    for name, (header, *rows) in lists.items():
        lines = [f"MRN,{header}", *(",".join(map(str, ("4417", *row))) for row in rows)]
        (folder / f"{name}.csv").write_text("\n".join(lines) + "\n")
    assert practice.load(folder).complete


@pytest.fixture
def judge(tmp_path, clock):
    def judge(send, *how):
        (folder := tmp_path / send.__name__).mkdir()
        with Workspace(folder, os.urandom(32), synthetic=False, clock=clock) as workspace:
            workspace.name_owner("Dr. Test")
            send(practice := Practice(workspace, tmp_path / f"{send.__name__} files"), *how)
            return practice.assessment(practice.only.patient.id)

    return judge


@pytest.mark.parametrize("send", [as_ccda, as_lists])
def test_every_verdict_and_finding_is_the_same(judge, send):
    def said(assessment):
        verdicts = [(each.rule, each.status, each.reason) for each in assessment.verdicts]
        card = assessment.outcome
        return verdicts, card.tier, card.missing, [each.headline for each in card.findings]

    expected = judge(as_fhir, send is as_ccda)  # There are no lists of orders.
    assert sum(each.status is Status.FIRED for each in expected.verdicts) > 8
    assert said(judge(send)) == said(expected)


def test_messages_are_missed_only_where_there_is_a_feed_to_miss(practice):
    as_ccda(practice)
    assert "Message" not in practice.only.lacks
    mrn = [{"system": f"urn:oid:{ccda.CLINIC}", "value": "4417"}]
    practice.export(fhir.patient(age=68, gender="female", identifier=mrn), fhir.encounter(20))
    assert "Message" in practice.only.lacks


def test_a_well_patient_known_only_from_a_document_needs_nothing(practice):
    shots = [("141", 30), ("115", 400), ("213", 30), ("189", 500), ("189", 440)]
    tests = ["loinc:13955-0", "loinc:56888-1", "loinc:55758-7", "loinc:75626-2"]
    vitals = [("systolic", 112), ("diastolic", 70), ("bmi", 22)]
    summary = ccda.document(
        born="19980314",
        problems=[ccda.problem("icd10:J30.2 Hay fever")],
        medications=[ccda.medication("loratadine 10 MG Oral Tablet", 900)],
        allergies=[ccda.allergy("Penicillin")],
        results=[ccda.result(each, 0, "", 30) for each in tests],
        vitals=[ccda.result(f"loinc:{loinc(k)}", v, LAB[k].unit, 30) for k, v in vitals],
        social=[ccda.result("loinc:72166-2", ccda.code(NEVER, "value", "CD"), when=30)],
        vaccines=[ccda.vaccine(f"cvx:{code}", days) for code, days in shots],
        procedures=[ccda.event("procedure", "cpt:44950", 900)],
        encounters=[ccda.event("encounter", "cpt:99213", 30)],
    )
    practice.file(summary)
    outcome = practice.assessment(practice.only.patient.id).outcome
    assert (type(outcome), outcome.missing) == (NoAction, ()), outcome


@pytest.mark.parametrize("rule", ["cv-af-no-anticoagulant", "dm-statin-missing"])
def test_an_untreated_need_shows_without_allergies_or_visits_and_says_so(practice, rule):
    problems = [ccda.problem(f"icd10:{code}") for code in ("I48.91", "I10", "E11.9")]
    sections = {"problems": problems, "results": [ccda.result("loinc:2823-3", 4.1, "mmol/L")]}
    practice.file(ccda.document(2, born="19560314", **sections))
    assert practice.status(rule, practice.only.patient.id) == "unknown"
    practice.file(ccda.document(born="19560314", medications="None", **sections))
    [verdict] = (
        v for v in practice.assessment(practice.only.patient.id).verdicts if v.rule == rule
    )
    assert "The export held no allergies" in verdict.findings[0].caveats
