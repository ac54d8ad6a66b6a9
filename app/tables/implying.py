"""What a list says by leaving things out: who has none of a thing, and which rows have ended."""

from datetime import date

from sqlite_utils import Database

from engine.intake.records import Parcel
from engine.text import count
from store.intake import lists
from store.intake.lists import InForce, Practice
from sync.tables import reader
from sync.tables.layout import ADVICE, ListOf
from sync.tables.reader import Reading

# A list that names fewer than one patient in this many is a day's results, not the practice's.
_ONE_IN = 10
_EVERYONE = 10**9


def covered(db: Database, reading: Reading) -> Parcel:
    """A patient with no row in the practice's list of flu shots has had none."""
    answer, kind, named = reading.layout.covers, reading.kind, reading.current.keys()
    known = lists.practice(db)
    before = _kinds_for_all(known)
    parcel = Parcel()
    newcomers = named - known.roster if kind is ListOf.PATIENTS else set()
    known.roster |= newcomers
    if answer != "nobody" and kind is not ListOf.PATIENTS:
        parcel.covers = dict.fromkeys(named, reading.holds_for_named)
        if answer != "named":
            reach = _EVERYONE if answer or kind is ListOf.APPOINTMENTS else len(named) or 1
            known.reach |= {each: max(reach, known.reach.get(each, 0)) for each in reading.holds}
    lists.keep_practice(db, known)
    now = _kinds_for_all(known)
    parcel.add(Parcel(covers=dict.fromkeys(known.roster if now - before else newcomers, now)))
    return parcel


def _kinds_for_all(known: Practice) -> set[str]:
    enough = max(len(known.roster), 1)
    return {kind for kind, reach in known.reach.items() if reach * _ONE_IN >= enough}


def gone(db: Database, reading: Reading, today: date) -> tuple[InForce, InForce]:
    """Rows that earlier lists left in force and this lacks: of patients it names, and of others."""
    exported, earlier = lists.in_force(db, reading.table.shape)
    named: InForce = {}
    others: InForce = {}
    for subject, rows in earlier.items() if exported <= reading.stamp.exported else ():
        listed = reading.listed.get(subject, ())
        if lost := {s: day for s, day in rows.items() if day >= today and s not in listed}:
            (named if subject in reading.current else others)[subject] = lost
    return named, others


def ended(db: Database, reading: Reading, today: date) -> Parcel:
    """A row may have gone because it ended, or because the list is partial. A person says."""
    parcel, layout, shape = Parcel(), reading.layout, reading.table.shape
    is_current = reading.kind.tells_what_is_current and not reading.table.is_of_the_past
    if not is_current or layout.missing == "kept":
        return parcel
    named, others = gone(db, reading, today)
    # A row that could not be read has not gone.
    sure = set() if "" in reading.doubted else reading.current.keys() - reading.doubted
    if layout.missing == "ended":
        if layout.covers == "everyone" and "" not in reading.doubted:
            sure, others = sure | others.keys(), {}
        parcel.records = [reading.roll_call(subject) for subject in sure]
        parcel.covers = {subject: set() for subject in sure}
        named = {subject: rows for subject, rows in named.items() if subject not in sure}
    elif number := sum(len(rows) for subject, rows in named.items() if subject in sure):
        why = f"{question(number)}. {ADVICE['missing']}"
        parcel.faults.append(reader.fault(reading.file, reading.table, None, why))
    if others:
        parcel.notes.append(
            f"{reading.file.path} leaves out {count(len(others), 'patient')} whom an earlier list "
            f"had. Their {reading.kind} are kept"
        )
    if lists.in_force(db, shape)[0] <= reading.stamp.exported:
        rows = {s: each | named.get(s, {}) for s, each in reading.current.items()}
        lists.keep_in_force(db, shape, reading.stamp.exported, others | rows)
    return parcel


def question(rows: int) -> str:
    return f"It lacks {count(rows, 'row')} that an earlier list had, which Praxis still counts"
