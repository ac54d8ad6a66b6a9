"""What offices and laboratories put in headers, cells and names, beyond the plain forms."""

import pytest

from app.care import patients
from app.tables import mapping
from engine.facts import Appointment, Prescription, Problem, Result, Vaccination
from engine.medicines import Medicine
from engine.terminology import DRUG
from engine.terminology.analytes import analyte_of
from sync.tables.layout import Field
from tests.support.lists import PATIENTS


def drugs(office):
    return sorted((str(each.what), each.active) for each in office.facts(Prescription))


@pytest.mark.parametrize(
    "headers",
    [
        "Acct,Analyte Name,Observation Value,Result UOM,DOS",
        "Pt Nbr,Order Name,Res,Unit,Coll Dt",
        "Member MRN,test_name,result_num,result_unit,specimen_collected_at",
        "Chart #,Lab,Reading,Units,Date of Draw",
    ],
)
def test_headers_in_other_words(office, headers):
    imported = office.list(f"{headers}\n101,Potassium,6.8,mmol/L,11/20/2026 1430\n")
    [found] = office.facts(Result)
    assert (imported.notes, found.value, found.unit) == ([], 6.8, "mmol/L")
    assert f"{found.when.on_the_wall():%F %R}" == "2026-11-20 14:30"


def test_units_run_into_a_header(office):
    office.list("id,date,a1c_pct,glucose_mgdl\n101,2026-11-20,9.1,45\n")
    found = {analyte_of(r.what).standardize(r.value, r.unit) for r in office.facts(Result)}
    assert found == {9.1, 45}


def test_a_panel_of_urine_holds_no_blood_glucose(office):
    office.list(
        "MRN,Date,Order Name,Test Name,Result,Units\n"
        "101,2026-11-20,Urinalysis,Glucose,1000,mg/dL\n"
        "101,2026-11-21,Urine microalbumin,Alb/creat ratio,500,mg/g\n"
        "101,2026-11-22,BMP and urinalysis,Potassium,6.8,mmol/L\n"
    )
    found = [(analyte := analyte_of(r.what)) and analyte.key for r in office.facts(Result)]
    assert found == [None, "uacr", "potassium"]


@pytest.mark.parametrize(
    "header, cell",
    [("Current Med", "N"), ("Still taking?", "no"), ("Stop Reason", "Cough"), ("Active Y/N", "N")],
)
def test_a_column_says_that_a_drug_was_stopped(office, header, cell):
    office.list(f"MRN,Drug,{header}\n101,lisinopril,{cell}\n101,digoxin,\n")
    assert drugs(office) == [("digoxin", True), ("lisinopril", False)]


def test_a_name_says_that_a_drug_was_stopped(office):
    office.list("MRN,Current Meds\n101,digoxin; warfarin (discontinued)\n101,STOPPED - aspirin\n")
    assert [name for name, is_taken in drugs(office) if is_taken] == ["digoxin"]


def test_a_sheet_of_stopped_drugs_beside_the_current_ones(office):
    current = [["MRN", "Drug"], [101, "digoxin"]]
    book = {"Current": current, "Discontinued Meds": [*current, [101, "warfarin"]]}
    assert office.list(book, "export.xlsx").complete
    assert drugs(office) == [("digoxin", False), ("digoxin", True), ("warfarin", False)]


@pytest.mark.parametrize(
    "name, is_taken", [("meds_stopped_2026.csv", False), ("meds without stopped.csv", True)]
)
def test_a_file_of_stopped_drugs_does_not_say_what_is_taken(office, name, is_taken):
    office.list("MRN,Drug\n101,warfarin\n", name)
    assert drugs(office) == [("warfarin", is_taken)]
    assert office.chart().is_missing_some(Prescription) != is_taken


def test_a_column_that_is_not_used_may_cast_doubt_until_it_is_ignored(office):
    path = office.save("MRN,Drug,Notes\n101,warfarin,stopped in May\n101,digoxin,with food\n")
    [fault] = office.load(path).problems
    assert (fault.line, "“stopped in May” under “Notes”" in fault.message) == (2, True)
    [found] = mapping.find(office.workspace, [path])
    ignoring = found.with_column(2, Field.IGNORE)
    assert mapping.import_as(office.workspace, [path], [ignoring]).complete


def test_a_heading_among_the_rows_is_not_a_patient(office):
    [fault] = office.list("MRN,Drug,Dose\n101,digoxin,\nDiscontinued\n101,warfarin,\n").problems
    assert (fault.line, len(office.charts())) == (3, 1)


@pytest.mark.parametrize(
    "name, more", [("family history.csv", "Onset"), ("conditions.csv", "Relative")]
)
def test_a_relatives_diagnosis_is_not_the_patients(office, name, more):
    imported = office.list(f"MRN,Condition,{more}\n101,Colon cancer,\n", name)
    assert (len(imported.skipped), office.charts()) == (1, {})


def test_several_drugs_or_diagnoses_to_a_row(office):
    imported = office.list(
        "MRN,Med,Dose,Med 2,Dose 2,Med 3\n101,digoxin,1 mg,warfarin,5 mg,aspirin\n"
    )
    doses = {str(each.what): each.dose for each in office.facts(Prescription)}
    assert (imported.notes, doses) == ([], {"digoxin": 1, "warfarin": 5, "aspirin": None})
    office.list("MRN,Dx Code 1,Dx Desc 1,Dx Code 2,Dx Desc 2\n101,E11.9,DM,n184,\n")
    office.list("MRN,ICD10 1,ICD10 2\n101,I10,I48.91\n")
    codes = sorted(code for each in office.facts(Problem) for code in each.what.codes)
    assert codes == ["icd10:E11.9", "icd10:I10", "icd10:I48.91", "icd10:N18.4"]


def test_several_results_to_a_row_are_not_read_in_part(office):
    text = "MRN,Date,Test 1,Result 1,Test 2,Result 2\n101,2026-11-20,Na,140,K,6.8\n"
    imported = office.list(text)
    assert not imported.complete


@pytest.mark.parametrize(
    "slot, start", [("14:00-14:20", 14), ("2:00 - 2:20 PM", 14), ("11:00-12:00pm", 11), ("2p", 14)]
)
def test_the_end_of_a_slot_is_not_a_time_zone(office, slot, start):
    office.list(f"MRN,Appt Date,Appt Time\n101,2027-01-20,{slot}\n")
    assert [each.when.on_the_wall().hour for each in office.facts(Appointment)] == [start]


def test_given_is_a_date_in_a_list_of_vaccines(office):
    office.list("MRN,Vaccine,Given\n101,Tdap,10/15/2026\n")
    assert [each.when.iso for each in office.facts(Vaccination)] == ["2026-10-15"]


@pytest.mark.parametrize("typed", ["00101", "101", "000101"])
def test_a_record_number_is_found_with_or_without_its_zeros(office, typed):
    office.list(PATIENTS)
    assert patients.identify(office.workspace, typed) == office.chart().patient.id


def test_a_name_as_a_laboratorys_interface_writes_it(office):
    office.list(PATIENTS)
    imported = office.list("MRN,Name,DOB,Drug\n101,PENA^ANA^M,03/14/1958,digoxin\n")
    assert (imported.possible_matches, drugs(office)) == (0, [("digoxin", True)])


@pytest.mark.parametrize(
    "content",
    [
        "mrn,loinc,name,value,unit,date\n101,2823-3,Potassium,6.8,mmol/L,2026-11-20",
        "mrn,name,loinc,value,unit,date\n101,Potassium,2823-3,6.8,mmol/L,2026-11-20",
        "mrn,name,loinc,value,unit,date\n101,Ana Peña,2823-3,6.8,mmol/L,2026-11-20",
        "mrn,last,first,dob,name,value,unit,date\n101,Peña,Ana,1958-03-14,K,6.8,mmol/L,2026-11-20",
        "mrn,test_type,value,unit,observed_at\n101,Potassium,6.8,mmol/L,2026-11-20",
        "mrn,test_code,value,unit,collection_time\n101,K,6.8,mmol/L,2026-11-20 08:00",
        "subject,code,valueQuantity,unit,effective\nPatient/101,2823-3,6.8,mmol/L,2026-11-20",
    ],
    ids=range(7),
)
def test_a_programmers_headers(office, content):
    office.list(PATIENTS)
    assert not office.list(f"{content}\n", "labs.csv").problems
    assert office.chart().patient.name == "Ana Peña" and len(office.charts()) == 2
    assert office.status("crit-potassium-high") == "fired"


def test_a_name_after_a_code_is_not_the_patients(office):
    office.list(PATIENTS)
    office.list("mrn,icd10,name\n101,Q87.40,Marfan syndrome\n101,H40.9,Glaucoma\n")
    assert sorted(each.what.name for each in office.facts(Problem)) == [
        "Glaucoma",
        "Marfan syndrome",
    ]


@pytest.mark.parametrize("id, mrn, charts", [("p1", 1001, 1), (1, 1001, 1), (2, 1, 2)])
def test_lists_may_name_a_patient_by_an_id_that_is_like_no_record_number(office, id, mrn, charts):
    office.list(f"id,mrn,name,dob\n{id},{mrn},Ana Peña,1958-03-14\n")
    office.list(f"patient_id,drug\n{id},Warfarin\n")
    assert len(office.charts()) == charts


@pytest.mark.parametrize("span", ["med_start_date,med_end_date", "rx_start,rx_stop", "From,To"])
def test_an_end_is_found_under_other_headers(office, span):
    office.list(f"mrn,drug,{span}\n101,Ibuprofen,2024-01-15,2024-03-15\n")
    [found] = office.facts(Prescription)
    assert (found.when.iso, found.ends.iso) == ("2024-01-15", "2024-03-15")


@pytest.mark.parametrize(
    "header, yes, no",
    [("vaccine_status", "given", "refused"), ("given", "yes", "no"), ("administered", "Y", "N")],
)
def test_a_vaccine_that_was_not_given_does_not_count(office, header, yes, no):
    rows = f"101,Tdap,2025-10-15,{yes}\n101,Influenza,2025-10-15,{no}\n"
    assert not office.list(f"mrn,vaccine,date,{header}\n{rows}").problems
    assert [each.what.name for each in office.facts(Vaccination)] == ["Tdap"]


@pytest.mark.parametrize("times", [1, 2])
def test_a_dose_and_its_frequency_as_bare_numbers(office, times):
    office.list(f"mrn,drug,dose_mg,times_per_day\n101,Metformin,1000,{times}\n")
    [found] = office.facts(Prescription)
    assert Medicine.of(found).daily_dose(DRUG.metformin) == 1000 * times


def test_from_need_not_be_a_date(office):
    assert not office.list("mrn,drug,from\n101,Ibuprofen,Outside pharmacy\n").problems
    assert drugs(office) == [("Ibuprofen", True)]
