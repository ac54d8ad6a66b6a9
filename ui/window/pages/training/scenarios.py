"""The scenarios: each one's briefing and, once it has been started, its debrief."""

from functools import partial

from PySide6.QtWidgets import QLayout

from app.training import debrief
from app.training.course import Part
from app.training.debrief import Case
from app.training.scenarios import CAVEAT
from engine.views.printouts import Printout
from ui import printing
from ui.window import exports
from ui.window.kit.controls import bind, keyed
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import (
    STRETCH,
    Scroller,
    bullet,
    column,
    divider,
    label,
    panel,
    row,
    section,
)
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.session import Session

_STAGES = {
    "under way": Badge("Under way", "clock", "soon"),
    "settled": Badge("Settled", "circle-check", "good"),
}
_ICONS = ("user", "corner-down-right", "map-pin", "lightbulb")


class ScenariosPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Scenarios")
        self._part = Part.of(session.workspace)
        self.list, self._detail = RowList("Scenarios", _look), Scroller()
        buttons = row(
            keyed(self, "Open the patient", "O", self._open, "primary"),
            keyed(self, "See in the EHR", "E", self._see_in_ehr),
            STRETCH,
            keyed(self, "Print the debrief", "P", self._print),
            keyed(self, "Save as PDF", "Shift+P", self._save),
            margins=(28, 10, 28, 12),
        )
        self.lay_out(self.list, panel(column(self._detail, divider(), buttons, gap=0)))
        self.list.chosen.connect(self._show_current)
        self.list.activated.connect(lambda: self._open())
        for keys, direction in (("PgDown", 1), ("PgUp", -1)):
            bind(self, keys, partial(self._detail.turn_page, direction), repeat=True)

    def reload(self) -> None:
        self.session.bridge.query(self, partial(debrief.cases, self.session.workspace), self._show)

    def _show(self, cases: list[Case]) -> None:
        taught = [each for each in cases if each.scenario]
        self.subtitle.setText(f"{sum(bool(e.did) for e in taught)} of {len(taught)} started")
        self.list.show_items(cases)

    def _show_current(self) -> None:
        if not (case := self.list.current):
            return
        scenario = case.scenario
        heading = column(
            label(scenario.title if scenario else "Not one of the scenarios", Type.TITLE),
            label(case.name, Type.STRONG, "muted"),
            label(scenario.briefing) if scenario else None,
            gap=4,
        )
        tasks = {Part.NURSE: scenario.nurse, Part.PHYSICIAN: scenario.physician} if scenario else {}
        wells = [self._task(part, words) for part, words in tasks.items()]
        waiting = label("The debrief appears here once you have acted.", Type.SMALL, "muted")
        story = _debrief(case) if case.did else [waiting]
        content = column(
            heading, row(*wells, gap=12), *story, STRETCH, gap=16, margins=(28, 16, 28, 16)
        )
        self._detail.show_content(panel(content))

    def _task(self, part: Part, words: str) -> QLayout:
        is_mine = part is self._part
        whose = f"As the {part}{' (you)' * is_mine}"
        title = label(whose, Type.STRONG, "accent" if is_mine else "muted")
        return column(panel(column(title, label(words), STRETCH, gap=4, margins=14), "well"))

    def _open(self) -> None:
        if self.list.current:
            self.session.open_patient(self.list.current.patient)

    def _see_in_ehr(self) -> None:
        if self.list.current:
            self.session.go("Simulated EHR", self.list.current.patient)

    def _sheets(self) -> list[Printout]:
        return [debrief.printout(self.session.workspace)]

    def _print(self) -> None:
        exports.send_to_printer(self, self.session, self._sheets, "the debrief")

    def _save(self) -> None:
        def make() -> bytes:
            return printing.pdf(self._sheets())

        exports.save(self, self.session, "debrief.pdf", make, "the debrief")


def _debrief(case: Case) -> list[QLayout | None]:
    parts = [
        section(title, *(bullet(icon, "muted", label(line)) for line in lines))
        for (title, lines), icon in zip(case.parts.items(), _ICONS, strict=True)
    ]
    return [*parts, column(label(CAVEAT, Type.SMALL, "muted")) if case.scenario else None]


def _look(case: Case) -> Look:
    title = case.scenario.title if case.scenario else "Another patient"
    return Look(case.patient, title, case.name, _STAGES.get(case.stage))
