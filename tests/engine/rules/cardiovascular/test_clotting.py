from datetime import timedelta

from engine.facts import Concept, Problem
from tests.engine.rules.cardiovascular.people import (
    AF,
    CORONARY,
    DIABETES,
    FAILURE,
    HYPERTENSION,
    INFARCT,
    UNRECOGNIZED,
)
from tests.support.charts import (
    SOON,
    TODAY,
    URGENT,
    allergy,
    clear,
    diagnosis,
    drug,
    excluded,
    fires,
    lab,
    person,
    pressure,
    procedure,
    table,
    unknown,
    verdict,
    visit,
    when,
)

AT_RISK = [AF, HYPERTENSION, DIABETES]
APIXABAN = drug("apixaban 5 mg")
PROSTHESIS = diagnosis("icd10:Z95.2")
MECHANICAL = diagnosis("Mechanical aortic valve replacement")
STENOSIS = diagnosis("icd10:I05.0")


def bleed(ago):
    return diagnosis("icd10:K92.2", ago=ago)


CASES = {
    "cv-af-no-anticoagulant": [
        excluded("admitted for a bleed", AT_RISK, visit(30, "inpatient", 26, reason="icd10:K92.2")),
        excluded(
            "words finer than the code",
            AT_RISK,
            Problem("", when(99), Concept(("icd10:Z95.818",), ("Watchman device",))),
        ),
        fires("a man with 2", AT_RISK, tier=SOON, says="score of 2", step="start a DOAC"),
        fires("a woman with 3", AT_RISK, person(62, "female"), says="score of 3"),
        fires("75", AF, person(75)),
        fires("a past stroke", AF, diagnosis("icd10:Z86.73")),
        fires("aspirin is not enough", AT_RISK, drug("aspirin 81 mg")),
        fires("mitral stenosis", AF, STENOSIS, step="start warfarin", never="DOAC"),
        fires("dialysis", AT_RISK, diagnosis("icd10:N18.6"), step="apixaban or warfarin"),
        fires("an older bleed", AT_RISK, bleed(91), step="weigh the major bleeding"),
        fires("a new stent", AT_RISK, procedure("cpt:92928", ago=60), never="avoid"),
        fires("platelets 50", AT_RISK, lab("platelets", 50), step="avoid antiplatelet"),
        clear("a man with 1", AF, HYPERTENSION),
        clear("a woman with 2", AF, HYPERTENSION, person(62, "female")),
        clear("anticoagulated", AT_RISK, APIXABAN),
        excluded("appendage closed", AT_RISK, procedure("cpt:33340")),
        excluded("contraindicated", AT_RISK, diagnosis("Anticoagulation contraindicated")),
        excluded("a bleed", AT_RISK, bleed(90), says="bleeding"),
        excluded("platelets 49", AT_RISK, lab("platelets", 49)),
        unknown("no age", AF, person(None)),
        unknown("unrecognized drug", AT_RISK, UNRECOGNIZED),
    ],
    "cv-doac-wrong-valve": [
        fires("mechanical", APIXABAN, MECHANICAL, tier=URGENT, says="mechanical", step="no gap"),
        fires("by code alone", APIXABAN, PROSTHESIS, says="prosthetic", step="confirm"),
        fires("one of each", APIXABAN, MECHANICAL, diagnosis("icd10:Z95.3")),
        fires("mitral stenosis", APIXABAN, STENOSIS, step="start warfarin"),
        clear("warfarin", drug("warfarin 5 mg"), MECHANICAL),
        clear("mild stenosis", APIXABAN, diagnosis("Mild mitral stenosis")),
        clear("nonrheumatic", APIXABAN, diagnosis("icd10:I34.2")),
        excluded("tissue", APIXABAN, diagnosis("icd10:Z95.3")),
        excluded("transcatheter", APIXABAN, PROSTHESIS, procedure("TAVR")),
        unknown("kind not stated", APIXABAN, diagnosis("snomed:1231000119100")),
    ],
    "cv-af-rate": [
        fires("110", AF, lab("heart_rate", 110), tier=SOON, step="ECG"),
        fires(
            "130",
            AF,
            lab("heart_rate", 130),
            drug("metoprolol"),
            tier=URGENT,
            step="raise metoprolol",
        ),
        fires("never repeated", AF, lab("heart_rate", 135, ago=15), tier=SOON),
        fires("low pressure", AF, lab("heart_rate", 135), pressure(85, 50), never="start"),
        fires(
            "diltiazem in heart failure",
            AF,
            FAILURE,
            lab("heart_rate", 120),
            drug("diltiazem"),
            never="raise",
        ),
        clear("109", AF, lab("heart_rate", 109)),
        clear("slower since", AF, lab("heart_rate", 125, ago=6), lab("heart_rate", 84)),
        clear("no fibrillation", lab("heart_rate", 125)),
        excluded("in hospital", AF, lab("heart_rate", 140, hospital=True)),
        unknown("old", AF, lab("heart_rate", 115, ago=15)),
    ],
    "cv-ascvd-antiplatelet": [
        fires("infarct", INFARCT, tier=SOON, says="myocardial infarction", step="not on the list"),
        fires("stent", procedure("cpt:92928")),
        fires("stroke", diagnosis("icd10:I63.9")),
        fires("claudication", diagnosis("icd10:I70.213")),
        excluded("aspirin allergy", INFARCT, allergy("aspirin"), says="allergic to aspirin"),
        clear("on aspirin", INFARCT, drug("aspirin 81 mg")),
        clear("anticoagulated", INFARCT, APIXABAN),
        clear("no event", CORONARY),
        clear("hemorrhagic", diagnosis("Hemorrhagic stroke")),
        excluded("both allergies", INFARCT, allergy("aspirin"), allergy("clopidogrel")),
        excluded("a bleed", INFARCT, bleed(30)),
        unknown("medications unread", INFARCT, lacks=["Prescription"]),
    ],
}

test_rule = table(CASES)


def test_bleeding_keeps_the_anticoagulant_in_view():
    (deferral,) = verdict("cv-af-no-anticoagulant", AT_RISK, bleed(10)).deferrals
    assert deferral.advice == "Start an anticoagulant"


def test_the_finding_dates_from_the_point_that_tipped_the_score():
    later = [diagnosis("icd10:E11.9", ago=300), diagnosis("icd10:I50.9", ago=3)]
    (finding,) = verdict("cv-af-no-anticoagulant", AF, HYPERTENSION, later).findings
    assert finding.since == TODAY - timedelta(300)
