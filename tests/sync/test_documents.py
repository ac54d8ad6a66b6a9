import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sync import documents, limits
from tests.support import fhir
from tests.support.documents import attachment, note, pdf

SAID = "Colonoscopy 2021: normal"


def read(record):
    return documents.read(json.dumps(record).encode())


@pytest.mark.parametrize(
    ("data", "type"),
    [
        (f"\ufeff{SAID}\r\n", "text/plain"),
        (SAID.encode("utf-16"), "Text/Plain; charset=UTF-16"),
        ("<style>p {}</style><script>x()</script><p>Colonoscopy&nbsp;2021: <b>normal", "text/html"),
        (rf"{{\rtf1\ansi{{\fonttbl{{\f0 Arial;}}}}\b {SAID}\b0\par}}", "application/rtf"),
        (pdf([SAID]), "application/pdf"),
    ],
)
def test_every_format_gives_the_same_words(data, type):
    assert read(note(data, type)) == (SAID, "")


@pytest.mark.parametrize(
    ("attached", "why"),
    [
        ({"url": "Binary/1"}, "link"),
        ({}, "without its text"),
        ({"data": "not base 64!"}, "damaged"),
        ({"data": 7}, "not valid"),
        (attachment(b"II*", "image/tiff"), "scan"),
        (attachment("<a/>", "application/xml"), "not text, HTML"),
        (attachment(" \n"), "no text"),
        (attachment(SAID.encode("utf-16")), "not the kind of text"),
        (attachment(pdf([SAID])), "not the kind of text"),
        (attachment(pdf([]), "application/pdf"), "scanned"),
        (attachment(pdf([SAID])[:200], "application/pdf"), "damaged"),
        (attachment(pdf([SAID], password="x"), "application/pdf"), "password"),
        (attachment(r"{\rtf1 Cut sho", "text/rtf"), "damaged"),
    ],
)
def test_what_cannot_be_read_says_why(attached, why, caplog):
    text, unread = read(note(attached))
    assert text == "" and why in unread
    assert caplog.text == ""


def test_a_partly_scanned_file_is_partly_read():
    assert read(note(pdf([SAID], []), "application/pdf")) == (SAID, "1 page of 2 may be scanned")


def test_limits_are_stated(monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGES", 1)
    assert read(note(pdf(["A"], ["B"]), "application/pdf")) == (
        "A",
        "Only the first 1 pages were read",
    )
    assert "first 500,000 characters" in read(note("word " * 100_001)).unread
    monkeypatch.setattr(limits, "ATTACHMENT", 1 << 20)
    assert read(note("x" * (2 << 20))) == ("", "The file is larger than 1 MiB")


def test_messages_and_reports_are_documents_but_a_lab_panel_is_not():
    assert read(fhir.message("Hello")).text == "Hello"
    report = fhir.report("Echo", conclusion="Normal", presentedForm=[attachment("LVEF 60%")])
    assert read(report).text == "LVEF 60%\n\nNormal"
    assert read(fhir.report("Lipid panel")) == ("", "")


@given(st.binary(max_size=200), st.sampled_from(sorted(documents._READERS)))
def test_any_bytes_give_text_or_a_reason(data, type):
    assert any(read(note(data, type)))
