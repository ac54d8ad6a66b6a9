"""A spreadsheet's part in an import."""

from collections.abc import Iterator
from datetime import date, datetime

from msgspec import Struct
from sqlite_utils import Database

from app.tables import implying
from engine.intake.records import Fault, Parcel
from store.intake import lists
from sync.files import InputFile, NotOurFormat
from sync.tables import guessing, reader
from sync.tables.layout import ADVICE, Field, Layout, ListOf, Unclear
from sync.tables.reader import Reading
from sync.tables.sheets import TEXT_SUFFIXES, WORKBOOK_SUFFIXES, Unreadable
from sync.tables.tables import Table
from sync.tables.vocabulary import kinds_called

_NOT_USED = "it is not a list that Praxis uses"


class Remembered(Struct, frozen=True):
    layout: Layout
    headers: list[str]
    by: str
    at: datetime


def is_spreadsheet(file: InputFile) -> bool:
    is_lock = file.path.name.startswith("~$")  # Excel leaves one beside each open workbook.
    return file.suffix in (*TEXT_SUFFIXES, *WORKBOOK_SUFFIXES) and not is_lock


def layout_of(db: Database, table: Table) -> tuple[Layout, bool]:
    """And whether it is a remembered one."""
    known = lists.layouts(db, Remembered).get(table.shape)
    return (known.layout, True) if known else (guessing.guess(table), False)


def is_beside_the_point(file: InputFile, table: Table, layout: Layout, alone: bool) -> bool:
    """A read-me, or a workbook's sheet of notes: nothing in it suggests patients."""
    about_people = {Field.MRN, Field.PATIENT_ID, Field.BORN, Field.PATIENT_NAME, Field.LAST_NAME}
    could_be_a_list = alone and file.suffix != ".txt"
    is_unknown = not layout.kind and about_people.isdisjoint(layout.columns.values())
    return is_unknown and not could_be_a_list


def terms(db: Database, file: InputFile) -> str:
    """All but its contents that bears on what a list gives."""
    remembered = sorted(lists.layouts(db, Remembered))
    return repr((file.path.name, file.modified, lists.revision(db), remembered))


def read(db: Database, file: InputFile, today: date) -> Iterator[tuple[Parcel, int]]:
    try:
        tables = reader.tables_in(file)
    except Unreadable as why:
        if file.suffix == ".txt":
            raise NotOurFormat(str(why)) from None
        kinds = tuple(k for each in kinds_called(file.path.stem) for k in reader.kinds_lost(each))
        yield Parcel(faults=[Fault(str(file.path), why.line, str(why), kinds=kinds)]), file.size
        return
    if not tables:
        raise NotOurFormat("it is empty")
    layouts = [layout_of(db, table)[0] for table in tables]
    alone = not any(layout.kind for layout in layouts)
    for number, (table, layout) in enumerate(zip(tables, layouts, strict=True)):
        if layout.kind is ListOf.NOTHING or is_beside_the_point(file, table, layout, alone):
            sheet = f", sheet “{table.sheet.name}”" * bool(table.sheet.name)
            if len(tables) == 1 and not layout.revision:
                raise NotOurFormat(_NOT_USED)
            yield Parcel(notes=[f"Skipped {file.path}{sheet}: {_NOT_USED}"]), 0
            continue
        for parcel, share in _parcels(db, file, table, layout, today):
            yield parcel, int(file.size * (number + share) / len(tables))


def _parcels(
    db: Database, file: InputFile, table: Table, layout: Layout, today: date
) -> Iterator[tuple[Parcel, float]]:
    try:
        reading = Reading(file, table, layout, today, lists.revision(db))
    except Unclear as doubt:
        why = f"{doubt}, so the list was not imported. {ADVICE[doubt.setting]}"
        lost = reader.kinds_lost(layout.kind)
        yield Parcel(faults=[reader.fault(file, table, doubt.line, why, kinds=lost)]), 1
        return
    if not (table.rows or table.sheet.ends_cleanly):
        why = "The file ends in its line of headers, so it may have been cut off"
        lost = reader.kinds_lost(layout.kind)
        yield Parcel(faults=[reader.fault(file, table, table.line, why, kinds=lost)]), 1
        return
    yield from reading.parcels()
    implied = implying.covered(db, reading)
    implied.add(implying.ended(db, reading, today))
    if not table.rows:
        implied.notes.append(f"{file.path}: this list of {reading.kind} has headers but no rows")
    if not layout.revision and (unused := reading.unused):
        implied.notes.append(f"{file.path}: read as {reading.kind}, without {', '.join(unused)}")
    if tests := ", ".join(sorted(reading.unitless)[:10]):
        implied.notes.append(
            f"{file.path}: no check can use a value without its unit ({tests}). "
            "Add a column of units, or put the unit in the header, as in “A1c (%)”"
        )
    yield implied, 1
