"""The panel's rows, filters, lists and export, and one patient's overview."""

import csv

import pytest

from app.cards import reviewing
from app.care import overview, panel
from app.errors import Refused
from engine.views.panel import Facet, Order, Query
from tests.support import fhir
from tests.support.fhir import condition, observation, patient, prescription


@pytest.fixture
def everyone(practice):
    practice.bundle(
        patient("d", 60, family="O’Núñez", generalPractitioner=[{"display": "Dr. Reyes"}]),
        condition("icd10:E11.9", of="d"),
        prescription("metformin 500 mg", 400, of="d"),
        prescription("atorvastatin 20 mg", of="d"),
        observation("a1c", 7.1, days=300, of="d"),
        observation("a1c", 8.4, days=20, of="d"),
    )
    practice.bundle(
        patient("p", 50, family="=cmd()"),
        condition("icd10:R73.03", of="p"),
        condition("icd10:E11.9", clinical="resolved", of="p"),
        condition(fhir.coded("icd10:M10.9", text="Gout"), of="p"),
        prescription("nystatin oral suspension", 2, of="p"),
        prescription("metformin 500 mg", status="stopped", of="p"),
        observation("a1c", 6.0, of="p"),
    )
    practice.bundle(patient("u", 30), prescription("Zorblax", of="u"))
    practice.bundle(
        patient("x", 90, deceasedDateTime=fhir.ago(9)), observation("a1c", 9, days=50, of="x")
    )
    reviewing.refresh(practice.workspace)
    return practice.workspace


def found(workspace, query):
    return tuple("".join(r.id for r in rows) for rows in panel.load(workspace).select(query))


def test_filters(everyone):
    for facet, wanted, sure, unsure in [
        ("condition", "diabetes", "d", ""),
        ("condition", "Prediabetes", "p", ""),
        ("condition", "gout", "p", ""),
        ("drug", "metformin", "d", "u"),
        ("drug", "Lipitor", "d", "u"),
        ("drug", "statin", "d", "u"),
        ("drug", "zorblax", "u", ""),
        ("gap", "dm-eye-exam", "d", ""),
        ("gap", "eye exam", "d", ""),
        ("clinician", "reyes", "d", ""),
        ("clinician", "(", "", ""),
    ]:
        assert found(everyone, Query(filters={Facet(facet): wanted})) == (sure, unsure), wanted


def test_every_choice_on_offer_finds_somebody(everyone):
    loaded = panel.load(everyone)
    for facet, choices in loaded.choices.items():
        assert choices
        assert [c for c in choices if not loaded.select(Query(filters={facet: c})).rows] == []


def test_search(everyone):
    for words in ["onunez", "O'Nunez, Sam", "03/14/1966", "1966-03-14"]:
        assert found(everyone, Query(words))[0] == "d", words


def test_those_without_a_value_sort_last_either_way(everyone):
    assert found(everyone, Query(order=Order.A1C))[0][:2] == "dp"
    assert found(everyone, Query(order=Order.A1C, reverse=True))[0][:2] == "pd"
    assert found(everyone, Query())[0][-1] == "x"
    for order in Order:
        assert sorted(found(everyone, Query(order=order))[0]) == list("dpux")


def test_a_saved_list_follows_the_charts(everyone, practice):
    panel.save_list(everyone, " On  statins ", Query(filters={Facet.DRUG: "statin"}))
    practice.lines(prescription("rosuvastatin 5 mg", of="p"))
    reviewing.refresh(everyone)
    assert sorted(found(everyone, panel.saved_list(everyone, "On statins"))[0]) == ["d", "p"]
    panel.forget_list(everyone, "On statins")
    with pytest.raises(Refused, match="no saved list"):
        panel.saved_list(everyone, "On statins")


def test_the_export_is_inert_and_admits_what_it_lacks(everyone, practice):
    practice.bundle(patient("f", name=[{"text": "=1+1"}]))
    reviewing.refresh(everyone)
    rows = sorted(panel.rows(everyone), key=lambda row: row.id)
    text = panel.spreadsheet(everyone, rows).decode("utf-8-sig")
    d, f, _, u, x = csv.DictReader(text.splitlines())
    assert (d["Drugs"], d["A1c (%)"], x["Status"]) == ("atorvastatin; metformin", "8.4", "Died")
    assert f["Name"] == "'=1+1"
    assert u["Drugs"] == "Zorblax; (list incomplete)"


def test_the_overview_runs_from_the_newest_and_marks_drug_changes(everyone):
    seen = overview.of_patient(everyone, "d")
    assert [(each.text, each.flag) for each in seen.timeline[:2]] == [
        ("Started: Atorvastatin 20 mg", ""),
        ("A1c 8.4%", "High"),
    ]
    (trend,) = seen.trends
    assert [point.value for point in trend.points] == [7.1, 8.4]
    assert [mark.drug for mark in trend.marks] == ["atorvastatin"]


def test_the_chart_of_someone_who_has_died_can_still_be_read(everyone):
    assert [each.text for each in overview.of_patient(everyone, "x").timeline] == ["A1c 9.0%"]
