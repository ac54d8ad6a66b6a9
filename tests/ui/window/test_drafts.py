from app import pushing
from tests.support import fhir
from tests.support.clinic import Clinic
from tests.support.writers import Scripted, serve, stating
from ui.window.dialogs.base import Dialog


def sit_down(person, practice):
    Clinic(practice).admit("p1", 6.2, fhir.message("I feel <b>dizzy</b>"))
    person.sit_down(practice.workspace)


def front(person):
    return [each for each in person.shell.findChildren(Dialog) if each.is_open][-1]


def test_drafts_open_from_the_card_and_a_question_is_answered(person, practice):
    sit_down(person, practice)
    person.press("F")
    assert "Critical: Potassium 6.2" in person.reads()
    person.press("Ctrl+5")
    person.type("last potassium")
    person.press("Enter")
    assert "Potassium 4.6 mmol/L" in person.reads() and person.dialog.is_open


def test_a_reply_is_edited_shown_and_only_then_queued(person, practice, monkeypatch):
    serve(monkeypatch, reasoner=Scripted(stating("dizzy", "We are sorry that you feel dizzy.")))
    sit_down(person, practice)
    person.bench.go("Messages")
    person.wait()
    person.press("R")
    drafts = person.dialog
    assert drafts.editor.toPlainText().startswith("Thank you for your message about dizziness.")
    drafts.reword()
    person.wait()
    assert drafts.editor.toPlainText().startswith("We are sorry")
    assert "A model wrote the opening" in person.reads()
    drafts.editor.setPlainText("Please call us now.")
    person.press("Ctrl+1", "Ctrl+6")
    person.click(drafts.main)
    assert pushing.items(practice.workspace) == []
    front(person).confirm()
    person.wait()
    assert [each.write.text for each in pushing.items(practice.workspace)] == [
        "Please call us now."
    ]
    assert person.dialog is None and person.waiting == ["p1"]
