"""A first tour. It lights up parts of the real window in turn, and changes nothing."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ui.window.frame import layout
from ui.window.frame.workbench import Workbench
from ui.window.kit import theme
from ui.window.kit.bar import ButtonBar
from ui.window.kit.controls import Button
from ui.window.kit.icons import Icon
from ui.window.kit.parts import STRETCH, column, label, panel, row
from ui.window.kit.theme import Type
from ui.window.pages.queue import QueuePage

_OFFERED = "tour"
_WIDTH, _GAP = 380, 14
_TURNS = {
    **dict.fromkeys((Qt.Key.Key_Right, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space), 1),
    **dict.fromkeys((Qt.Key.Key_Left, Qt.Key.Key_Backspace), -1),
}

type _Find = Callable[[Workbench, QWidget], QWidget | None]


class Stop(NamedTuple):
    page: str
    find: _Find
    title: str
    words: str


def _list(_: Workbench, page: QWidget) -> QWidget | None:
    return page.focusProxy()


def _decisions(_: Workbench, page: QWidget) -> QWidget | None:
    return page.findChild(ButtonBar)


def _entry(bench: Workbench, _: QWidget) -> QWidget:
    return bench.navigation.entries[bench.shown]


def _card(_: Workbench, page: QWidget) -> QWidget | None:
    return page.view if isinstance(page, QueuePage) else None


STOPS = (
    Stop(
        "Today",
        _list,
        "Who needs you today",
        "Every rule has been run on every patient. These few need someone now, the most "
        "pressing first. J and K move through them.",
    ),
    Stop(
        "Today",
        _card,
        "One card a patient",
        "It says what changed, why it matters now and what to do next. Each value opens the "
        "record that it came from, and what Praxis could not check is named.",
    ),
    Stop(
        "Today",
        _decisions,
        "A person decides",
        "A physician presses A to see exactly what will be written, and Enter to approve it. A "
        "nurse logs calls (T) and escalates (X). U undoes anything that has not been sent.",
    ),
    Stop(
        "Messages",
        _list,
        "Messages, the worrying ones first",
        "The words that raised one are marked, beside the patient's drugs and results. A person "
        "still reads them all.",
    ),
    Stop(
        "Outbox",
        _entry,
        "Approved is not yet done",
        "Each approved item shows as queued, in the EHR, failed or unknown. The chart is read "
        "again before anything is sent, and nothing is sent twice.",
    ),
    Stop(
        "Loops",
        _entry,
        "Followed until it happens",
        "Tests, referrals, new drugs and held drugs stay here until a result closes them. Enter "
        "takes the next step on one.",
    ),
    Stop(
        "Huddle",
        _entry,
        "Before the first visit",
        "The day's appointments, with at most three things to do at each, split between nurse "
        "and physician. P prints it.",
    ),
    Stop(
        "Today",
        lambda bench, _: bench.navigation,
        "Everything else",
        "Ctrl+K finds any page, action or patient, and ? lists the keys. The foot of this column "
        "says how fresh the data is. F4 brings this tour back.",
    ),
)
IN_TRAINING = Stop(
    "Scenarios",
    lambda bench, _: bench.findChild(QWidget, "training"),
    "Now try it",
    "Choose a scenario and press Enter. This bar moves the clock, changes your part and starts "
    "again. Nothing that you do here reaches a real patient or a real EHR.",
)


class Tour(QWidget):
    """It covers the workbench and takes every key, so that no card is decided by accident."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, focusPolicy=Qt.FocusPolicy.StrongFocus)
        self._bench, self._came_from, self._position = bench, bench.shown, 0
        self._stops = (*STOPS, *[IN_TRAINING] * bench.session.workspace.is_training)
        self._count = label(kind=Type.SMALL, tone="muted", wrap=False)
        self._title, self._words = label(kind=Type.HEADLINE), label()
        self._next = Button("Next", lambda: self.turn(1), "Enter", "primary")
        self._back = Button("Back", lambda: self.turn(-1))
        buttons = Button("Skip", self.end, "Esc"), self._back, self._next
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        foot = row(buttons[0], STRETCH, *buttons[1:])
        content = column(self._count, self._title, self._words, 6, foot, gap=6, margins=18)
        self._callout = panel(content, "callout")
        self._callout.setParent(self)
        bench.installEventFilter(self)
        # A page fills in after it is shown, which moves what is lit.
        bench.session.status_changed.connect(self._place)
        self.show()
        self.turn(0)

    def turn(self, by: int) -> None:
        self._position = max(0, self._position + by)
        if self._position >= len(self._stops):
            self.end()
            return
        stop, is_last = self._stops[self._position], self._position == len(self._stops) - 1
        self._bench.go(stop.page)
        self._count.setText(f"{self._position + 1} of {len(self._stops)}")
        self._title.setText(stop.title)
        self._words.setText(stop.words)
        self._next.rename("Done" if is_last else "Next", "Enter")
        self._back.setVisible(self._position > 0)
        self.setAccessibleName(f"Tour. {stop.title}. {stop.words}")
        self._bench.setFocusProxy(self)
        self.setFocus()
        self.raise_()
        self._place()

    def end(self) -> None:
        self.hide()
        self._bench.go(self._came_from)
        self.deleteLater()

    @property
    def lit(self) -> QRect:
        """Empty if the page has no such part just now."""
        stop = self._stops[min(self._position, len(self._stops) - 1)]
        part = stop.find(self._bench, self._bench.pages[stop.page])
        if part is None or not part.isVisible():
            return QRect()
        return QRect(part.mapTo(self._bench, QPoint()), part.size())

    def _place(self) -> None:
        """Beside what is lit if there is room, or else above or below it."""
        self.setGeometry(self._bench.rect())
        lit, room = self.lit, self.rect().adjusted(_GAP, _GAP, -_GAP, -_GAP)
        box = QRect(0, 0, _WIDTH, self._callout.heightForWidth(_WIDTH))
        top = min(max(lit.top(), room.top()), room.bottom() - box.height())
        left = min(lit.left() + _GAP, room.right() - _WIDTH)
        places = (
            (left, lit.top() - box.height() - _GAP) if lit.width() > _WIDTH else (-1, -1),
            (lit.right() + _GAP, top),
            (lit.left() - _WIDTH - _GAP, top),
            (left, lit.bottom() + _GAP),
        )
        fitting = (box.translated(*each) for each in places if not lit.isEmpty())
        centered = box.translated(room.center() - box.center())
        self._callout.setGeometry(next(filter(room.contains, fitting), centered))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        shade, hole = QPainterPath(), QPainterPath()
        shade.addRect(self.rect())
        hole.addRoundedRect(QRectF(self.lit).adjusted(1, 1, -1, -1), 8, 8)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(shade - hole, QColor(15, 20, 30, 105))
            painter.strokePath(hole, QPen(theme.color("accent"), 2))

    def event(self, event: QEvent) -> bool:
        # Locking must work at any moment.
        is_override = event.type() is QEvent.Type.ShortcutOverride
        if is_override and isinstance(event, QKeyEvent) and event.key() != Qt.Key.Key_L:
            event.accept()
            return True
        return super().event(event)

    def focusNextPrevChild(self, next: bool) -> bool:
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.end()
        elif (by := _TURNS.get(Qt.Key(event.key()))) and not event.isAutoRepeat():
            self.turn(by)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Resize:
            self._place()
        return False


def begin(bench: Workbench) -> Tour:
    _withdraw_offer(bench)
    return Tour(bench)


def offer_once(bench: Workbench) -> None:
    """In a strip, which takes no key from someone who would rather start."""
    if layout.recall(_OFFERED):
        return
    layout.keep(_OFFERED, True)
    offer = row(
        Icon("compass", "accent", 14),
        label("New to Praxis? The tour takes two minutes.", Type.SMALL),
        Button("Take the tour (F4)", lambda: begin(bench), look="link"),
        Button("No thanks", lambda: _withdraw_offer(bench), look="link"),
        margins=(20, 2, 14, 2),
    )
    strip = panel(offer, "notice")
    strip.setProperty("calm", True)
    bench.strips.addWidget(holder := panel(column(strip), _OFFERED))
    holder.show()


def _withdraw_offer(bench: Workbench) -> None:
    if strip := bench.findChild(QWidget, _OFFERED):
        strip.hide()
