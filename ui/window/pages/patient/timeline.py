"""The Timeline tab: a line for each thing that happened, under its day."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, QRectF, QSize
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from engine.views.timeline import Event, Topic
from ui.window.card.citations import OpenSource
from ui.window.kit import icons, theme
from ui.window.kit.controls import Choice, bind
from ui.window.kit.lists import Index, Look, RowList, draw_text
from ui.window.kit.parts import column, label, row
from ui.window.kit.search import SearchBox
from ui.window.kit.theme import Type

_ICONS = {
    Topic.VISITS: "stethoscope",
    Topic.RESULTS: "test-tube-diagonal",
    Topic.DRUGS: "pill",
    Topic.PROBLEMS: "clipboard-list",
    Topic.CARE: "syringe",
    Topic.WRITINGS: "file-text",
    Topic.DECISIONS: "user-check",
}


class Timeline(QWidget):
    def __init__(self, open_source: OpenSource) -> None:
        super().__init__()
        self._open_source = open_source
        self._events: Sequence[Event] = ()
        self.list = RowList("Timeline", _look)
        self.list.setItemDelegate(_Painter(self.list))
        self.list.setVerticalScrollMode(RowList.ScrollMode.ScrollPerItem)
        self.list.verticalScrollBar().valueChanged.connect(lambda: self.list.viewport().update())
        self.search = SearchBox("Filter the timeline", self.list, self._filter)
        self.topic = Choice("Kind", {"": "Everything"} | {t: t.capitalize() for t in Topic})
        self.topic.setFixedWidth(220)
        self.topic.currentIndexChanged.connect(lambda: self._filter())
        self._lacking = label(kind=Type.SMALL, tone="urgent")
        above = column(row(self.search, self.topic), self._lacking, margins=(28, 12, 28, 0))
        self.setLayout(column(above, self.list))
        self.setFocusProxy(self.list)
        self.list.doubleClicked.connect(lambda: self._open())
        for key in ("Return", "Enter"):
            bind(self.list, key, self._open)

    def reset(self) -> None:
        self.show_events((), ())
        self.search.clear()
        self.topic.setCurrentIndex(0)

    def show_events(self, events: Sequence[Event], lacking: Sequence[str]) -> None:
        self._events = events
        self._lacking.setText(f"Missing from the record, or partly unread: {', '.join(lacking)}")
        self._lacking.setVisible(bool(lacking))
        self._filter(top=False)

    def _filter(self, top: bool = True) -> None:
        topic = self.topic.currentData()
        of_topic = (each for each in self._events if topic in ("", each.topic))
        matching = [e for e in of_topic if self.search.matches(e.text, e.flag, str(e.when))]
        self.list.show_items(matching, top=top)

    def _open(self) -> None:
        if self.list.current and self.list.current.source:
            self._open_source(self.list.current.source)


def _look(event: Event) -> Look:
    return Look(event, f"{event.text} {event.flag}", str(event.when))


class _Painter(QStyledItemDelegate):
    def __init__(self, events: RowList[Event]) -> None:
        super().__init__(events)
        self._list = events

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 26)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        events, position = self._list.items, index.row()
        event, box = events[position], option.rect.adjusted(28, 0, -28, 0)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, theme.color("selected"))
        # A day that began above the top of the list is named again.
        if box.top() <= 0 or events[position - 1].when.day != event.when.day:
            painter.fillRect(QRect(box.left(), box.top(), box.width(), 1), theme.color("line"))
            day = str(event.when) if event.when else "Undated"
            draw_text(painter, day, Type.STRONG, "text", box.adjusted(8, 0, 0, 0))
        tone = "muted" if event.topic is Topic.RESULTS else "accent"
        icons.draw(
            painter, _ICONS[event.topic], tone, QRectF(box.left() + 112, box.top() + 6, 14, 14)
        )
        words, text = box.adjusted(136, 0, -80, 0), " ".join(event.text.split())
        draw_text(painter, text, Type.BODY, "text", words)
        used = min(words.width(), painter.fontMetrics().horizontalAdvance(text))
        draw_text(painter, event.flag, Type.CAPTION, "urgent", box.adjusted(146 + used, 0, 0, 0))
