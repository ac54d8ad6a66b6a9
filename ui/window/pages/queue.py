"""The lists of cards: Today, those with someone else, the backlog and the routine list."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.cards import queue
from app.cards.queue import Row, Status
from app.cards.reviewing import Funnel
from app.runtime import rounds
from engine.cards.handoffs import Tray
from engine.dates import spell
from engine.text import count
from ui.window.card.view import CardView
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import TIERS
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import STRETCH, column, divider, empty_state, label, panel, row
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.pages.loops.emergencies import Emergencies
from ui.window.session import Session

_ABOUT = {
    Tray.WAITING: "With a colleague, until they reply or it is due",
    Tray.BACKLOG: "Older findings, and any that did not fit on Today",
    Tray.ROUTINE: "For the next visit, or for outreach",
}
_STAGES = {
    "scored": "Every rule was run on each of them",
    "strong candidates": "They rank high enough for the specialists to read",
    "freshly reasoned": "The specialists have read their card as it now stands",
}


class QueuePage(ListPage):
    _tray: Tray

    def __init__(self, session: Session) -> None:
        super().__init__(session, self._tray.capitalize())
        # A patient to go back to once the list holds them again, as after an undo.
        self.return_to: str | None = None
        self.list = RowList(f"{self.title}'s patients", _look, lines=2)
        self.view = CardView(session, self, link=Button("Open chart", self._open, "O", "link"))
        self._footnote, self.funnel = label(kind=Type.SMALL, tone="urgent"), _Funnel()
        notes = column(self._footnote, self.funnel, margins=(20, 10, 20, 10))
        self._footer = panel(column(divider(), notes, gap=0))
        self._footer.hide()
        self._emergencies = Emergencies(session)
        self.lay_out(self.list, self.view, self._emergencies, self._footer)
        self.list.chosen.connect(self._show_current)
        session.status_changed.connect(self._show_status)
        bind(self, "!", self._emergencies.open_first, "Open the first emergency")
        bind(self, "O", self._open, "Open the patient's chart")

    def showEvent(self, event: QShowEvent) -> None:
        self.session.reload()
        super().showEvent(event)

    def reload(self) -> None:
        workspace = self.session.workspace

        def read() -> tuple[list[Row], Funnel, Status | None]:
            with workspace.reading():
                rows = queue.tray(workspace, self._tray)
                # An empty list is explained by the status of that same moment.
                return rows, rounds.funnel(workspace), None if rows else queue.status(workspace)

        self.session.bridge.query(self, read, lambda loaded: self._show(*loaded))

    def _show(self, rows: list[Row], funnel: Funnel, status: Status | None) -> None:
        listed = f"{spell(funnel.as_of)}  ·  {count(len(rows), 'patient')}"
        self.subtitle.setText(_ABOUT.get(self._tray, listed))
        self.funnel.show_counts(funnel)
        self._footer.setVisible(self._tray is Tray.TODAY and funnel.patients > 0)
        with QSignalBlocker(self.list):
            self.list.show_items(rows, self.return_to)
        self.return_to = None
        self.show_empty(self._nothing_here(status) if status else None)
        self._show_current()

    def _show_status(self) -> None:
        if status := self.session.status:
            old = f"{count(status.unrepeated, 'patient')} with an old abnormal value never repeated"
            self._footnote.setText(f"In the backlog: {old}")
            self._footnote.setVisible(status.unrepeated > 0)
            self._emergencies.show_rows(status.emergencies)

    def _open(self) -> None:
        if self.list.current:
            self.session.open_patient(self.list.current.patient.id)

    def _show_current(self) -> None:
        rows = self.list.current, self.list.following
        self.view.show_patient(*(each.patient.id if each else None for each in rows))

    def _nothing_here(self, status: Status) -> QWidget:
        funnel = status.funnel
        bring_in = Button("Import…", self.session.import_asked.emit, look="primary")
        if not funnel.patients:
            advice = "Import an export from your EHR, or drop it on this window."
            return empty_state("folder-open", "No patients yet", advice, bring_in)
        if self._tray is Tray.TODAY and status.emergencies:
            advice = "Press ! to open it, with the practice's emergency wording."
            return empty_state("siren", "A patient has reported an emergency", advice)
        if self._tray is Tray.WAITING:
            advice = "A card that you delegate (G) or ask about (I) waits here until it returns."
            return empty_state("hourglass", "Nothing is with anyone else", advice)
        if status.stale or status.problems or status.unmatched:
            advice = (
                "The data is old or incomplete, so this is no assurance. Import a fresh export."
            )
            return empty_state("circle-question-mark", "Nothing found here", advice, bring_in)
        advice = f"{count(funnel.patients, 'patient')} checked as of {spell(funnel.as_of)}."
        if funnel.incomplete:
            advice += f" For {funnel.incomplete:,}, some checks lacked the data to answer."
        if waiting := status.trays[Tray.WAITING]:
            advice += f" Waiting holds {count(waiting, 'card')}."
        title = "Nobody needs you today" if self._tray is Tray.TODAY else "This list is empty"
        return empty_state("circle-check", title, advice)


class TodayPage(QueuePage):
    _tray = Tray.TODAY


class WaitingPage(QueuePage):
    _tray = Tray.WAITING


class BacklogPage(QueuePage):
    _tray = Tray.BACKLOG


class RoutinePage(QueuePage):
    _tray = Tray.ROUTINE


def _look(row: Row) -> Look:
    card = row.card
    more = f"  +{card.findings - 1}" if card.findings > 1 else ""
    text = "  ·  ".join(filter(None, [row.placing.note, card.headline + more]))
    key = card.id if row.is_call else row.patient.id
    return Look(key, row.patient.name, text, TIERS[card.tier])


class _Funnel(QWidget):
    """How the whole panel came down to these few."""

    def __init__(self) -> None:
        super().__init__()
        self._numbers = [label(kind=Type.STRONG, wrap=False) for _ in _STAGES]
        stages = row(gap=18)
        for number, (name, meaning) in zip(self._numbers, _STAGES.items(), strict=True):
            stage = panel(column(number, label(name, Type.SMALL, "muted"), STRETCH, gap=0))
            stage.setToolTip(meaning)
            stages.addWidget(stage, len(name))
        self.setLayout(stages)

    def show_counts(self, funnel: Funnel) -> None:
        counts = funnel.patients, funnel.strong, funnel.reasoned
        for shown, number in zip(self._numbers, counts, strict=True):
            shown.setText(f"{number:,}")
