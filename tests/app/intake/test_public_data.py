"""Data that others wrote, kept outside the repository in `../shared`."""

import json
from datetime import date
from pathlib import Path

import pytest

from app.cards import reviewing
from tests.support.importing import statuses

SHARED = Path(__file__).parents[4] / "shared"
pytestmark = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="../shared/data is absent")


def test_the_record_forms_are_judged_as_expected(practice):
    expected = json.loads((SHARED / "cases" / "expected.json").read_text())
    assert practice.load(SHARED / "cases" / "patients").complete
    for name, case in expected.items():
        entries = json.loads((SHARED / "cases" / "patients" / f"{name}.json").read_text())["entry"]
        (id,) = (e["resource"]["id"] for e in entries if e["resource"]["resourceType"] == "Patient")
        assessment = practice.assessment(id)
        found = statuses(assessment)
        for status in ("fired", "unknown"):
            assert all(found[rule] == status for rule in case.get(status, ())), name
        assert all(found[rule] != "fired" for rule in case.get("not_fired", ())), name
        if "tier" in case:
            assert assessment.outcome.tier.name.lower() == case["tier"], name


@pytest.mark.parametrize(
    ("archive", "as_of", "at_least"),
    [
        ("bulk-inferno", None, 3),
        pytest.param("synthea-2021", date(2021, 4, 1), 300, marks=pytest.mark.slow),
        pytest.param("synthea-2025", date(2025, 7, 28), 80, marks=pytest.mark.slow),
    ],
)
def test_a_panel_imports_whole_and_ranks(practice, archive, as_of, at_least):
    result = practice.load(SHARED / "data" / f"{archive}.zip")
    assert (result.problems, result.unmatched) == ([], 0)
    funnel = reviewing.review(practice.workspace, as_of)
    assert funnel.patients == result.patients >= at_least
    assert funnel.candidates > 0
    again = practice.load(SHARED / "data" / f"{archive}.zip")
    assert (again.added, again.changed) == (0, 0)
    assert reviewing.review(practice.workspace, as_of).scored == 0


def test_an_export_without_observations_makes_no_test_overdue(practice):
    result = practice.load(SHARED / "data" / "bulk-smart-10.zip")
    assert (result.problems, result.patients) == ([], 13)
    assert any("log.ndjson" in note for note in result.notes)
    reviewing.review(practice.workspace, date(2023, 4, 1))
    verdicts = [statuses(each) for _, each in reviewing.assessments(practice.workspace)]
    for rule in ("dm-a1c-overdue", "dm-kidney-screen", "crit-potassium-high"):
        assert {each[rule] for each in verdicts}.isdisjoint({"fired"})
    assert "unknown" in {each["crit-potassium-high"] for each in verdicts}


def test_the_us_core_examples_are_all_read(practice):
    result = practice.load(SHARED / "data" / "us-core-examples.zip")
    assert result.problems == []
    assert reviewing.review(practice.workspace).patients == result.patients > 0
    assert len(practice.values("example")) > 50


def test_every_c_cda_document_is_read_and_every_fragment_is_named(practice):
    result = practice.load(SHARED / "data" / "ccda-hl7.zip")
    fragments = [each for each in result.problems if "only a fragment" in each.message]
    assert len(fragments) == 34
    # The rest are the examples' own dates with a digit too many.
    assert all("“20013" in each.message for each in result.problems if each not in fragments)
    born = {chart.patient.when.iso for chart in practice.charts().values()}
    assert born == {"1950-12-19", "1975-05-01", "1945-05-01", "2005-05-01", "1954-11-25"}
    assert result.patients == 5


def test_every_hl7_message_is_read(practice):
    result = practice.load(SHARED / "data" / "hl7v2-oru.zip")
    assert [each.message for each in result.problems] == [
        "The birth date “DOB” is not a date like 19610314"
    ]
    (duck,) = (id for id, chart in practice.charts().items() if "DUCK" in chart.patient.name)
    # The final message replaces the preliminary one.
    assert sorted(practice.values(duck)) == [0, 2, 4.08, 6, 8.2, 13.4, 20, 39.7, 72, 220]
