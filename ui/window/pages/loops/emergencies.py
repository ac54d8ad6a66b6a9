"""The patients who have reported an emergency, above everything else on Today."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from app.loops.overview import Row
from engine.text import excerpt
from ui.window.kit.controls import Pressable
from ui.window.kit.parts import bullet, column, label
from ui.window.kit.theme import Type
from ui.window.session import Session


class Emergencies(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._rows: Sequence[Row] = []
        self._lines: list[QWidget] = []
        self._layout = column(gap=6)
        self.setLayout(self._layout)
        self.hide()

    def show_rows(self, rows: Sequence[Row]) -> None:
        if rows == self._rows:
            return
        for old in self._lines:
            old.hide()
            old.deleteLater()
        self._rows, self._lines = rows, list(map(self._line, rows))
        for line in self._lines:
            self._layout.addWidget(line)
        self.setVisible(bool(rows))

    def _line(self, row: Row) -> QWidget:
        title = f"Emergency: {row.patient.name}"
        said = label(excerpt(row.standing.says, 110), Type.SMALL)
        words = bullet("siren", "critical", label(title, Type.STRONG, "critical"), said)
        opening = partial(self._session.go, "Loops", row.loop.id)
        return Pressable(title, column(words, margins=(10, 8, 10, 9)), opening, "caution")

    def open_first(self) -> None:
        if self._rows:
            self._session.go("Loops", self._rows[0].loop.id)
