import csv

import pytest

from app.cards import reviewing
from tests.support import fhir
from tests.support.paper import pages
from tests.support.terminal import Praxis

PHONE = [{"system": "phone", "value": "+1 555 0100"}]


@pytest.fixture
def praxis(tmp_path, practice, monkeypatch):
    monkeypatch.setattr("ui.cli.console.Console.workspace", practice.workspace)
    practice.bundle(fhir.patient(), fhir.observation("potassium", 6.6), fhir.appointment(0))
    for id in "ab":
        practice.bundle(fhir.patient(id, 55, "female", telecom=PHONE))
    reviewing.refresh(practice.workspace)
    return Praxis(tmp_path)


def test_the_huddle_the_brief_and_a_draft_are_saved_as_pdfs(praxis, tmp_path):
    (visit,) = praxis.json("huddle", "--pdf", tmp_path / "h.pdf")
    assert (visit["patient"], visit["items"][0]["tier"]) == ("p1", "critical")
    praxis("brief", "p1", "--pdf", tmp_path / "b.pdf")
    praxis("draft", "summary", "p1", "--pdf", tmp_path / "d.pdf")
    for name in "hbd":
        assert "Potassium 6.6" in pages(tmp_path / f"{name}.pdf")[0]
    empty = praxis("huddle", "--day", "2020-01-01", "--pdf", tmp_path / "x.pdf", status=1)
    assert "no visits" in empty.stderr and not (tmp_path / "x.pdf").exists()


@pytest.mark.slow
def test_a_pdf_needs_no_display(tmp_path, monkeypatch):
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    praxis = Praxis(tmp_path)
    praxis.flag(fhir.patient())
    process = praxis.start("brief", "p1", "--pdf", str(tmp_path / "b.pdf"))
    _, said = process.communicate()
    assert process.returncode == 0, said
    assert "Potassium 6.6" in pages(tmp_path / "b.pdf")[0]


def test_outreach_from_the_gap_to_a_call_list(praxis, tmp_path):
    assert {"gap": "mammogram", "title": "Mammogram", "due": 2} in praxis.json("outreach")
    praxis("outreach", "opt-out", "b")
    checked = praxis.json("outreach", "check", "mammogram", "--by", "call")
    assert [(each["patient"], each["left_out"]) for each in checked] == [
        ("a", None),
        ("b", "Opted out"),
    ]
    refused = praxis("outreach", "approve", "mammogram", "--by", "letter", status=1)
    assert "letterhead" in refused.stderr
    (done,) = praxis.json("outreach", "approve", "mammogram", "--by", "call")
    praxis("outreach", "save", done["list"], "--csv", tmp_path / "calls.csv")
    with (tmp_path / "calls.csv").open(encoding="utf-8-sig") as file:
        (call,) = csv.DictReader(file)
    assert (call["Patient"], call["Phone"]) == ("Sam Tester-a", "'+1 555 0100")
    assert praxis.json("outreach", "history")[0]["issued"]


def test_the_practice_is_shown_in_full_and_exported_without_small_counts(praxis, tmp_path):
    rates = {each["measure"]: each["now"] for each in praxis.json("practice") if "now" in each}
    assert rates["mammogram"] == {"met": 0, "missed": 2, "unknown": 0}
    assert len(praxis.json("practice", "patients", "mammogram")) == 2
    assert "Women" in praxis("practice", "show", "mammogram").stdout
    praxis("practice", "export", "--pdf", tmp_path / "p.pdf")
    assert (
        "Counts too small to show: Colorectal screening; Mammogram;" in pages(tmp_path / "p.pdf")[0]
    )
