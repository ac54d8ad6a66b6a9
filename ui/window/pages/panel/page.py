"""Search, filter, sort, save and export the panel. It is held in memory, so typing asks nobody."""

from datetime import date
from functools import partial
from itertools import pairwise

from msgspec import Struct
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.care import panel as panels
from app.workspace import Workspace
from engine.access import Permission
from engine.text import count
from engine.views.panel import Facet, Order, Panel, Query
from ui.window import exports
from ui.window.kit.controls import Button, bind
from ui.window.kit.parts import STRETCH, Scroller, column, empty_state, label, row
from ui.window.kit.search import SearchBox
from ui.window.kit.theme import Type
from ui.window.pages.base import Page
from ui.window.pages.panel.columns import COLUMNS
from ui.window.pages.panel.filters import Filter, SaveDialog
from ui.window.pages.panel.table import PanelTable
from ui.window.session import Session


class _Loaded(Struct):
    panel: Panel
    choices: dict[Facet, list[str]]
    lists: dict[str, Query]
    today: date


def _load(workspace: Workspace) -> _Loaded:
    with workspace.reading():
        panel = panels.load(workspace)
        return _Loaded(panel, panel.choices, panels.saved_lists(workspace), workspace.as_of.day)


class PanelPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Panel")
        self._loaded: _Loaded | None = None
        self._sorted_by = (Order.PRIORITY, False)
        self._shows_unsure = self._opens_when_loaded = False
        self.table, self._empty, self._body = PanelTable(), Scroller(), QStackedWidget()
        self.search = SearchBox("Name, MRN or birth date", self.table, self._narrow, self._open)
        self.filters = {facet: Filter(f"Any {facet}", self._narrow) for facet in Facet}
        self.lists = Filter("Saved lists", self._use_list)
        self.lists.setFixedWidth(190)
        self._count = label("Loading…", Type.SMALL, "muted", wrap=False)
        self._unsure = Button("", self._toggle_unsure, look="link")
        self._clear = Button("Clear", self.clear, look="link")
        self._delete = Button("Delete list", self._forget, look="link")
        for each in (self._unsure, self._clear, self._delete):
            each.hide()
        self._body.addWidget(self.table)
        self._body.addWidget(self._empty)
        self._lay_out()
        self.table.opened.connect(self._open)
        self.table.sort_asked.connect(self.sort)
        bind(self, "J", partial(self.table.step, 1), "Next in the list", repeat=True)
        bind(self, "K", partial(self.table.step, -1), "Previous in the list", repeat=True)
        bind(self, "O", self._open, "Open the patient")
        bind(self, "S", self._sort_by_next, "Sort by the next column")
        bind(self, "Shift+S", lambda: self.sort(self._sorted_by[0]), "Reverse the order")
        bind(self.table, "Escape", self.clear, "Clear the search and filters")

    def _lay_out(self) -> None:
        sharing = []
        if self.session.workspace.may(Permission.COORDINATE):
            sharing = [Button("Save list…", self._save), Button("Export…", self._export)]
            bind(self, "Ctrl+S", self._save, "Save this list")
            bind(self, "Ctrl+Shift+S", self._export, "Export as a spreadsheet")
        title = label("Panel", Type.TITLE, wrap=False)
        heading = row(
            title, 6, self._count, self._unsure, STRETCH, self._delete, self.lists, *sharing
        )
        narrowing = row(self.search, *self.filters.values(), self._clear)
        for position in range(len(self.filters) + 1):
            narrowing.setStretch(position, 2 if position else 3)
        self.setLayout(column(heading, narrowing, self._body, gap=10, margins=(20, 12, 20, 0)))
        self.setFocusProxy(self.search)
        for before, after in pairwise([self.search, *self.filters.values(), self.table]):
            QWidget.setTabOrder(before, after)

    @property
    def query(self) -> Query:
        chosen = {facet: each.chosen for facet, each in self.filters.items() if each.chosen}
        return Query(self.search.text().strip(), chosen, *self._sorted_by)

    def open(self, query: Query) -> None:
        with QSignalBlocker(self.search):
            self.search.setText(query.words)
        for facet, each in self.filters.items():
            each.choose(query.filters.get(facet, ""))
        self._sorted_by = query.order, query.reverse
        self._narrow()

    def clear(self) -> None:
        self.open(Query("", {}, *self._sorted_by))

    def reload(self) -> None:
        self.session.bridge.query(self, partial(_load, self.session.workspace), self._keep)

    def _keep(self, loaded: _Loaded) -> None:
        self._loaded = loaded
        for facet, each in self.filters.items():
            each.offer(loaded.choices[facet])
        if self.lists.chosen not in loaded.lists:
            self.lists.choose("")
        self.lists.offer(sorted(loaded.lists, key=str.casefold))
        self._show(top=False)
        if self._opens_when_loaded:
            self._open()

    def _narrow(self) -> None:
        self.session.librarian.give_way()
        self._shows_unsure = self._opens_when_loaded = False
        self._show(top=True)

    def _show(self, *, top: bool) -> None:
        if not (loaded := self._loaded):
            return
        query, everyone = self.query, len(loaded.panel.rows)
        matching, unsure = loaded.panel.select(query)
        self._shows_unsure &= bool(unsure)
        rows, is_narrowed = unsure if self._shows_unsure else matching, query.words or query.filters
        self.table.show_rows(rows, loaded.today, self._sorted_by, top=top)
        said = f"{len(rows):,} of " * bool(is_narrowed) + count(everyone, "patient")
        self._count.setText(said + ", whose records cannot say" * self._shows_unsure)
        back, doubt = "Back to the matches", f"Cannot tell for {len(unsure):,} more"
        self._unsure.setText(back if self._shows_unsure else doubt)
        self._unsure.setVisible(bool(unsure))
        self._clear.setVisible(bool(is_narrowed))
        # A list is named only for as long as the table is that list.
        names = sorted(loaded.lists, key=lambda name: name != self.lists.chosen)
        self.lists.choose(next((name for name in names if loaded.lists[name] == query), ""))
        self._delete.setVisible(bool(self.lists.chosen))
        if not rows:
            self._empty.show_content(self._nobody(everyone))
        self._body.setCurrentIndex(0 if rows else 1)

    def _nobody(self, everyone: int) -> QWidget:
        if everyone:
            advice = "Try part of a name, a record number, a birth date, or fewer filters."
            return empty_state("search", "Nobody matches", advice)
        bring_in = Button("Import…", self.session.import_asked.emit, look="primary")
        return empty_state("users", "No patients yet", "Import an export from your EHR.", bring_in)

    def _toggle_unsure(self) -> None:
        self._shows_unsure = not self._shows_unsure
        self._show(top=True)

    def sort(self, order: Order | None) -> None:
        """The same order again reverses it."""
        if order:
            self._sorted_by = order, self._sorted_by == (order, False)
            self._show(top=True)

    def _sort_by_next(self) -> None:
        orders = [each.order for each in COLUMNS if each.order]
        self.sort(orders[(orders.index(self._sorted_by[0]) + 1) % len(orders)])

    def _open(self) -> None:
        self._opens_when_loaded = self._loaded is None
        if self.table.current and self.isVisible():
            self.session.open_patient(self.table.current.id)

    def _use_list(self) -> None:
        if self._loaded:
            self.open(self._loaded.lists.get(self.lists.chosen, Query()))

    def _save(self) -> None:
        taken = self._loaded.lists if self._loaded else {}
        SaveDialog(self, self.session, self.query, taken).open()

    def _forget(self) -> None:
        name = self.lists.chosen
        forget = partial(panels.forget_list, self.session.workspace, name)
        self.session.bridge.mutate(forget, lambda _: self.session.say(f"Deleted the list “{name}”"))

    def _export(self) -> None:
        if not (rows := self.table.rows):
            self.session.say("There is nobody to export")
            return
        make = partial(panels.spreadsheet, self.session.workspace, rows)
        exports.save(self, self.session, "panel.csv", make, "the panel", [row.id for row in rows])
