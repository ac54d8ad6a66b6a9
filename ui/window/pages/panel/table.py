"""The panel's rows as a table. Only the cells in view are ever worked out."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from html import escape

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from engine.views.panel import Order
from engine.views.summaries import Summary
from ui.window.kit import icons, theme
from ui.window.kit.lists import Index
from ui.window.kit.theme import Type
from ui.window.pages.panel.columns import COLUMNS, Cell

_ROOT = QModelIndex()
_Role, _Align = Qt.ItemDataRole, Qt.AlignmentFlag
_ALIGNED = [
    (_Align.AlignRight if each.is_number else _Align.AlignLeft) | _Align.AlignVCenter
    for each in COLUMNS
]
_FLAGS = [int(each | Qt.TextFlag.TextSingleLine) for each in _ALIGNED]


class _Model(QAbstractTableModel):
    rows: Sequence[Summary] = ()
    today = date.min
    sorted_by = (Order.PRIORITY, False)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(COLUMNS)

    def cell(self, index: Index) -> Cell:
        return COLUMNS[index.column()].cell(self.rows[index.row()], self.today)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> str | None:
        if role == _Role.ToolTipRole and (tip := self.cell(index).tip):
            return f"<p>{escape(tip)}</p>"  # Qt would take a record's words for markup.
        return self.cell(index).text if role == _Role.AccessibleTextRole else None

    def headerData(
        self, section: int, way: Qt.Orientation, role: int = _Role.DisplayRole
    ) -> object:
        if way is Qt.Orientation.Vertical:
            return None
        column, (order, reverse) = COLUMNS[section], self.sorted_by
        if role == _Role.DisplayRole:
            return column.title + (" ↑" if reverse else " ↓") * (column.order is order)
        return _ALIGNED[section] if role == _Role.TextAlignmentRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Model) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, position = self._model.cell(index), index.column()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, theme.color("selected"))
        elif index.row() % 2:
            painter.fillRect(option.rect, theme.color("sunken"))
        if not cell.text:
            return
        box = option.rect.adjusted(8, 0, -8, 0)
        if cell.icon:
            icons.draw(painter, cell.icon, cell.tone, QRectF(box.left(), box.top() + 8, 13, 13))
            box.setLeft(box.left() + 19)
        kind = Type.SMALL if position else Type.STRONG
        painter.setFont(theme.font(kind, figures=COLUMNS[position].is_number))
        painter.setPen(theme.color(cell.tone))
        painter.drawText(box, _FLAGS[position], _fitted(cell.text, kind, box.width()))


@lru_cache(2048)
def _fitted(text: str, kind: Type, width: int) -> str:
    return QFontMetrics(theme.font(kind)).elidedText(text, Qt.TextElideMode.ElideRight, width)


class PanelTable(QTableView):
    opened = Signal()
    sort_asked = Signal(object)

    def __init__(self) -> None:
        super().__init__(showGrid=False)
        self._model = _Model(self)
        self.setAccessibleName("Patients")
        self.setTabKeyNavigation(False)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model))
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(30)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.sectionClicked.connect(lambda at: self.sort_asked.emit(COLUMNS[at].order))
        for position, column in enumerate(COLUMNS):
            if column.width:
                header.resizeSection(position, column.width)
            else:
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
        self.doubleClicked.connect(lambda: self.opened.emit())

    @property
    def rows(self) -> Sequence[Summary]:
        return self._model.rows

    @property
    def current(self) -> Summary | None:
        position = self.currentIndex().row()
        return self.rows[position] if position >= 0 else None

    def show_rows(
        self, rows: Sequence[Summary], today: date, sorted_by: tuple[Order, bool], *, top: bool
    ) -> None:
        """Unless sent to the `top`, the selection stays with its patient."""
        kept, scrolled = self.current, self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.rows, self._model.today, self._model.sorted_by = rows, today, sorted_by
        self._model.endResetModel()
        self._fit_columns()
        places = (n for n, row in enumerate(rows) if kept and row.id == kept.id)
        self.selectRow(0 if top else next(places, 0))
        self.verticalScrollBar().setValue(0 if top else scrolled)

    def step(self, by: int) -> None:
        self.selectRow(max(0, min(self.currentIndex().row() + by, len(self.rows) - 1)))

    def _fit_columns(self) -> None:
        """The column that the rows are sorted by is shown even if there is little room."""
        for position, column in enumerate(COLUMNS):
            is_sorted = column.order is self._model.sorted_by[0]
            self.setColumnHidden(position, self.width() < column.needs and not is_sorted)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""
