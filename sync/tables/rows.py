"""One row's cells, by the fields that they hold."""

import re
from functools import lru_cache

from engine.dates import UNDATED, Moment
from sync.sources import source_name
from sync.tables import dates
from sync.tables.columns import Columns
from sync.tables.layout import (
    BadCell,
    Field,
)
from sync.values import parse_amount

_BLANK = {"-", "--", "---", "—", "–", ".", "n/a", "N/A", "N/a", "na", "NA", "nan", "NaN", "\\N"}
_BLANK |= {"null", "Null", "NULL", "(null)", "(blank)"}


@lru_cache(maxsize=1024)
def _visit_source(number: str) -> str:
    return source_name("Encounter", number)


class Row:
    """`doubts` are about cells that could not be read, in a row that is kept all the same."""

    __slots__ = ("cells", "columns", "doubts", "index")

    def __init__(self, columns: Columns, cells: list[str], index: dict[Field, int]) -> None:
        self.columns, self.cells, self.index = columns, cells, index
        self.doubts: list[str] = []

    def __getitem__(self, field: Field) -> str:
        at = self.index.get(field)
        if at is None:
            return ""
        text = self.cells[at]
        is_sodium = text == "NA" and field in (Field.NAME, Field.CODE)
        return "" if text in _BLANK and not is_sodium else text

    @property
    def visit(self) -> str:
        """The source of the visit that it is, or is part of."""
        return _visit_source(number) if (number := self[Field.VISIT]) else ""

    def header(self, field: Field) -> str:
        return self.columns.table.headers[self.index[field]]

    def cite(self, field: Field) -> str:
        return self.columns.cite(self.index[field], self[field])

    def date(self, field: Field) -> Moment:
        return self.columns.date(self.index[field], text) if (text := self[field]) else UNDATED

    def when(self, required: bool = False) -> Moment:
        """Its date, with the time if that has a column of its own."""
        moment = self.date(Field.DATE)
        if required and not moment:
            raise BadCell("It has no date")
        # A review would pass over it in silence.
        if moment.day > self.columns.latest:
            raise BadCell(f"{self.cite(Field.DATE)} is far in the future")
        if moment and (time := self[Field.TIME]):
            try:
                return dates.at_time(moment, time)
            except ValueError, OverflowError:
                self.doubts.append(f"{self.cite(Field.TIME)} is not a time, so the day was used")
        return moment

    def amount(self, field: Field) -> str:
        """Its text, with any numbers in their standard form."""
        return self.columns.amount(self.index[field], text) if (text := self[field]) else ""

    def number(self, field: Field) -> float | None:
        found = parse_amount(text) if (text := self.amount(field)) else None
        return found[1] if found else None

    def word(self, field: Field) -> str:
        return _plain_words(self[field])


@lru_cache(maxsize=1024)
def _plain_words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.lower()).strip()
