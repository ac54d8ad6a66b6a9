"""Noticing that nobody is there, and taking everything but the lock screen out of sight."""

import time

from PySide6.QtCore import QEvent, QObject, QTimer, Signal
from PySide6.QtGui import QClipboard, QGuiApplication, QKeyEvent, QKeySequence, QWindow
from PySide6.QtWidgets import QApplication, QDialog, QToolTip, QWidget

from ui.window.dialogs.base import HELD_BACK, Dialog

_TOUCHES = (
    QEvent.Type.KeyPress,
    QEvent.Type.KeyRelease,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseMove,
    QEvent.Type.Wheel,
)
# A timer that is this late was not running, so the computer was asleep.
_ASLEEP_SECONDS = 20
# Elsewhere, as on macOS, Qt never says that what is on the clipboard is ours.
_TELL_WHO_COPIED = ("windows", "xcb")


class IdleWatch(QObject):
    """By the wall clock, because on some systems the others stand still during sleep."""

    idle = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.now = time.time
        self.minutes = 1
        self._touched = self._ticked = self.now()
        self._timer = QTimer(self, interval=500)
        self._timer.timeout.connect(self.check)
        if isinstance(app := QGuiApplication.instance(), QGuiApplication):
            # Input reaches a window before its widgets, so this need not sift every event in Qt.
            app.focusWindowChanged.connect(self._follow)

    def start(self) -> None:
        self._touched = self._ticked = self.now()
        self._timer.start()
        self._follow(QGuiApplication.focusWindow())

    def stop(self) -> None:
        self._timer.stop()

    def check(self) -> bool:
        now, before = self.now(), self._ticked
        self._ticked = now
        over = abs(now - before) > _ASLEEP_SECONDS or now - self._touched >= 60 * self.minutes
        if over:
            self.stop()
            self.idle.emit()
        return over

    def _follow(self, window: QWindow | None) -> None:
        if window:
            window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if self._timer.isActive() and event.type() in _TOUCHES:
            if isinstance(event, QKeyEvent) and QKeySequence(event.keyCombination()) == "Ctrl+L":
                self.idle.emit()  # From inside a dialog, which the window's shortcuts do not reach.
                return True
            if self.check():  # The key that wakes the computer must not approve anything.
                return True
            self._touched = self.now()
        return False


def hide_above(window: QWidget) -> None:
    """Our own dialogs keep what was typed in them, and any that opens now waits with them."""
    window.setProperty(HELD_BACK, True)
    QToolTip.hideText()
    while popup := QApplication.activePopupWidget():
        popup.close()
    for dialog in window.findChildren(QDialog):
        (dialog.hide if isinstance(dialog, Dialog) else dialog.reject)()
    clipboard = QApplication.clipboard()
    if clipboard.ownsClipboard() or QApplication.platformName() not in _TELL_WHO_COPIED:
        clipboard.clear()
    if clipboard.ownsSelection():  # On X11, whatever was selected is pasted by a middle click.
        clipboard.clear(QClipboard.Mode.Selection)


def bring_back(window: QWidget, *, same_person: bool) -> None:
    window.setProperty(HELD_BACK, False)
    for dialog in window.findChildren(Dialog):
        if dialog.is_open:
            (dialog.open if same_person else dialog.reject)()
