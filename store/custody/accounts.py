"""The people of a workspace, and the lock that each one opens it with."""

from sqlite_utils import Database

from engine.access import Account
from store import config
from store.custody import audit
from store.custody.header import Slot
from store.custody.keys import Lock
from store.packing import pack, unpack


def everyone(db: Database) -> list[Account]:
    """Those who were removed too, in the order they joined."""
    rows = db.execute("SELECT account FROM accounts ORDER BY rowid")
    return [unpack(blob, Account) for (blob,) in rows]


def get(db: Database, id: str) -> Account | None:
    row = db.execute("SELECT account FROM accounts WHERE id = ?", [id]).fetchone()
    return unpack(row[0], Account) if row else None


def owner(db: Database) -> Account | None:
    return next((each for each in everyone(db) if each.owner), None)


def put(db: Database, account: Account) -> None:
    db.execute(
        "INSERT INTO accounts VALUES (?, ?) ON CONFLICT DO UPDATE SET account = excluded.account",
        [account.id, pack(account)],
    )


def set_lock(db: Database, holder: str, lock: Lock | None) -> None:
    db.execute("DELETE FROM locks WHERE holder = ?", [holder])
    if lock:
        db.execute("INSERT INTO locks VALUES (?, ?)", [holder, pack([lock])])


def slots(db: Database) -> tuple[Slot, ...]:
    people = {each.id: each for each in everyone(db)}

    def slot(holder: str, blob: bytes) -> Slot:
        (lock,), person = unpack(blob, tuple[Lock]), people.get(holder)
        return Slot(holder, person.name, lock, person.owner) if person else Slot(holder, "", lock)

    return tuple(slot(*row) for row in db.execute("SELECT * FROM locks ORDER BY holder"))


def noticed(db: Database, id: str) -> int | None:
    """The last audit entry that this person need not be told of."""
    return config.get(db, f"noticed {id}", int)


def mark_noticed(db: Database, id: str, through: int | None = None) -> None:
    config.put(db, f"noticed {id}", through or audit.last(db)[0])
