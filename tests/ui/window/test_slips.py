"""Slips of the hand, and second thoughts."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from app.cards import preferences
from app.care import noting
from tests.support import fhir
from tests.support.fhir import observation, patient, prescription
from tests.ui.window.hands import outbox, push
from ui.window.card.alerts import Alerts
from ui.window.kit.staging import Staged


def decide_then_import(person, practice, reason, before, after, age=40):
    """Rejects the card for the reason with this number, and returns the screen after more data."""
    practice.bundle(patient(age=age), *before)
    person.sit_down(practice.workspace)
    person.press("r", reason, "Enter")
    assert person.waiting == []
    practice.lines(*after)
    person.bench.keep_up()
    person.wait()
    return person.reads()


def on_glipizide(a1c):
    return [fhir.condition("icd10:E11.9"), prescription("glipizide"), observation("a1c", a1c)]


@pytest.mark.parametrize(
    "reason, before, after, why",
    [
        ("6", [observation("potassium", 5.8, days=3)], ("potassium", 5.8), "new evidence"),
        ("7", [observation("potassium", 5.8, days=3)], ("potassium", 5.8), None),
        ("7", [prescription("warfarin", 400), observation("inr", 4.6)], ("inr", 1.3), "swung"),
        ("7", [prescription("levothyroxine", 400), observation("tsh", 14)], ("tsh", 0.01), "swung"),
        ("7", on_glipizide(6.8), ("a1c", 5.2), "Worse"),
        ("7", on_glipizide(5.8), ("a1c", 6.8), None),
        ("7", [observation("ldl", 300)], ("ldl", 200), None),
    ],
)
def test_a_rejection_covers_only_what_was_rejected(person, practice, reason, before, after, why):
    later = [observation(*after, days=0)]
    screen = decide_then_import(person, practice, reason, before, later, age=80)
    assert person.waiting == (["p1"] if why else [])
    assert why is None or why in screen


@pytest.fixture
def two_panels(person, practice):
    """A card that orders one panel twice, and has a task with a detail."""
    rising = [observation("creatinine", value, days=ago) for value, ago in ((1.2, 30), (1.7, 1))]
    drug = prescription("spironolactone 25 mg", 12)
    practice.bundle(patient(age=70), drug, observation("potassium", 6.2), *rising)
    person.sit_down(practice.workspace)
    steps = person.today.view.card.steps
    assert [step.text for step in steps].count("Order basic metabolic panel") == 2
    return person


def test_an_edit_that_changes_nothing_changes_no_step_and_keeps_no_wording(two_panels):
    steps = two_panels.today.view.card.steps
    two_panels.press("e")
    two_panels.dialog.always.setChecked(True)
    two_panels.press("Enter")
    assert preferences.current(two_panels.bench.session.workspace).wording == {}
    assert two_panels.dialog.approval.steps == steps


def test_a_message_to_one_patient_is_never_kept_for_the_others(person, practice):
    for id in ("a", "b"):
        practice.bundle(patient(id, age=60))
    person.sit_down(practice.workspace)
    person.press("Ctrl+9", "e")
    person.dialog.message.setText("Your HIV test is back.")
    person.dialog.always.setChecked(True)
    person.press("Enter", "Enter", "a")
    assert person.dialog.approval.patient.id == "b"
    assert "MESSAGE" in person.reads() and "HIV test is back" not in person.reads()


def test_approving_no_steps_needs_a_comment(morning):
    morning.press("e")
    for each in morning.dialog.rows:
        each.keep.setChecked(False)
    morning.press("Enter")
    assert "Say why" in morning.reads()
    morning.dialog.comment.setText("Already in the hospital")
    morning.press("Enter", "Enter")
    assert morning.waiting == ["w", "l"]


@pytest.mark.parametrize(
    "keys, field, words", [("n2", "drug", "omega 5"), ("n", "what", "a1c")], ids=["kind", "direct"]
)
def test_typing_a_note_fills_it_in_and_never_chooses_another_kind(morning, keys, field, words):
    morning.press(*keys)
    dialog, kind = morning.dialog, morning.dialog.kinds.checkedId()
    morning.press(*words, pause=False)
    box = getattr(dialog, field)
    assert (box.text() if field == "drug" else box.currentText()) == words
    assert dialog.kinds.checkedId() == kind


def test_done_elsewhere_can_be_rejected_without_knowing_the_result(person, practice):
    practice.bundle(patient(), fhir.condition("icd10:E11.9"))
    person.sit_down(practice.workspace)
    person.bench.go("Panel")
    person.wait()
    person.press("Enter", "r")
    for tick in person.dialog.ticks:
        tick.setChecked("A1c" in tick.text())
    person.press("1", "Enter")
    push(person, "Reject without the details")
    assert "Already rejected by Dr. Test on 1 Dec 2026 (done elsewhere)" in person.reads()


def test_nothing_was_done_before_the_patient_was_born(morning):
    morning.press("n")
    morning.dialog.what.setCurrentText("Colonoscopy")
    morning.dialog.when.setText("1920")
    morning.press("Enter")
    assert "before this patient was born" in morning.reads()


def test_keys_typed_ahead_of_a_search_do_not_reach_the_last_patient_found(morning):
    morning.press("/")
    morning.press(*"web", "Enter", "a", pause=False)
    morning.wait()
    assert morning.dialog is None


def test_enter_presses_the_button_that_says_enter(morning):
    morning.press("Ctrl+o")
    morning.press("Enter", pause=False)
    chooser = morning.shell.findChild(QFileDialog)
    assert chooser.fileMode() is QFileDialog.FileMode.ExistingFiles
    chooser.reject()


@pytest.mark.qt_no_exception_capture
def test_a_fault_while_opening_is_shown_rather_than_waited_for(person, monkeypatch):
    raised = []
    monkeypatch.setattr("sys.excepthook", lambda kind, *_: raised.append(kind))
    monkeypatch.setattr("app.demo.open_demo", lambda *_, **__: 1 / 0)
    person.shell.open_demo()
    person.wait()
    assert "Something went wrong" in person.reads() and raised == [ZeroDivisionError]


def test_upkeep_that_falls_due_as_the_window_closes_starts_nothing(morning):
    bench = morning.bench
    morning.shell.close()
    bench.keep_up()
    assert bench.session.bridge.is_idle


def note_a_colonoscopy(person):
    person.press("n")
    person.dialog.what.setCurrentText("Colonoscopy")
    person.dialog.when.setText("2022-05")
    person.press("Enter")


def test_undo_after_a_note_takes_back_the_note_and_says_whose(morning):
    morning.press("a", "Enter")
    note_a_colonoscopy(morning)
    morning.press("u")
    assert re.search("Undid the note for .*Weber", morning.reads())
    assert noting.listed(morning.bench.session.workspace, "w") == []
    assert {item.state for item in outbox(morning)} == {"queued"}
    morning.press("u")
    assert re.search("Undid the approval for .*Kowalski", morning.reads())


def test_a_withdrawn_note_is_no_longer_there_to_undo(morning):
    note_a_colonoscopy(morning)
    push(morning, "Withdraw")
    morning.press("u")
    assert "nothing to undo" in morning.reads()


def test_many_allergies_are_capped_but_never_silently(person, practice):
    allergies = (fhir.allergy(f"Substance {n}x") for n in range(40))
    practice.bundle(patient(), observation("potassium", 6.6), *allergies)
    person.sit_down(practice.workspace)
    assert "x and more" in person.reads() and person.today.findChild(Alerts).height() < 60
    push(person, "Show all allergies")
    assert all(f"Substance {n}x" in person.reads() for n in range(40))


def test_every_page_is_reached_from_the_keyboard(morning, qtbot):
    for _ in morning.bench.navigation.entries:
        qtbot.keyClick(
            morning.shell.focusWidget(), Qt.Key.Key_PageDown, Qt.KeyboardModifier.ControlModifier
        )
        morning.wait()
    assert list(morning.bench.pages) == list(morning.bench.navigation.entries)
    assert morning.today.isVisible()


def test_what_is_in_view_of_a_card_is_painted_before_the_rest_is_built(morning, monkeypatch):
    before, paint = [], Staged.paintEvent
    monkeypatch.setattr(
        Staged, "paintEvent", lambda *given: (before.append(morning.reads()), paint(*given))
    )
    morning.press("j")
    assert "NEXT STEP" in before[0] and "VERSIONS AND EXPIRY" not in before[0]
    assert "VERSIONS AND EXPIRY" in morning.reads()
