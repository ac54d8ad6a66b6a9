import pytest
from PySide6.QtCore import Qt

from app.care import noting
from tests.support import fhir
from tests.support.documents import note
from ui.window.kit.controls import Button

SAID = "Colonoscopy in March 2024 was normal."


@pytest.fixture
def view(practice, person):
    text = f"😀 <b>Feels well</b>, and walks the dog on most days.\n\n{SAID}"
    notes = note(text, id="n"), note({"url": "Binary/1"}, title="Fax", days=90)
    practice.bundle(fhir.patient(age=60), fhir.encounter(), *notes)
    person.sit_down(practice.workspace)
    person.bench.go("Routine")
    person.wait()
    return person.bench.pages["Routine"].view


def button(view, name):
    buttons = view.findChildren(Button)
    return next(b for b in buttons if b.isVisible() and b.accessibleName().startswith(name))


def test_the_card_offers_it_and_accepting_can_be_undone(person, view, workspace, qtbot):
    assert "This note suggests it was done" in person.reads()
    qtbot.mouseDClick(button(view, "Dismiss"), Qt.MouseButton.LeftButton)
    person.click(button(view, "Accept"))
    assert "suggests it was done" not in person.reads()
    view.open_source("Entry/1")
    person.wait()
    assert person.dialog.sheet.marked == [SAID]
    person.press("Esc")
    person.bench.undo()
    person.wait()
    assert noting.listed(workspace, "p1") == []


def test_editing_shows_the_document_and_says_why_a_date_is_refused(person, view, workspace):
    person.click(button(view, "Edit:"))
    assert person.dialog.sheet.marked == [SAID]
    person.type("soon")
    person.press("Enter")
    assert "Give a past date" in person.reads()
    person.dialog.when.setText("2023-05")
    person.press("Enter")
    assert noting.listed(workspace, "p1")[0].facts[0].when.iso == "2023-05"


def test_searching_from_the_card_marks_the_passage(person, view):
    person.press("D")
    assert "1 of 2 documents read in full" in person.reads()
    person.press("Down")
    assert "Not read. It is a link" in person.reads()
    person.type("colonosc")
    assert person.dialog.sheet.marked == [SAID]
    assert "<b>Feels well</b>" in person.dialog.sheet.text.toPlainText()
    person.type("zzz")
    assert "Nothing found" in person.reads()
