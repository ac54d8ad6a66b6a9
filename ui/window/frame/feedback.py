"""How the window speaks up: standing notices and passing messages."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from ui.window.kit.controls import Button
from ui.window.kit.icons import Icon
from ui.window.kit.parts import column, label, panel, row
from ui.window.kit.theme import Type
from ui.wording.cards import Topic

Remedy = tuple[str, Callable[[], object]]

_CALM: dict[object, str] = {Topic.SYNTHETIC: "flask-conical", Topic.PINNED: "pin"}
_SECONDS_SHOWN = 8
# Clear of a page's buttons, so that a click meant for one never lands on Undo.
_ABOVE_BUTTONS = 64


class Notices[T](QWidget):
    """Whatever a person must know before trusting the queue, each with its remedy."""

    def __init__(self, remedies: Mapping[T, Remedy]) -> None:
        super().__init__()
        self._remedies = remedies
        self.shown: Sequence[tuple[T, str]] = []
        self._strips: list[QWidget] = []
        self._layout = column(gap=0)
        self.setLayout(self._layout)

    def show_notices(self, notices: Sequence[tuple[T, str]]) -> None:
        if notices == self.shown:
            return
        for strip in self._strips:
            strip.hide()
            strip.deleteLater()
        self.shown, self._strips = notices, [self._strip(*notice) for notice in notices]
        for strip in self._strips:
            self._layout.addWidget(strip)

    def _strip(self, topic: T, text: str) -> QWidget:
        calm, remedy = topic in _CALM, self._remedies.get(topic)
        icon = Icon(_CALM.get(topic, "triangle-alert"), "accent" if calm else "urgent", 14)
        button = Button(*remedy, look="link") if remedy else None
        strip = panel(row(icon, label(text, Type.SMALL), button, margins=(20, 2, 14, 2)), "notice")
        strip.setProperty("calm", calm)
        strip.setMinimumHeight(28)
        return strip


class Toast(QFrame):
    """Floats at the foot of its parent. A failure stays until it is dismissed."""

    def __init__(self, parent: QWidget, undo: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setObjectName("toast")
        self.words = label()
        self._undo = Button("Undo  (U)", undo, look="link")
        self._dismiss = Button("OK", self.hide, look="link")
        self._timer = QTimer(self, singleShot=True, interval=1000 * _SECONDS_SHOWN)
        self._timer.timeout.connect(self.hide)
        self.setLayout(row(self.words, self._undo, self._dismiss, margins=(14, 6, 8, 6)))
        self.hide()
        parent.installEventFilter(self)

    def say(self, text: str, *, undoable: bool = False, failure: bool = False) -> None:
        self.words.setText(text)
        self._undo.setVisible(undoable)
        self._dismiss.setVisible(failure)
        (self._timer.stop if failure else self._timer.start)()
        self._place()
        self.show()
        self.raise_()

    def _place(self) -> None:
        if parent := self.parentWidget():
            width = min(380, self.words.fontMetrics().horizontalAdvance(self.words.text()) + 140)
            height = max(38, self.heightForWidth(width))
            top = parent.height() - height - _ABOVE_BUTTONS
            self.setGeometry(parent.width() - width - 16, top, width, height)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Resize:
            self._place()
        return False
