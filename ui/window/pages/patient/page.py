"""A patient's card, with their chart, timeline and trends beside it."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.care import overview
from app.care.overview import Overview
from ui.window.card.view import CardView
from ui.window.kit.controls import Button, bind
from ui.window.kit.parts import Scroller, column
from ui.window.pages.base import Page
from ui.window.pages.patient.chart import chart, trends
from ui.window.pages.patient.timeline import Timeline
from ui.window.session import Session


class PatientPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Patient")
        self._patient: str | None = None
        self.overview: Overview | None = None
        self._chart, self._trends = Scroller(), Scroller()
        self.timeline = Timeline(lambda source: self.view.open_source(source))
        tabs = {"Chart": self._chart, "Timeline": self.timeline, "Trends": self._trends}
        back = Button("Back", session.back_asked.emit, "Esc", "link")
        self.view: CardView = CardView(session, self, tabs, back)
        # The tabs that show this overview. Each is built when it is first looked at.
        self._built: set[QWidget] = set()
        self.view.tabs.currentChanged.connect(lambda: self._build())
        self.setLayout(column(self.view))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        bind(self, "Escape", session.back_asked.emit, "Go back")
        for position, name in enumerate(["Summary", *tabs, "Checks"]):
            show = partial(self.view.tabs.setCurrentIndex, position)
            bind(self, str(position + 1), show, f"Show the {name.lower()}")
        bind(self, "J", partial(self.view.move_by, 1), "Down", repeat=True)
        bind(self, "K", partial(self.view.move_by, -1), "Up", repeat=True)

    def open(self, patient: str) -> None:
        if patient != self._patient:
            # Nothing of the last patient may show under the next one's name.
            self._patient, self.overview = patient, None
            self.view.show_patient(None)
            self.view.tabs.setCurrentIndex(0)
            self.timeline.reset()
            for each in (self._chart, self._trends):
                each.show_content(QWidget())
            self.reload()

    def showEvent(self, event: QShowEvent) -> None:
        # After `open` has named the next patient, or the last one would be audited as viewed.
        QTimer.singleShot(0, self, self.reload)

    def reload(self) -> None:
        if self._patient is not None:
            self.view.show_patient(self._patient)
            read = partial(overview.of_patient, self.session.workspace, self._patient)
            self.session.bridge.query(self, read, self._keep)

    def _keep(self, found: Overview) -> None:
        if found != self.overview:
            self.overview = found
            self._built.clear()
            self._build()

    def _build(self) -> None:
        found, shown = self.overview, self.view.current_tab
        if found and shown not in self._built:
            self._built.add(shown)
            if shown is self._chart:
                self._chart.show_content(chart(found, self.view.open_source), in_place=True)
            elif shown is self._trends:
                self._trends.show_content(trends(found, self.view.open_source), in_place=True)
            elif shown is self.timeline:
                self.timeline.show_events(found.timeline, found.lacking)
