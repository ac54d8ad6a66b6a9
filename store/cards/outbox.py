"""Approved writes, and how far each has got."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime

from msgspec import Struct
from sqlite_utils import Database

from engine.cards.writes import UNSENT, Delivery, Route, Write
from engine.facts import Patient
from store.intake.people import OF_PERSON
from store.packing import AMONG, listed, pack, unpack


class Item(Struct, frozen=True):
    write: Write
    # Shared by the items that were approved together.
    approval: str
    # None for what was approved without a card or a draft.
    decision: int | None
    patient: Patient
    approved_at: datetime
    state: Delivery
    detail: str
    # Who must see it through. At first, whoever approved it.
    owner: str


def add(
    db: Database, decision: int | None, patient: str, at: datetime, writes: Sequence[Write]
) -> None:
    for write in writes:
        state = Delivery.TO_FILE if write.route is Route.BY_HAND else Delivery.QUEUED
        row = [write.id, writes[0].id, decision, patient, at.isoformat(), pack(write), str(state)]
        db.execute(
            "INSERT INTO outbox (id, approval, decision, patient, approved_at, write, state, "
            "owner) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [*row, write.by],
        )
        covered = [(id, write.id) for id in write.covers]
        db.conn.executemany("INSERT INTO outbox_covers VALUES (?, ?)", covered)


def in_state(db: Database, *states: Delivery) -> list[Item]:
    return _select(db, f"state {AMONG}", listed(states))


def of_decision(db: Database, decision: int) -> list[Item]:
    return _select(db, "decision = ?", decision)


def of_approval(db: Database, approval: str) -> list[Item]:
    return _select(db, "approval = ?", approval)


def of_patient(db: Database, patient: str) -> list[Item]:
    return _select(db, f"outbox.patient {OF_PERSON}", patient)


def recent(db: Database, limit: int) -> list[Item]:
    """Every approval of which anything is still open, and the last `limit` approvals."""
    return _select(
        db,
        f"approval IN (SELECT approval FROM outbox WHERE state {AMONG} UNION SELECT * FROM "
        "(SELECT id FROM outbox WHERE id = approval ORDER BY position DESC LIMIT ?))",
        listed([state for state in Delivery if state.is_open]),
        limit,
    )


def get(db: Database, id: str) -> Item | None:
    return next(iter(_select(db, "outbox.id = ?", id)), None)


def carrying(db: Database, write: str) -> Item | None:
    """The write's own item, or the one that asks a person to enter it by hand."""
    row = db.execute("SELECT item FROM outbox_covers WHERE write = ?", [write]).fetchone()
    return get(db, row[0] if row else write)


def tally(db: Database) -> Counter[Delivery]:
    rows = db.execute("SELECT state, count(*) FROM outbox GROUP BY state")
    return Counter({Delivery(state): count for state, count in rows})


def move(
    db: Database,
    id: str,
    expected: Collection[Delivery],
    state: Delivery,
    detail: str = "",
    sent: bytes | None = None,
) -> bool:
    """False if the item was not in an expected state: someone else got to it first."""
    moved = db.execute(
        "UPDATE outbox SET state = ?, detail = ?, sent = coalesce(?, sent) "
        f"WHERE id = ? AND state {AMONG}",
        [str(state), detail, sent, id, listed(list(expected))],
    )
    return moved.rowcount == 1


def stop(db: Database, items: Iterable[Item], state: Delivery, why: str) -> None:
    """Moves those that have not been sent."""
    for item in items:
        move(db, item.write.id, UNSENT, state, why)


def assign(db: Database, approval: str, owner: str) -> None:
    db.execute("UPDATE outbox SET owner = ? WHERE approval = ?", [owner, approval])


def doubt_interrupted(db: Database) -> None:
    """For when nobody is sending: whatever still says so was cut short."""
    why = "Praxis stopped before the EHR answered"
    db.execute("UPDATE outbox SET state = 'unknown', detail = ? WHERE state = 'sending'", [why])


def _select(db: Database, where: str, *values: object) -> list[Item]:
    rows = db.execute(
        "SELECT write, approval, decision, patients.patient, approved_at, state, detail, owner "
        "FROM outbox LEFT JOIN people ON people.id = outbox.patient "
        "JOIN patients ON patients.id = coalesce(people.lead, outbox.patient) "
        f"WHERE {where} ORDER BY position",
        list(values),
    )
    return [
        Item(
            unpack(write, Write),
            approval,
            decision,
            unpack(patient, Patient),
            datetime.fromisoformat(at),
            Delivery(state),
            detail,
            owner,
        )
        for write, approval, decision, patient, at, state, detail, owner in rows
    ]
