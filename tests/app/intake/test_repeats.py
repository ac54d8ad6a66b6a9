"""The same thing, sent again or by another source."""

from itertools import permutations

import pytest

from app.cards import deciding, reviewing
from engine.cards.memory import Reason
from sync.ccda import reader
from tests.support import ccda, oru
from tests.support.fhir import ago
from tests.support.lists import PATIENTS, Office


@pytest.fixture
def office(workspace, tmp_path):
    return Office(workspace, tmp_path)


def test_a_document_that_was_read_before_is_counted_without_reading_it(office, monkeypatch):
    summary = ccda.document(results=[ccda.result("loinc:2823-3", 4.1, "mmol/L")])
    first = office.file(summary)
    monkeypatch.setattr(reader, "Body", None)
    again = office.file(summary, "copy.xml")
    assert (again.files, again.patients, again.added, again.unchanged) == (1, 1, 0, first.added)


def test_a_file_that_is_put_back_closes_the_problem_of_its_damaged_copy(office):
    summary = ccda.document(results=[ccda.result("loinc:2823-3", 4.1, "mmol/L")])
    office.file(summary)
    office.file(summary[:-30])
    assert office.only.damaged
    office.file(summary)
    assert not office.only.damaged


def test_a_problem_is_reported_each_time(office):
    path = office.save("MRN,Test,Result,Date\n101,A1c,7,2026-11-51\n101,A1c,7,2026-11-20\n")
    assert [len(office.load(path).problems) for _ in range(2)] == [1, 1]


def test_a_list_saved_again_is_newer_than_one_in_between(office):
    for text in (PATIENTS, PATIENTS.replace("555-0101", "555-0199"), PATIENTS):
        office.list(text)
    assert office.chart().patient.phone == "555-0101"


def is_open(office, rule):
    findings = getattr(office.assessment().outcome, "findings", ())
    return any(finding.rule == rule for finding in findings)


def reject(office):
    reviewing.review(office.workspace)
    deciding.reject(office.workspace, office.assessment().outcome.id, Reason.WRONG_DATA)


@pytest.mark.parametrize(
    "value, time, is_back", [(6.8, " 08:15", False), (6.84, "", False), (6.9, "", True)]
)
def test_a_result_told_more_exactly_is_not_new_evidence(office, value, time, is_back):
    office.list(PATIENTS)
    office.list(f"MRN,Test,Result,Units,Date\n101,Potassium,6.8,mmol/L,{ago(1)}\n")
    reject(office)
    office.list(f"MRN,LOINC,Value,Unit,Collected\n101,2823-3,{value},mmol/L,{ago(1)}{time}\n")
    assert is_open(office, "crit-potassium-high") is is_back


@pytest.mark.parametrize("began, is_back", [(900, False), (30, False), (0, True)])
def test_a_drug_or_diagnosis_that_another_source_repeats_is_not_new(office, began, is_back):
    office.list(PATIENTS)
    office.list(f"MRN,Drug,Start\n101,Metformin 500 mg,{ago(900)}\n")
    office.list(f"MRN,Problem,Onset\n101,Type 2 diabetes,{ago(900)}\n")
    office.list(f"MRN,Test,Result,Unit,Date\n101,eGFR,24,mL/min,{ago(3)}\n")
    assert is_open(office, "med-metformin-egfr-30")
    reject(office)
    summary = ccda.document(
        mrn="101",
        given="Ana",
        family="Peña",
        born="19580314",
        sex="F",
        problems=[ccda.problem("icd10:E11.9 Diabetes", 900)],
        medications=[ccda.medication("metformin 500 MG Oral Tablet", began)],
    )
    office.file(summary)
    assert is_open(office, "med-metformin-egfr-30") is is_back


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_correction_takes_back_a_lists_copy_but_not_a_second_result(office, order):
    rows = "".join(f"4417,Potassium,{value},mmol/L,{ago(1)}\n" for value in (6.9, 6.2))
    sent = [
        (oru.message(oru.obx(6.9)), "first.hl7"),
        (oru.message(oru.obx(4.9, status="C"), sent="0900"), "second.hl7"),
        ("MRN,Test,Result,Units,Date\n" + rows, "labs.csv"),
    ]
    for at in order:
        office.list(*sent[at])
    assert sorted(office.values("4417")) == [4.9, 6.2]
