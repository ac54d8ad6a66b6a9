"""A table's columns under a layout, and whether they can be read without a guess."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date
from functools import cache

from engine.dates import UNDATED, Moment, years
from sync.tables import dates, measures, numbers
from sync.tables.layout import (
    ADVICE,
    CODE_SYSTEMS,
    DATES,
    NAMING,
    REPEATABLE,
    BadCell,
    DateOrder,
    DecimalMark,
    Field,
    Layout,
    ListOf,
    Unclear,
)
from sync.tables.tables import Table
from sync.tables.vocabulary import plain, split_number

_NUMBERS = {Field.VALUE, Field.MEASUREMENT, Field.RANGE, Field.LOW, Field.HIGH}
_NUMBERS |= {Field.DOSE, Field.STRENGTH, Field.QUANTITY}
_NO_DATE = {"unknown", "unk", "none", "ongoing", "present", "current", "never", "?"}
_OF_THE_ROW = (Field.DATE, Field.STATUS, Field.ACTIVE, Field.VISIT)
_MOST_QUOTED = 40
# How far ahead of today a two-digit year can lie.
_AHEAD = {Field.BORN: years(0), Field.END: years(20)}


def quote(text: str) -> str:
    short = " ".join(text[: _MOST_QUOTED + 1].split())
    return f"“{short[:_MOST_QUOTED]}{'…' * (len(text) > _MOST_QUOTED)}”"


class Columns:
    """Raises `Unclear` unless every row can be read without a guess."""

    def __init__(self, table: Table, layout: Layout, today: date, advises: bool = True) -> None:
        self.table, self.layout, self.today, self._advises = table, layout, today, advises
        # The settings that some rows wait for, though the rest need not.
        self.asked: set[str] = set()
        self.latest = years(10 if layout.kind is ListOf.APPOINTMENTS else 1).after(today)
        self.fields = [layout.columns.get(key, Field.IGNORE) for key in table.keys]
        self.index = {field: at for at, field in enumerate(self.fields) if field not in REPEATABLE}
        self._check_fields()
        self.date, self.amount = cache(self._date), cache(self._amount)
        self._orders = self._settle_dates()
        self._marks = self._settle_numbers()
        self.tests = {at: self._around(at) for at in self._holding([Field.MEASUREMENT])}
        self.others = [self._beside(at) for at in self._holding([Field.ANOTHER])]
        beside = {at for index in self.others for at in index.values()}
        self.unused = [at for at in self._holding([Field.IGNORE]) if at not in beside]
        # Nobody has said to ignore these.
        self.unmapped = [at for at in self.unused if table.keys[at] not in layout.columns]
        self._check_cells()

    def _holding(self, fields: Iterable[Field]) -> list[int]:
        return [at for at, field in enumerate(self.fields) if field in fields]

    def _check_fields(self) -> None:
        table, kind, has = self.table, self.layout.kind, set(self.fields)
        if kind is None:
            raise Unclear("Its headers do not say what it lists", "kind", table.line)
        is_named = Field.PATIENT_NAME in has or {Field.FIRST_NAME, Field.LAST_NAME} <= has
        naming = {Field.NAME, Field.CODE, Field.GENERIC, Field.MEASUREMENT, *CODE_SYSTEMS}
        is_event = kind not in (ListOf.PATIENTS, ListOf.DRUGS, ListOf.PROBLEMS, ListOf.ALLERGIES)
        needs = {
            "a record number, or a name and birth date": has & {Field.MRN, Field.PATIENT_ID}
            or (is_named and Field.BORN in has),
            "a birth date": kind is not ListOf.PATIENTS or Field.BORN in has,
            f"the names or codes of the {kind}": has & naming
            or kind in (ListOf.PATIENTS, ListOf.APPOINTMENTS, ListOf.VISITS),
            "a value": kind is not ListOf.RESULTS or has & {Field.VALUE, Field.MEASUREMENT},
            "a date": not is_event or has & {Field.DATE, Field.ITS_DATE},
        }
        if lacking := [need for need, is_met in needs.items() if not is_met]:
            raise Unclear(f"No column was found for {lacking[0]}", "columns", table.line)
        for at in self._holding(self.index):
            self._check_alone(at)

    def _check_alone(self, at: int) -> None:
        table, field = self.table, self.fields[at]
        rivals = [self.index[field]] + [
            other
            for other, header in enumerate(table.headers)
            if plain(header) == plain(table.headers[at])
            and table.keys[other] not in self.layout.columns
            and table.column(other) != table.column(at)
        ]
        if rival := next((other + 1 for other in rivals if other != at), None):
            why = f"Columns {at + 1} and {rival} could both be {quote(table.headers[at])}"
            raise Unclear(why, "columns", table.line)

    def _around(self, at: int) -> dict[Field, int]:
        """The columns by which one test's column reads as if it were a row of its own."""
        own = {Field.ITS_DATE: Field.DATE, Field.ITS_UNIT: Field.UNIT, Field.ITS_FLAG: Field.FLAG}
        headers, tests = self.table.headers, self._holding([Field.MEASUREMENT])
        shared = (Field.DATE, Field.TIME, Field.STATUS, Field.VISIT, Field.NOTE, Field.ACCESSION)
        index = {f: c for f, c in self.index.items() if f in shared or len(tests) == 1}
        for other in self._holding(own):
            named = measures.companion(headers[other])
            partners = [t for t in tests if named and named[1] == measures.key(headers[t])]
            # One whose header names no test goes with the test to its left.
            if at in (partners or [t for t in tests if t < other][-1:]):
                index[own[self.fields[other]]] = other
        return index | {Field.VALUE: at}

    def _beside(self, at: int) -> dict[Field, int]:
        """The columns by which "Medication 2" reads as a row of its own, with any "Dose 2"."""
        headers = [split_number(header) for header in self.table.headers]
        index = {}
        for field, first in self.index.items():
            stem, number = headers[first]
            if (stem, headers[at][1]) in headers and headers[at][1]:
                index[field] = headers.index((stem, headers[at][1]))
            elif field in _OF_THE_ROW and not number:
                index[field] = first
        return index | {next((each for each in NAMING if each in self.index), Field.NAME): at}

    def _settle_dates(self) -> dict[int, DateOrder]:
        table, answer = self.table, self.layout.dates
        values = {at: table.column(at) for at in self._holding(DATES)}
        overall = dates.order_shown(text for texts in values.values() for text in texts)
        if answer and overall not in ("", answer):
            why = f"Its dates are {overall}, but this layout is remembered as {answer}"
            raise Unclear(why, "dates")
        orders = {}
        for at, texts in values.items():
            own = dates.order_declared(table.headers[at]) or dates.order_shown(texts)
            orders[at] = own or answer or overall or self._order_of_past(at, texts)
        return orders

    def _order_of_past(self, at: int, texts: Sequence[str]) -> DateOrder:
        """In January, a result of 01/06 was not made in June. Other lists may hold plans."""
        is_past = self.layout.kind is ListOf.RESULTS and self.fields[at] is not Field.BORN
        return dates.order_of_past(texts, self.today) if is_past else ""

    def _settle_numbers(self) -> dict[int, DecimalMark]:
        shown = {at: numbers.marks_shown(self.table.column(at)) for at in self._holding(_NUMBERS)}
        overall = set[DecimalMark]().union(*shown.values())
        marks: dict[int, DecimalMark] = {}
        for at, own in shown.items():
            proven = own or overall
            marks[at] = next(iter(proven)) if len(proven) == 1 else self.layout.decimal
        # Where commas separate the cells, the point is the decimal mark.
        self._takes_points = self.table.sheet.separator == "," and "comma" not in overall
        return marks

    def _check_cells(self) -> None:
        undecided = [(at, self.date) for at, order in self._orders.items() if not order]
        for at, read in (
            *undecided,
            *((at, self.amount) for at, m in self._marks.items() if not m),
        ):
            for text in self.table.column(at):
                try:
                    read(at, text)
                except BadCell:
                    continue
                except Unclear as doubt:
                    rows = (row for row in self.table.rows if row.cells[at : at + 1] == [text])
                    doubt.line = next(rows).number
                    raise

    def ask(self, why: str, setting: str) -> str:
        self.asked.add(setting)
        return f"{why}. {ADVICE[setting]}" if self._advises else why

    def cite(self, at: int, text: str) -> str:
        return f"{quote(text)} under {quote(self.table.headers[at] or f'column {at + 1}')}"

    def _date(self, at: int, text: str) -> Moment:
        if text.lower() in _NO_DATE:
            return UNDATED
        latest = _AHEAD.get(self.fields[at], years(2)).after(self.today)
        try:
            with suppress(dates.NeedsOrder):
                return dates.parse(text, self._orders[at], latest)
            one, other = (dates.parse(text, way, latest) for way in ("month-first", "day-first"))
        except ValueError, OverflowError:
            raise BadCell(f"{self.cite(at, text)} is not a date") from None
        if one == other:  # A placeholder such as 01/02/1800 is no date either way.
            return one
        raise Unclear(f"{self.cite(at, text)} could be {one} or {other}", "dates")

    def _amount(self, at: int, text: str) -> str:
        mark = self._marks.get(at, "point")
        if not mark and self._takes_points and "," not in text:
            mark = "point"
        try:
            return numbers.standardize(text, mark)
        except numbers.NeedsMark:
            one, other = (numbers.standardize(text, way) for way in ("point", "comma"))
            raise Unclear(f"{self.cite(at, text)} could be {one} or {other}", "decimal") from None
        except ValueError:
            return text
