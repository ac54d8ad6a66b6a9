"""Where each patient stands on the practice's measures, now and in past months."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from sqlite_utils import Database

from store.packing import pack, unpack


class Present(Struct, frozen=True, array_like=True, gc=False):
    marks: bytes
    # Their clinician, age band and sex.
    groups: tuple[str, ...]
    hazards: tuple[str, ...]
    is_unchecked: bool


class Keys(NamedTuple):
    present: str
    past: str


def keys(db: Database) -> dict[str, Keys]:
    rows = db.execute("SELECT patient, present_key, past_key FROM marks")
    return {patient: Keys(present, past) for patient, present, past in rows}


def put_present(db: Database, rows: Iterable[tuple[str, str, Present]]) -> None:
    db.conn.executemany(
        "INSERT INTO marks VALUES (?1, ?2, '', ?3, x'') "
        "ON CONFLICT DO UPDATE SET (present_key, present) = (?2, ?3)",
        [(patient, key, pack(present)) for patient, key, present in rows],
    )


def put_past(db: Database, rows: Iterable[tuple[str, str, bytes]]) -> None:
    """Each month's marks follow the last's."""
    db.conn.executemany("UPDATE marks SET (past_key, past) = (?2, ?3) WHERE patient = ?1", rows)


def everyone(db: Database) -> dict[str, tuple[Present, bytes]]:
    rows = db.execute("SELECT id, present, past FROM marks JOIN patients ON id = marks.patient")
    return {patient: (unpack(present, Present), past) for patient, present, past in rows}
