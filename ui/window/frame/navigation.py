"""The left-hand column: where to go, how much is waiting there, and how fresh the data is."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QWidget

from app.cards.queue import Status
from ui.window.frame import layout
from ui.window.frame.destinations import Destination, Group
from ui.window.kit import icons, theme
from ui.window.kit.icons import Icon
from ui.window.kit.parts import STRETCH, Scroller, column, label, panel, row
from ui.window.kit.theme import Type
from ui.wording import pulls as wording

_WIDE, _RAIL = 184, 60


class Entry(QAbstractButton):
    """With no room for its name it is only an icon, and a dot if something waits there."""

    def __init__(
        self, name: str, icon: str, act: Callable[[], object], key: str = "", *, quiet: bool = False
    ) -> None:
        super().__init__(text=name)
        self.setToolTip(f"{name}  {key}".strip())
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
            is_bare = self.width() < _RAIL
            picture = QRectF(
                self.width() // 2 - 8 if is_bare else 11, self.height() // 2 - 8, 16, 16
            )
            icons.draw(painter, self.symbol, "accent" if current else "muted", picture)
            if is_bare:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.color("accent", bool(self.count)))
                painter.drawEllipse(picture.topRight(), 3, 3)
                return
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
        self.heading = Entry(group, "", self._toggle, quiet=True)
        self.setLayout(column(self.heading, self._pages, gap=1))
        self.heading.setVisible(group is not Group.DAY)
        was_open = layout.recall(group.name)
        self._stays_open = group.starts_open if was_open is None else bool(was_open)
        self._unfold(self._stays_open)

    def _toggle(self) -> None:
        self._stays_open = self._pages.isHidden()
        self._unfold(self._stays_open)
        layout.keep(self._group.name, self._stays_open)

    def follow(self, current: Entry) -> None:
        """A folded group is open for only as long as one of its pages is."""
        self._unfold(self._stays_open or current in self.entries)

    def _unfold(self, is_open: bool) -> None:
        self._pages.setVisible(is_open)
        self.heading.symbol = "chevron-down" if is_open else "chevron-right"
        self.recount()

    def recount(self) -> None:
        self.heading.show_count(sum(each.count for each in self.entries) * self._pages.isHidden())


class Navigation(QFrame):
    def __init__(
        self,
        groups: Mapping[Group, list[Destination]],
        go: Callable[[str], object],
        search: Entry,
        *tools: Entry | None,
    ) -> None:
        super().__init__()
        self.setObjectName("navigation")
        self.setFixedWidth(_WIDE)
        self.destinations = {each.name: each for pages in groups.values() for each in pages}
        self.entries = {
            name: Entry(name, each.icon, partial(go, name), each.key)
            for name, each in self.destinations.items()
            if not each.under
        }
        self._sections = [
            _Section(group, [self.entries[each.name] for each in pages if not each.under])
            for group, pages in groups.items()
        ]
        self.user, self._freshness = label(kind=Type.STRONG), label(kind=Type.SMALL, tone="muted")
        self._name = label("Praxis", Type.HEADLINE)
        brand = row(Icon("activity", "accent", 20), self._name, STRETCH, margins=(9, 6, 0, 10))
        self._pages = Scroller()
        self._pages.show_content(
            panel(column(*self._sections, STRETCH, margins=(10, 0, 10, 0)), "navigation")
        )
        for each in filter(None, tools):
            each.setFixedWidth(38)
        who = column(self.user, self._freshness, gap=2, margins=(11, 4, 0, 0))
        self._footer = panel(
            column(row(*tools, STRETCH, gap=0), who, gap=0, margins=(10, 4, 10, 4))
        )
        top = column(brand, search, gap=0, margins=(10, 0, 10, 6))
        self.setLayout(column(top, self._pages, self._footer, gap=0, margins=(0, 10, 0, 10)))

    def narrow(self, is_narrow: bool) -> None:
        """To a rail of icons, for a small or magnified screen."""
        self.setFixedWidth(_RAIL if is_narrow else _WIDE)
        self._name.setVisible(not is_narrow)
        self._footer.setVisible(not is_narrow)

    def mark(self, current: str) -> None:
        marked = self.entries[self.destinations[current].under or current]
        for entry in self.entries.values():
            entry.is_current = entry is marked
            entry.update()
        for section in self._sections:
            section.follow(marked)
        QTimer.singleShot(0, self, lambda: self._pages.ensureWidgetVisible(marked, 0, 8))

    def step(self, by: int) -> None:
        entries = list(self.entries.values())
        position = next(n for n, entry in enumerate(entries) if entry.is_current)
        entries[(position + by) % len(entries)].click()

    def show_status(self, status: Status, is_pulling: bool = False) -> None:
        for name, entry in self.entries.items():
            entry.show_count(self.destinations[name].count(status))
        for section in self._sections:
            section.recount()
        self.user.setText(status.user)
        self._freshness.setText(
            wording.in_brief(status.pulls, status.data_arrived, status.funnel.as_of, is_pulling)
        )
