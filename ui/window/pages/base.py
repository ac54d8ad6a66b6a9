"""The shape of a page: a titled list, and beside it whatever is selected."""

from typing import Any

from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from ui.window.frame import layout
from ui.window.kit.controls import bind
from ui.window.kit.lists import RowList
from ui.window.kit.parts import Item, Scroller, column, label, panel, row
from ui.window.kit.theme import Type
from ui.window.session import Session

_LIST_WIDTH, _NARROWEST, _DETAIL_NEEDS = 336, 250, 640


class Page(QWidget):
    """It reloads when it is shown, and after every change for as long as it is."""

    def __init__(self, session: Session, title: str) -> None:
        super().__init__()
        self.session, self.title = session, title
        self.setAccessibleName(title)
        session.bridge.changed.connect(self._reload_if_shown)

    def reload(self) -> None:
        raise NotImplementedError

    def _reload_if_shown(self) -> None:
        if self.isVisible():
            self.reload()

    def showEvent(self, event: QShowEvent) -> None:
        self.reload()


class _Halves(QSplitter):
    """The list is as wide as a person last dragged it, unless the detail would then not fit."""

    def __init__(self, left: QWidget, right: QWidget) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        for half in (left, right):
            half.setMinimumWidth(_NARROWEST)
            self.addWidget(half)
        self.splitterMoved.connect(lambda width, _: layout.keep("list", width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        wanted = layout.recall("list") or _LIST_WIDTH
        width = max(_NARROWEST, min(wanted, self.width() - _DETAIL_NEEDS))
        self.setSizes([width, self.width() - width - 1])


class ListPage(Page):
    def __init__(self, session: Session, title: str) -> None:
        super().__init__(session, title)
        self.subtitle = label(kind=Type.SMALL, tone="muted")
        self._empty, self._right = Scroller(), QStackedWidget()

    def lay_out(
        self, rows: RowList[Any], detail: QWidget, above: Item = None, below: Item = None
    ) -> None:
        title = label(self.title, Type.TITLE)
        heading = column(title, self.subtitle, above and 6, above, gap=3, margins=(20, 14, 20, 8))
        listed = column(heading, rows, below, gap=0)
        listed.setStretch(1, 1)
        left = panel(listed)
        self._right.addWidget(detail)
        self._right.addWidget(self._empty)
        self.setLayout(row(_Halves(left, self._right)))
        self.setFocusProxy(rows)
        bind(self, "J", lambda: rows.step(1), "Next in the list", repeat=True)
        bind(self, "K", lambda: rows.step(-1), "Previous in the list", repeat=True)

    def show_empty(self, state: QWidget | None) -> None:
        """Shows `state` in place of the detail, or with None, the detail again."""
        if state:
            self._empty.show_content(state)
        self._right.setCurrentIndex(1 if state else 0)
