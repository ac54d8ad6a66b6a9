"""Questions and their answers, lists that come again, and what a list leaves out."""

from itertools import permutations

import pytest

from app.errors import Refused
from app.intake import terms
from app.tables import mapping
from engine.facts import Prescription, Result, Visit
from sync.tables.layout import Field, ListOf
from tests.support.lists import PATIENTS

LABS = "MRN,Test,Result,Units,Date,Status\n"
DRUGS = "MRN,Drug\n"


def days(office):
    return [result.when.iso for result in office.facts(Result)]


def taking(office, patient="101"):
    return sorted(str(each.what) for each in office.facts(Prescription, patient) if each.active)


def test_a_drug_on_hold_is_neither_taken_nor_stopped(office):
    office.list("MRN,Drug,Status\n101,warfarin,On Hold\n101,digoxin,Stopped\n")
    drugs = {str(each.what): (each.active, each.on_hold) for each in office.facts(Prescription)}
    assert drugs == {"warfarin": (False, True), "digoxin": (False, False)}
    office.map(office.save("MRN,Drug,Status\n101,metformin,Active\n"), missing="ended")
    assert not any(each.on_hold for each in office.facts(Prescription))


def test_an_ambiguous_date_stops_the_list_until_it_is_answered_once(office):
    office.list(PATIENTS)
    path = office.save(LABS + "101,K,4.0,,05/05/2026,\n101,K,4.2,,03/04/2026,\n")
    [fault] = office.load(path).problems
    assert fault.line == 3
    assert "“03/04/2026” under “Date” could be 4 Mar 2026 or 3 Apr 2026" in fault.message
    assert "--dates" in fault.message
    assert (days(office), office.chart().damaged) == ([], ("Result",))

    office.map(path, dates="day-first")
    office.list("date,STATUS,mrn,test,result,units\n01/06/2026,,101,K,4.4,\n")
    assert days(office) == ["2026-04-03", "2026-05-05", "2026-06-01"]
    assert office.chart().damaged == ()
    [fault] = office.list(LABS + "101,K,4.0,,06/25/2026,\n").problems
    assert "remembered as day-first" in fault.message


def test_changing_an_answer_takes_back_what_was_misread(office):
    path = office.save(LABS + "101,K,4.2,,03/04/2026,\n")
    for order, day in [("day-first", "04-03"), ("month-first", "03-04"), ("day-first", "04-03")]:
        office.map(path, dates=order)
        assert days(office) == [f"2026-{day}"]


def test_an_ambiguous_number_is_asked_about(office):
    path = office.save("MRN;Test;Result;Date\n101;Ferritin;1.250;2026-11-20\n")
    [fault] = office.load(path).problems
    assert "could be 1.250 or 1250" in fault.message
    office.map(path, decimal="comma")
    assert office.values() == [1250]
    office.map(path, decimal="point")
    assert office.values() == [1.25]


def test_a_birth_year_that_fits_a_child_and_a_centenarian_is_asked_about(office):
    path = office.save(
        "MRN,Name,DOB\n101,Ana Paz,3/14/25\n102,Tom Orr,3/14/31\n103,Al Ng,3/14/09\n"
    )
    [fault] = office.load(path).problems
    assert "could be 14 Mar 1925 or 14 Mar 2025" in fault.message
    assert not office.chart().patient.when
    assert not office.map(path, century="1900s").problems
    born = [office.chart(mrn).patient.when.day.year for mrn in ("101", "102", "103")]
    assert born == [1925, 1931, 2009]


def test_unknown_headers_are_mapped_once(office):
    path = office.save("Akte,Parameter,Wert,Tag\n101,Potassium,4.2,2026-11-20\n")
    [found] = mapping.find(office.workspace, [path])
    assert mapping.preview(office.workspace, found).asks == "kind"
    found = found.as_list_of(ListOf.RESULTS)
    with pytest.raises(Refused, match="No column was found for a record number"):
        mapping.import_as(office.workspace, [path], [found])
    for at, field in enumerate((Field.MRN, Field.NAME, Field.VALUE, Field.DATE)):
        found = found.with_column(at, field)
    mapping.import_as(office.workspace, [path], [found])
    later = office.save("Akte,Parameter,Wert,Tag\n101,Potassium,4.4,2026-11-21\n")
    assert mapping.in_need_of_a_look(office.workspace, [later]) == []
    office.load(later)
    assert office.values() == [4.2, 4.4]
    mapping.forget(office.workspace, found.table.shape)
    assert office.load(later).problems


def test_a_list_that_is_sorted_again_or_extended_doubles_nothing(office):
    rows = ["101,Glucose,99,mg/dL,2026-11-20,\n", "101,Glucose,180,mg/dL,2026-11-20,\n"]
    office.list(LABS + "".join(rows))
    assert office.list(LABS + "".join(reversed(rows))).added == 0
    office.list(LABS + "101,Glucose,140,mg/dL,11/20/2026,\n" + "".join(rows * 2))
    assert sorted(office.values()) == [99, 140, 180]


@pytest.mark.parametrize(
    ("lists", "values"),
    [
        (["6.8,,2026-11-20,", "4.8,,2026-11-20,", "6.8,,2026-11-20,"], [4.8]),
        (["4.8,,2026-11-20,Corrected", "6.8,,2026-11-20,Final"], [4.8]),
        (["4.8,,2026-11-20,Corrected\n101,K,6.8,,2026-11-20,Final"], [4.8]),
        (["6.8,,2026-11-20,Final", "6.8,,2026-11-20,Entered in error"], []),
        ([",,2026-11-20,Canceled", "6.8,,2026-11-20,Final"], [6.8]),
    ],
)
def test_a_correction_replaces_the_value(office, lists, values):
    for rows in lists:
        office.list(f"{LABS}101,K,{rows}\n")
    assert office.values() == values


def test_a_correction_may_come_in_a_list_of_another_shape(office):
    office.map(office.save(LABS + "101,K,6.8,,11/02/2026,\n"), dates="month-first")
    office.list("MRN,Test,Value,Date\n101,K,4.8,2026-11-02\n")
    assert office.values() == [4.8]


def test_what_one_list_says_of_a_patient_is_not_lost_to_the_next(office):
    office.list("MRN,Name,DOB,Sex,Drug\n101,Ana Paz,1958-03-14,F,Metformin\n")
    office.list("MRN,Name,DOB,Problem\n101,Ana Paz,1958-03-14,Gout\n")
    assert office.chart().patient.sex == "female"


def test_a_drug_that_has_gone_counts_until_a_person_says_what_that_means(office):
    old = office.save(DRUGS + "101,Warfarin\n101,Metformin\n102,Digoxin\n")
    office.load(old)
    new = office.save(DRUGS + "101,Metformin\n")
    [fault] = office.load(new).problems
    assert "It lacks 1 row" in fault.message
    assert taking(office) == ["Metformin", "Warfarin"]

    assert not office.map(new, missing="ended").problems
    assert (taking(office), taking(office, "102")) == (["Metformin"], ["Digoxin"])
    office.load(old)
    assert taking(office) == ["Metformin"]
    office.map(new, covers="everyone")
    assert taking(office, "102") == []
    office.list(DRUGS + "101,Warfarin\n")
    assert taking(office) == ["Warfarin"]


def test_a_row_that_cannot_be_read_has_not_gone(office):
    header = "MRN,Drug,Start\n101,Metformin,2020-01-15\n"
    office.map(office.save(header + "101,Warfarin,2020-01-15\n"), missing="ended")
    office.list(header + "101,Warfarin,2020-01-51\n")
    assert taking(office) == ["Metformin", "Warfarin"]


@pytest.mark.parametrize(
    "lists",
    list(permutations([PATIENTS, LABS + "101,A1c,7,%,2026-11-20,\n", DRUGS + "101,Statin"])),
)
def test_only_the_kinds_that_were_listed_are_known_in_any_order(office, lists):
    for each in lists:
        office.list(each)
    for patient in ("101", "102"):
        lacks = office.chart(patient).lacks
        assert "Vaccination" in lacks
        assert {"Result", "Prescription"}.isdisjoint(lacks)
    assert office.status("prev-vax-zoster", "102") == "unknown"


def test_neither_vitals_nor_a_days_results_stand_for_everyones_labs(office):
    office.list("MRN,Name,DOB\n" + "".join(f"{n},Al N{n},1950-01-01\n" for n in range(101, 121)))
    office.list("MRN,Date,BP,Weight (kg)\n102,2026-11-20,120/80,70\n")
    office.list(LABS + "101,A1c,7,%,2026-11-20,\n")
    assert ["Result" in office.chart(mrn).lacks for mrn in ("101", "102")] == [False, True]


def test_a_patient_list_may_mention_a_diagnosis(office):
    office.list(
        "MRN,Name,DOB,Sex,Diagnosis,Status\n101,Al Ng,1950-01-01,M,Gout,Inactive", "panel.csv"
    )
    assert (office.chart().patient.active, office.chart().facts) == (False, ())


def test_another_list_does_not_undo_a_death_on_the_patient_list(office):
    office.list("MRN,Name,DOB,Status\n101,Ana Paz,1958-03-14,Deceased\n")
    office.list("MRN,Name,DOB,Drug\n101,Ana Paz,1958-03-14,Metformin\n")
    assert office.chart().patient.died is not None


def test_an_unrecognized_test_is_only_suggested_but_its_critical_flag_is_raised(office):
    office.list(PATIENTS)
    office.list("MRN,Code,Test,Result,Flag,Date\n101,L77,POTASS SER,6.9,Panic,2026-11-30\n")
    [entry] = terms.entries(office.workspace)
    assert terms.suggestions(office.workspace, entry).options[0].name == "potassium"
    assert office.status("crit-lab-flag") == "fired"
    assert office.status("crit-potassium-high") != "fired"
    terms.map_term(office.workspace, entry.term.key, ["potassium"])
    assert office.status("crit-potassium-high") == "fired"


def test_a_list_of_visits_gives_their_settings_and_leaves_out_those_that_were_missed(office):
    office.list(
        "MRN,Date of Service,Visit Type,Discharge Date\n101,10/20/2026,Office Visit,\n"
        "101,10/28/2026,Inpatient,11/02/2026\n101,11/05/2026,No Show,\n101,11/09/2026,ER,\n"
        "101,11/10/2026,Follow-up (cancelled),\n101,11/11/2026,Telehealth,\n"
    )
    found = [(each.setting, each.ended.iso) for each in office.facts(Visit)]
    assert found == [("office", ""), ("inpatient", "2026-11-02"), ("emergency", ""), ("remote", "")]


def test_a_vaccine_whose_name_says_that_it_was_declined_was_not_given(office):
    office.list("MRN,CVX,Vaccine,Date\n101,141,Flu shot - declined,2026-11-20\n")
    assert office.chart().facts == ()


def test_a_result_is_not_dated_in_the_future_when_it_could_be_past(office, clock):
    clock.now = clock.now.replace(year=2027, month=1, day=7)
    assert office.list(LABS + "101,Potassium,2.4,mmol/L,01/06/2027,\n").complete
    assert office.facts(Result)[0].when.iso == "2027-01-06"
    assert not office.list(LABS + "101,Potassium,2.4,mmol/L,01/06/2026,\n").complete


def test_values_that_need_a_unit_are_named_and_mended_by_the_header(office):
    (note,) = office.list("MRN,Date,A1c,Potassium\n101,2026-11-20,9.8,4.1\n").notes
    assert "without its unit (A1c)" in note
    assert not office.list("MRN,Date,A1c (%),Potassium\n101,2026-11-20,9.8,4.1\n").notes
    assert sorted((r.value, r.unit) for r in office.facts(Result)) == [(4.1, ""), (9.8, "%")]


def test_a_list_with_no_rows_says_so_and_covers_nothing_if_it_was_cut_off(office):
    office.list(PATIENTS)
    assert "cut off" in office.list("MRN,Allergen").problems[0].message
    assert "Allergy" in office.chart().lacks
    assert "no rows" in office.list("MRN,Allergen\n").notes[0]
