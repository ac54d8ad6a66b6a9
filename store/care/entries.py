"""What clinicians have entered by hand. An entry is withdrawn by a further row, never erased."""

from collections import defaultdict
from datetime import datetime

from msgspec import Struct
from sqlite_utils import Database

from engine.facts import AnyFact
from store.intake.people import LEAD, OF_PERSON
from store.packing import pack, unpack


class Entry(Struct, frozen=True):
    id: int
    by: str
    at: datetime
    facts: tuple[AnyFact, ...]


def next_id(db: Database) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) + 1 FROM entries").fetchone()[0])


def add(db: Database, patient: str, entry: Entry) -> None:
    db.execute("INSERT INTO entries VALUES (?, ?, ?, NULL)", [entry.id, patient, pack(entry)])


def withdraw(db: Database, patient: str, id: int, withdrawal: Entry) -> None:
    row = [withdrawal.id, patient, pack(withdrawal), id]
    db.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", row)


def standing(db: Database, patient: str | None = None) -> dict[str, list[Entry]]:
    """For everyone, or for one patient."""
    rows = db.execute(
        f"SELECT {LEAD}, entry FROM entries AS made WHERE withdraws IS NULL "
        "AND NOT EXISTS (SELECT 1 FROM entries WHERE withdraws = made.id) "
        f"AND (?1 IS NULL OR patient {OF_PERSON}) ORDER BY id",
        [patient],
    )
    found = defaultdict(list)
    for id, blob in rows:
        found[id].append(unpack(blob, Entry))
    return dict(found)
