"""What the window remembers between sittings.

The file is not encrypted, so it takes only sizes and switches, and never text.
"""

import os

from PySide6.QtCore import QByteArray, QSettings
from PySide6.QtWidgets import QWidget

from app.workspace import home


def _file() -> QSettings:
    return QSettings(str(home() / "window.ini"), QSettings.Format.IniFormat)


def keep_no_folders() -> None:
    """Qt's file choosers save where they have been, and a folder may be named after a patient."""
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.devnull)


def keep(name: str, value: int) -> None:
    _file().setValue(name, int(value))


def recall(name: str) -> int | None:
    kept = str(_file().value(name))
    return int(kept) if kept.isdecimal() else None


def keep_place(window: QWidget) -> None:
    _file().setValue("place", window.saveGeometry())


def restore_place(window: QWidget) -> None:
    """The first time, it fills a screen that is too small for its usual size."""
    place = _file().value("place")
    if not (isinstance(place, QByteArray) and window.restoreGeometry(place)):
        window.resize(window.size().boundedTo(window.screen().availableSize()))
