"""What the keyboard can do just now, read from the real bindings, and the sheet that lists it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLayout, QWidget

from ui.window.dialogs.base import Dialog
from ui.window.kit.controls import Button
from ui.window.kit.parts import STRETCH, caption, column, label, panel, row
from ui.window.kit.theme import Type

GO_TO = "Go to "


class Command(NamedTuple):
    name: str
    keys: list[str]
    run: Callable[[], object]
    is_of_page: bool


def available(page: QWidget) -> list[Command]:
    """The page's own come first. A key that has no name takes that of the button that shows it."""
    window = page.window()
    buttons = {b.key: b.text() for b in page.findChildren(Button) if b.key and b.isVisible()}
    found: dict[str, Command] = {}
    for shortcut in window.findChildren(QShortcut):
        owner, keys = shortcut.parent(), shortcut.key()
        if not (isinstance(owner, QWidget) and owner.isVisible() and owner.window() is window):
            continue
        if name := shortcut.objectName() or buttons.get(keys.toString()):
            is_of_page = page.isAncestorOf(owner)
            command = found.setdefault(name, Command(name, [], shortcut.activated.emit, is_of_page))
            if not keys.isEmpty():
                command.keys.append(keys.toString(QKeySequence.SequenceFormat.NativeText))
    return sorted(found.values(), key=lambda each: not each.is_of_page)


class ShortcutSheet(Dialog):
    def __init__(self, page: QWidget) -> None:
        super().__init__(page, "Keyboard shortcuts", width=min(900, page.window().width() - 40))
        keyed = [each for each in available(page) if each.keys]
        general = [each for each in keyed if not each.is_of_page]
        groups = {
            page.accessibleName() or "This page": [each for each in keyed if each.is_of_page],
            "Anywhere": [each for each in general if not each.name.startswith(GO_TO)],
            "Pages": [each for each in general if each.name.startswith(GO_TO)],
        }
        columns = (_group(title, commands) for title, commands in groups.items() if commands)
        body = self.scrolling(row(*columns, gap=32, margins=(0, 0, 8, 0)))
        self.lay_out(body)
        body.setFocus()  # So that the arrow keys scroll it.


def _group(title: str, commands: Sequence[Command]) -> QLayout:
    lines = (
        row(label(each.name.removeprefix(GO_TO)), *map(_cap, each.keys), gap=4, top=True)
        for each in commands
    )
    return column(caption(title), 2, *lines, STRETCH, gap=2)


def _cap(keys: str) -> QWidget:
    return panel(row(label(keys, Type.CAPTION, "muted", wrap=False), margins=(6, 1, 6, 1)), "cap")
