"""The practice's figures and its feedback, in the forms in which they are exported."""

from collections.abc import Iterable

from app.exporting import spreadsheet
from app.practice.decisions import Feedback
from engine.dates import spell
from engine.practice.disclosure import (
    HIDDEN,
    NOTE,
    Row,
    Sheet,
    disclose,
    disclose_groups,
    sheets,
    totals,
)
from engine.practice.figures import Figures, Rate, Tally
from engine.views.printouts import Block, Printout, Style, Table, Text, bullets, headed

_CAVEAT = "These are the practice's own counts, not certified quality measures."
_ON_SCREEN = "The Practice page shows every count."
_STALE = "No data had been imported recently."


def _notes(figures: Figures) -> str:
    return " ".join([NOTE, _CAVEAT, *[_STALE] * figures.is_stale])


def as_printout(figures: Figures) -> Printout:
    """What can be shown, in a page or two. The spreadsheet has every cell."""
    blocks: list[Block] = []
    rates, hazards, *of_work = totals(figures)
    thin = [sheet for sheet in of_work if sheet.rows and not _table(sheet)]
    for sheet in (rates, hazards, *(each for each in of_work if each not in thin)):
        blocks += headed(sheet.title, [*_table(sheet), *_left_out(sheet)])
    blocks += headed("Share met, of all eligible, at the month's end", _table(_trend(figures)))
    if by_group := [[rate.title, said] for rate in figures.rates if (said := _by_group(rate))]:
        table = Table({"Measure": 1, "Groups": 2}, by_group, has_headings=False)
        blocks += headed("Share met, of all eligible, by group", [table])
    blocks += headed("Too little to report yet", bullets(sheet.title for sheet in thin))
    blocks.append(Text(f"{_notes(figures)} {_ON_SCREEN}", Style.SMALL))
    return Printout("Practice figures", f"As of {spell(figures.as_of)}", blocks)


def _is_told(row: Row) -> bool:
    """Whether it says more than how many there are in all, where it is meant to."""
    return row[1] != 0 and any(cell != HIDDEN for cell in row[2:] or row[1:])


def _left_out(sheet: Sheet) -> list[Text]:
    untold = [row for row in sheet.rows if not _is_told(row)]
    few = [
        str(name) if total == HIDDEN else f"{name} ({total:,} {sheet.columns[1].lower()})"
        for name, total, *_ in untold
        if total
    ]
    none = [str(name) for name, total, *_ in untold if total == 0]
    named = (("Counts too small to show:", few), ("None:", none))
    return [Text(f"{'; '.join(names)}.", lead=lead) for lead, names in named if names]


def _trend(figures: Figures) -> Sheet:
    """Every third month, back from the latest."""
    days = sorted({day for rate in figures.rates for day in rate.trend})[::-3][::-1]
    rows: list[Row] = [
        [rate.title, *(disclose(rate.trend.get(day, Tally())).as_row()[-1] for day in days)]
        for rate in figures.rates
        if any(disclose(rate.trend.get(day, Tally())).met for day in days[1:])
    ]
    return Sheet("", ("Measure", *(f"{day:%b %Y}" for day in days)), rows)


def _by_group(rate: Rate) -> str:
    shown = (
        [
            f"{name}: {cells.as_row()[-1]}"
            for name, cells in each.items()
            if cells.total and cells.met is not None
        ]
        for each in map(disclose_groups, rate.groups.values())
    )
    # A lone group that is left would only repeat the total, or have nothing to compare with.
    return "\n".join("  ·  ".join(groups) for groups in shown if len(groups) > 1)


def _table(sheet: Sheet) -> list[Table]:
    first, *rest = sheet.columns
    told = filter(_is_told, sheet.rows)
    rows = [[f"{c:,}" if isinstance(c, int) else c for c in row] for row in told]
    return [Table({first: 4} | dict.fromkeys(rest, 6 / len(rest)), rows)] if rows else []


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
