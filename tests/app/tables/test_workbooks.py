"""Workbooks of each kind, and lists as other computers save them, give the same facts."""

from datetime import date
from unicodedata import normalize
from zipfile import ZipFile

import openpyxl
import pytest
import xlwt

from engine.facts import Result

HEADERS = ["MRN", "Test", "Result", "Units", "Date"]
DAY = date(2026, 11, 3)
# The first cell is merged down, and the A1c is formatted as a percentage.
ROWS = [HEADERS, [101, "A1c", 0.072, "", DAY], ["", "Potassium", 6.8, "mmol/L", DAY]]


def xlsx(path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active["C2"].number_format = "0.0%"
    book.active.merge_cells("A2:A3")
    book.save(path)


def xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Labs", cell_overwrite_ok=True)
    for r, row in enumerate(ROWS):
        for c, value in enumerate(row):
            form = {0.072: "0.0%", DAY: "MM/DD/YYYY"}.get(value, "General")
            sheet.write(r, c, value, xlwt.easyxf(num_format_str=form))
    sheet.write_merge(1, 2, 0, 0, 101)
    book.save(path)


def ods(path):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p>'
        type = {0.072: "percentage", DAY: "date"}.get(value, "float")
        name = "date-value" if value is DAY else "value"
        return f'<table:table-cell office:value-type="{type}" office:{name}="{value}">'

    rows = ("".join(f"{cell(each)}</table:table-cell>" for each in row) for row in ROWS)
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Labs">{table}</table:table>')


def load(office, write):
    write(path := office.folder / f"labs.{write.__name__}")
    problems = office.load(path).problems
    found = {(r.what.name, r.value, r.unit, r.when.day) for r in office.facts(Result)}
    return found, [each.line for each in problems]


@pytest.mark.parametrize("write", [xlsx, xls])
def test_percentages_dates_and_merged_cells_read_as_shown(office, write):
    assert load(office, write) == ({("A1c", 7.2, "%", DAY), ("Potassium", 6.8, "mmol/L", DAY)}, [])


def test_opendocument_reports_the_row_whose_patient_it_cannot_tell(office):
    assert load(office, ods) == ({("A1c", 7.2, "%", DAY)}, [3])


def test_a_fraction_typed_in_a_text_file_is_left_as_it_is(office):
    office.list("MRN,Test,Result,Units,Date\n101,A1c,0.072,%,2026-11-03\n")
    assert office.values() == [0.072]


def test_a_sheet_of_notes_is_skipped_whatever_its_workbook_is_called(office):
    notes = [["Exported by the laboratory"], ["On 3 November"]]
    result = office.list({"Read me": notes, "Sheet1": ROWS[:2]}, "labs.xlsx")
    assert (result.complete, office.values()) == (True, [7.2])


def test_accents_stored_as_a_mac_does_name_the_same_row(office):
    for form in ("NFC", "NFD"):
        office.list(normalize(form, "MRN,Problem,Onset\n101,Ménière disease,2020-01-20\n"))
    assert len(office.chart().facts) == 1


def test_a_column_called_patient_may_hold_names_of_one_word(office):
    result = office.list("Patient,MRN,Problem\n王伟,101,Gout\nTom Lee,102,Gout\n")
    assert (result.complete, office.chart().patient.name) == (True, "王伟")
