"""A table that was found in a file, and the changes that a person can make to its layout."""

from typing import NamedTuple

from msgspec.structs import replace

from app.errors import Refused
from sync.files import InputFile
from sync.tables import guessing, vocabulary
from sync.tables.layout import REPEATABLE, Field, Layout, ListOf
from sync.tables.tables import Table
from sync.tables.vocabulary import plain


class Found(NamedTuple):
    """A table, and how it would be read."""

    file: InputFile
    table: Table
    layout: Layout
    is_remembered: bool

    @property
    def title(self) -> str:
        return ", ".join(filter(None, (self.file.path.name, self.table.sheet.name)))

    @property
    def fields(self) -> list[Field]:
        return [self.layout.columns.get(key, Field.IGNORE) for key in self.table.keys]

    @property
    def choices(self) -> list[Field]:
        return [Field.IGNORE, *vocabulary.headers(self.layout.kind)]

    def answered(self, **answers: object) -> Found:
        return self._replace(layout=replace(self.layout, **answers))

    def as_list_of(self, kind: ListOf) -> Found:
        if kind is self.layout.kind:
            return self
        return self.answered(kind=kind, columns=guessing.guess(self.table, kind).columns)

    def with_column(self, at: int, field: Field) -> Found:
        """Any other column that had the field gives it up."""
        if field not in self.choices:
            kind, choices = self.layout.kind or "an unknown kind", ", ".join(self.choices)
            raise Refused(f"A list of {kind} has no “{field}”. It has: {choices}")
        columns = {
            key: Field.IGNORE if each is field and each not in REPEATABLE else each
            for key, each in self.layout.columns.items()
        }
        return self.answered(columns=columns | {self.table.keys[at]: field})

    def column_called(self, name: str) -> int:
        """By its header, or its number from 1."""
        keys = self.table.keys
        if plain(name) in keys:
            return keys.index(plain(name))
        if name.isdecimal() and 0 < int(name) <= len(keys):
            return int(name) - 1
        raise Refused(f"No column is called “{name}”. There are: {', '.join(self.table.labels)}")
