"""The practice's figures and its feedback, in the forms in which they are exported."""

from collections.abc import Iterable

from app.exporting import spreadsheet
from app.practice.decisions import Feedback
from engine.dates import spell
from engine.practice.disclosure import NOTE, Sheet, sheets
from engine.practice.figures import Figures
from engine.views.printouts import Block, Printout, Style, Table, Text, headed

_CAVEAT = "These are the practice's own counts, not certified quality measures."
_STALE = "No data had been imported recently."


def _notes(figures: Figures) -> str:
    return " ".join([NOTE, _CAVEAT, *[_STALE] * figures.is_stale])


def as_printout(figures: Figures) -> Printout:
    blocks: list[Block] = [Text(_notes(figures), Style.SMALL)]
    for sheet in sheets(figures):
        blocks += headed(sheet.title, [_table(sheet)])
    return Printout("Practice figures", f"As of {spell(figures.as_of)}", blocks)


def _table(sheet: Sheet) -> Table:
    first, *rest = sheet.columns
    rows = [[f"{c:,}" if isinstance(c, int) else c for c in row] for row in sheet.rows]
    return Table({first: 3} | dict.fromkeys(rest, 6 / len(rest)), rows)


def as_spreadsheet(figures: Figures) -> bytes:
    """One figure a line, which any pivot table can take."""
    lines = [
        (figures.as_of, sheet.title, name, column, value)
        for sheet in sheets(figures)
        for name, *values in sheet.rows
        for column, value in zip(sheet.columns[1:], values, strict=True)
    ]
    note = (figures.as_of, "Note", "", "", _notes(figures))
    return spreadsheet(("As of", "Table", "Row", "Figure", "Value"), [*lines, note])


def feedback_spreadsheet(rows: Iterable[Feedback]) -> bytes:
    return spreadsheet(Feedback._fields, rows)
