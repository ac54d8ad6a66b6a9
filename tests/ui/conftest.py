import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QLabel

from app.cards import reviewing
from tests.support.fhir import observation, patient, prescription
from tests.support.terminal import Praxis
from ui.window import launch
from ui.window.dialogs.base import Dialog
from ui.window.settling import settle
from ui.window.shell import Shell

KEYS = {"Enter": Qt.Key.Key_Return, "Esc": Qt.Key.Key_Escape, "Down": Qt.Key.Key_Down}
KEYS |= {
    name: Qt.Key[f"Key_{name}"]
    for name in ("Tab", "Space", "Left", *(f"F{n}" for n in range(1, 9)))
}


class Person:
    """Someone at the keyboard of the real window."""

    def __init__(self, qtbot, shell):
        self._qtbot, self.shell = qtbot, shell

    def sit_down(self, workspace):
        reviewing.refresh(workspace)
        self.bench = self.shell.enter(workspace)
        self.wait()

    def wait(self):
        settle(self.shell)
        front = self.dialog or self.shell
        front.activateWindow()
        self._qtbot.waitUntil(front.isActiveWindow)

    def until(self, is_so):
        """For a pull, which nothing else waits for."""
        self._qtbot.waitUntil(is_so, timeout=15_000)
        self.wait()

    def press(self, *keys, pause=True):
        """Without `pause`, faster than the window can answer."""
        for key in keys:
            control = Qt.KeyboardModifier.ControlModifier if key.startswith("Ctrl+") else None
            name = key.removeprefix("Ctrl+")
            target = (self.dialog or self.shell).focusWidget() or self.dialog or self.shell
            self._qtbot.keyClick(target, KEYS.get(name, name), *filter(None, [control]))
            if pause:
                self.wait()

    def type(self, text):
        self._qtbot.keyClicks(QApplication.focusWidget(), text)
        self.wait()

    def click(self, widget):
        self._qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        self.wait()

    @property
    def dialog(self):
        dialogs = () if self.shell.cover else self.shell.findChildren(Dialog)
        return next((each for each in reversed(dialogs) if each.is_open), None)

    @property
    def today(self):
        return self.bench.pages["Today"]

    @property
    def waiting(self):
        return [row.patient.id for row in self.today.list.items]

    def reads(self):
        labels = (self.dialog or self.shell).findChildren(QLabel)
        return "\n".join(each.text() for each in labels if each.isVisible())


@pytest.fixture
def person(qtbot, tmp_path):
    launch.application()
    shell = Shell(tmp_path / "own")
    shell.show()
    yield Person(qtbot, shell)
    shell.close()
    shell.deleteLater()
    # Now, or every later test would restyle this window too.
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def morning(person, practice):
    """A critical, an urgent and a "soon" patient, and one who is not flagged."""
    practice.bundle(
        patient("k", family="Kowalski"),
        observation("potassium", 4.6, days=90, of="k"),
        prescription("spironolactone 25 mg", of="k"),
        observation("potassium", 6.2, of="k"),
    )
    drugs = (prescription(name, of="w") for name in ("apixaban 5 mg", "naproxen 500 mg"))
    practice.bundle(patient("w", family="Weber"), *drugs)
    practice.bundle(patient("l", family="Lopez"), observation("ldl", 220, of="l"))
    practice.bundle(
        patient("z", age=60, family="Zoë"),
        observation("potassium", 6.3, days=9, of="z"),
        observation("potassium", 4.4, days=8, of="z"),
    )
    person.sit_down(practice.workspace)
    return person


@pytest.fixture
def praxis(tmp_path):
    return Praxis(tmp_path)
