"""A table's rows as records."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from operator import itemgetter

from msgspec.structs import replace

from engine.dates import UNDATED
from engine.facts import NOTHING, Patient, Prescription, Problem, Result
from engine.intake.records import Fault, Parcel, Record, Stamp
from sync import limits, sources
from sync.files import InputFile
from sync.tables import clinical, people, results, sheets, tables
from sync.tables.columns import Columns, quote
from sync.tables.entries import Entry, standing
from sync.tables.holdings import Holdings
from sync.tables.layout import BadCell, Layout, ListOf
from sync.tables.rows import Row
from sync.tables.sheets import Line
from sync.tables.statuses import Status
from sync.tables.tables import Table

_PARCEL_RECORDS = 5_000
_TYPES = {
    ListOf.RESULTS: "Observation",
    ListOf.DRUGS: "MedicationStatement",
    ListOf.PROBLEMS: "Condition",
    ListOf.ALLERGIES: "AllergyIntolerance",
    ListOf.VACCINES: "Immunization",
    ListOf.PROCEDURES: "Procedure",
    ListOf.APPOINTMENTS: "Appointment",
    ListOf.VISITS: "Encounter",
}
_STAGES = {Status.TENTATIVE: 1, Status.DONE: 2, Status.UNSTATED: 2, Status.CORRECTED: 3}
# All lists of a kind are one list, so a row is the same row when the report gains a column.
_ROLL = sources.roll_name("lists")


def tables_in(file: InputFile) -> list[Table]:
    name = file.path.name.partition(".")[0]
    return [table for sheet in sheets.read(file) for table in tables.find(sheet, name)]


def fault(file: InputFile, table: Table, line: int | None, why: str, **about: object) -> Fault:
    sheet = f"Sheet “{table.sheet.name}”: " if table.sheet.name else ""
    return replace(Fault(str(file.path), line, sheet + why), **about)


def kinds_lost(kind: ListOf | None) -> tuple[str, ...]:
    """A lost row of a patient list takes nothing from the other patients."""
    return (kind.fact,) if kind and kind not in (ListOf.PATIENTS, ListOf.NOTHING) else ()


class Reading:
    """One pass over a table. Making it raises `Unclear` if that would take a guess."""

    def __init__(
        self,
        file: InputFile,
        table: Table,
        layout: Layout,
        today: date,
        revision: int = 0,
        advises: bool = True,
    ) -> None:
        """`revision` is the latest of any layout: all else being equal, a later reading wins.

        If it `advises`, a problem that a setting would settle says how to give that.
        """
        self.file, self.table, self.layout = file, table, layout
        self._columns = Columns(table, layout, today, advises)
        self.asked = self._columns.asked
        assert layout.kind
        self.kind = layout.kind
        # A list of states is as new as its file. Results are ordered by their own status.
        is_dated = self.kind is ListOf.PATIENTS or self.kind.tells_what_is_current
        self.stamp = Stamp(
            exported=file.modified * is_dated, issued=revision + 1, witness=table.shape
        )
        sheet = "Excel" if table.sheet.name else "CSV"
        self._format = f"{sheet}, column mapping {layout.revision}" if layout.revision else sheet
        person = people.fields(self.kind)
        self._person = [at for at, field in enumerate(self._columns.fields) if field in person]
        self._parcel, self._faults = Parcel(), 0
        # Filled as it is read, by patient: the rows listed, and the last day of those in force.
        self.listed: dict[str, set[str]] = defaultdict(set)
        self.current: dict[str, dict[str, date]] = {}
        # Those with a row that could not be read. "" may be anyone.
        self.doubted: set[str] = set()
        # The tests that came with no unit, though they need one.
        self.unitless: set[str] = set()
        self._holdings = Holdings(self.kind.fact) if self.kind.may_be_filtered else None

    @property
    def holds(self) -> set[str]:
        """What it covers for anyone whom it could have named."""
        return self._held(len(self.current))

    @property
    def holds_for_named(self) -> set[str]:
        """One patient's own history is taken as whole, as their FHIR Bundle is."""
        holdings, is_personal = self._holdings, len(self.current) == 1 and not self.layout.history
        if holdings and is_personal and holdings.could_be_a_history:
            return self._held() | {holdings.kind}
        return self._held()

    def _held(self, patients: int | None = None) -> set[str]:
        if self._holdings is None:
            return set() if self.table.is_of_the_past else {self.kind.fact}
        is_whole = self.layout.history == "whole"
        return self._holdings.shown(patients) | ({self._holdings.kind} if is_whole else set())

    @property
    def unused(self) -> list[str]:
        table = self.table
        return [quote(table.labels[at]) for at in self._columns.unused if table.column(at, 200)]

    def parcels(self, most_rows: int | None = None) -> Iterator[tuple[Parcel, float]]:
        """Each with the share of the table that has been read."""
        done = 0
        for patient, lines in self._by_patient(self.table.rows[:most_rows]):
            self._parcel.covers[patient.source] = {"Patient"}
            self.current[patient.source] = {}
            if self.kind is not ListOf.PATIENTS:
                self._read(patient, lines)
            done += len(lines)
            if len(self._parcel.records) >= _PARCEL_RECORDS:
                yield self._parcel, done / len(self.table.rows)
                self._parcel = Parcel()
        yield self._parcel, 1

    def read_line(self, line: Line) -> tuple[Patient, list[Entry], list[str]]:
        """Whose it is, what it says, and any doubts. Raises `BadCell`."""
        row = self._row(self._whole(line))
        patient = people.patient(row, self.kind)
        entries = [] if self.kind is ListOf.PATIENTS else clinical.read(row, self.kind)
        return patient, entries, row.doubts

    def roll_call(self, subject: str) -> Record:
        """Ends the rows that this patient had in earlier lists only."""
        patient = Patient(subject, UNDATED, NOTHING, "", "")
        return sources.roll_call(patient, _TYPES[self.kind], _ROLL, self.stamp.exported)

    def _row(self, line: Line) -> Row:
        return Row(self._columns, line.cells, self._columns.index)

    def _whole(self, line: Line) -> Line:
        """With a cell for every column."""
        cells, table = line.cells, self.table
        width, separator = len(table.headers), table.sheet.separator
        if any(cells[width:]):
            hint = f". Put quotes around a cell that holds “{separator}”" * bool(separator.strip())
            raise BadCell(f"It has more cells than the header{hint}")
        if width > 2 and cells[0].isalpha() and len(cells[0]) > 5 and not any(cells[1:]):
            raise BadCell(f"{quote(cells[0])} stands alone. If it is a heading, give it a column")
        if len(cells) <= width and separator and _swallows_rows(cells[-1], separator, width):
            raise BadCell("A quotation mark is left open, so the rows after it were lost")
        if len(cells) >= width:
            return line
        if line is table.sheet.lines[-1] and table.is_cut_off:
            raise BadCell("The file ends in the middle of this row")
        return Line(line.number, cells + [""] * (width - len(cells)))

    def _by_patient(self, rows: Sequence[Line]) -> list[tuple[Patient, list[Line]]]:
        described: dict[object, list[Line]] = defaultdict(list)
        who = itemgetter(*self._person)
        for line in rows:
            try:
                whole = self._whole(line)
                described[who(whole.cells)].append(whole)
            except BadCell as why:
                # Its cells have shifted, so there is no telling whose it is.
                self._complain(line, str(why), "", kinds_lost(self.kind))
        found: dict[str, tuple[Patient, list[Line]]] = {}
        # The fullest description of a patient comes first, however the list is sorted.
        for key in sorted(described, key=lambda key: (-len(repr(key)), repr(key))):
            lines = described[key]
            row = self._row(lines[0])
            try:
                patient = people.patient(row, self.kind)
            except BadCell as why:
                for line in lines:
                    self._complain(line, str(why), "", kinds_lost(self.kind))
                continue
            for doubt in row.doubts:
                self._complain(lines[0], doubt, patient.source, ("Patient",))
            if patient.source not in found:
                found[patient.source] = patient, []
                self._parcel.records.append(self._record_of(patient, lines[0]))
            found[patient.source][1].extend(lines)
        return list(found.values())

    def _record_of(self, patient: Patient, line: Line) -> Record:
        if self.kind is ListOf.PATIENTS:
            return sources.record(patient, [patient], self._content(line, self._person), self.stamp)
        # It is the same in every list that describes them so, and has no versions.
        fields = {"Name": patient.name, "Record number": patient.mrn, "Born": patient.when.iso}
        return sources.record(patient, [patient], sources.original("A list", "", fields))

    def _read(self, patient: Patient, lines: Sequence[Line]) -> None:
        rivals: dict[tuple[object, ...], dict[Entry, Line]] = defaultdict(dict)
        for line in lines:
            row, entries = self._row(line), []
            try:
                entries = clinical.read(row, self.kind)
            except BadCell as why:
                row.doubts.append(str(why))
            for doubt in dict.fromkeys(row.doubts):
                self._complain(line, doubt, patient.source, kinds_lost(self.kind))
            self._parcel.ignored += not (entries or row.doubts)
            for entry in entries:
                rivals[entry.identity][entry] = line
        for identity, found in rivals.items():
            for number, entry in enumerate(standing(found) if len(found) > 1 else found):
                self._keep(patient, entry, found[entry], (*identity, number))

    def _keep(self, patient: Patient, entry: Entry, line: Line, identity: Sequence[object]) -> None:
        first, stamp = entry.facts[0], self.stamp
        roll = _ROLL if self.kind.tells_what_is_current else ""
        source = first.source or sources.source_name(_TYPES[self.kind], *identity, roll=roll)
        facts = () if entry.status is Status.VOID else entry.facts
        content = self._content(line, entry.columns and (*self._person, *entry.columns))
        if isinstance(first, Result):
            stamp = replace(stamp, stage=_STAGES.get(entry.status, 0))
            if results.lacks_its_unit(first):
                self.unitless.add(str(first.what))
        elif roll:
            self._note_current(patient, source, entry)
        if self._holdings:
            self._holdings.note(first)
        sourced = tuple([replace(fact, source=source) for fact in facts])
        self._parcel.records.append(
            Record(patient.source, source, self.kind.fact, content, stamp, sourced)
        )

    def _note_current(self, patient: Patient, source: str, entry: Entry) -> None:
        fact = entry.facts[0]
        self.listed[patient.source].add(source)
        is_over = isinstance(fact, Prescription | Problem) and not fact.active
        if is_over or entry.status is Status.VOID:
            return
        until = fact.ends.last_day if isinstance(fact, Prescription) else date.max
        self.current[patient.source][source] = (
            fact.when.day if self.kind is ListOf.APPOINTMENTS else until
        )

    def _content(self, line: Line, columns: Sequence[int]) -> bytes:
        labels, cells = self.table.labels, line.cells
        if columns:
            labels, cells = [labels[at] for at in columns], [cells[at] for at in columns]
        text = (self.table.sheet.separator or "\t").join(cells)
        return sources.original(self._format, text, dict(zip(labels, cells, strict=False)))

    def _complain(self, line: Line, why: str, subject: str, kinds: tuple[str, ...]) -> None:
        self._faults += 1
        self.doubted.add(subject)
        if self._faults == limits.FAULTS + 1:
            why = f"More than {limits.FAULTS:,} rows cannot be read, and the rest are not listed"
            subject, kinds = "", kinds_lost(self.kind)
        if self._faults <= limits.FAULTS + 1:
            self._parcel.faults.append(
                fault(self.file, self.table, line.number, why, subject=subject, kinds=kinds)
            )


def _swallows_rows(cell: str, separator: str, width: int) -> bool:
    return "\n" in cell and cell.rpartition("\n")[2].count(separator) >= max(width - 1, 1)
