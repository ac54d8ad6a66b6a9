import pytest
from PySide6.QtGui import QFont

from tests.support import fhir
from ui.window.pages.messages.letter import MarkedText

BLEEDING = "🙂 <b>Hi</b>. I have black stools. No chest pain."


@pytest.fixture
def inbox(person, practice):
    practice.bundle(fhir.patient(), fhir.message(BLEEDING, 3), fhir.prescription("apixaban", 200))
    practice.bundle(fhir.patient("p2"), fhir.message("A refill, please", of="p2"))
    person.sit_down(practice.workspace)
    person.press("Ctrl+2")
    return person.bench.pages["Messages"]


def senders(inbox):
    return [each.patient.id for each in inbox.list.items]


def test_the_flagged_one_is_first_with_its_words_marked_beside_the_chart(person, inbox):
    assert senders(inbox) == ["p1", "p2"]
    for words in ("Black stool on an anticoagulant", "Takes apixaban", "Chest pain: denied"):
        assert words in person.reads()
    (text,) = (each for each in inbox.findChildren(MarkedText) if each.isVisible())
    runs = text.document().firstBlock().textFormats()
    bold = [run.length for run in runs if run.format.fontWeight() == QFont.Weight.DemiBold]
    assert (text.toPlainText(), bold) == (BLEEDING, [len("black stools")])


def test_a_double_press_marks_only_one_and_it_can_be_undone(person, inbox):
    person.press("m", "m", pause=False)
    person.wait()
    assert senders(inbox) == ["p2"] and person.bench.navigation.entries["Messages"].count == 1
    person.press("d")
    assert senders(inbox) == ["p1"] and "Read by Dr. Test" in person.reads()
    person.press("d", "u")
    assert senders(inbox) == ["p1", "p2"]


def test_lowering_asks_why(person, inbox):
    person.press("c", "4", "Enter")
    assert "Say why" in person.reads()
    person.type("Takes iron, seen 2 days ago")
    person.press("Enter")
    assert "from critical to routine" in person.reads() and "seen 2 days ago" in person.reads()
    person.press("u")
    assert inbox.list.current.triaged.correction is None


def test_add_a_call_and_open_its_card(person, inbox):
    person.press("n")
    person.type("p2")
    person.press("Enter", "Enter")
    person.type("Cannot breathe")
    person.press("Ctrl+Enter")
    assert inbox.shown.triaged.message.text == "Cannot breathe"
    person.press("o")
    assert person.bench.pages["Patient"].view.card.patient.id == "p2"
