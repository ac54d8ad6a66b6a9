"""Notes on messages, which are only added to, and the inbox, which each review rewrites."""

from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct
from sqlite_utils import Database

from engine.facts import Patient
from engine.triage.inbox import Triaged
from engine.triage.notes import Note
from store.intake.people import LEAD, OF_PERSON
from store.packing import pack, unpack

_ITEMS = "SELECT patients.patient, triaged FROM inbox JOIN patients ON patients.id = inbox.patient"


class Item(Struct, frozen=True):
    patient: Patient
    triaged: Triaged


class _Stored(Struct, frozen=True):
    note: Note


def add_note(db: Database, patient: str, note: Note) -> None:
    db.execute("INSERT INTO message_notes VALUES (NULL, ?, ?)", [patient, pack(_Stored(note))])


def notes(db: Database, patient: str | None = None) -> dict[str, list[Note]]:
    """For everyone, or for one patient, oldest first."""
    where, values = ("", []) if patient is None else (f"WHERE patient {OF_PERSON}", [patient])
    found = defaultdict(list)
    for id, blob in db.execute(
        f"SELECT {LEAD}, note FROM message_notes {where} ORDER BY id", values
    ):
        found[id].append(unpack(blob, _Stored).note)
    return dict(found)


def publish(db: Database, patient: str, inbox: Iterable[Triaged]) -> None:
    db.execute("DELETE FROM inbox WHERE patient = ?", [patient])
    for each in inbox:
        place = each.is_waiting, int(each.urgency), each.message.when.instant
        row = [each.id, patient, *place, pack(each)]
        db.execute("INSERT OR REPLACE INTO inbox VALUES (?, ?, ?, ?, ?, ?)", row)


def items(db: Database, *, waiting: bool) -> list[Item]:
    """Those that wait come most pressing first; then, and otherwise, newest first."""
    order = "ORDER BY waiting * urgency DESC, sent DESC, inbox.id"
    return [_item(*row) for row in db.execute(f"{_ITEMS} WHERE waiting = ? {order}", [waiting])]


def item(db: Database, id: str) -> Item | None:
    row = db.execute(f"{_ITEMS} WHERE inbox.id = ?", [id]).fetchone()
    return _item(*row) if row else None


def count_waiting(db: Database) -> int:
    return int(db.execute("SELECT count(*) FROM inbox WHERE waiting").fetchone()[0])


def _item(patient: bytes, triaged: bytes) -> Item:
    return Item(unpack(patient, Patient), unpack(triaged, Triaged))
