"""A search box that drives the list beneath it."""

from collections.abc import Callable
from typing import Protocol

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit

from ui.window.kit import icons


class Results(Protocol):
    def step(self, by: int) -> None: ...
    def setFocus(self) -> None: ...


class SearchBox(QLineEdit):
    """The arrow keys move in the list. Enter does `choose`, or else hands the list the keyboard."""

    def __init__(
        self,
        hint: str,
        results: Results,
        search: Callable[[], object],
        choose: Callable[[], object] | None = None,
    ) -> None:
        super().__init__(placeholderText=hint)
        self._results, self._choose = results, choose or results.setFocus
        self.setAccessibleName(hint)
        self.setTextMargins(22, 0, 0, 0)
        self.textChanged.connect(lambda: search())

    def matches(self, *texts: str) -> bool:
        haystack = " ".join(texts).casefold()
        return all(word in haystack for word in self.text().casefold().split())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Up):
            self._results.step(1 if event.key() == Qt.Key.Key_Down else -1)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        elif event.key() == Qt.Key.Key_Escape:
            self._results.setFocus()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            icons.draw(painter, "search", "muted", QRectF(10, self.height() / 2 - 7, 14, 14))
