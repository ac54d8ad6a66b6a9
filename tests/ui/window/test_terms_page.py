import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from app.intake import importing, terms
from tests.support import fhir, rxterms
from ui.window.settling import settle
from ui.window.shell import Shell

ENTER = Qt.Key.Key_Return


class Desk:
    """The page, and a keyboard that types wherever the focus is."""

    def __init__(self, qtbot, shell, workspace):
        self._qtbot, self.shell, self._workspace = qtbot, shell, workspace
        bench = shell.enter(workspace)
        with qtbot.waitActive(shell):
            shell.show()
            shell.activateWindow()
        bench.go("Unrecognized")
        self.page = bench.pages["Unrecognized"]
        settle(shell)

    def type(self, *keys):
        for key in keys:
            press = self._qtbot.keyClicks if isinstance(key, str) else self._qtbot.keyClick
            press(QApplication.focusWidget(), key)
            settle(self.shell)

    def click(self, button):
        button.click()
        settle(self.shell)

    @property
    def mapped(self):
        entries = terms.entries(self._workspace)
        return {str(e.term.what): str(e.mapping.meaning) for e in entries if e.mapping}


@pytest.fixture
def desk(qtbot, workspace, tmp_path):
    record = fhir.bundle(
        fhir.patient(),
        fhir.observation("CREATININE (QUEST)", 1.1),
        fhir.prescription("Junk pill"),
        fhir.prescription("LISINOP 10"),
        fhir.prescription("rxnorm:90000001"),
    )
    importing.import_paths(workspace, [fhir.write(tmp_path / "in.json", record)])
    shell = Shell(tmp_path / "unused")
    qtbot.addWidget(shell)
    return Desk(qtbot, shell, workspace)


def test_a_suggestion_is_mapped_by_keyboard_with_a_unit_and_withdrawn(desk):
    desk.type("j", ENTER, ENTER, Qt.Key.Key_Tab, Qt.Key.Key_Right, ENTER)
    assert desk.mapped == {"CREATININE (QUEST)": "creatinine (in mg/dL)"}
    assert str(desk.page.list.current.term.what) == "Junk pill"
    desk.type(Qt.Key.Key_End)
    desk.click(desk.page.withdraw)
    assert desk.mapped == {}


def test_a_combination_is_mapped_and_a_second_enter_maps_nothing_more(desk):
    desk.type("jj", ENTER, "januvia", ENTER, "+", "metformin", ENTER, ENTER, ENTER)
    assert desk.mapped == {"Junk pill": "sitagliptin / metformin"}


def test_enter_needs_a_choice_and_a_double_click_maps_one_term(desk):
    desk.type(ENTER, ENTER, ENTER)
    assert desk.mapped == {}
    desk.page.picker.none.click()
    desk.click(desk.page.picker.none)
    assert desk.mapped == {"code 90000001": "none of these"}


def test_loading_rxterms_shortens_the_list(desk, tmp_path):
    desk.page.load_rxterms(rxterms.release(tmp_path))
    settle(desk.shell)
    assert (len(desk.page.list.items), desk.page.release.text()) == (3, "RxTerms202611 is loaded")
