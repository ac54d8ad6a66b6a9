"""Choosing what an unrecognized term is."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from PySide6.QtCore import QDeadlineTimer
from PySide6.QtWidgets import QApplication, QRadioButton, QWidget

from app.intake.terms import Entry, Suggested
from engine.terminology import LAB, options
from engine.terminology.options import Option
from engine.terminology.unrecognized import Kind
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import STRETCH, caption, column, label, panel, row
from ui.window.kit.search import SearchBox
from ui.window.kit.theme import Type
from ui.wording import terms as wording

_SUGGESTED = Badge("Suggested", "lightbulb", "accent")
_HINTS = {
    Kind.MEDICATION: "Search ingredients and brands",
    Kind.ALLERGY: "Search drugs, drug classes and vaccines",
    Kind.RESULT: "Search measurements and tests",
    Kind.DIAGNOSIS: "Search diagnoses",
}


class Picker(QWidget):
    """Offers only suggestions and search results, so that no arbitrary choice is ever ready."""

    def __init__(self, choose: Callable[[Entry, Sequence[Option], str], object]) -> None:
        super().__init__()
        self._choose = choose
        self._entry: Entry | None = None
        self._suggested = Suggested()
        # The ingredients of a combination that have been picked so far.
        self._parts: list[Option] = []
        self._heading, self._nothing = caption(""), label(tone="muted")
        self._nothing.setContentsMargins(20, 10, 20, 0)
        self.list = RowList("What it may be", self._look)
        self.search = SearchBox("Search", self.list, self._show_options)
        self.unit = _UnitChoice()
        self._pause = QDeadlineTimer(0)
        self.summary = label(kind=Type.STRONG)
        self.map = Button(
            "Map", lambda: self._map(self._chosen, self.unit.chosen), "Enter", "primary"
        )
        self.add = Button("Add another ingredient", self._add, "+")
        self.restart = Button("Start over", self._restart, look="link")
        self.none = Button("None of these", lambda: self._map([]))
        advice = "Holds for every patient and later imports. “None of these” lets checks ignore it."
        well = panel(column(self._nothing, self.list, gap=0, margins=(0, 6, 0, 6)), "well")
        layout = column(
            self._heading,
            self.search,
            well,
            self.unit,
            column(self.summary, label(advice, Type.SMALL, "muted"), gap=2, margins=(0, 4, 0, 4)),
            row(self.map, self.add, self.restart, STRETCH, self.none),
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.search)
        self.list.chosen.connect(self._show_choice)
        for key in ("Return", "Enter"):
            bind(self.list, key, self.map.click)
            bind(self.unit, key, self.map.click)
        bind(self.list, "+", self._add)

    def start(self, entry: Entry) -> None:
        self._entry, self._suggested = entry, Suggested()
        self._heading.setText("CHANGE IT TO" if entry.mapping else "WHAT IS IT?")
        self.search.setPlaceholderText(_HINTS[entry.term.kind])
        self._restart()

    def suggest(self, entry: Entry, suggested: Suggested) -> None:
        if entry == self._entry:
            self._suggested = suggested
            if not self.search.text():
                self._show_options()

    def _restart(self) -> None:
        self._parts = []
        self.search.clear()
        self._show_options()

    def _show_options(self) -> None:
        text = self.search.text().strip()
        found = options.search(self._entry.term.kind, text) if self._entry and text else None
        found = self._suggested.options if found is None else found
        offered = [each for each in found if each not in self._parts]
        self._nothing.setText("Nothing matches." if text else "No suggestions. Search by name.")
        self._nothing.setVisible(not offered)
        self.list.show_items(offered, top=True)
        self._show_choice()

    def _look(self, option: Option) -> Look:
        fit = wording.fit(option.analyte, self._suggested.sent) if option.analyte else ""
        text = "  ·  ".join(filter(None, [option.sort, fit, ", ".join(option.other_names)]))
        is_suggested = option in self._suggested.options
        return Look(option.code, option.name, text, _SUGGESTED if is_suggested else None)

    @property
    def _chosen(self) -> list[Option]:
        return [*self._parts, *filter(None, [self.list.current])]

    def _show_choice(self) -> None:
        current, names = self.list.current, " / ".join(each.name for each in self._chosen)
        self.summary.setText(f"Map to {names}" if names else "Nothing is chosen")
        self.map.setEnabled(bool(names))
        self.add.setVisible(bool(self._parts or (current and current.is_drug)))
        self.add.setEnabled(bool(current and current.is_drug))
        self.restart.setVisible(bool(self._parts))
        analyte = current.analyte if current else None
        unitless = self._entry is not None and "" in self._entry.seen.units
        asks = analyte and unitless and not analyte.one_scale
        self.unit.offer([analyte.unit, *analyte.convert] if analyte and asks else [])

    def _add(self) -> None:
        if (current := self.list.current) and current.is_drug:
            self._parts.append(current)
            self.search.clear()
            self._show_options()
            self.search.setFocus()

    def _map(self, chosen: Sequence[Option], unit: str = "") -> None:
        # The next term takes this one's place at once, and a double click must not map it too.
        if self._entry and self._pause.hasExpired():
            self._pause = QDeadlineTimer(QApplication.doubleClickInterval())
            self._choose(self._entry, chosen, unit)


class _UnitChoice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._units: list[str] = []
        most = 1 + max(len(each.convert) for each in LAB)
        self._buttons = [QRadioButton("Do not use it"), *(QRadioButton() for _ in range(most))]
        question = label("With no unit sent:", tone="muted", wrap=False)
        self.setLayout(row(question, *self._buttons, STRETCH, gap=14))

    def offer(self, units: list[str]) -> None:
        self._units = ["", *units]
        self._buttons[0].setChecked(True)
        for button, unit in zip_longest(self._buttons[1:], units):
            button.setText(unit or "")
            button.setVisible(bool(unit))
        self.setVisible(bool(units))

    @property
    def chosen(self) -> str:
        return next(u for b, u in zip(self._buttons, self._units, strict=False) if b.isChecked())
