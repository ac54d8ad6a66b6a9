"""The decisions that workstations have told each other of."""

import json
from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace
from sqlite_utils import Database

from engine.cards.sharing import Shared
from store.intake.people import LEAD, OF_PERSON
from store.packing import AMONG, listed, pack, unpack

_THEIRS = "id NOT IN (SELECT id FROM outbox)"


class Heard(Struct, frozen=True):
    """Another workstation's decision."""

    patient: str
    # The id of the last decision that was made here before this one was known.
    follows: int
    decision: Shared
    progress: list[str]


def add(db: Database, patient: str, decision: Shared) -> None:
    db.execute(
        "INSERT INTO shared (id, patient, follows, decision) "
        "VALUES (?1, ?2, (SELECT coalesce(max(id), 0) FROM decisions), ?3) "
        "ON CONFLICT DO UPDATE SET patient = ?2",
        [decision.id, patient, pack(decision)],
    )


def keep(db: Database, patient: str, held: Sequence[tuple[Shared, bool]]) -> list[Shared]:
    """Takes all that the EHR holds, each with whether it is void. Returns what is news here."""
    known = "SELECT 1 FROM shared WHERE id = ?1 UNION SELECT 1 FROM outbox WHERE id = ?1"
    news = {
        told.id: told
        for told, void in held
        if not (void or db.execute(known, [told.id]).fetchall())
    }
    db.execute(
        f"DELETE FROM shared WHERE patient = ? AND {_THEIRS} AND id NOT {AMONG}",
        [patient, listed([told.id for told, _ in held])],
    )
    for told, void in sorted(held, key=lambda each: each[0].order):
        add(db, patient, told)
        if void:
            db.execute("UPDATE shared SET standing = 'void' WHERE id = ?", [told.id])
    return [*news.values()]


def note_progress(db: Database, id: str, states: Sequence[str]) -> None:
    db.execute("UPDATE shared SET progress = ? WHERE id = ?", [listed(states), id])


def of_patient(db: Database, patient: str) -> list[Shared]:
    """Whoever made them, and whether or not they still stand."""
    rows = db.execute(f"SELECT decision FROM shared WHERE patient {OF_PERSON}", [patient])
    return [unpack(blob, Shared) for (blob,) in rows]


def heard(db: Database, patient: str | None = None) -> list[Heard]:
    """Those of other workstations that still stand, oldest first."""
    where, values = ("", []) if patient is None else (f"AND patient {OF_PERSON}", [patient])
    rows = db.execute(
        f"SELECT {LEAD}, follows, standing, decision, progress FROM shared "
        f"WHERE {_THEIRS} AND standing != 'void' {where}",
        values,
    )
    found = [
        Heard(id, follows, _read(blob, standing), json.loads(progress))
        for id, follows, standing, blob, progress in rows
    ]
    withdrawn = {each.decision.withdraws for each in found}
    live = (each for each in found if each.decision.rulings and each.decision.id not in withdrawn)
    return sorted(live, key=lambda each: (each.follows, each.decision.order))


def _read(blob: bytes, standing: str) -> Shared:
    decision = unpack(blob, Shared)
    if standing != "disputed":
        return decision
    # It has lapsed, so the card comes back and says what was decided there.
    return replace(decision, rulings=tuple(replace(e, until=date.min) for e in decision.rulings))


def dispute(db: Database, id: str) -> None:
    db.execute("UPDATE shared SET standing = 'disputed' WHERE id = ? AND standing = ''", [id])


def overrule(db: Database, id: str, by: int) -> None:
    """Puts it before the decision that was made here."""
    db.execute("UPDATE shared SET follows = ? WHERE id = ?", [by - 1, id])
