"""What people decided. Nothing here is ever changed; an undo is a further entry."""

from collections import defaultdict
from datetime import date, datetime
from itertools import takewhile

from msgspec import Struct
from sqlite_utils import Database

from engine.cards.assess import Inputs
from engine.cards.memory import Choice, Ruling
from engine.facts import Order
from engine.findings.steps import Step
from store.cards import shared
from store.intake.people import LEAD, OF_PERSON
from store.packing import pack, unpack

_STANDING = "id NOT IN (SELECT decision FROM undos)"


class Memory(Struct, frozen=True):
    """The part of a decision that later reviews read."""

    rulings: tuple[Ruling, ...]
    orders: tuple[Order, ...]


class Decision(Memory, frozen=True):
    patient: str
    candidate: str
    choice: Choice
    by: str
    at: datetime
    note: str
    # What the person had in front of them.
    inputs: Inputs
    # For an approval, what was approved.
    steps: tuple[Step, ...] = ()


def add(db: Database, decision: Decision) -> int:
    row = [decision.patient, decision.candidate, decision.inputs.state_version, pack(decision)]
    query = "INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?) RETURNING id"
    return int(db.execute(query, row).fetchall()[0][0])


def undo(db: Database, id: int, at: datetime, actor: str) -> None:
    db.execute("INSERT INTO undos VALUES (?, ?, ?)", [id, at.isoformat(), actor])


def is_undone(db: Database, id: int) -> bool:
    return db.execute("SELECT 1 FROM undos WHERE decision = ?", [id]).fetchone() is not None


def get(db: Database, id: int) -> Decision:
    row = db.execute("SELECT decision FROM decisions WHERE id = ?", [id]).fetchone()
    return unpack(row[0], Decision)


def latest(db: Database, candidate: str | None = None) -> int | None:
    """The last decision that still stands, on one card or on any."""
    query = f"SELECT max(id) FROM decisions WHERE {_STANDING} AND (?1 IS NULL OR candidate = ?1)"
    id: int | None = db.execute(query, [candidate]).fetchone()[0]
    return id


def of_patient(db: Database, patient: str) -> list[Decision]:
    """Those that still stand, oldest first."""
    query = f"SELECT decision FROM decisions WHERE {_STANDING} AND patient {OF_PERSON} ORDER BY id"
    return [unpack(blob, Decision) for (blob,) in db.execute(query, [patient])]


def ever_made(db: Database) -> list[tuple[Decision, bool]]:
    """Oldest first, each with whether it still stands."""
    rows = db.execute(f"SELECT decision, {_STANDING} FROM decisions ORDER BY id")
    return [(unpack(blob, Decision), bool(stands)) for blob, stands in rows]


def standing(db: Database, patient: str | None = None) -> dict[str, list[Memory]]:
    """What each decision left to remember, for everyone or for one patient.

    Other workstations' are among them, and all are in the order in which they became known here.
    """
    where, values = ("", []) if patient is None else (f"AND patient {OF_PERSON}", [patient])
    query = f"SELECT id, {LEAD}, decision FROM decisions WHERE {_STANDING} {where}"
    ours = [(id, whose, unpack(blob, Memory)) for id, whose, blob in db.execute(query, values)]
    heard = shared.heard(db, patient)
    theirs = [(each.follows, each.patient, Memory(each.decision.rulings, ())) for each in heard]
    found = defaultdict(list)
    for _, whose, memory in sorted([*ours, *theirs], key=lambda each: each[0]):
        found[whose].append(memory)
    return dict(found)


def since(db: Database, day: date) -> list[Decision]:
    """Those that still stand, oldest first. Older ones are not unpacked."""
    rows = db.execute(f"SELECT decision FROM decisions WHERE {_STANDING} ORDER BY id DESC")
    latest_first = (unpack(blob, Decision) for (blob,) in rows.fetchall())
    return [*takewhile(lambda each: each.at.date() >= day, latest_first)][::-1]
