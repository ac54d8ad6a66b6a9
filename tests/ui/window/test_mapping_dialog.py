import pytest

from tests.support.lists import PATIENTS, Office
from tests.ui.window.hands import push
from ui.window.dialogs.mapping import MappingDialog

LABS = "MRN,Test,Outcome,Date\n101,Potassium,6.4,{}\n"


@pytest.fixture
def office(person, workspace, tmp_path):
    office = Office(workspace, tmp_path)
    office.list(PATIENTS)
    person.sit_down(workspace)
    return office


def drop(person, path):
    person.bench.import_paths([path])
    person.wait()


def choose(person, box, words):
    box.setCurrentText(words)
    box.activated.emit(box.currentIndex())
    person.wait()


def test_a_new_list_is_mapped_once(person, office):
    drop(person, office.save(LABS.format("12/01/2026")))
    assert "No column was found for a value" in person.reads()
    choose(person, person.dialog.columns[2], "Result")
    assert "could be 1 Dec 2026 or 12 Jan 2026" in person.reads()
    push(person, "Remember and import")
    assert "Settle this first" in person.reads()
    choose(person, person.dialog.answers["dates"], "January 2")
    assert "Potassium 6.4, 1 Dec 2026" in person.reads()
    assert office.values() == []
    push(person, "Remember and import")
    assert person.waiting == [office.chart().patient.id]
    person.dialog.accept()

    drop(person, office.save(LABS.format("11/12/2026")))
    assert not isinstance(person.dialog, MappingDialog)
    assert office.values() == [6.4, 6.4]


def test_canceling_imports_and_remembers_nothing(person, office):
    path = office.save("MRN,Drug,Start\n101,<b>Warfarin</b>,2026-01-15\n101,Digoxin,soon\n")
    for _ in range(2):
        drop(person, path)
        assert "<b>Warfarin</b>" in person.reads()
        assert "“soon” under “Start” is not a date" in person.reads()
        person.press("Esc")
    assert office.chart().facts == ()
