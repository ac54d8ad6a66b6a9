"""What a record says is shown as it was written, and never obeyed."""

import csv
import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QLabel,
    QMenu,
    QPushButton,
    QTabBar,
    QTableView,
    QTextEdit,
    QWidget,
)

from tests.safety import planted, tour
from tests.safety.planted import MARKER, MARKUP, TEXT
from tests.support import fhir, paper
from tests.support.terminal import Praxis
from tests.ui.conftest import person  # noqa: F401
from ui.window import launch


def obeyed(widget):
    """The texts in it that Qt would take for markup or for an accelerator."""
    rich, keyed = [widget.toolTip(), widget.whatsThis()], []
    if isinstance(widget, QLabel):
        rich += [widget.text()] * (widget.textFormat() != Qt.TextFormat.PlainText)
        keyed += [widget.text()] * bool(widget.buddy())
    elif isinstance(widget, QAbstractButton):
        keyed += [widget.text()]
    elif isinstance(widget, QTabBar):
        keyed += map(widget.tabText, range(widget.count()))
    elif isinstance(widget, QAbstractItemView) and (model := widget.model()):
        columns = range(model.columnCount()) if isinstance(widget, QTableView) else [0]
        cells = (model.index(row, at) for row in range(model.rowCount()) for at in columns)
        rich += (cell.data(Qt.ItemDataRole.ToolTipRole) or "" for cell in cells)
    elif isinstance(widget, QTextEdit) and f"={MARKER}" in widget.toPlainText():
        yield widget.toPlainText()
    keyed += (each.text() for each in widget.actions())
    yield from (text for text in rich if MARKUP in text)
    yield from (text for text in keyed if "&Q" in text.replace("&&", ""))
    if MARKER in widget.windowTitle():  # The task bar shows it, and the system may keep it.
        yield widget.windowTitle()


@pytest.mark.parametrize("thorough", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_no_screen_obeys_a_record(person, practice, thorough):  # noqa: F811
    practice.load(planted.save(practice.new_folder(), map(planted.record, ("p1", "p2"))))
    person.sit_down(practice.workspace)
    person.press("A", "Enter")
    failures, faults, showing = [], set(), set()
    person.shell.bridge.failed.connect(failures.append)
    for screen in tour.screens(person.shell, thorough=thorough):
        widgets = [each for each in QApplication.allWidgets() if each.isVisible()]
        faults |= {(screen, type(w).__name__, text) for w in widgets for text in obeyed(w)}
        if any(isinstance(each, QLabel) and MARKUP in each.text() for each in widgets):
            showing.add(screen)
    assert faults == set()
    assert not [each for each in failures if re.search("could not be read|went wrong", each)]
    assert showing >= {"Today", "Messages", "Huddle", "Patient", "Outbox", "Matches"}


def test_the_inspection_notices_each_way_of_obeying(qapp):
    launch.application()
    tipped, menu = QWidget(toolTip=TEXT), QMenu()
    menu.addAction(QAction(TEXT, menu))
    careless = [QLabel(TEXT), QPushButton(TEXT), QTextEdit(f"<p>{TEXT}"), tipped, menu]
    assert all([*obeyed(each)] for each in careless)


def test_no_pdf_spreadsheet_or_search_obeys_a_record(tmp_path, quick_keys):
    praxis, out = Praxis(tmp_path), tmp_path / "out"
    out.mkdir()
    records = planted.record("p1"), planted.record("p2", potassium=4.2)
    praxis("import", fhir.write(tmp_path / "in.ndjson", *(fhir.bundle(*r) for r in records)))
    praxis("review", "--as-of", fhir.TODAY)
    assert praxis.json("documents", "search", "p1", TEXT)
    gap = max(praxis.json("outreach", "list"), key=lambda each: each["due"])["gap"]
    praxis("outreach", "approve", gap, "--by", "call")
    praxis("outreach", "save", 1, "--csv", out / "calls.csv", "--pdf", out / "calls.pdf")
    praxis("huddle", "--day", fhir.TODAY, "--pdf", out / "huddle.pdf")
    praxis("brief", "p1", "--pdf", out / "brief.pdf")
    for kind in ("summary", "handout"):
        praxis("draft", kind, "p1", "--no-model", "--pdf", out / f"{kind}.pdf")
    praxis("decide", praxis.json("queue")[0]["id"], "approve")
    filed = praxis.json("outbox")[0]["id"]
    praxis("outbox", "--take", filed, "--pdf", out / "note.pdf")
    praxis("audit", "--csv", out / "audit.csv")
    praxis("practice", "export", "--csv", out / "practice.csv")
    praxis("practice", "feedback", "--csv", out / "feedback.csv")
    for file in out.glob("*.pdf"):
        words = " ".join(paper.pages(file))
        assert MARKUP in words and f"={MARKER}" not in words, file.name
    sheets = (csv.reader(each.read_text("utf-8-sig").splitlines()) for each in out.glob("*.csv"))
    cells = [cell for rows in sheets for row in rows for cell in row if MARKER in cell]
    assert cells and not [each for each in cells if each.lstrip().startswith(tuple("=+-@"))]
