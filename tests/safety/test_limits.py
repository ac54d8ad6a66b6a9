"""Files past each stated limit, at their real sizes, read by a process that has little memory."""

import gzip
import io
import json
import re
import subprocess
import sys
import zipfile
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import NameObject, StreamObject

from app import ehr, pulling
from app.care import triaging
from app.errors import Refused
from sync import documents, limits
from sync.errors import Unanswered
from sync.limits import MIB
from tests.support import ccda, fhir, oru
from tests.support.documents import note, pdf
from tests.support.importing import Practice
from tests.support.servers import FaultyServer, answer

ROOT = Path(__file__).parents[2]
CAPPED = """
import json, resource, sys
from datetime import datetime
from pathlib import Path
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
from app.intake import importing
from app.workspace import Workspace
from sync import documents

file = Path(sys.argv[1])
if file.suffix == ".note":
    print(documents.read(file.read_bytes()).unread)
else:
    with Workspace(file.parent, bytes(32), False, lambda: datetime.now().astimezone()) as workspace:
        print(*(each.message for each in importing.import_paths(workspace, [file]).problems))
"""
PATIENT = b'{"resourceType": "Patient", "id": "p1", "x": '
BUNDLE = b'{"resourceType": "Bundle", "type": "collection", '
LIST = b"MRN,Last Name,First Name,DOB\n"
HL7 = oru.message(oru.obx(4.1)).encode()


def bomb(start=PATIENT, mebibytes=4096):
    """gzip files can be joined, so this takes no time to make."""
    return gzip.compress(start) + gzip.compress(b" " * MIB) * mebibytes


def nest(depth):
    return b"[" * depth + b"]" * depth


def skipping(value):
    """A Bundle of a patient and of a resource that Praxis does not read, which holds `value`."""
    claim = b'{"resourceType": "Claim", "x": ' + value + b"}"
    entries = b'"entry": [{"resource": %s}, {"resource": %s}]}'
    return BUNDLE + entries % (claim, json.dumps(fhir.patient()).encode())


def stray_xls():
    book = xlwt.Workbook()
    for sheet in map(book.add_sheet, "abcd"):
        sheet.write(0, 0, "MRN")
        sheet.write(65_535, 255, "stray")
    book.save(file := io.BytesIO())
    return file.getvalue()


def stray_ods():
    row = '<table:table-row table:number-rows-repeated="{}">{}</table:table-row>'.format
    gap = '<table:table-cell table:number-columns-repeated="80"/>'
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    rows = row(1, cell) + row(1_000_000, gap) + row(1, gap + cell)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table table:name="Labs">{rows}</table:table>',
        }
    )


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(far="B2", **parts):
    book = Workbook()
    book.active["A1"], book.active[far] = "MRN", "x"
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()} | parts)


def drawing(mebibytes, pages=1):
    writer, stream = PdfWriter(clone_from=io.BytesIO(pdf(*[["a"]] * pages))), StreamObject()
    stream._data = zlib.compress(b"q Q " * (mebibytes * MIB // 4))
    stream[NameObject("/Filter")] = NameObject("/FlateDecode")
    shared = writer._add_object(stream)
    for page in writer.pages:
        page[NameObject("/Contents")] = shared
    writer.write(file := io.BytesIO())
    return file.getvalue()


def attached(data, type):
    return json.dumps(note(data, type)).encode()


def document(inside="", doctype=""):
    return ccda.document(notes=inside).replace("?>\n", f"?>{doctype}").encode()


def laughs():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    return document("&e12;", f'<!DOCTYPE ClinicalDocument [<!ENTITY e0 "ha">{entities}]>')


# A file's name, its content or else its start and its size, and what must be said of it.
QUICK = {
    "bomb.ndjson.gz": (bomb, "250 times its size"),
    "stray.xlsx": (lambda: workbook("AZ1048576"), "40,000,000 cells"),
    "stray.xls": (stray_xls, "40,000,000 cells"),
    "stray.ods": (stray_ods, "40,000,000 cells"),
    "crowded.hl7": (lambda: HL7 + b"NTE|" + b"^|" * 5_000_000 + b"\r", "500,000 segments"),
    "pdf.note": (lambda: attached(drawing(16), "application/pdf"), "too large or intricate"),
}
THOROUGH = {
    "line.ndjson": (lambda: (PATIENT, 4096 * MIB), "512 MiB"),
    "bundle.json": (lambda: (b"{\n", 4096 * MIB), "512 MiB"),
    "deep.json": (lambda: PATIENT + b"[" * 50 * MIB, "nested too deeply"),
    "deep-bundle.json": (lambda: BUNDLE + b'"x": ' + nest(25 * MIB) + b"}", "nested too deeply"),
    "deep-skipped.json": (lambda: skipping(nest(25 * MIB)), "nested too deeply"),
    "entries.json": (lambda: b"[" + b"1," * 5_000_000 + b"1]", "1,000,000 entries"),
    "large.xml": (lambda: (document(), 4096 * MIB), "50 MiB"),
    "tags.xml": (lambda: document("<a/>" * 12_000_000), "3,000,000 tags"),
    "deep.xml": (lambda: document("<a>" * 300 + "</a>" * 300), "depth"),
    "laughs.xml": (laughs, "DOCTYPE|entity"),
    "large.hl7": (lambda: (HL7, 4096 * MIB), "64 MiB"),
    "segments.hl7": (lambda: HL7 + b"NTE\r" * 15_000_000, "500,000 segments"),
    "large.csv": (lambda: (LIST, 4096 * MIB), "256 MiB"),
    "cells.csv": (lambda: LIST + b"," * 100 * MIB, "40,000,000 cells"),
    "rows.csv": (lambda: LIST + b"\n" * 30 * MIB, "2,000,000 rows"),
    "columns.csv": (lambda: LIST + b"a," * 2000, "1,000 columns"),
    "bomb.csv.gz": (lambda: bomb(LIST), "250 times its size"),
    "bomb.hl7.gz": (lambda: bomb(HL7), "250 times its size"),
    "bomb.xml.gz": (lambda: bomb(document()), "50 MiB"),
    "bomb.zip": (lambda: zipped({"a.json": b" " * 100 * MIB}), "250 times its size"),
    "bzip2.zip": (lambda: zipped({"a.json": b" " * 30 * MIB}, zipfile.ZIP_BZIP2), "250 times"),
    "twice.zip": (lambda: zipped({f"{n}.json.gz": bomb(mebibytes=15) for n in range(99)}), "250"),
    "bomb.xlsx": (lambda: workbook(padding=b" " * 100 * MIB), "250 times its size"),
    "large.note": (lambda: attached(b"a" * 21 * MIB, "text/plain"), "20 MiB"),
    "pages.note": (lambda: attached(drawing(7, pages=150), "application/pdf"), "too large"),
    "tags.note": (lambda: attached("<p>a" * 5_000_000, "text/html"), "too large"),
    "braces.note": (lambda: attached("{\\rtf1" + "{" * 19 * MIB + "}", "text/rtf"), "too deeply"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a memory cap")
@pytest.mark.parametrize(
    "name", [*QUICK, *(pytest.param(each, marks=pytest.mark.slow) for each in THOROUGH)]
)
def test_what_is_past_a_limit_is_refused_within_a_gibibyte(tmp_path, name):
    make, why = (QUICK | THOROUGH)[name]
    start, size = made if isinstance(made := make(), tuple) else (made, len(made))
    with (tmp_path / name).open("wb") as file:
        file.write(start)
        file.truncate(size)
    program = [sys.executable, "-c", CAPPED, tmp_path / name]
    ended = subprocess.run(program, cwd=ROOT, capture_output=True, text=True)
    (tmp_path / name).unlink()
    assert (ended.returncode, ended.stderr) == (0, "")
    assert re.search(why, ended.stdout)


@given(
    st.integers(limits.NESTING - 3, limits.NESTING + 3),
    st.lists(st.text('[]{}"\\a', max_size=8), min_size=1, max_size=4),
)
def test_nesting_is_counted_exactly_whatever_the_strings_hold(depth, words):
    value = words
    for level in range(1, depth):
        word = words[level % len(words)]
        value = {word: value} if level % 2 else [word, value, word]
    try:
        limits.shallow(json.dumps(value).encode())
    except limits.Exceeded:
        assert depth > limits.NESTING
    else:
        assert depth <= limits.NESTING


def test_the_deepest_records_that_are_allowed_are_read(practice):
    depth = limits.NESTING - 1
    nested = json.loads("[" * depth + "null" + "]" * depth)
    assert practice.lines(fhir.patient(x=nested, name=[None])).patients == 1
    assert practice.file(document("<content>" * 245 + "Deep" + "</content>" * 245)).complete


@pytest.mark.parametrize("depth", [300, 5_000, 1_000_000])
@pytest.mark.parametrize("is_in_an_entry", [True, False])
def test_deep_nesting_in_what_is_not_kept_is_skipped_or_refused(practice, depth, is_in_an_entry):
    outside = skipping(b"1")[:-1] + b', "x": ' + nest(depth) + b"}"
    text = (skipping(nest(depth)) if is_in_an_entry else outside).decode()
    with ThreadPoolExecutor(1) as thread:  # As in the window, whose threads have smaller stacks.
        report = thread.submit(practice.file, text, "deep.json").result()
    said = [each.message for each in report.problems]
    was_refused = report.patients == 0 and "nested too deeply" in said[0]
    assert was_refused or (report.patients, said) == (1, [])
    assert depth > 300 or not was_refused


def test_an_answer_that_is_nested_too_deeply_is_a_gap_and_not_an_empty_list(workspace):
    deep = b'{"resourceType": "Bundle", "x": ' + b"[" * 300 + b"]" * 300 + b"}"
    with FaultyServer(fhir.patient(), fhir.observation("potassium", 6.6)) as server:
        ehr.connect(workspace, server.url, "none")
        server.get_faults["Observation"] = answer(200, deep)
        pulling.pull(workspace)
    assert Practice(workspace, None).status("crit-potassium-high") == "unknown"


@pytest.mark.parametrize(
    ("rounds", "why"), [(0, "over 1 MiB"), (1, "over 1 MiB"), (2, "compressed")]
)
def test_an_endless_answer_is_cut_off(workspace, monkeypatch, rounds, why):
    body = b" " * 8 * MIB
    for _ in range(rounds):
        body = gzip.compress(body)
    packing = {"Content-Encoding": ", ".join(["gzip"] * rounds) or "identity"}
    monkeypatch.setattr(limits, "ANSWER", MIB)
    with FaultyServer() as server:
        ehr.connect(workspace, server.url, "none")
        server.get_faults["Patient"] = answer(200, body, **packing)
        with ehr.client(workspace) as client, pytest.raises(Unanswered, match=why):
            client.get("Patient")


def test_a_file_of_messages_has_a_limit(tmp_path):
    with (tmp_path / "messages.jsonl").open("wb") as file:
        file.truncate(limits.MESSAGES_FILE + 1)
    with pytest.raises(Refused, match="64 MiB"):
        next(triaging.triage_file(Path(file.name)))


def test_a_page_that_was_cut_short_by_its_nesting_says_so():
    found = documents.read(attached("<font>Well. " * 300 + "Potassium 6.9", "text/html"))
    assert "Potassium" not in found.text
    assert "only its start was read" in found.unread


def test_margins_do_not_become_blank_lines():
    page = '<p style="margin-top: 99999em; margin-left: 99999em">a</p>' * 3
    assert documents._html(page.encode(), "utf-8").text.count("\n") < 10


def test_no_entity_is_read_from_a_file(practice, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Secret")
    doctype = f'<!DOCTYPE ClinicalDocument [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    result = practice.file(document("&e;", doctype))
    assert ("DOCTYPE" in result.problems[0].message, practice.charts()) == (True, {})


def test_a_name_in_an_archive_is_never_a_place_on_disk(practice, tmp_path):
    names = ("../../out.json", str(tmp_path / "root.json"), "..\\back.json")
    archive = zipped({name: json.dumps(fhir.patient(f"p{n}")) for n, name in enumerate(names)})
    assert practice.file(archive, "export.zip").patients == len(names)
    assert [*tmp_path.rglob("*.json")] == []
