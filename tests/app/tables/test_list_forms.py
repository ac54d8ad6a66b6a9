"""Lists as people and programs save them."""

import csv
import io
from datetime import date, datetime
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.facts import (
    Allergy,
    Appointment,
    Prescription,
    Problem,
    Procedure,
    Result,
    Setting,
    Sex,
    Vaccination,
    Visit,
)
from engine.terminology.analytes import analyte_of
from sync import limits
from sync.files import InputFile
from sync.tables import dates, guessing, numbers, reader
from sync.tables.layout import Unclear
from tests.support.lists import PATIENTS

HEADER = "MRN,Test,Result,Units,Collected\n"
ROWS = "00101,Potassium,4.2,mmol/L,2026-11-20\n00101,Platelets,1250,10*3/uL,2026-11-03\n"
LABS = HEADER + ROWS


def results(office):
    return [(r.what.name, r.value, r.unit, r.when.iso) for r in office.facts(Result)]


@pytest.mark.parametrize(
    "content",
    [
        LABS,
        LABS.replace(",", "\t"),
        LABS.replace(",", "|").replace("\n", "\r"),
        "sep=;\n" + LABS.replace(",", ";").replace("4.2", "4,2").replace("1250", "1.250"),
        LABS.replace("1250", '"1,250"'),
        LABS.replace("1250", "1 250"),
        LABS.replace("4.2", "４．２").replace("00101", "101.0"),
        LABS.replace("4.2", "4.2 hemolyzed"),
        f"```csv\n{HEADER}---,---,---,---,---\n{ROWS}```\n",
        LABS.encode("utf-8-sig"),
        LABS.encode("utf-16"),
        f"Laboratório\n{LABS}".encode("cp1252"),
        f"Lab report,,,,\nPatient:,All,Date:,11/30/2026,\n\n{LABS}\nTotal,,1254.2,,\nPage 1 of 1\n",
        HEADER + ROWS.replace("\n", f"\n,,,,\n{HEADER}", 1),
        "".join(f",{line},,\n" for line in LABS.splitlines()),
        "pat_mrn_id,COMPONENT NAME,ResultValue,uom,Collection Date (mm/dd/yyyy)\n" + ROWS,
        LABS.replace("00101", "101"),
        LABS.replace("00101", '="00101"'),
        LABS.replace("2026-11-20", "11/20/26").replace("2026-11-03", "11/3/26"),
        LABS.replace("2026-11-20", "20.11.2026").replace("2026-11-03", "03.11.2026"),
        LABS.replace("2026-11-20", "46346").replace("2026-11-03", "3-Nov-26"),
        "MRN,Date,Potassium (mmol/L),Platelets\n101,2026-11-20,4.2,\n101,2026-11-03,,1250 10*3/uL",
        "MRN,Date,Potassium,Platelets\n,,mmol/L,10*3/uL\n101,20261120,4.2,-\n101,20261103,,1250",
        {
            "Read me": [["Exported for the practice"]],
            "Sheet2": [
                [],
                [None, *HEADER.strip().split(",")],
                [None, 101, "Potassium", 4.2, "mmol/L", date(2026, 11, 20)],
                [None, 101, "Platelets", 1250, "10*3/uL", datetime(2026, 11, 3)],
            ],
        },
    ],
)
def test_one_list_saved_in_many_ways(office, content):
    office.list(PATIENTS)
    result = office.list(content, "export.xlsx" if isinstance(content, dict) else "export.csv")
    assert not result.problems
    assert office.chart().patient.name == "Ana Peña"
    assert results(office) == [
        ("Platelets", 1250, "10*3/uL", "2026-11-03"),
        ("Potassium", 4.2, "mmol/L", "2026-11-20"),
    ]


@given(
    st.dates(date(1930, 1, 1), date(2026, 12, 1)),
    st.sampled_from(
        [
            *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%m/%d/%Y", "%m-%d-%y", "%d.%m.%Y", "%d/%m/%y"),
            *("%b %d, %Y", "%d %B %Y", "%d-%b-%y", "%d%b%Y", "%A, %B %d, %Y", "%m/%d/%Y 3:04 PM"),
            "%Y-%m-%dT23:30:00-05:00",
        ]
    ),
)
def test_a_date_survives_any_spelling(day, form):
    order = "day-first" if form.startswith("%d") else "month-first"
    assert dates.parse(day.strftime(form), order, date(2026, 12, 1)).day == day


@given(st.integers(0, 10**9), st.integers(0, 3), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_number_survives_any_spelling(whole, places, marks):
    number = whole / 10**places
    text = f"{number:,.{places}f}".translate(str.maketrans(",.", marks))
    mark = "point" if marks[1] == "." else "comma"
    assert float(numbers.standardize(text, mark)) == number
    assert numbers.marks_shown([text]) <= {mark}


def test_values_flags_and_pressures(office):
    office.list(
        "MRN,Date,Test,Value,Flag,Range\n"
        "101,2026-11-01,CRP,<5,,\n101,2026-11-02,A1c,7.2 %,High,4.0 - 5.6\n"
        "101,2026-11-03,BP,120/80,,\n101,2026-11-04,Height,5' 4\",,\n"
        "101,2026-11-05,Na,118,Critical Low,\n101,2026-11-06,ANA titer,1:160,,\n"
    )
    found = [(r.comparator, r.value, r.unit, r.flags, r.high) for r in office.facts(Result)]
    assert found == [
        ("<", 5, "", (), None),
        ("", 7.2, "%", ("H",), 5.6),
        ("", 120, "mmHg", (), None),
        ("", 80, "mmHg", (), None),
        ("", 64, "in", (), None),
        ("", 118, "", ("LL",), None),
        ("", None, "", (), None),
    ]


def test_a_registry_with_a_date_for_each_test(office):
    office.list(
        "Patient,MRN,DOB,Age,Last A1c %,A1c Date,ldl_mg_dl,LDL date,Systolic,Diastolic,BP Date\n"
        '"Peña, Ana",101,3/14/58,68,9.1,10/20/26,131,1/5/26,150,92,11/2/26\n'
    )
    assert (office.chart().patient.name, office.chart().patient.when.iso) == (
        "Ana Peña",
        "1958-03-14",
    )
    assert {(analyte_of(r.what).name, r.value, r.when.iso) for r in office.facts(Result)} == {
        ("A1c", 9.1, "2026-10-20"),
        ("LDL", 131, "2026-01-05"),
        ("systolic pressure", 150, "2026-11-02"),
        ("diastolic pressure", 92, "2026-11-02"),
    }


def test_every_sheet_of_a_workbook(office):
    lists = [
        PATIENTS,
        "MRN,Medication,Strength,Sig,Start,Stop Date,Status\n"
        "101,Metformin,500 mg,1 tab BID,2020-01-15,,Active\n101,Warfarin,,,2019-01-15,,D/C",
        "MRN,ICD-10,Status\n101,e119,Active\n101,I10,Resolved\n101,C50.9,Entered in error",
        "MRN,Allergen,Reaction,Severity\n101,Penicillin,Hives,Severe\n102,NKDA,,",
        "MRN,Vaccine,CVX,Date Given,Status\n101,Zoster,187,2024-05-20,\n"
        "101,Flu,,2025-10-20,Refused",
        "MRN,Procedure,CPT,Date\n101,Colonoscopy,45378,2021-06-30",
        "MRN,Appt Date,Time,Provider,Status\n101,12/14/2026,2:30 PM,Dr. Ito,Scheduled\n"
        "101,12/15/2026,0900,Dr. Ito,Canceled",
    ]
    book = {f"Sheet{n}": csv.reader(io.StringIO(text)) for n, text in enumerate(lists)}
    assert not office.list(book, "export.xlsx").problems
    assert [(str(p.what), p.sig, p.active) for p in office.facts(Prescription)] == [
        ("Warfarin", "", False),
        ("Metformin 500 mg", "1 tab BID", True),
    ]
    problems = {p.what.codes: p.active for p in office.facts(Problem)}
    assert problems == {("icd10:E11.9",): True, ("icd10:I10",): False}
    assert [(str(a.what), a.severe) for a in office.facts(Allergy)] == [("Penicillin", True)]
    assert office.facts(Allergy, "102") == []
    assert [v.what.codes for v in office.facts(Vaccination)] == [("cvx:187",)]
    assert [p.what.codes for p in office.facts(Procedure)] == [("cpt:45378",)]
    [visit] = office.facts(Appointment)
    assert (f"{visit.starts(None):%d %H:%M}", visit.clinician) == ("14 14:30", "Dr. Ito")
    assert office.chart().patient.sex is Sex.FEMALE


def test_an_export_in_the_form_of_syntheas(office):
    folder, who = office.new_folder(), "5afd8e99-82f7-4f4e-e45c-7ba08a1bbaac"
    shared = "START,STOP,PATIENT,ENCOUNTER,CODE,DESCRIPTION"
    export = {
        "patients": f"Id,BIRTHDATE,DEATHDATE,SSN,FIRST,LAST,GENDER\n{who},1958-03-14,,9,An1,Po2,F",
        "encounters": "Id,START,STOP,PATIENT,ENCOUNTERCLASS,CODE,DESCRIPTION\n"
        f"e1,2026-11-01T09:00:00Z,2026-11-01T11:00:00Z,{who},emergency,50849002,Admission",
        "observations": "DATE,PATIENT,ENCOUNTER,CODE,DESCRIPTION,VALUE,UNITS,TYPE\n"
        f"2026-11-01T09:00:00Z,{who},e1,6298-4,Potassium,4.1,mmol/L,numeric",
        "conditions": f"{shared}\n2015-01-01,,{who},e1,44054006,Diabetes",
        "allergies": f"{shared}\n2015-01-01,,{who},e1,91935009,Allergy to peanuts",
        "medications": f"{shared},DISPENSES\n2015-01-01,,{who},e1,860975,Metformin 500 MG,3",
        "immunizations": f"DATE,PATIENT,ENCOUNTER,CODE,DESCRIPTION\n2026-10-01,{who},e1,140,Flu",
        "careplans": f"Id,{shared}\nc1,2015-01-01,,{who},e1,698360004,Diabetes plan",
        "providers": "Id,ORGANIZATION,NAME,GENDER,SPECIALITY\nd1,o1,Kay Ito,F,GENERAL PRACTICE",
    }
    for name, text in export.items():
        office.save(text, f"{name}.csv", folder)
    assert not office.load(folder).problems
    [chart] = office.charts().values()
    found = {type(fact): fact for fact in chart.facts}
    assert {kind: fact.what.codes for kind, fact in found.items()} == {
        Visit: ("snomed:50849002",),
        Result: ("loinc:6298-4",),
        Problem: ("snomed:44054006",),
        Allergy: ("snomed:91935009",),
        Prescription: ("rxnorm:860975",),
        Vaccination: ("cvx:140",),
    }
    assert (found[Result].visit, found[Visit].setting) == (found[Visit].source, Setting.EMERGENCY)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("00101,Sodium,140,mmol/L,2026-02-30\n", "“2026-02-30” under “Collected” is not a date"),
        ("00101,Sodium,140,mmol/L,2062-11-20\n", "far in the future"),
        ("00101,Sodium,14o.0.1,mmol/L,\n", "It has no date"),
        ("00101,Sodium,#REF!,mmol/L,2026-11-20\n", "“#REF!” under “Result” is not a value"),
        (",Sodium,140,mmol/L,2026-11-20\n", "does not say which patient"),
        ("1.2E+11,Sodium,140,mmol/L,2026-11-20\n", "has lost its digits"),
        ("00101,Creatinine,1,4,mg/dL,2026-11-20\n", "more cells than the header"),
        ('00101,"Sodium,140,mmol/L,2026-11-20\n' + ROWS, "quotation mark is left open"),
        ("00101,Sodium,14", "ends in the middle of this row"),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_kept(office, row, cause):
    path = office.save(LABS + row)
    [fault] = office.load(path).problems
    assert (fault.file, fault.line) == (str(path), 4)
    assert cause in fault.message
    assert [value for value in office.values() if value] == [1250, 4.2]
    assert office.chart().damaged == ("Result",)
    office.load(office.save(LABS, folder=path.parent))
    assert office.chart().damaged == ()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04 cut short", "damaged or incomplete"),
        (b"<html><table></table></html>", "web page"),
        (bytes(range(256)), "neither a workbook nor text"),
        ("Nummer,Wert\n1,2\n", "do not say what it lists"),
        ("MRN,Test,Result\n101,K,4\n", "No column was found for a date"),
        ("MRN,Test,Result,Result,Date\n101,K,4,5,2026-11-20\n", "Columns 3 and 4 could both be"),
        (LABS + ROWS, "3 rows at most"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(office, monkeypatch, content, cause):
    monkeypatch.setattr(limits, "LIST_ROWS", 3)
    [fault] = office.list(content).problems
    assert cause in fault.message
    assert not office.charts()


ODD = (
    *("", "-", "0", "101", "1,250", "1.2.3", "9" * 400, "1e+99", "1.5E+999", "²", "٣", "Y", "#N/A"),
    *(
        "2026-11-20",
        "13/13/13",
        "2/29/00",
        "Nov",
        "Nov 2026",
        "1/2",
        "99999",
        "25:61",
        "0001-01-01",
    ),
    *("9999-12-31", "2026", "120/80", "<", ";", ",", "E11.9", ". ", "a\nb", "Active", "5'"),
)


@settings(max_examples=150)
@given(
    st.sampled_from(
        [
            "MRN,Name,DOB,Age,Died,Status",
            "MRN,Test,Value,Date,Time,Range",
            "MRN,Date,BP,Height,A1c,A1c Date",
            "MRN,Drug,NDC,Dose,Refills,Discontinued",
            "MRN,Problem,ICD10,Code,Onset,Resolved",
            "MRN,Procedure,CPT,Code,Date,End",
            "MRN,Appt Date,Time,Duration,Status,Type",
        ]
    ),
    st.lists(st.lists(st.sampled_from(ODD), min_size=5, max_size=5), min_size=1, max_size=4),
)
def test_odd_cells_give_records_faults_or_a_question(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header.split(","), *(["7", *cells] for cells in rows)])
    data = text.getvalue().encode()
    file = InputFile(PurePosixPath("list.csv"), len(data), lambda: io.BytesIO(data))
    [table] = reader.tables_in(file)
    try:
        reading = reader.Reading(file, table, guessing.guess(table), date(2026, 12, 1))
    except Unclear as doubt:
        assert doubt.setting in ("dates", "decimal")
        return
    [(parcel, _)] = reading.parcels()
    assert parcel.records or parcel.faults
