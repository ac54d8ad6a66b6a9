"""The audit log: who did what, narrowed by kind, person, patient and time."""

from datetime import datetime, timedelta
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from app.care import patients
from app.custody import auditing, checking
from app.custody.auditing import Filter, Kind, Line
from engine.access import Permission
from engine.dates import spell
from engine.text import count
from ui.window import exports
from ui.window.kit import theme
from ui.window.kit.controls import Button, Choice, bind, field
from ui.window.kit.lists import Index
from ui.window.kit.parts import STRETCH, column, divider, label, row
from ui.window.kit.theme import Type
from ui.window.pages.base import Page
from ui.window.session import Session

_MOST = 2000
_COLUMNS = {"When": 175, "Who": 230, "Did": 220, "Patient": 180, "Detail": 0}
_SPANS = {"": "At any time", "0": "Today", "6": "In the last 7 days", "29": "In the last 30 days"}
_ROOT = QModelIndex()


def _cells(line: Line) -> tuple[str, ...]:
    entry, at = line.entry, datetime.fromisoformat(line.entry.at)
    did = entry.action[:1].upper() + entry.action[1:]
    detail = " ".join(entry.detail.split())
    return f"{spell(at.date())}, {at:%H:%M:%S}", entry.actor, did, line.patient_name, detail


class _Lines(QAbstractTableModel):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.lines: list[Line] = []

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.lines)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        named = role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal
        return list(_COLUMNS)[section] if named else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        shown = role == Qt.ItemDataRole.DisplayRole
        return _cells(self.lines[index.row()])[index.column()] if shown else None


class AuditPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Audit")
        self._workspace = session.workspace
        self._charts = self._workspace.may(Permission.CHARTS)
        self._wanted: Filter | None = None
        self.kind = Choice("Kind", {"": "Everything"} | {k: k.capitalize() for k in Kind})
        self.person, self.span = Choice("Person", {"": "By anyone"}), Choice("Time", _SPANS)
        self.patient = field("Patient", hint="One patient: name or record number")
        self._summary, self._detail = label(kind=Type.SMALL, tone="muted"), label()
        self.model = _Lines(self)
        self.table = self._table()
        self._export = Button("Export…", self._save)
        heading = row(
            column(label("Audit", Type.TITLE), self._summary, gap=3),
            Button("Verify", self._verify),
            self._export,
        )
        filters = row(self.kind, self.person, self.span, self.patient if self._charts else STRETCH)
        top = column(heading, filters, gap=12, margins=(20, 14, 20, 12))
        below = column(self._detail, margins=(20, 10, 20, 10))
        self.setLayout(
            column(top, column(self.table, margins=(12, 0, 12, 0)), divider(), below, gap=0)
        )
        self.setFocusProxy(self.table)
        for choice in (self.kind, self.person, self.span):
            choice.currentIndexChanged.connect(self.reload)
        self.patient.textChanged.connect(lambda text: None if text else self.reload())
        self.patient.returnPressed.connect(self.reload)
        self.table.selectionModel().currentRowChanged.connect(self._show_current)
        self.table.activated.connect(lambda at: self.open(self.model.lines[at.row()].entry.patient))
        bind(self, "", self._verify, "Verify the audit log")
        bind(self, "", self._save, "Export these entries")

    def _table(self) -> QTableView:
        table = QTableView(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Entries")
        table.setModel(self.model)
        table.setFont(theme.font(Type.BODY, figures=True))
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.horizontalHeader().setHighlightSections(False)
        for position, width in enumerate(_COLUMNS.values()):
            table.setColumnWidth(position, width)
        table.horizontalHeader().setSectionResizeMode(4, QHeaderView.ResizeMode.Stretch)
        table.setColumnHidden(3, not self._charts)
        return table

    def open(self, patient: str) -> None:
        if patient:
            self.patient.setText(patient)
            self.reload()

    def reload(self) -> None:
        workspace, words = self._workspace, self.patient.text().strip()
        kind, days = self.kind.currentData(), self.span.currentData()
        since = workspace.now().date() - timedelta(int(days)) if days else None
        asked = Filter(Kind(kind) if kind else None, self.person.currentData() or None, since=since)

        def read() -> tuple[Filter, list[Line], list[str]]:
            wanted = replace(asked, patient=patients.identify(workspace, words) if words else None)
            return wanted, auditing.lines(workspace, wanted, _MOST), auditing.people(workspace)

        def refused(error: Exception) -> None:
            self._show(None, [], [])
            self._summary.setText(f"{error}.")

        self.session.bridge.query(self, read, lambda found: self._show(*found), refused)

    def _show(self, wanted: Filter | None, lines: list[Line], people: list[str]) -> None:
        self._wanted = wanted
        self._export.setEnabled(bool(lines))
        for name in people:
            if self.person.findData(name) < 0:
                self.person.addItem(name, name)
        found = (
            f"The newest {_MOST:,} matches; an export holds them all"
            if len(lines) == _MOST
            else f"{count(len(lines), 'event')}, newest first"
        )
        hidden = "" if self._charts else " Your role is not shown which patients they concern."
        self._summary.setText(f"{found}.{hidden}")
        if lines != self.model.lines:
            self.model.beginResetModel()
            self.model.lines = lines
            self.model.endResetModel()
            self.table.selectRow(0)
        self._show_current()

    def _show_current(self) -> None:
        if (at := self.table.currentIndex().row()) < 0:
            self._detail.setText("Nothing matches.")
            return
        line = self.model.lines[at]
        words = (f"Entry {line.entry.number:,}", *_cells(line)[1:])
        self._detail.setText("  ·  ".join(filter(None, words))[:600])

    def _verify(self) -> None:
        def tell(checks: list[checking.Check]) -> None:
            if faults := [each.detail for each in checks if not each.ok]:
                self.session.bridge.failed.emit(f"Verification failed. {faults[0]}")
            else:
                self.session.say("The database is sound, and the audit chain is unbroken")

        self.session.say("Verifying…")
        self.session.bridge.mutate(partial(checking.verify, self._workspace), tell, online=True)

    def _save(self) -> None:
        if wanted := self._wanted:
            make = partial(auditing.spreadsheet, self._workspace, wanted)
            whose = [wanted.patient] if wanted.patient else []
            exports.save(self, self.session, "audit.csv", make, "the audit log", whose)
