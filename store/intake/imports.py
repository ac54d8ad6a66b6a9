"""What imports have brought, and what they have left unread."""

import json
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from sqlite_utils import Database

from engine.intake.records import Fault
from store.packing import AMONG, listed, pack, squeeze, unpack, unsqueeze


def log(db: Database, at: datetime, changes: int, faults: int) -> None:
    db.execute("INSERT INTO imports VALUES (NULL, ?, ?, ?)", [at.isoformat(), changes, faults])


def count(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM imports").fetchone()[0])


def last_arrival(db: Database) -> datetime | None:
    """When new data last arrived. Importing an old file again does not make anything fresh."""
    row = db.execute("SELECT at FROM imports WHERE changes ORDER BY id DESC LIMIT 1").fetchone()
    return datetime.fromisoformat(row[0]) if row else None


def open_faults(db: Database) -> list[Fault]:
    return [unpack(blob, Fault) for (blob,) in db.execute("SELECT fault FROM faults")]


def add_faults(db: Database, faults: Iterable[Fault], import_number: int) -> None:
    rows = [(pack(fault), import_number) for fault in faults]
    db.conn.executemany("INSERT OR REPLACE INTO faults VALUES (?, ?)", rows)


def close_faults(db: Database, faults: Iterable[Fault]) -> None:
    db.conn.executemany("DELETE FROM faults WHERE fault = ?", [(pack(each),) for each in faults])


class Loss(NamedTuple):
    """A kind of fact that could not all be read. With no subject, it may have been anyone's."""

    subject: str
    kind: str
    import_number: int


def losses(db: Database) -> set[Loss]:
    rows = db.execute("SELECT fault, import_number FROM faults")
    faults = ((unpack(blob, Fault), number) for blob, number in rows)
    return {Loss(fault.subject, kind, number) for fault, number in faults for kind in fault.kinds}


def join_cohort(db: Database, patient: str, cohort: str | None) -> None:
    """A patient stays with those they first came with, whose later files may arrive apart."""
    db.execute("INSERT OR IGNORE INTO coverage VALUES (?, ?, '', 0)", [patient, cohort])


def note_whole(db: Database, patient: str, import_number: int) -> None:
    """What a patient's own Bundle holds says nothing about the rest of their cohort."""
    db.execute(
        "UPDATE coverage SET cohort = NULL, whole_at = max(whole_at, ?) WHERE patient = ?",
        [import_number, patient],
    )


def cohorts_of(db: Database, patients: Collection[str]) -> list[set[str]]:
    rows = db.execute(
        "SELECT json_group_array(patient) FROM coverage WHERE cohort IN "
        f"(SELECT cohort FROM coverage WHERE patient {AMONG}) GROUP BY cohort",
        [listed(list(patients))],
    )
    return [set(json.loads(members)) for (members,) in rows]


def coverage(db: Database, patient: str) -> tuple[set[str], int]:
    """The kinds of fact that are covered, and the last import to bring the whole record."""
    kinds, whole_at = db.execute(
        "SELECT group_concat(kinds, ' '), max(whole_at) FROM people "
        "JOIN coverage ON patient = id WHERE lead = ?",
        [patient],
    ).fetchone()
    return set(kinds.split()), whole_at


def covered_for(db: Database, records: Collection[str]) -> set[str]:
    """What is covered under these ids alone, whoever else they are."""
    rows = db.execute(f"SELECT kinds FROM coverage WHERE patient {AMONG}", [listed([*records])])
    return {word for (kinds,) in rows for word in kinds.split()}


def cover(db: Database, patients: Collection[str], kinds: set[str]) -> list[str]:
    """Adds to what is covered for these patients, and returns those for whom it is news."""
    query = f"SELECT patient, kinds FROM coverage WHERE patient {AMONG}"
    widened = [
        (" ".join(sorted(kinds.union(covered.split()))), patient)
        for patient, covered in db.execute(query, [listed(list(patients))])
        if not kinds.issubset(covered.split())
    ]
    db.conn.executemany("UPDATE coverage SET kinds = ? WHERE patient = ?", widened)
    return [patient for _, patient in widened]


def uncover(db: Database, patient: str, kinds: set[str]) -> bool:
    """Takes these from what is covered, and says whether any was."""
    row = db.execute("SELECT kinds FROM coverage WHERE patient = ?", [patient]).fetchone()
    covered = set(row[0].split()) if row else set()
    query = "UPDATE coverage SET kinds = ?, cohort = NULL WHERE patient = ?"
    db.execute(query, [" ".join(sorted(covered - kinds)), patient])
    return bool(covered & kinds)


def known_file[T](db: Database, digest: bytes, kind: type[T]) -> T | None:
    row = db.execute("SELECT gave FROM known_files WHERE digest = ?", [digest]).fetchone()
    return unsqueeze(row[0], kind) if row else None


def keep_file(db: Database, digest: bytes, gave: object) -> None:
    db.execute("INSERT OR REPLACE INTO known_files VALUES (?, ?)", [digest, squeeze(pack(gave))])
