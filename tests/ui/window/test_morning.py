"""A whole morning by keyboard alone, as the nurse and then as the physician."""

from PySide6.QtWidgets import QAbstractButton, QApplication

from app.cards import reviewing
from app.outreach import sending
from app.training import course
from app.training.course import Part
from tests.support.paper import pages
from tests.ui.window.hands import outbox


def do(person, words):
    """Through the command palette."""
    person.press("Ctrl+k")
    person.press(*words, "Enter", pause=False)
    person.wait()


def tab_to(person, words):
    for _ in range(60):
        focused = QApplication.focusWidget()
        if isinstance(focused, QAbstractButton) and words in focused.text():
            return
        person.press("Tab", pause=False)
    raise AssertionError(f"Tab never reaches “{words}”")


def pick(person, family):
    """Moves through the list on show until it is on this patient."""
    rows = person.bench.pages[person.bench.shown].list
    wanted = next(n for n, each in enumerate(rows.items) if family in name_in(each))
    by = wanted - rows.currentIndex().row()
    person.press(*("j" if by > 0 else "k") * abs(by), pause=False)
    person.wait()


def name_in(row):
    return getattr(row, "lead", row).patient.name


def on_today(person):
    return [row.patient.name.split()[-1] for row in person.today.list.items]


def sees(person, *phrases):
    shown = person.reads()
    assert [each for each in phrases if each.lower() not in shown.lower()] == [], shown


def sit_down(person):
    person.wait()
    person.bench = person.shell.workbench


def test_the_morning(person, training_folder, tmp_path, monkeypatch):
    paper = tmp_path / "saved.pdf"
    monkeypatch.setattr("ui.window.exports.choose_file", lambda _, __, then: then(paper))
    course.enter(training_folder, Part.NURSE).close()
    person.shell.start()
    person.wait()

    # 1. The nurse comes in, and sees how fresh the data is and what failed.
    person.press("Tab", "Tab", "Space")
    sit_down(person)
    sees(person, "Nurse Trainee", "Data of 1 Dec, ", "Up to date")
    person.press("F3", "d")
    sees(person, "The EHR is down")
    do(person, "ehr")
    sees(person, "WHAT THE EHR GAVE")
    person.press("p")
    person.until(lambda: "The EHR could not be reached" in person.reads())
    person.press("F3", "d")
    do(person, "ehr")
    person.press("p")
    person.until(lambda: "could not be reached" not in person.reads())
    sees(person, "90 patients read", "Results and vital signs")

    # 2. Critical items. One who is not reached stays on top.
    person.press("Ctrl+1")
    pick(person, "Wojcik")
    sees(person, "INR 5.6, up from", "sulfamethoxazole", "614-555-0103")
    person.press("t", "2", "Enter")
    assert on_today(person)[0] == "Wojcik"

    # 3. Messages, the flagged first, beside the chart. She escalates the worst.
    person.press("Ctrl+2")
    sees(person, "Walter Brandt", "pixaban")
    person.press("o", "x", *"Black stools", "Enter")
    person.press("a")
    sees(person, "Only a clinician may")

    # 4. The physician takes over, with one card a patient.
    person.press("F8")
    sit_down(person)
    person.press("Ctrl+1")
    assert len(set(on_today(person))) == len(on_today(person))
    pick(person, "Brandt")
    sees(person, "Nurse Trainee escalated this")

    # 5. Every kind of decision. 6. An approval first shows what will be written, and where.
    pick(person, "Whitfield")
    person.press("a")
    sees(person, "Eleanor Whitfield", "Hold spironolactone", "will go to simulated-ehr.invalid")
    person.press("Enter")
    for family, keys in (
        ("Salazar", ("a", "Enter")),
        ("Albright", ("e", "Enter", "Enter")),
        ("Navarro", ("i", *"Any edema?", "Enter")),
        ("Castellano", ("g", "Enter")),
        ("Sorensen", ("s", "Enter")),
        ("Delgado", ("r", "4", "Enter")),
    ):
        pick(person, family)
        person.press(*keys)
        assert not person.dialog and family not in on_today(person), person.reads()
    person.press("u")
    assert "Delgado" in on_today(person)
    person.press("Ctrl+6")
    assert {each.state.words for each in outbox(person)} == {"queued"}
    person.press("s")
    pick(person, "Salazar")
    sees(person, "open for editing", "may not be in the EHR")
    tab_to(person, "again")
    person.press("Space", "s")
    assert {each.state.words for each in outbox(person)} == {"in the EHR"}

    # 7. The huddle, on paper.
    person.press("Ctrl+3")
    do(person, "save the huddle")
    assert all(words in pages(paper)[0] for words in ("Huddle", "Nurse"))

    # 8. Why was someone not flagged?
    do(person, "tanaka")
    sees(person, "Grace Tanaka", "is expected after lisinopril")
    person.press("5")
    sees(person, "LOOKED AT", "WHEN IT FIRES")

    # 9. Loops. A result closes one, and an order does not.
    person.press("F6", "Ctrl+4")
    pick(person, "Albright")
    sees(person, "No result yet")
    person.press("t", "2", "Enter")
    sees(person, "Teresa Albright: No result yet, after 1 attempt")
    person.press("d")
    assert any(
        "Potassium 4.9" in row.standing.says for row in person.bench.pages["Loops"].list.items
    )

    # 10. The week's outreach, acceptance by rule, and a rule turned down.
    workspace = person.bench.session.workspace
    do(person, "outreach")
    person.press("a", *"Elm Clinic", "Tab", *"555-0111", "Enter", "a", "Enter")
    assert len(sending.history(workspace)) == 1
    do(person, "practice")
    sees(person, "Acceptance by rule", "Loop closure")
    do(person, "rules")
    person.type("anticoagulant nsaid")
    before = reviewing.rulebook(workspace).settings
    person.press("Enter", "e")
    sees(person, "You will see who this affects")
    person.press("Left", "Enter")
    sees(person, "What this would change")
    person.press("Enter")
    assert reviewing.rulebook(workspace).settings != before
