"""A row of buttons that moves those it has no room for into a menu."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QMenu, QWidget

from ui.window.kit.controls import Button
from ui.window.kit.parts import STRETCH, row

_GAP, _LEFT, _RIGHT = 6, 28, 18


class ButtonBar(QWidget):
    def __init__(self, buttons: Sequence[Button]) -> None:
        super().__init__()
        self._buttons = buttons
        self._offered: Sequence[Button] = buttons
        self.menu = QMenu(self)
        self._more = Button("More…", self._open_menu, look="link")
        self._row = row(*buttons, STRETCH, self._more, gap=_GAP, margins=(_LEFT, 10, _RIGHT, 10))
        self.setLayout(self._row)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def offer(self, buttons: Sequence[Button]) -> None:
        """Some of the buttons, the most needed first."""
        if buttons != self._offered:
            self._offered = buttons
            for place, button in enumerate(buttons):
                self._row.insertWidget(place, button)
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        room, shown = self.width() - _LEFT - _RIGHT - self._more.sizeHint().width(), []
        for button in self._offered:
            if (room := room - button.sizeHint().width() - _GAP) >= 0:
                shown.append(button)
        for button in self._buttons:
            button.setVisible(button in shown)
        self._more.setVisible(len(shown) < len(self._offered))

    def _open_menu(self) -> None:
        self.menu.clear()
        for button in (each for each in self._offered if each.isHidden()):
            self.menu.addAction(f"{button.text()}\t{button.key}", button.click)
        size = self.menu.sizeHint()
        corner = QPoint(self._more.width() - size.width(), -size.height() - 4)
        self.menu.popup(self._more.mapToGlobal(corner))
