"""The one list that every screen uses: any values, drawn as rows of a title and a line or two."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetrics, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from ui.window.kit import icons, theme
from ui.window.kit.icons import Badge
from ui.window.kit.theme import Type

Index = QModelIndex | QPersistentModelIndex

_LINE = 17
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Look(NamedTuple):
    key: Hashable
    title: str
    text: str = ""
    badge: Badge | None = None


class _Model(QStringListModel):
    """It holds a blank for each item, so that Qt can count the rows without asking Python."""

    def __init__(self, look: Callable[[Any], Look]) -> None:
        super().__init__()
        self.items: Sequence[Any] = ()
        self.look = look

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.AccessibleTextRole:
            return None
        look = self.look(self.items[index.row()])
        return ". ".join(filter(None, [look.badge and look.badge.word, look.title, look.text]))


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Model, lines: int) -> None:
        super().__init__(model)
        self._model, self._lines = model, lines

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 21 + _LINE * (1 + self._lines))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        look = self._model.look(self._model.items[index.row()])
        box = option.rect.adjusted(8, 1, -8, -1)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("selected" if selected else "sunken"))
            painter.drawRoundedRect(box, 8, 8)
        line = QRect(box.left() + 12, box.top() + 8, box.width() - 24, _LINE)
        badge_width = _draw_badge(painter, look.badge, line) if look.badge else 0
        draw_text(painter, look.title, Type.STRONG, "text", line.adjusted(0, 0, -badge_width, 0))
        for number, text in enumerate(_wrapped(look.text, line.width(), self._lines), 1):
            draw_text(painter, text, Type.SMALL, "muted", line.translated(0, 2 + number * _LINE))
        painter.restore()


def _draw_badge(painter: QPainter, badge: Badge, line: QRect) -> int:
    width = QFontMetrics(theme.font(Type.CAPTION)).horizontalAdvance(badge.word) + 2
    left = line.right() - width
    icons.draw(painter, badge.icon, badge.tone, QRectF(left - 17, line.top() + 2, 13, 13))
    draw_text(painter, badge.word, Type.CAPTION, badge.tone, QRect(left, line.top(), width, _LINE))
    return width + 26


def draw_text(painter: QPainter, text: str, kind: Type, tone: str, line: QRect) -> None:
    painter.setFont(theme.font(kind))
    painter.setPen(theme.color(tone))
    fitted = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width())
    painter.drawText(line, _LEFT, fitted)


@lru_cache(256)
def _wrapped(text: str, width: int, lines: int) -> list[str]:
    """At most `lines` lines. The last holds all that remains, to be elided when it is drawn."""
    words, fits = text[:400].split(), QFontMetrics(theme.font(Type.SMALL)).horizontalAdvance
    wrapped: list[str] = []
    while words and len(wrapped) < lines - 1:
        count = next(
            (n for n in range(1, len(words)) if fits(" ".join(words[: n + 1])) > width), None
        )
        wrapped.append(" ".join(words[:count]))
        words = words[count:] if count else []
    return [*wrapped, " ".join(words)][:lines]


class RowList[T](QListView):
    """Says `chosen` whenever the selected value is another, or has changed."""

    chosen = Signal()

    def __init__(self, name: str, look: Callable[[T], Look], lines: int = 1) -> None:
        super().__init__(uniformItemSizes=True)
        self.setMouseTracking(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._model = _Model(look)
        self._model.setParent(self)
        self._resetting = False
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self._model, lines))
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().currentChanged.connect(self._announce)

    def _announce(self) -> None:
        if not self._resetting:
            self.chosen.emit()

    @property
    def items(self) -> Sequence[T]:
        return self._model.items

    @property
    def current(self) -> T | None:
        position = self.currentIndex().row()
        return self.items[position] if position >= 0 else None

    @property
    def following(self) -> T | None:
        position = self.currentIndex().row() + 1
        return self.items[position] if position < len(self.items) else None

    def show_items(self, items: Sequence[T], select: Hashable = None, *, top: bool = False) -> None:
        """Keeps the selection on the same value if it is still there, or else in the same place."""
        before, scrolled = self.current, self.verticalScrollBar().value()
        position = 0 if top else max(0, self.currentIndex().row())
        if select is None and before is not None and not top:
            select = self._model.look(before).key
        if select is not None:
            keys = (self._model.look(item).key for item in items)
            position = next((n for n, key in enumerate(keys) if key == select), position)
        self._resetting = True
        self._model.items = items
        self._model.setStringList([""] * len(items))
        self.doItemsLayout()
        self.verticalScrollBar().setValue(0 if top else scrolled)
        self.select(position)
        self._resetting = False
        if self.current != before:
            self.chosen.emit()

    def select(self, position: int) -> None:
        if self.items:
            self.setCurrentIndex(self._model.index(max(0, min(position, len(self.items) - 1))))

    def step(self, by: int) -> None:
        self.select(self.currentIndex().row() + by)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""
