"""Runs, the fenced attempts at them, and what they leave behind.

Only the holder of a running run's latest fence can add to it or end it.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum
from typing import Any

from msgspec import Struct
from sqlite_utils import Database

from engine.agents.contracts import Call, Contribution, Passage
from engine.agents.runs import DecisionRecord, RunInputs, RunStatus
from engine.cards.assess import Attached
from store.packing import pack, squeeze, unpack, unsqueeze

_COLUMNS = "id, patient, workflow, candidate, status, fence, paused"


class Run(Struct, frozen=True):
    id: str
    patient: str
    workflow: str
    candidate: str
    status: RunStatus
    fence: int
    # Why it is paused; empty if it is not.
    paused: str


class Happening(StrEnum):
    STARTED = "started"
    ATTEMPTED = "attempted"
    HEARD = "heard"
    ABANDONED = "abandoned"
    PAUSED = "paused"
    RESUMED = "resumed"
    CALLED = "called"
    SENT_BACK = "sent back"


class Event(Struct, frozen=True, omit_defaults=True):
    what: Happening
    at: datetime
    note: str = ""
    contribution: Contribution | None = None
    calls: tuple[Call, ...] = ()
    passages: tuple[Passage, ...] = ()
    # A digest of what an outside agent submitted.
    submission: str = ""


class Review(Struct, frozen=True):
    """A person's word on reasoning that was held for one."""

    approved: bool
    by: str
    at: datetime
    note: str


def add(db: Database, id: str, inputs: RunInputs) -> None:
    row = [id, inputs.patient, inputs.workflow, inputs.candidate, inputs.gate.state_version]
    db.execute(
        "INSERT INTO runs (id, patient, workflow, candidate, state_version, inputs) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        [*row, squeeze(pack(inputs))],
    )


def get(db: Database, id: str) -> Run | None:
    return next(iter(_select(db, "id = ?", id)), None)


def running(db: Database, patient: str | None = None) -> list[Run]:
    return _select(
        db, "status = 'running' AND (?1 IS NULL OR patient = ?1) ORDER BY rowid", patient
    )


def of_candidate(db: Database, candidate: str) -> list[Run]:
    """A card's runs make up its session."""
    return _select(db, "candidate = ? ORDER BY rowid", candidate)


def latest(db: Database, limit: int, patient: str | None = None) -> list[Run]:
    """Newest first. A limit of -1 is none."""
    return _select(db, "(?1 IS NULL OR patient = ?1) ORDER BY rowid DESC LIMIT ?2", patient, limit)


def inputs(db: Database, id: str) -> RunInputs:
    return unsqueeze(
        db.execute("SELECT inputs FROM runs WHERE id = ?", [id]).fetchone()[0], RunInputs
    )


def next_due(db: Database, workflow: str, now: datetime) -> Run | None:
    where = "status = 'running' AND workflow = ? AND paused = '' AND not_before <= ?"
    return next(
        iter(_select(db, f"{where} ORDER BY rowid LIMIT 1", workflow, now.timestamp())), None
    )


def refence(db: Database, id: str, paused: str = "", not_before: float = 0) -> int:
    """Shuts out whichever attempt is under way, and returns the fence for the next."""
    query = (
        "UPDATE runs SET fence = fence + 1, paused = ?, not_before = ? WHERE id = ? RETURNING fence"
    )
    return int(db.execute(query, [paused, not_before, id]).fetchall()[0][0])


def holds(db: Database, id: str, fence: int) -> bool:
    return bool(_select(db, "id = ? AND fence = ? AND status = 'running'", id, fence))


def note(db: Database, id: str, event: Event) -> None:
    db.execute("INSERT INTO run_events VALUES (NULL, ?, ?)", [id, squeeze(pack(event))])


def events(db: Database, id: str) -> list[Event]:
    rows = db.execute("SELECT event FROM run_events WHERE run = ? ORDER BY id", [id])
    return [unsqueeze(blob, Event) for (blob,) in rows]


def started_at(db: Database, id: str) -> datetime:
    query = "SELECT event FROM run_events WHERE run = ? ORDER BY id LIMIT 1"
    return unsqueeze(db.execute(query, [id]).fetchone()[0], Event).at


def end(db: Database, id: str, record: DecisionRecord, *, held: bool = False) -> None:
    """`held` if it now waits for a person's review."""
    db.execute("INSERT INTO decision_records VALUES (?, ?, ?)", [id, held, squeeze(pack(record))])
    db.execute("UPDATE runs SET status = ?, paused = '' WHERE id = ?", [str(record.status), id])


def record(db: Database, id: str) -> DecisionRecord | None:
    row = db.execute("SELECT record FROM decision_records WHERE run = ?", [id]).fetchone()
    return unsqueeze(row[0], DecisionRecord) if row else None


def recent_records(db: Database, limit: int) -> Iterator[tuple[str, DecisionRecord]]:
    query = "SELECT run, record FROM decision_records ORDER BY rowid DESC LIMIT ?"
    return ((id, unsqueeze(blob, DecisionRecord)) for id, blob in db.execute(query, [limit]))


def awaiting_review(db: Database) -> list[Run]:
    """Those that nobody has reviewed or run again, and whose card is still the patient's."""
    return _select(
        db,
        "id IN (SELECT run FROM decision_records WHERE held EXCEPT SELECT run FROM run_reviews) "
        "AND candidate = (SELECT outcome_id FROM standings WHERE patient = runs.patient) "
        "AND NOT EXISTS (SELECT 1 FROM runs AS later WHERE later.candidate = runs.candidate "
        "AND later.workflow = runs.workflow AND later.rowid > runs.rowid) ORDER BY rowid",
    )


def add_review(db: Database, id: str, review: Review) -> None:
    db.execute("INSERT INTO run_reviews VALUES (?, ?)", [id, pack(review)])


def review(db: Database, id: str) -> Review | None:
    row = db.execute("SELECT review FROM run_reviews WHERE run = ?", [id]).fetchone()
    return unpack(row[0], Review) if row else None


def attach(db: Database, run: Run, attached: Attached) -> None:
    row = [run.patient, run.candidate, run.workflow, pack(attached)]
    db.execute("INSERT OR REPLACE INTO attachments VALUES (?, ?, ?, ?)", row)


def attachments(db: Database, patient: str | None = None) -> dict[str, list[Attached]]:
    """The published reasoning, for everyone or for one patient."""
    where, values = ("", []) if patient is None else ("WHERE patient = ?", [patient])
    found = defaultdict(list)
    for id, blob in db.execute(f"SELECT patient, attached FROM attachments {where}", values):
        found[id].append(unpack(blob, Attached))
    return dict(found)


def remember_operation(db: Database, operation: str, run: str, owned: bool) -> None:
    db.execute("INSERT INTO operations VALUES (?, ?, ?)", [operation, run, owned])


def operation(db: Database, name: str) -> tuple[Run, bool] | None:
    """The run that an outside agent's operation stands for, and whether that agent began it."""
    row = db.execute("SELECT run, owned FROM operations WHERE id = ?", [name]).fetchone()
    return (_select(db, "id = ?", row[0])[0], bool(row[1])) if row else None


def _select(db: Database, where: str, *values: Any) -> list[Run]:
    rows = db.execute(f"SELECT {_COLUMNS} FROM runs WHERE {where}", values)
    return [
        Run(a, b, c, d, RunStatus(status), fence, why) for a, b, c, d, status, fence, why in rows
    ]
