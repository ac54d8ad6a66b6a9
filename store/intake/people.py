"""Each source's description of a patient, and which of them are one person."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from sqlite_utils import Database

from engine.facts import Patient
from engine.intake.identity import Likeness, Pair, Ruling
from store.packing import AMONG, listed, pack, unpack

# For tables that keep what people did. A row stays under the id that it was written with, so that
# undoing a merge gives it back: select `LEAD` for whose it is now, and `patient {OF_PERSON}`.
LEAD = "coalesce((SELECT lead FROM people WHERE people.id = patient), patient)"
OF_PERSON = "IN (SELECT ?1 UNION SELECT id FROM people WHERE lead = ?1)"


class Ruled(NamedTuple):
    ruling: Ruling
    at: datetime
    actor: str


def describe(db: Database, patient: Patient) -> bool:
    """Says whether this is news."""
    query = (
        "INSERT INTO people VALUES (?1, ?1, ?2) "
        "ON CONFLICT DO UPDATE SET person = ?2 WHERE person != ?2"
    )
    return bool(db.execute(query, [patient.id, pack(patient)]).rowcount)


def forget(db: Database, id: str) -> None:
    db.execute("DELETE FROM people WHERE id = ?", [id])


def record(db: Database, id: str) -> Patient | None:
    row = db.execute("SELECT person FROM people WHERE id = ?", [id]).fetchone()
    return unpack(row[0], Patient) if row else None


def everyone(db: Database) -> list[tuple[Patient, str]]:
    """Each with its lead."""
    rows = db.execute("SELECT person, lead FROM people")
    return [(unpack(blob, Patient), lead) for blob, lead in rows]


def records_of(db: Database, lead: str) -> list[Patient]:
    """The leading one first."""
    rows = db.execute("SELECT person FROM people WHERE lead = ? ORDER BY id != lead, id", [lead])
    return [unpack(blob, Patient) for (blob,) in rows]


def lead_of(db: Database, id: str) -> str:
    """The id that this patient's chart now goes by."""
    return next(iter(leads_of(db, [id])), id)


def leads_of(db: Database, ids: Collection[str]) -> set[str]:
    query = f"SELECT lead FROM people WHERE id {AMONG}"
    return {lead for (lead,) in db.execute(query, [listed(list(ids))])}


def joined(db: Database) -> list[Pair]:
    """Each lead with each of the records that follow it."""
    return [*db.execute("SELECT lead, id FROM people WHERE lead != id ORDER BY lead, id")]


def set_leads(db: Database, leads: Mapping[str, str]) -> None:
    db.conn.executemany("UPDATE people SET lead = ?2 WHERE id = ?1", leads.items())


def rule(db: Database, pair: Pair, same: bool | None, at: datetime, actor: str) -> None:
    kept, other = pair
    values = [other, kept, same, at.isoformat(), actor]
    db.execute("INSERT INTO match_rulings VALUES (NULL, ?, ?, ?, ?, ?)", values)


def rulings(db: Database) -> list[Ruled]:
    """Those that stand, oldest first."""
    rows = db.execute(
        "SELECT other, kept, same, at, actor FROM match_rulings WHERE same IS NOT NULL AND id IN "
        "(SELECT max(id) FROM match_rulings GROUP BY min(other, kept), max(other, kept)) "
        "ORDER BY id"
    )
    return [
        Ruled(Ruling(other, kept, bool(same)), datetime.fromisoformat(at), actor)
        for other, kept, same, at, actor in rows
    ]


def set_questions(db: Database, questions: Mapping[Pair, Likeness]) -> None:
    db.execute("DELETE FROM match_questions")
    rows = [(*pair, likeness.name) for pair, likeness in questions.items()]
    db.conn.executemany("INSERT INTO match_questions VALUES (?, ?, ?)", rows)


def questions(db: Database) -> dict[Pair, Likeness]:
    rows = db.execute("SELECT kept, other, likeness FROM match_questions")
    return {(kept, other): Likeness[name] for kept, other, name in rows}


def count_questions(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM match_questions").fetchone()[0])


def inherit_watch(db: Database, lead: str) -> None:
    """A person has been watched since any of their records was first reviewed."""
    db.execute(
        "UPDATE patients SET watched_since = "
        f"(SELECT min(watched_since) FROM patients WHERE id {OF_PERSON}) WHERE id = ?1",
        [lead],
    )
