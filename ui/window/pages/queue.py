"""Today, the backlog and the routine list."""

from PySide6.QtWidgets import QWidget

from app import queue
from app.queue import Row, Status
from engine.dates import count, spell
from engine.ranking import Worklist
from ui.window.card.view import CardView
from ui.window.kit.icons import TIERS
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import Button, empty_state, label, panel, row
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.session import Session

_ABOUT = {
    Worklist.BACKLOG: "Older findings, and any that did not fit on Today",
    Worklist.ROUTINE: "For the next visit, or for outreach",
}


class QueuePage(ListPage):
    _worklist: Worklist

    def __init__(self, session: Session) -> None:
        super().__init__(session, str(self._worklist).capitalize())
        # A patient to go back to once the list holds them again, as after an undo.
        self.return_to: str | None = None
        self.list = RowList(f"{self.title}'s patients", _look, lines=2)
        self.view = CardView(session, self)
        self._footnote = label(kind=Type.SMALL, tone="urgent")
        self._footer = panel(row(self._footnote, margins=(20, 8, 20, 10)))
        self._footer.hide()
        self.lay_out(self.list, self.view, below=self._footer)
        self.list.chosen.connect(self._show_current)

    def reload(self) -> None:
        workspace = self.session.workspace
        self.session.bridge.query(
            self,
            lambda: (queue.rows(workspace, self._worklist), queue.status(workspace)),
            self._show,
        )

    def _show(self, loaded: tuple[list[Row], Status]) -> None:
        rows, status = loaded
        funnel = status.funnel
        scored = f"{spell(funnel.as_of)}  ·  {len(rows):,} of {count(funnel.patients, 'patient')}"
        self.subtitle.setText(_ABOUT.get(self._worklist, scored))
        old = count(status.unrepeated, "patient")
        self._footnote.setText(f"In the backlog: {old} with an old abnormal value never repeated")
        self._footer.setVisible(self._worklist is Worklist.TODAY and status.unrepeated > 0)
        self.list.show_items(rows, self.return_to)
        self.return_to = None
        self.show_empty(None if rows else self._nothing_here(status))
        self._show_current()

    def _show_current(self) -> None:
        self.view.show_patient(self.list.current.patient.id if self.list.current else None)

    def _nothing_here(self, status: Status) -> QWidget:
        funnel = status.funnel
        bring_in = Button("Import…", self.session.import_asked.emit, look="primary")
        if not funnel.patients:
            advice = "Import a FHIR export from your EHR, or drop it on this window."
            return empty_state("folder-open", "No patients yet", advice, bring_in)
        if status.stale or status.problems or status.unmatched:
            advice = (
                "The data is old or incomplete, so this is no assurance. Import a fresh export."
            )
            return empty_state("circle-question-mark", "Nothing found here", advice, bring_in)
        advice = f"{count(funnel.patients, 'patient')} checked as of {spell(funnel.as_of)}."
        if funnel.incomplete:
            advice += f" For {funnel.incomplete:,}, some checks lacked the data to answer."
        title = (
            "Nobody needs you today" if self._worklist is Worklist.TODAY else "This list is empty"
        )
        return empty_state("circle-check", title, advice)


class TodayPage(QueuePage):
    _worklist = Worklist.TODAY


class BacklogPage(QueuePage):
    _worklist = Worklist.BACKLOG


class RoutinePage(QueuePage):
    _worklist = Worklist.ROUTINE


def _look(row: Row) -> Look:
    card = row.card
    more = f"  +{card.findings - 1}" if card.findings > 1 else ""
    return Look(row.patient.id, row.patient.name, card.headline + more, TIERS[card.tier])
