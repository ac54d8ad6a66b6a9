"""Recording what the EHR does not say about a patient."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QComboBox, QStackedWidget, QWidget

from app.care import noting
from engine import entries
from engine.facts import Patient
from engine.terminology import LAB, Analyte, CodeSet
from engine.text import sentence
from engine.views.printouts import naming
from ui.window.dialogs.base import Dialog, Options
from ui.window.kit.controls import Button, field
from ui.window.kit.parts import STRETCH, Item, column, divider, label, panel, row
from ui.window.session import Deed, Session

DONE_ELSEWHERE, INTOLERANCE = 0, 1

_KINDS = ("Done elsewhere", "Intolerance", "Personal goal", "Hospice care", "Left the practice")


class Picker(QComboBox):
    """Type any part of a name to find it."""

    def __init__(self, name: str, choices: Iterable[Analyte | CodeSet], chosen: str = "") -> None:
        super().__init__(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.setAccessibleName(name)
        self.setMinimumWidth(200)
        for each in sorted(choices, key=lambda each: each.name.casefold()):
            self.addItem(sentence(each.name), each.key)
        self.setCurrentIndex(self.findData(chosen))
        if (completer := self.completer()) and (box := self.lineEdit()):
            completer.setFilterMode(Qt.MatchFlag.MatchContains)
            completer.setCompletionMode(completer.CompletionMode.PopupCompletion)
            box.setPlaceholderText(name)

    @property
    def key(self) -> str:
        """What was typed, if it is not one of the choices."""
        position = self.findText(self.currentText().strip(), Qt.MatchFlag.MatchFixedString)
        return str(self.itemData(position)) if position >= 0 else self.currentText()


class NoteDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        patient: Patient,
        kind: int = 0,
        about: str = "",
        reject: Callable[[], object] | None = None,
    ) -> None:
        """`about` fills in the test that was done, or the drug that was not tolerated.

        `reject` is the way out for someone who does not know the date or the result.
        """
        super().__init__(parent, "Note something for the rules", naming(patient), width=660)
        self._session, self._patient = session, patient
        self.what = Picker("Test, procedure or vaccine", entries.recordable(), about)
        self.when = field("When", hint="When: 2024-03-15, 2024-03 or 2024")
        self.showed = field("Result", hint="Result, such as “normal” or 7.2")
        self.drug = field("Drug or class", about * (kind == INTOLERANCE), "Drug or class")
        self.reaction = field("Reaction", hint="Reaction (optional)")
        self.measure = Picker("Measurement", (LAB[key] for key in noting.GOALS), "a1c")
        self.low, self.high = field("At least", hint="At least"), field("At most", hint="At most")
        self._forms = QStackedWidget()
        for advice, *fields in (
            ("The next due date follows from this one.", self.what, self.when, self.showed),
            ("No rule will propose it again.", self.drug, self.reaction),
            ("This replaces the default target.", self.measure, row(self.low, self.high)),
            ("Prevention, targets and drug starts stop. Safety checks go on.",),
            ("Every check stops, and no outreach is proposed.",),
        ):
            self._add_form(advice, *fields)
        self.kinds = Options(self, _KINDS)
        self.kinds.button(kind).setChecked(True)
        self._forms.setCurrentIndex(kind)
        self.kinds.idClicked.connect(self._begin)
        choices = panel(column(*self.kinds.buttons(), STRETCH, gap=4))
        body = row(choices, divider(upright=True), column(self._forms), gap=18)
        way_out = reject and Button("Reject without the details", partial(self._leave, reject))
        self.lay_out(body, "Save", self._save, way_out)
        if about:
            (self.reaction if kind == INTOLERANCE else self.when).setFocus()

    def _begin(self, kind: int) -> None:
        """The keyboard moves into the form, where a digit no longer chooses another kind."""
        self._forms.setCurrentIndex(kind)
        if first := dict(enumerate((self.what, self.drug, self.measure))).get(kind):
            first.setFocus(Qt.FocusReason.TabFocusReason)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Typing a word straight away begins the form that is showing."""
        if event.text().isalpha() and self.focusWidget() in self.kinds.buttons():
            self._begin(self.kinds.checkedId())
            if (box := self.focusWidget()) not in self.kinds.buttons():
                QApplication.sendEvent(box, event)
        else:
            super().keyPressEvent(event)

    def _leave(self, act: Callable[[], object]) -> None:
        self.accept()
        act()

    def _add_form(self, advice: str, *fields: Item) -> None:
        self._forms.addWidget(panel(column(*fields, label(advice, tone="muted"), STRETCH)))

    def _save(self) -> None:
        whom = (self._session.workspace, self._patient.id)
        saves: list[Callable[[], noting.Entry]] = [
            partial(
                noting.done_elsewhere, *whom, self.what.key, self.when.text(), self.showed.text()
            ),
            partial(noting.intolerance, *whom, self.drug.text(), self.reaction.text()),
            partial(noting.goal, *whom, self.measure.key, self.low.text(), self.high.text()),
            partial(noting.status, *whom, "hospice"),
            partial(noting.status, *whom, "transferred"),
        ]
        self.submit(self._session.bridge, saves[self.kinds.checkedId()], self._saved)

    def _saved(self, entry: noting.Entry) -> None:
        patient = self._patient
        withdraw = partial(noting.withdraw, self._session.workspace, patient.id, entry.id)
        self._session.say(f"Noted for {patient.name}", Deed("note", patient, entry.id, withdraw))
