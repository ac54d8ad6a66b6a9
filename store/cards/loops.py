"""Loops, what people recorded about them, and their runs. Only a loop's standing is rewritten."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import NamedTuple

from msgspec import Struct
from sqlite_utils import Database

from engine.facts import Patient
from engine.loops.acts import Act
from engine.loops.goals import Loop
from engine.loops.runs import Run
from engine.loops.states import Standing, State
from store.intake.people import LEAD, OF_PERSON
from store.packing import AMONG, listed, pack, squeeze, unpack, unsqueeze

# A loop stays under the id that it was opened with, and belongs to whoever that now is.
_OF_PATIENTS = (
    "FROM loops LEFT JOIN people ON people.id = loops.patient "
    "JOIN patients ON patients.id = coalesce(people.lead, loops.patient) AND NOT retired"
)
_IN_STATE = f"state {AMONG}"


class Row(Struct, frozen=True):
    loop: Loop
    patient: Patient
    standing: Standing


class Goal(NamedTuple):
    # Its approval's place among those made here and those heard of from other workstations.
    turn: tuple[int, int]
    is_withdrawn: bool
    loop: Loop


class Watch(NamedTuple):
    """Enough to tell whether a loop must run again."""

    id: str
    patient: str
    is_open: bool
    seen: str
    asked: str
    # It changes with the chart, entries, calls, outbox, undone decisions and others' word.
    news: str


def add(db: Database, patient: str, decision: int, opened: Iterable[Loop]) -> None:
    rows = [(each.id, patient, decision, pack(each)) for each in opened]
    db.conn.executemany("INSERT INTO loops (id, patient, decision, loop) VALUES (?, ?, ?, ?)", rows)


def goals(db: Database, patient: str) -> list[Goal]:
    rows = db.execute(
        "SELECT coalesce(loops.decision, follows, 0), coalesce(shared.rowid, 0), CASE "
        "WHEN loops.shared IS NULL THEN loops.decision IN (SELECT decision FROM undos) "
        "ELSE coalesce(shared.standing, 'void') = 'void' END, loop "
        "FROM loops LEFT JOIN shared ON shared.id = loops.shared "
        f"WHERE loops.patient {OF_PERSON} ORDER BY loops.rowid",
        [patient],
    )
    return [
        Goal((decision, heard), bool(is_withdrawn), unpack(blob, Loop))
        for decision, heard, is_withdrawn, blob in rows
    ]


def watched(db: Database, patient: str | None = None) -> list[Watch]:
    mine, values = (f"patient {OF_PERSON}", [patient]) if patient else ("1", [])
    news: dict[str, str] = defaultdict(str)
    for what, source in (
        ("count(*)", "entries"),
        ("group_concat(state)", "outbox"),
        ("group_concat(standing || '.')", "shared"),
        ("count(*)", "handoffs"),
        ("count(*)", "handoff_ends JOIN handoffs ON handoffs.id = handoff_ends.handoff"),
        ("count(*)", "undos JOIN decisions ON decisions.id = undos.decision"),
    ):
        query = f"SELECT {LEAD}, {what} FROM {source} WHERE {mine} GROUP BY 1"
        for id, said in db.execute(query, values):
            news[id] += f"{source[0]}{said}"
    rows = db.execute(
        f"SELECT loops.id, patients.id, state, seen, asked, state_version {_OF_PATIENTS} "
        f"WHERE {f'loops.{mine}' if patient else mine} ORDER BY loops.rowid",
        values,
    )
    return [
        Watch(id, whose, not state or State(state).is_open, seen, asked, chart + news[whose])
        for id, whose, state, seen, asked, chart in rows
    ]


def mark_seen(db: Database, id: str, seen: str, asked: date | None) -> None:
    query = "UPDATE loops SET seen = ?, asked = coalesce(?, asked) WHERE id = ?"
    db.execute(query, [seen, asked and asked.isoformat(), id])


def get(db: Database, id: str) -> Row | None:
    return next(iter(_select(db, "loops.id = ?", id)), None)


def in_state(db: Database, states: Sequence[State]) -> list[Row]:
    return _select(db, _IN_STATE, listed(states))


def of_patient(db: Database, patient: str) -> list[Row]:
    return _select(db, f"loops.patient {OF_PERSON}", patient)


def standings(db: Database, patient: str | None = None) -> dict[str, list[tuple[Loop, Standing]]]:
    """For everyone, or for one patient."""
    where, values = ("", []) if patient is None else (f"AND patient {OF_PERSON}", [patient])
    query = f"SELECT {LEAD}, loop, standing FROM loops WHERE state != '' {where} ORDER BY rowid"
    found = defaultdict(list)
    for whose, loop, standing in db.execute(query, values):
        found[whose].append((unpack(loop, Loop), unpack(standing, Standing)))
    return dict(found)


def count(db: Database, states: Sequence[State]) -> int:
    query = f"SELECT count(*) {_OF_PATIENTS} WHERE {_IN_STATE}"
    return int(db.execute(query, [listed(states)]).fetchone()[0])


def _select(db: Database, where: str, value: str) -> list[Row]:
    query = f"SELECT loop, patients.patient, standing {_OF_PATIENTS} WHERE {where} AND state != ''"
    return [
        Row(unpack(loop, Loop), unpack(patient, Patient), unpack(standing, Standing))
        for loop, patient, standing in db.execute(f"{query} ORDER BY loops.rowid", [value])
    ]


def add_act(db: Database, id: str, act: Act) -> None:
    db.execute("INSERT INTO loop_acts VALUES (NULL, ?, ?)", [id, pack(act)])


def acts(db: Database, id: str) -> list[Act]:
    rows = db.execute("SELECT act FROM loop_acts WHERE loop = ? ORDER BY id", [id])
    return [unpack(blob, Act) for (blob,) in rows]


def add_run(db: Database, run: Run) -> None:
    id, standing = run.inputs.dossier.loop.id, run.standing
    db.execute("INSERT INTO loop_runs VALUES (NULL, ?, ?)", [id, squeeze(pack(run))])
    query = "UPDATE loops SET state = ?, standing = ?, slot = ? WHERE id = ?"
    db.execute(query, [str(standing.state), pack(standing), run.slot, id])


def promised_slots(db: Database) -> set[str]:
    return {slot for (slot,) in db.execute("SELECT slot FROM loops WHERE slot IS NOT NULL")}


def last_run(db: Database, id: str) -> Run | None:
    query = "SELECT run FROM loop_runs WHERE loop = ? ORDER BY id DESC LIMIT 1"
    row = db.execute(query, [id]).fetchone()
    return unsqueeze(row[0], Run) if row else None


def runs(db: Database, id: str | None = None) -> Iterator[tuple[int, Run]]:
    """Every loop's, or one's, each with its number, oldest first."""
    where, values = ("WHERE loop = ?", [id]) if id else ("", [])
    rows = db.execute(f"SELECT id, run FROM loop_runs {where} ORDER BY id", values)
    return ((number, unsqueeze(blob, Run)) for number, blob in rows)


def latest_runs(db: Database, limit: int) -> list[tuple[int, Run]]:
    rows = db.execute("SELECT id, run FROM loop_runs ORDER BY id DESC LIMIT ?", [limit])
    return [(number, unsqueeze(blob, Run)) for number, blob in rows]
