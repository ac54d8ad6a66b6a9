"""Questions, escalations, delegations and calls. Nothing is changed; an end is a further entry."""

from collections import defaultdict
from collections.abc import Iterable

from sqlite_utils import Database

from engine.cards.handoffs import Handoff
from store.intake.people import LEAD, OF_PERSON
from store.packing import pack, unpack

_UNDECIDED = "SELECT handoff FROM handoff_ends WHERE decision IS NULL"
_UNDONE = f"{_UNDECIDED} AND shared IS NULL"
_ENDED = f"{_UNDECIDED} OR decision NOT IN (SELECT decision FROM undos)"


def add(db: Database, patient: str, handoff: Handoff, shared: str | None = None) -> int:
    """Returns 0 if it was heard of before."""
    query = "INSERT OR IGNORE INTO handoffs VALUES (NULL, ?, ?, ?) RETURNING id"
    return sum(id for (id,) in db.execute(query, [patient, pack(handoff), shared]).fetchall())


def shared_as(db: Database, id: int) -> str:
    return db.execute("SELECT shared FROM handoffs WHERE id = ?", [id]).fetchone()[0] or ""


def withdraw(db: Database, shared: str) -> None:
    query = "INSERT INTO handoff_ends (handoff) SELECT id FROM handoffs WHERE shared = ?"
    db.execute(query, [shared])


def end(db: Database, ids: Iterable[int], decision: int | None, shared: str | None = None) -> None:
    rows = [(id, decision, shared) for id in ids]
    db.conn.executemany("INSERT INTO handoff_ends VALUES (?, ?, ?)", rows)


def threads(db: Database) -> dict[str, list[Handoff]]:
    """Everyone's open handoffs, oldest first."""
    query = f"SELECT {LEAD}, handoff FROM handoffs WHERE id NOT IN ({_ENDED}) ORDER BY id"
    found = defaultdict(list)
    for patient, blob in db.execute(query):
        found[patient].append(unpack(blob, Handoff))
    return dict(found)


def of_patient(db: Database, patient: str, *, ended_too: bool = False) -> dict[int, Handoff]:
    """By id, oldest first. Those that were undone are never among them."""
    left_out = _UNDONE if ended_too else _ENDED
    query = f"SELECT id, handoff FROM handoffs WHERE patient {OF_PERSON} AND id NOT IN ({left_out})"
    return {id: unpack(blob, Handoff) for id, blob in db.execute(f"{query} ORDER BY id", [patient])}
