"""A walk through every page in the table of pages, and through what each of them opens."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit, QTabBar
from shiboken6 import isValid

from tests.safety.planted import MARKER, TEXT
from ui.window.frame import commands
from ui.window.frame.destinations import GROUPS, Group
from ui.window.kit.controls import Pressable
from ui.window.kit.lists import RowList
from ui.window.kit.search import SearchBox
from ui.window.screenshots import settle

# Training's pages are not open in a workspace that can import.
PAGES = {p.name: group for group, pages in GROUPS.items() for p in pages if group != Group.TRAINING}


def screens(shell, *, thorough):
    """Yields the name of each screen while it is showing."""
    bench = shell.workbench
    for name, group in PAGES.items():
        for where in _page(shell, name, thorough and group in (Group.DAY, Group.WEEK)):
            settle(shell)
            yield where
    bench.go("Today")
    bench.open_palette()
    for words in (TEXT, MARKER):
        _front(shell).findChild(QLineEdit).setText(words)
        settle(shell)
        yield "Palette"
    _close_all(shell)


def _page(shell, name, is_pressed):
    def visit():
        _close_all(shell)
        bench.session.go(name, "p1" if name == "Patient" else None)
        settle(shell)
        return bench.pages[name]

    bench = shell.workbench
    page = visit()
    yield name
    for rows in _shown(page, RowList):
        for position in reversed(range(min(len(rows.items), 3))):
            rows.select(position)
            yield name
    for tabs in _shown(page, QTabBar):
        for position in reversed(range(tabs.count())):
            tabs.setCurrentIndex(position)
            yield f"{name}: {tabs.tabText(position)}"
    for box in _shown(page, SearchBox):
        for words in (TEXT, ""):
            box.setText(words)
            yield name
    if is_pressed:
        for words in dict.fromkeys(each.accessibleName() for each in _shown(page, Pressable)):
            for line in [p for p in _shown(visit(), Pressable) if p.accessibleName() == words][:1]:
                QTest.keyClick(line, Qt.Key.Key_Space)
                yield f"{name}: {words}"
        for words in [each.name for each in commands.available(visit()) if each.is_of_page]:
            # Asking for printers would reach the computer's print service.
            if "Print" not in words:
                for command in (c for c in commands.available(visit()) if c.name == words):
                    command.run()
                    yield f"{name}: {words}"


def _shown(page, kind):
    return (each for each in page.findChildren(kind) if isValid(each) and each.isVisible())


def _front(shell):
    return next(_shown(shell, QDialog), None)


def _close_all(shell):
    while popup := QApplication.activePopupWidget():
        popup.close()
    while dialog := _front(shell):
        dialog.reject()
