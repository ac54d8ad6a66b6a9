"""Look anyone up, and see why they were flagged or why not."""

from app import patients
from engine.facts import Patient
from ui.window.card.view import CardView
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import empty_state
from ui.window.kit.search import SearchBox
from ui.window.pages.base import ListPage
from ui.window.session import Session

_MOST = 200


class PatientsPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Patients")
        self.list = RowList("Patients found", _look)
        self.search = SearchBox("Name, MRN or birth date", self.list, lambda: self.reload(top=True))
        self.view = CardView(session, self)
        self.lay_out(self.list, self.view, above=self.search)
        self.setFocusProxy(self.search)
        self.list.chosen.connect(self._show_current)

    def open(self, patient: str) -> None:
        self.search.setText(patient)
        self.list.setFocus()

    def reload(self, top: bool = False) -> None:
        words = self.search.text()
        if top:
            self.view.card = None  # Keys typed ahead must not reach the last search's patient.
        self.session.bridge.query(
            self,
            lambda: patients.search(self.session.workspace, words, _MOST),
            lambda found: self._show(found, top),
        )

    def _show(self, found: list[Patient], top: bool) -> None:
        many = f"The first {_MOST}; type to narrow them"
        self.subtitle.setText(many if len(found) == _MOST else f"{len(found)} found")
        self.list.show_items(found, top=top)
        advice = "Try part of a name, a record number, or a birth date such as 1964-03-15."
        self.show_empty(None if found else empty_state("search", "Nobody matches", advice))
        self._show_current()

    def _show_current(self) -> None:
        self.view.show_patient(self.list.current.id if self.list.current else None)


def _look(patient: Patient) -> Look:
    details = [f"Born {patient.when}", patient.mrn and f"MRN {patient.mrn}"]
    return Look(patient.id, patient.name, "  ·  ".join(filter(None, details)))
