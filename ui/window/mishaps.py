"""Telling of a bug in the window, which may have no console to print to."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject, Qt, Signal, qInstallMessageHandler
from PySide6.QtWidgets import QMessageBox, QWidget

from app import crashes
from ui.window.dialogs.base import Dialog
from ui.window.kit.parts import label

_TITLE = "Something went wrong"


class Mishap(Dialog):
    def __init__(self, window: QWidget, apology: str) -> None:
        super().__init__(window, _TITLE)
        words = label(apology)
        words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.lay_out(words)


class Herald(QObject):
    """Hears of a bug on any thread, and tells of it on the window's."""

    _heard = Signal(str)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._heard.connect(self._tell, Qt.ConnectionType.QueuedConnection)
        crashes.catch_all(self._heard.emit)

    def _tell(self, apology: str) -> None:
        if not any(each.is_open for each in self._window.findChildren(Mishap)):
            Mishap(self._window, apology).open()


@contextmanager
def told() -> Iterator[None]:
    """Around the window's whole life. A bug that ends it has only a plain box to be told in."""
    crashes.catch_native()
    qInstallMessageHandler(lambda *_: None)  # Qt's warnings can quote what it was showing.
    try:
        yield
    except Exception:
        crashes.catch_all(_last_words)
        raise
    crashes.catch_all(lambda _: None)  # The window has gone.


def _last_words(apology: str) -> None:
    box = QMessageBox(QMessageBox.Icon.Warning, "Praxis", f"{_TITLE}. {apology}")
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()
