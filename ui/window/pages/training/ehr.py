"""The other side: what the simulated EHR holds, whether or not Praxis has read it yet."""

from functools import partial
from itertools import groupby
from textwrap import shorten

from PySide6.QtWidgets import QLayout

from app.training import course, records
from app.training.course import Course
from app.training.records import Folder, Line
from engine.dates import spell
from engine.text import count
from ui.window.kit.controls import Button, Fold, bind
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import STRETCH, Scroller, column, label, panel, row, section
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.session import Session

_DAYS_SHOWN, _LONGEST_LINE = 5, 300


class SimulatedEhrPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Simulated EHR")
        self._workspace, self._is_down = session.workspace, False
        self._wanted: str | None = None
        self._drawn: tuple[str, list[Line]] = ("", [])
        self.list, self._detail = RowList("Charts", _look, lines=0), Scroller()
        self._outage = Button("Take it down", self._switch, "D")
        self.lay_out(self.list, self._detail, above=row(self._outage, STRETCH))
        self.list.chosen.connect(self._load_chart)
        bind(self, "D", self._switch, "Take the simulated EHR down, or bring it back")
        for keys, direction in (("PgDown", 1), ("PgUp", -1)):
            bind(self, keys, partial(self._detail.turn_page, direction), repeat=True)

    def open(self, patient: str) -> None:
        self._wanted = patient

    def reload(self) -> None:
        def read() -> tuple[list[Folder], Course]:
            return records.folders(self._workspace), course.standing(self._workspace)

        self.session.bridge.query(self, read, lambda found: self._show(*found))

    def _show(self, folders: list[Folder], now: Course) -> None:
        self._is_down = now.is_ehr_down
        self._outage.rename("Bring it back" if now.is_ehr_down else "Take it down", "D")
        sent = count(sum(each.from_praxis for each in folders), "item")
        self.subtitle.setText(f"{count(len(folders), 'chart')}  ·  {sent} from Praxis")
        self.list.show_items(folders, self._wanted)
        self._wanted = None
        self._load_chart()

    def _switch(self) -> None:
        self.session.bridge.mutate(partial(course.set_outage, self._workspace, not self._is_down))

    def _load_chart(self) -> None:
        if folder := self.list.current:
            read = partial(records.chart, self._workspace, folder.patient)
            self.session.bridge.query(self._detail, read, partial(self._draw, folder.name))

    def _draw(self, name: str, lines: list[Line]) -> None:
        drawn, self._drawn = self._drawn, (name, lines)
        if drawn == self._drawn:
            return
        days = [list(each) for _, each in groupby(lines, lambda line: line.day)]
        older = Fold("Earlier", lambda: column(*map(_day, days[_DAYS_SHOWN:]), gap=14))
        content = column(
            label(name, Type.TITLE),
            *map(_day, days[:_DAYS_SHOWN]),
            older if days[_DAYS_SHOWN:] else None,
            STRETCH,
            gap=14,
            margins=(28, 16, 28, 16),
        )
        self._detail.show_content(panel(content), in_place=drawn[0] == name)


def _day(lines: list[Line]) -> QLayout | None:
    return section(spell(lines[0].day), *map(_line, lines), gap=4)


def _line(line: Line) -> QLayout:
    kind = label(line.kind, tone="muted", wrap=False)
    kind.setFixedWidth(96)
    words = label(shorten(line.words, _LONGEST_LINE, placeholder="…"))
    origin = label("From Praxis", Type.CAPTION, "accent", wrap=False) if line.from_praxis else None
    status = label(line.status, Type.SMALL, "muted", wrap=False)
    status.setFixedWidth(80)
    return row(kind, words, origin, status, gap=12, top=True)


def _look(folder: Folder) -> Look:
    sent = Badge(f"{folder.from_praxis} from Praxis", "send", "accent")
    return Look(folder.patient, folder.name, badge=sent if folder.from_praxis else None)
