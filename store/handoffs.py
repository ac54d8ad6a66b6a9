"""Questions, escalations, delegations and calls. Nothing is changed; an end is a further entry."""

from collections import defaultdict
from collections.abc import Iterable

from sqlite_utils import Database

from engine.handoffs import Handoff
from store.packing import pack, unpack
from store.people import LEAD, OF_PERSON

_UNDONE = "SELECT handoff FROM handoff_ends WHERE decision IS NULL"
_ENDED = f"{_UNDONE} OR decision NOT IN (SELECT decision FROM undos)"


def add(db: Database, patient: str, handoff: Handoff) -> int:
    query = "INSERT INTO handoffs VALUES (NULL, ?, ?) RETURNING id"
    return int(db.execute(query, [patient, pack(handoff)]).fetchall()[0][0])


def end(db: Database, ids: Iterable[int], decision: int | None) -> None:
    db.conn.executemany("INSERT INTO handoff_ends VALUES (?, ?)", [(id, decision) for id in ids])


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
