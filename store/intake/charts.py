"""Patients, the names by which records refer to them, and their charts."""

import json
from collections.abc import Collection, Iterable
from datetime import date
from hashlib import sha256

from msgspec import Struct
from msgspec.structs import replace
from sqlite_utils import Database

from engine.chart import Chart
from engine.facts import Decided, Patient
from engine.views.searching import search_words, searchable
from store.cards import hearing
from store.packing import AMONG, listed, pack, squeeze, unpack, unsqueeze

_RESTORE = "UPDATE patients SET retired = 0 WHERE id = ? AND retired"
# What a review works out for a patient, and would work out again.
_DERIVED = ("standings", "inbox", "term_uses", "marks")


class State(Struct, frozen=True):
    patient: str
    state_version: str
    watched_since: date | None


def save(db: Database, chart: Chart) -> None:
    """Makes this the patient's current chart. Word from another workstation is no change to it."""
    _store(db, replace(chart, facts=tuple([f for f in chart.facts if type(f) is not Decided])))
    hearing.take(db, chart.patient.id, chart.facts)


def _store(db: Database, chart: Chart) -> None:
    blob, patient = pack(chart), chart.patient
    version = sha256(blob).hexdigest()[:24]
    before = db.execute("SELECT state_version FROM patients WHERE id = ?", [patient.id]).fetchone()
    if before == (version,):
        db.execute(_RESTORE, [patient.id])
        return
    db.execute("INSERT OR IGNORE INTO charts VALUES (?, ?)", [version, squeeze(blob)])
    words = searchable(patient.name, patient.mrn, patient.id, patient.when)
    db.execute(
        "INSERT INTO patients VALUES (?1, ?2, NULL, ?3, ?4, 0) ON CONFLICT DO UPDATE SET "
        "(state_version, search, patient, retired) = (?2, ?3, ?4, 0)",
        [patient.id, version, words, pack(patient)],
    )
    if before:
        db.execute(
            "DELETE FROM charts WHERE state_version = ?1 "
            "AND NOT EXISTS (SELECT 1 FROM outcomes WHERE state_version = ?1) "
            "AND NOT EXISTS (SELECT 1 FROM runs WHERE state_version = ?1) "
            "AND NOT EXISTS (SELECT 1 FROM decisions WHERE state_version = ?1)",
            before,
        )


def retire(db: Database, patient: str) -> None:
    """Takes a patient off every list. What people decided and wrote about them is kept."""
    if db.execute("UPDATE patients SET retired = 1 WHERE id = ?", [patient]).rowcount:
        for table in _DERIVED:
            db.execute(f"DELETE FROM {table} WHERE patient = ?", [patient])


def load(db: Database, state_version: str) -> Chart:
    return unpacked(packed(db, state_version))


def packed(db: Database, state_version: str) -> bytes:
    row = db.execute("SELECT chart FROM charts WHERE state_version = ?", [state_version]).fetchone()
    return bytes(row[0])


def unpacked(blob: bytes) -> Chart:
    return unsqueeze(blob, Chart)


def states(db: Database, patient: str | None = None) -> list[State]:
    """Everyone's, or one patient's."""
    where, values = ("", []) if patient is None else ("AND id = ?", [patient])
    query = f"SELECT id, state_version, watched_since FROM patients WHERE NOT retired {where}"
    rows = db.execute(query, values)
    return [State(id, version, day and date.fromisoformat(day)) for id, version, day in rows]


def watch(db: Database, patients: Collection[str], since: date) -> None:
    """Only a first review counts, so that a look at the past does not make old findings new."""
    db.execute(
        f"UPDATE patients SET watched_since = ? WHERE watched_since IS NULL AND id {AMONG}",
        [since.isoformat(), listed(list(patients))],
    )


def count(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM patients WHERE NOT retired").fetchone()[0])


def patient(db: Database, id: str) -> Patient | None:
    row = db.execute("SELECT patient FROM patients WHERE id = ?", [id]).fetchone()
    return unpack(row[0], Patient) if row else None


def search(db: Database, text: str, limit: int) -> list[Patient]:
    """Patients whose name, record number, id or birth date holds every word of `text`."""
    words = search_words(text)
    where = " AND ".join(["instr(search, ?)"] * len(words)) or "1"
    rows = db.execute(
        f"SELECT patient FROM patients WHERE NOT retired AND {where} "
        "ORDER BY NOT instr(search, ?), search LIMIT ?",
        [*words, f" {words[0]}" if words else " ", limit],
    )
    return [unpack(blob, Patient) for (blob,) in rows]


def add_aliases(db: Database, aliases: Iterable[tuple[str, str]]) -> list[str]:
    """Takes (alias, patient) pairs, and returns those aliases that are new."""
    insert = "INSERT OR IGNORE INTO aliases VALUES (?, ?)"
    return [pair[0] for pair in aliases if db.execute(insert, pair).rowcount]


def names_of(db: Database, patient: str) -> list[list[str]]:
    """For each of the person's records. An identifier that two people share names neither."""
    rows = db.execute(
        "SELECT json_group_array(alias) FROM people JOIN aliases AS mine ON patient = id "
        "WHERE lead = ?1 AND (alias = 'Patient/' || id OR NOT EXISTS ("
        "  SELECT 1 FROM aliases JOIN people ON id = patient"
        "  WHERE alias = mine.alias AND lead != ?1)) GROUP BY id ORDER BY id != lead, id",
        [patient],
    )
    return [json.loads(names) for (names,) in rows]


def affected_by(db: Database, subjects: Collection[str]) -> set[str]:
    rows = db.execute(
        "SELECT patient FROM aliases WHERE alias IN (SELECT value FROM json_each(?1)) UNION "
        "SELECT patient FROM product_uses WHERE product IN (SELECT value FROM json_each(?1))",
        [listed(list(subjects))],
    )
    return {patient for (patient,) in rows}


def note_products(db: Database, patient: str, products: Iterable[str]) -> None:
    uses = [(product, patient) for product in products]
    db.conn.executemany("INSERT OR IGNORE INTO product_uses VALUES (?, ?)", uses)
