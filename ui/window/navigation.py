"""The left-hand column: where to go, how much is waiting there, and how fresh the data is."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QWidget

from app.queue import Status
from engine.dates import spell
from ui.window.destinations import Destination, Group
from ui.window.kit import icons, theme
from ui.window.kit.icons import Icon
from ui.window.kit.parts import STRETCH, Item, Scroller, column, label, panel, row
from ui.window.kit.theme import Type


class Entry(QAbstractButton):
    def __init__(
        self, name: str, icon: str, act: Callable[[], object], key: str = "", *, quiet: bool = False
    ) -> None:
        super().__init__(text=name, toolTip=f"{name}  {key}".strip())
        self.symbol, self._quiet = icon, quiet
        self.count = 0
        self.is_current = False
        self.setFixedHeight(28 if quiet else 30)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.clicked.connect(lambda: act())

    def show_count(self, count: int) -> None:
        self.count = count
        self.setAccessibleName(f"{self.text()}, {count}" if count else self.text())
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        box, current = QRectF(self.rect()), self.is_current
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.color("accent") if self.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(theme.color("accent", 0.12 if current else 0.05 * self.underMouse()))
            painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
            picture = QRectF(11, self.height() // 2 - 8, 16, 16)
            icons.draw(painter, self.symbol, "accent" if current else "muted", picture)
            words = box.adjusted(37, 0, -11, 0)
            painter.setPen(theme.color("accent" if current else "muted" if self._quiet else "text"))
            kind = Type.STRONG if current else Type.SMALL if self._quiet else Type.BODY
            painter.setFont(theme.font(kind))
            painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, self.text())
            painter.setPen(theme.color("accent" if current else "muted"))
            painter.setFont(theme.font(Type.SMALL, figures=True))
            right = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight
            painter.drawText(words, right, f"{self.count:,}" if self.count else "")


class _Section(QWidget):
    """A group of pages under a heading that folds them away, and then counts for them."""

    def __init__(self, group: Group, entries: list[Entry]) -> None:
        super().__init__()
        self.entries, self._group = entries, group
        self._pages = panel(column(*entries, gap=1))
        self.heading = Entry(group, "", lambda: self.unfold(self._pages.isHidden()), quiet=True)
        self.setLayout(column(self.heading, self._pages, gap=1))
        self.heading.setVisible(group is not Group.DAY)
        self.unfold(group.starts_open)

    def unfold(self, is_open: bool = True) -> None:
        self._pages.setVisible(is_open)
        self.heading.symbol = "chevron-down" if is_open else "chevron-right"
        self.recount()

    def recount(self) -> None:
        self.heading.show_count(sum(each.count for each in self.entries) * self._pages.isHidden())


class Navigation(QFrame):
    def __init__(
        self, groups: Mapping[Group, list[Destination]], go: Callable[[str], object], *extras: Item
    ) -> None:
        super().__init__()
        self.setObjectName("navigation")
        self.setFixedWidth(184)
        self.destinations = {each.name: each for pages in groups.values() for each in pages}
        self.entries = {
            name: Entry(name, each.icon, partial(go, name), each.key)
            for name, each in self.destinations.items()
        }
        self._sections = [
            _Section(group, [self.entries[each.name] for each in pages])
            for group, pages in groups.items()
        ]
        self._user, self._freshness = label(kind=Type.STRONG), label(kind=Type.SMALL, tone="muted")
        brand = row(
            Icon("activity", "accent", 20), label("Praxis", Type.HEADLINE), margins=(19, 6, 0, 12)
        )
        self._pages = Scroller()
        self._pages.show_content(
            panel(column(*self._sections, STRETCH, margins=(10, 0, 10, 0)), "navigation")
        )
        footer = column(self._user, self._freshness, gap=2, margins=(11, 8, 0, 4))
        below = column(*extras, footer, gap=1, margins=(10, 4, 10, 0))
        self.setLayout(column(brand, self._pages, below, gap=0, margins=(0, 10, 0, 10)))

    def mark(self, current: str) -> None:
        for name, entry in self.entries.items():
            entry.is_current = name == current
            entry.update()
        entry = self.entries[current]
        next(each for each in self._sections if entry in each.entries).unfold()
        QTimer.singleShot(0, self, lambda: self._pages.ensureWidgetVisible(entry, 0, 8))

    def step(self, by: int) -> None:
        entries = list(self.entries.values())
        position = next(n for n, entry in enumerate(entries) if entry.is_current)
        entries[(position + by) % len(entries)].click()

    def show_status(self, status: Status) -> None:
        for name, destination in self.destinations.items():
            self.entries[name].show_count(destination.count(status))
        for section in self._sections:
            section.recount()
        arrived = status.data_arrived
        self._user.setText(status.user)
        self._freshness.setText(
            f"Data of {spell(arrived.date())}, {arrived:%H:%M}" if arrived else "No data yet"
        )
