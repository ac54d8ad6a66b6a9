"""The command palette: any page, action or patient, by a few letters."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from app.care import patients
from engine.access import Permission
from engine.facts import Patient
from ui.window.dialogs.base import Dialog
from ui.window.frame import commands
from ui.window.frame.commands import Command
from ui.window.kit.controls import bind
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import column, label
from ui.window.kit.search import SearchBox
from ui.window.session import Session

_MOST_PATIENTS = 30


class Palette(Dialog):
    def __init__(self, page: QWidget, session: Session) -> None:
        super().__init__(page, "Go to, or do", width=640)
        self._session, self._commands = session, commands.available(page)
        # Enter may be pressed before the patients have been found.
        self._is_searching = self._is_chosen = False
        self.list: RowList[Command | Patient] = RowList("Matches", _look, lines=0)
        self.list.setFixedHeight(min(380, page.window().height() - 150))
        self.list.clicked.connect(lambda: self.confirm())
        self.box = SearchBox("A page, an action or a patient", self.list, self._find, self.confirm)
        self._nothing = label("Nothing matches. Try a name, an MRN or a birth date.", tone="muted")
        top = column(self.box, self._nothing, margins=(8, 8, 8, 0))
        self.setLayout(column(top, self.list, margins=(4, 4, 4, 12)))
        bind(self, "Escape", self.reject)
        self._find()

    def _find(self) -> None:
        words, workspace = self.box.text().strip(), self._session.workspace
        matching = [each for each in self._commands if self.box.matches(each.name)]
        # With nothing typed, Enter must go somewhere rather than decide something.
        matching.sort(key=lambda each: not _starts_with(each, words) if words else each.is_of_page)
        self._is_searching = len(words) > 1 and workspace.may(Permission.CHARTS)
        self._is_chosen = False
        self._show(matching)
        if self._is_searching:
            search = partial(patients.search, workspace, words, _MOST_PATIENTS)
            self._session.bridge.query("palette", search, partial(self._add, words, matching))

    def _add(self, words: str, matching: list[Command], found: list[Patient]) -> None:
        if self.is_open and words == self.box.text().strip():
            self._is_searching = False
            # "Ben" should find Ben before a command that merely holds those letters.
            first = [each for each in matching if _starts_with(each, words)]
            self._show([*first, *found, *matching[len(first) :]])
            if self._is_chosen:
                self.confirm()

    def _show(self, items: Sequence[Command | Patient]) -> None:
        self.list.show_items(items, top=True)
        self._nothing.setVisible(not (items or self._is_searching))

    def confirm(self) -> None:
        self._is_chosen, chosen = True, self.list.current
        if chosen is None or self._is_searching or not self.is_open:
            return
        self.accept()
        if isinstance(chosen, Command):
            chosen.run()
        else:
            self._session.open_patient(chosen.id)


def _starts_with(command: Command, words: str) -> bool:
    return command.name.removeprefix(commands.GO_TO).casefold().startswith(words.casefold())


def _look(item: Command | Patient) -> Look:
    if isinstance(item, Command):
        keys = Badge(item.keys[0], "keyboard", "muted") if item.keys else None
        return Look(item.name, item.name, badge=keys)
    details = "  ·  ".join(filter(None, [f"born {item.when}", item.mrn]))
    return Look(item.source, item.name, badge=Badge(details, "user", "muted"))
