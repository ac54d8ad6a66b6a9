"""Unrecognized terms and whose charts hold them, people's mappings, and the names from RxTerms."""

from collections.abc import Collection, Iterable
from datetime import datetime

import msgspec
from msgspec import Struct
from sqlite_utils import Database

from engine.terminology.glossary import Meaning, Uses
from engine.terminology.unrecognized import Term
from store.packing import AMONG, listed, pack, unpack


class Mapping(Struct, frozen=True):
    meaning: Meaning
    by: str
    at: datetime


class Frequency(Struct, frozen=True):
    """`units` are those that its results came in, with "" for none."""

    patients: int = 0
    records: int = 0
    units: tuple[str, ...] = ()


def note_uses(db: Database, patient: str, uses: Uses) -> None:
    db.execute("DELETE FROM term_uses WHERE patient = ?", [patient])
    db.conn.executemany(
        "INSERT INTO terms VALUES (?1, ?2) ON CONFLICT DO UPDATE SET term = ?2 WHERE term != ?2",
        [(term.key, pack(term)) for term, _ in uses],
    )
    db.conn.executemany(
        "INSERT INTO term_uses VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT DO UPDATE SET records = records + ?4",
        [(term.key, patient, unit, records) for (term, unit), records in uses.items()],
    )


def known(db: Database) -> dict[str, Term]:
    """Every term that a chart has held."""
    return {key: unpack(blob, Term) for key, blob in db.execute("SELECT key, term FROM terms")}


def frequencies(db: Database) -> dict[str, Frequency]:
    rows = db.execute(
        "SELECT term, count(DISTINCT patient), sum(records), json_group_array(DISTINCT unit) "
        "FROM term_uses WHERE records GROUP BY term"
    )
    return {
        key: Frequency(patients, records, tuple(sorted(msgspec.json.decode(units))))
        for key, patients, records, units in rows
    }


def patients_with(db: Database, keys: Collection[str]) -> set[str]:
    query = f"SELECT patient FROM term_uses WHERE term {AMONG}"
    return {patient for (patient,) in db.execute(query, [listed(list(keys))])}


def add_mapping(db: Database, key: str, meaning: Meaning | None, by: str, at: datetime) -> None:
    """Replaces any earlier one. None withdraws it."""
    row = [key, at.isoformat(), by, None if meaning is None else pack(meaning)]
    db.execute("INSERT INTO mappings VALUES (NULL, ?, ?, ?, ?)", row)


def mappings(db: Database) -> dict[str, Mapping]:
    """Those in force, by term key."""
    rows = db.execute(
        "SELECT term, meaning, actor, at FROM mappings "
        "WHERE id IN (SELECT max(id) FROM mappings GROUP BY term) AND meaning IS NOT NULL"
    )
    return {
        key: Mapping(unpack(blob, Meaning), by, datetime.fromisoformat(at))
        for key, blob, by, at in rows
    }


def replace_drug_names(db: Database, names: Iterable[tuple[str, str]]) -> int:
    """Takes (code, name) pairs, of which the last for a code stands. Returns how many codes."""
    db.execute("DELETE FROM drug_names")
    db.conn.executemany("INSERT OR REPLACE INTO drug_names VALUES (?, ?)", names)
    return int(db.execute("SELECT count(*) FROM drug_names").fetchone()[0])


def drug_name(db: Database, code: str) -> str:
    row = db.execute("SELECT name FROM drug_names WHERE code = ?", [code]).fetchone()
    return str(row[0]) if row else ""
