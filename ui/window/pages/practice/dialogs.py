"""Looking closer at one rate, and at the patients behind a figure."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QLayout, QWidget

from app.practice import overview
from engine.facts import Patient
from engine.findings.verdicts import Status
from engine.practice.figures import Rate, Tally, percent
from engine.practice.measures import MEASURES, Mark
from engine.text import count
from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import STATUSES
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import column, label, row, section
from ui.window.kit.theme import Type
from ui.window.pages.practice.charts import Trend, shares
from ui.window.session import Session
from ui.wording import practice as wording


class RateDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, rate: Rate) -> None:
        measure = MEASURES[rate.measure]
        super().__init__(parent, rate.title, measure.definition, width=760)
        said = ". ".join(filter(None, [str(rate.now), wording.change(rate)]))
        bounds = label(wording.bounds(rate.now), tone="muted") if rate.now.unknown else None
        figure = label(percent(rate.now.share), Type.DISPLAY, wrap=False)
        groups = (
            section(f"By {by.lower()}", *(_group(*each) for each in tallies.items()), gap=3)
            for by, tallies in rate.groups.items()
        )
        trend = Trend(rate, axes=True) if rate.trend else None
        headline = row(figure, column(label(said), bounds, gap=2), gap=16)
        content = column(headline, trend, *groups, gap=12, margins=(0, 0, 10, 0))

        def list_patients() -> None:
            self.accept()
            open_patients(parent, session, rate.measure, rate.title)

        def start_outreach() -> None:
            self.accept()
            session.go("Outreach", measure.gap)

        patients = Button("List the patients", list_patients, "L")
        patients.setEnabled(rate.now.met < rate.now.total)
        outreach = Button("Start outreach", start_outreach) if measure.gap else None
        self.lay_out(self.scrolling(content), "", None, patients, outreach)
        self.setFocus()
        bind(self, "L", patients.click)


def _group(name: str, tally: Tally) -> QLayout:
    title, share = label(name), label(percent(tally.share), Type.STRONG)
    counts = label(str(tally), Type.SMALL, "muted")
    for each, width in ((title, 190), (share, 46), (counts, 170)):
        each.setFixedWidth(width)
    line = row(title, share, counts, gap=10)
    line.insertWidget(1, shares(tally), 1)
    return line


def open_patients(parent: QWidget, session: Session, subject: str, title: str) -> None:
    read = partial(overview.behind, session.workspace, subject)
    session.bridge.query(
        "behind", read, lambda found: PatientsDialog(parent, session, title, found).open()
    )


class PatientsDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, title: str, found: Sequence[tuple[Patient, Mark]]
    ) -> None:
        super().__init__(parent, title, f"{count(len(found), 'patient')} to look at")
        self._session = session
        self.list = RowList("Patients", _look)
        self.list.setFixedHeight(min(420, 55 * len(found) + 8))
        self.list.show_items(found)
        self.list.doubleClicked.connect(self._open)
        self.lay_out(self.list, "Open the chart", self._open)
        self.list.setFocus()

    def _open(self) -> None:
        if self.list.current:
            self.accept()
            self._session.open_patient(self.list.current[0].id)


def _look(found: tuple[Patient, Mark]) -> Look:
    patient, mark = found
    said = "  ·  ".join(filter(None, [f"Born {patient.when}", patient.clinician]))
    unknown = STATUSES[Status.UNKNOWN] if mark is Mark.UNKNOWN else None
    return Look(patient.id, patient.name, said, unknown)
