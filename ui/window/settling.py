"""For whatever drives the window in a person's place: no screen, and waiting for it to finish."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QEventLoop, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from ui.window import launch
from ui.window.kit import theme
from ui.window.kit.staging import Staged
from ui.window.shell import Shell


@contextmanager
def offscreen() -> Iterator[None]:
    def relay(kind: object, context: object, message: str) -> None:
        # Qt says this of every window, since there is no window manager to tell their sizes to.
        if "propagateSizeHints" not in message:
            print(message, file=sys.stderr)

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    launch.application()
    theme.apply(dark=False)
    before = qInstallMessageHandler(relay)
    try:
        yield
    finally:
        qInstallMessageHandler(before)


def settle(shell: Shell, *, agents: bool = True) -> None:
    """Runs the window until every answer that it asked for has been drawn."""
    QApplication.processEvents()
    # Signing in replaces the bridge.
    while (
        not (bridge := shell.bridge).is_idle
        or bridge.is_indexing
        or (agents and bridge.is_consulting)
    ):
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    paint()


def paint() -> None:
    """Including whatever is built only after the first paint."""
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    QApplication.processEvents()
    while True:
        QApplication.processEvents()
        windows = QApplication.topLevelWidgets()
        if not any(each.is_building for window in windows for each in window.findChildren(Staged)):
            return
