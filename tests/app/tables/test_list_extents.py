"""What a list, or a summary of one visit, can show to be overdue."""

from itertools import permutations

import pytest

from engine.terminology import LAB
from tests.support import ccda
from tests.support.fhir import ago
from tests.support.lists import PATIENTS

A1C, KIDNEY, MONITORING = "dm-a1c-overdue", "dm-kidney-screen", "med-rasi-diuretic-labs"


@pytest.fixture
def office(office):
    """Patient 102 has diabetes and takes lisinopril. The lists below name only patient 101."""
    office.list(PATIENTS)
    office.list("MRN,Problem,Onset\n102,Type 2 diabetes,2015-01-20\n")
    office.list("MRN,Drug,Start\n102,Lisinopril 20 mg,2015-01-20\n")
    office.list("MRN,Allergen\n")
    return office


def labs(tests, *days):
    rows = (
        f"{mrn},{LAB[key].name},{LAB[key].plausible[1] / 4},{LAB[key].unit},{ago(day)}\n"
        for key in tests
        for day in days
        for mrn in ("101", "103")
    )
    return "MRN,Test,Result,Units,Date\n" + "".join(rows)


def statuses(office, *rules):
    return [office.status(rule, "102") for rule in rules]


def test_a_list_of_one_test_says_nothing_of_the_others(office):
    office.list(labs(["a1c"], 5, 400))
    assert statuses(office, A1C, KIDNEY, MONITORING) == ["fired", "unknown", "unknown"]
    assert "No imported list covers eGFR" in office.assessment("102").outcome.missing
    office.list(labs(["creatinine"], 5, 400))
    (kidney,) = (each for each in office.assessment("102").verdicts if each.rule == KIDNEY)
    assert [finding.part for finding in kidney.findings] == ["egfr"]


@pytest.mark.parametrize(
    "days, expected", [((5, 60), "unknown"), ((200, 600), "unknown"), ((5, 300), "fired")]
)
def test_a_list_must_span_the_time_that_a_rule_looks_over(office, days, expected):
    office.list(labs(["a1c"], *days))
    assert statuses(office, A1C) == [expected]


@pytest.mark.parametrize("spans", list(permutations([(5, 60), (90, 150), (170, 300)])))
def test_lists_that_follow_one_another_add_up(office, spans):
    found = []
    for days in spans:
        office.list(labs(["a1c"], *days))
        found += statuses(office, A1C)
    assert (found[0], found[-1]) == ("unknown", "fired")


def test_a_year_of_every_test_shows_what_is_late_but_not_what_was_never_done(office):
    many = "a1c ldl tsh psa inr alt hemoglobin ferritin lithium sodium digoxin"
    path = office.save(labs(many.split(), 5, 370))
    office.load(path)
    assert statuses(office, KIDNEY, "prev-hcv-hiv") == ["fired", "unknown"]
    office.map(path, history="whole")
    assert statuses(office, "prev-hcv-hiv") == ["fired"]


@pytest.mark.parametrize("others, expected", [(0, "fired"), (30, "unknown")])
def test_a_few_tests_may_be_all_that_a_very_small_practice_has(office, others, expected):
    roster = "".join(f"{200 + n},Pat Number{n},1960-01-{n + 1:02}\n" for n in range(others))
    office.list(f"MRN,Name,DOB\n{roster}")
    office.list(labs(["tsh", "ldl", "inr"], 5, 370).replace("103,", "102,"))
    assert statuses(office, A1C) == [expected]


def test_a_list_of_flu_shots_says_nothing_of_other_vaccines(office):
    shots = (f"101,{name},{ago(day)}\n" for name, day in [("Fluzone", 5), ("Flu shot", 4000)])
    office.list("MRN,Vaccine,Date\n" + "".join(shots))
    assert statuses(office, "prev-vax-influenza", "prev-vax-zoster") == ["fired", "unknown"]


def test_a_list_of_colonoscopies_says_nothing_of_other_procedures(office):
    office.list(f"MRN,CPT,Date\n102,45378,{ago(5)}\n102,45378,{ago(4000)}\n")
    assert [office.status(rule) for rule in ("prev-colorectal", "prev-breast")] == [
        "fired",
        "unknown",
    ]
    office.list(labs(["a1c"], 5, 4000))
    office.list(f"MRN,Date,Smoking status\n101,{ago(9)},Current every day smoker\n")
    assert [office.status(rule) for rule in ("prev-colorectal", "prev-tobacco")] == ["unknown"] * 2


VISIT = f"<componentOf><encompassingEncounter>{ccda.at(1)}</encompassingEncounter></componentOf>"
CARE = "<documentationOf><serviceEvent>{}</serviceEvent></documentationOf>".format


@pytest.mark.parametrize(
    "header, oldest, expected",
    [
        (VISIT, 1, "unknown"),
        (CARE(ccda.period(2, 1)), 1, "unknown"),
        (VISIT, 900, "fired"),
        (CARE(ccda.period(9000, 1)), 1, "fired"),
    ],
    ids=["one visit", "two days", "a visit with a history", "a lifetime"],
)
def test_a_summary_of_one_visit_is_not_a_history_of_results(practice, header, oldest, expected):
    summary = ccda.document(
        header=header,
        problems=[ccda.problem("icd10:E11.9 Type 2 diabetes")],
        medications=[ccda.medication("metformin 500 MG Oral Tablet", 900)],
        procedures=[ccda.event("procedure", "cpt:45378", 900)],
        results=[ccda.result("loinc:2823-3", 4.1, "mmol/L", oldest)],
    )
    practice.file(summary)
    assert practice.status(A1C, practice.only.patient.id) == expected
