"""The shape of a page: a titled list, and beside it whatever is selected."""

from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from ui.window.kit.lists import RowList
from ui.window.kit.parts import Item, Scroller, bind, column, divider, label, panel, row
from ui.window.kit.theme import Type
from ui.window.session import Session


class ListPage(QWidget):
    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self.session, self.title = session, title
        self.subtitle = label(kind=Type.SMALL, tone="muted")
        self._empty, self._right = Scroller(), QStackedWidget()
        self.setAccessibleName(title)
        session.bridge.changed.connect(self._reload_if_shown)

    def lay_out(
        self, rows: RowList[Any], detail: QWidget, above: Item = None, below: Item = None
    ) -> None:
        title = label(self.title, Type.TITLE)
        heading = column(title, self.subtitle, above and 6, above, gap=3, margins=(20, 14, 20, 8))
        left = panel(column(heading, rows, below, gap=0))
        left.setFixedWidth(336)
        self._right.addWidget(detail)
        self._right.addWidget(self._empty)
        self.setLayout(row(left, divider(upright=True), self._right, gap=0))
        self.setFocusProxy(rows)
        bind(self, "J", lambda: rows.step(1), "Next in the list", repeat=True)
        bind(self, "K", lambda: rows.step(-1), "Previous in the list", repeat=True)

    def show_empty(self, state: QWidget | None) -> None:
        """Shows `state` in place of the detail, or with None, the detail again."""
        if state:
            self._empty.show_content(state)
        self._right.setCurrentIndex(1 if state else 0)

    def reload(self) -> None:
        raise NotImplementedError

    def _reload_if_shown(self) -> None:
        if self.isVisible():
            self.reload()

    def showEvent(self, event: QShowEvent) -> None:
        self.reload()
