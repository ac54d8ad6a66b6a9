import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from app import knowledge, settings
from app.cards import reviewing
from app.intake import importing
from tests.support import fhir
from ui.window.dialogs.base import Dialog
from ui.window.settling import settle
from ui.window.shell import Shell

ENTER, ESCAPE = Qt.Key.Key_Return, Qt.Key.Key_Escape


class Sitting:
    def __init__(self, shell, workspace):
        self.shell, self.bench = shell, shell.enter(workspace)

    def go(self, name):
        self.bench.go(name)
        settle(self.shell)
        return self.bench.pages[name]

    @property
    def front(self):
        return [self.shell, *(d for d in self.shell.findChildren(Dialog) if d.is_open)][-1]

    def press(self, *keys):
        for key in keys:
            self.front.activateWindow()
            QApplication.processEvents()
            send = QTest.keyClicks if isinstance(key, str) else QTest.keyClick
            send(QApplication.focusWidget(), key)
            settle(self.shell)

    @property
    def words(self):
        return "\n".join(
            each.text() for each in self.front.findChildren(QLabel) if each.isVisible()
        )


@pytest.fixture
def sitting(qtbot, workspace, tmp_path):
    record = fhir.bundle(fhir.patient(family="Okafor"), fhir.observation("potassium", 5.4))
    importing.import_paths(workspace, [fhir.write(tmp_path / "in.json", record)])
    reviewing.review(workspace)
    shell = Shell(tmp_path / "other")
    shell.show()
    yield Sitting(shell, workspace)
    shell.close()


def test_a_rule_is_adjusted_through_its_preview(sitting, workspace):
    sitting.go("Rules")
    sitting.press("high potassium kidney", ENTER, "e")
    above = sitting.front.form.fields["kid-hyperkalemia.above"]
    above.setText("50")
    sitting.press(ENTER)
    assert "must be a number from 5 to 6" in sitting.words
    above.setText("5.3")
    assert "is above 5.3" in sitting.words
    sitting.press(ENTER)
    assert re.search("ENTERS TODAY.*Okafor", sitting.words, re.S)
    sitting.press(ESCAPE)
    assert settings.history(workspace) == []
    sitting.press(ENTER, "Agreed", ENTER)
    assert settings.history(workspace)[0].version.note == "Agreed"
    assert "5.3 (default 5.5)" in sitting.words
    assert sitting.bench.navigation.entries["Today"].count == 1


def test_a_policy_is_added_revised_and_retired(sitting, workspace):
    page = sitting.go("Guidance")
    sitting.press(ENTER, "n", "<b>Ours</b>", ENTER)
    assert "needs a text" in sitting.words
    sitting.front.text.setPlainText("Call first.")
    sitting.front.rules.item(0).setCheckState(Qt.CheckState.Checked)
    sitting.press(ENTER)
    assert page.list.current.shown.rules == ("dm-a1c-above-goal",)
    sitting.press("e")
    sitting.front.text.setPlainText("Write first.")
    sitting.press(ENTER)
    assert re.search("Write first.*Call first", sitting.words, re.S)
    page.retire()
    sitting.press(ENTER)
    assert knowledge.section(workspace, "policy-1").retired


def test_general_numbers_survive_a_reload_and_reach_the_history(sitting, workspace):
    page = sitting.go("Settings")
    holds = page.list.current.form.fields["today_holds"]
    holds.setFocus()
    holds.selectAll()
    sitting.press("5")
    sitting.shell.bridge.changed.emit()
    sitting.press(ENTER, ENTER)
    assert settings.current(workspace)["today_holds"] == 5
    page.list.show_items(page.list.items, "History")
    settle(sitting.shell)
    assert re.search("Dr. Test.*12 → 5", sitting.words, re.S)


def test_the_owner_can_be_renamed(sitting, workspace):
    page = sitting.go("Settings")
    page.list.show_items(page.list.items, "Your name")
    settle(sitting.shell)
    page.list.current.name.setFocus()
    page.list.current.name.selectAll()
    sitting.press("Dr. Jane Kim", ENTER)
    assert workspace.user == "Dr. Jane Kim"
