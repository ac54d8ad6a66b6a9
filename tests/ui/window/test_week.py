"""The Huddle, Outreach and Practice pages."""

import pytest

from app.cards import deciding, reviewing
from app.outreach import sending
from tests.support import fhir
from tests.support.paper import pages
from tests.ui.window.hands import open_line, push

HOME = [{"line": ["2 Elm St"], "city": "Town", "state": "MA", "postalCode": "01234"}]


@pytest.fixture
def saved(monkeypatch, tmp_path):
    """Where the person saves, in place of the system's own dialog."""
    path = tmp_path / "saved"
    monkeypatch.setattr("ui.window.exports.choose_file", lambda _, __, then: then(path))
    return path


def go(person, practice, page):
    person.sit_down(practice.workspace)
    person.bench.go(page)
    person.wait()


def test_the_huddle_opens_a_brief_and_moves_between_days(person, practice, saved):
    who = fhir.patient(family="<i>Lee</i>")
    practice.bundle(who, fhir.observation("potassium", 6.6), fhir.appointment(0))
    go(person, practice, "Huddle")
    assert "Sam <i>Lee</i>" in person.reads() and "Critical: Potassium 6.6" in person.reads()
    person.press("J", "Enter")
    assert "No allergies recorded" in person.reads()
    push(person, "Save PDF…")
    assert "Pre-visit brief" in pages(saved)[0]
    person.press("Esc", "]")
    assert "No visits on this day" in person.reads()
    person.press("T")
    push(person, "Save PDF…")
    assert "1 visit" in pages(saved)[0]


def test_letters_go_only_to_those_who_stay_ticked(person, practice, workspace, saved):
    for id in "abc":
        practice.bundle(fhir.patient(id, 55, "female", address=HOME))
    go(person, practice, "Outreach")
    person.bench.go("Outreach", "mammogram")
    person.wait()
    person.press("X", "N")
    push(person, "Record an opt-out")
    person.press("A")
    person.dialog.name.setText("Elm Clinic")
    person.dialog.phone.setText("555-0111")
    person.press("Enter", "A")
    assert "Approve 1 letter" in person.reads() and not sending.history(workspace)
    person.press("Enter")
    push(person, "Save PDF…")
    (letter,) = pages(saved)
    assert "Dear Sam Tester-c," in letter and "Elm Clinic" in letter


def test_the_practice_fills_in_and_leads_to_patients_and_settings(person, practice, workspace):
    for id in "abcde":
        drugs = (fhir.prescription(name, of=id) for name in ("apixaban 5 mg", "naproxen 500 mg"))
        practice.bundle(fhir.patient(id, 60), *drugs)
        reviewing.refresh(workspace)
        deciding.reject(workspace, practice.assessment(id).outcome.id, None)
    go(person, practice, "Practice")
    open_line(person, "Colorectal screening: 0%, 0 of 5")
    assert "Age 45 to 64" in person.reads()
    person.press("L")
    assert len(person.dialog.list.items) == 5
    person.press("Esc")
    open_line(person, "is noisy")
    assert "You will see who this affects" in person.reads()


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("Huddle", "No visits"),
        ("Outreach", "Nobody to contact about this"),
        ("Practice", "Nothing to count"),
    ],
)
def test_an_empty_workspace_says_so(person, practice, page, words):
    go(person, practice, page)
    assert words in person.reads()
