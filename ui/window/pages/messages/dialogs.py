"""Correct a message's urgency, and add a message that did not come through the EHR."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QWidget

from app.care import messages, patients
from app.care.messages import Item
from engine.facts import Patient
from engine.findings.verdicts import Tier
from engine.views.printouts import naming
from ui.window.dialogs.base import Dialog, Options
from ui.window.kit.controls import bind, field
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import column, label, section
from ui.window.kit.search import SearchBox
from ui.window.kit.theme import Type
from ui.window.session import Deed, Session

_MEANINGS = {
    Tier.CRITICAL: "Critical: phone now",
    Tier.URGENT: "Urgent: today or the next business day",
    Tier.SOON: "Soon: within 14 days",
    Tier.ROUTINE: "Routine",
}
_MOST_FOUND = 20


class CorrectDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, item: Item) -> None:
        super().__init__(parent, "How urgent is this message?", naming(item.patient))
        self._session, self._item = session, item
        self._options = Options(self, _MEANINGS.values())
        self._why = field("Why", hint="Needed to lower a critical or urgent message")
        body = column(column(*self._options.buttons(), gap=2), section("Why", self._why), gap=14)
        self.lay_out(body, "Save", self._save)
        current = self._options.button(list(_MEANINGS).index(item.triaged.urgency))
        current.setChecked(True)
        current.setFocus()

    def _save(self) -> None:
        session, patient, before = self._session, self._item.patient, self._item.triaged
        tier = list(_MEANINGS)[self._options.checkedId()]
        correct = partial(messages.correct, session.workspace, before.id)
        earlier = before.correction
        why = f"{earlier.why or 'As it was before'}" if earlier else ""
        deed = Deed(
            "correction", patient, before.id, partial(correct, earlier and earlier.urgency, why)
        )
        said = f"{patient.name}’s message is now {tier}"
        self.submit(
            session.bridge,
            partial(correct, tier, self._why.text()),
            lambda _: session.say(said, deed),
        )

    def complain(self, problem: object) -> None:
        super().complain(problem)
        self._why.setFocus()


class AddDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, then: Callable[[Item], object]) -> None:
        super().__init__(parent, "Add a message", "It is kept here, and not sent to the EHR.")
        self._session, self._then = session, then
        self.found: RowList[Patient] = RowList("Patients found", _look, lines=0)
        self.found.setFixedHeight(118)
        self.search = SearchBox("Name, MRN or birth date", self.found, self._search)
        self.text = QPlainTextEdit(tabChangesFocus=True, placeholderText="In their own words")
        self.text.setAccessibleName("The message")
        self.text.setFixedHeight(120)
        self._call = QCheckBox("I typed this from a phone call")
        hint = label("Ctrl+Enter adds it", Type.SMALL, "muted", wrap=False)
        body = column(
            section("From", self.search, self.found),
            section("Message", self.text),
            self._call,
            gap=12,
        )
        self.lay_out(body, "Add", self._save, hint)
        bind(self, "Ctrl+Return", self.confirm)
        self.search.setFocus()

    def _search(self) -> None:
        """Nobody is chosen until someone is searched for, so that no message lands by default."""
        words, workspace = self.search.text().strip(), self._session.workspace
        self.found.show_items([])
        self._session.bridge.query(
            "sender",
            lambda: patients.search(workspace, words, _MOST_FOUND) if words else [],
            lambda found: self.found.show_items(found, top=True) if self.is_open else None,
        )

    def _save(self) -> None:
        patient, text = self.found.current, self.text.toPlainText()
        if patient is None:
            self.complain("Find the patient that it is from")
            self.search.setFocus()
        elif not text.strip():
            self.text.setFocus()
        else:
            origin: messages.Origin = "call" if self._call.isChecked() else "pasted"
            add = partial(messages.add, self._session.workspace, patient.id, text, origin)
            self.submit(self._session.bridge, add, self._then)


def _look(patient: Patient) -> Look:
    return Look(patient.id, naming(patient))
