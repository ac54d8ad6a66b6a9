"""From a file in the watched folder to one chart, at the keyboard."""

import pytest

from app.intake import watching
from engine.facts import Result
from tests.support import fhir, oru
from tests.ui.window.hands import buttons
from ui.window.dialogs.source import open_source


def from_a_lab(family):
    return oru.message(
        oru.pid(f"L{family}^^^LAB", f"{family}^SAM"), oru.obr(), oru.obx(6.8), "NTE|1||<b>Called"
    )


def test_a_file_in_the_watched_folder_reaches_today(person, practice, tmp_path):
    person.sit_down(practice.workspace)
    (folder := tmp_path / "lab").mkdir()
    (folder / "1.hl7").write_text(from_a_lab("ROE"))
    person.bench.go("Files")
    person.bench.pages["Files"].watch(folder)
    person.wait()
    person.bench.folder_watcher.watcher = watching.Watcher(practice.workspace, settle=0)
    person.bench.folder_watcher.look()
    person.wait()
    assert "1.hl7" in person.reads() and "Stop watching" in buttons(person)
    person.bench.go("Today")
    person.wait()
    (id,) = person.waiting
    open_source(person.bench, person.bench.session, id, practice.held(Result)[0].source)
    person.wait()
    assert "Comments\t<b>Called" in person.dialog.text.toPlainText()
    person.click(person.dialog.switch)
    assert "OBX|1|NM" in person.dialog.text.toPlainText()


@pytest.mark.parametrize("key, charts", [("M", 3), ("D", 4)])
def test_a_double_press_decides_one_pair_and_can_be_undone(person, practice, key, charts):
    for family in ("Poe", "Roe"):
        practice.bundle(
            fhir.patient(family, family=family), fhir.prescription("digoxin", of=family)
        )
        practice.file(from_a_lab(family))
    person.sit_down(practice.workspace)
    assert "2 pairs of charts may be one person’s" in person.reads()
    person.bench.go("Matches")
    person.wait()
    assert "digoxin" in person.reads() and "Potassium 6.8" in person.reads()
    person.press(key, key, pause=False)
    person.wait()
    assert len(practice.charts()) == charts and "1 to decide" in person.reads()
    person.press("U")
    assert len(practice.charts()) == 4 and "2 to decide" in person.reads()
