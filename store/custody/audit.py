"""Who did what. Each entry is sealed with a hash of itself and the seal before it."""

from collections.abc import Collection
from datetime import date, datetime
from hashlib import sha256

from msgspec import Struct
from sqlite_utils import Database

from store import config
from store.intake.people import OF_PERSON
from store.packing import AMONG, listed, pack

# The last entry's number and seal, kept apart so that losing the end of the log shows too.
_HEAD = "audit head"
_NEWEST = 2000


class Entry(Struct, frozen=True):
    number: int
    at: str
    actor: str
    action: str
    patient: str
    detail: str
    seal: str


def append(
    db: Database, at: datetime, actor: str, action: str, patient: str = "", detail: str = ""
) -> None:
    number, previous = max(_head(db), last(db))
    entry = (number + 1, at.isoformat(timespec="seconds"), actor, action, patient, detail)
    seal = _seal(previous, entry)
    db.execute("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?)", [*entry, seal])
    config.put(db, _HEAD, (number + 1, seal))


def select(
    db: Database,
    *,
    actions: Collection[str] | None = None,
    actor: str | None = None,
    patient: str | None = None,
    since: date | None = None,
    until: date | None = None,
    after: int | None = None,
    limit: int | None = None,
) -> list[Entry]:
    """Newest first. Days are those on the clock of whoever made the entry."""
    tests = {
        f"patient {OF_PERSON}": patient,  # First, because it names its parameter by number.
        f"action {AMONG}": actions is not None and listed(actions),
        "actor = ?": actor,
        "substr(at, 1, 10) >= ?": since and since.isoformat(),
        "substr(at, 1, 10) <= ?": until and until.isoformat(),
        "id > ?": after,
    }
    asked = {test: value for test, value in tests.items() if value}
    rows = db.execute(
        f"SELECT * FROM audit WHERE {' AND '.join(asked) or 1} ORDER BY id DESC LIMIT ?",
        [*asked.values(), limit or -1],
    )
    return [Entry(*row) for row in rows]


def last_later_than(db: Database, time: datetime, after: int) -> Entry | None:
    """Among the newest entries only, so that it is quick enough for every command."""
    row = db.execute(
        "SELECT * FROM audit WHERE id > ? AND unixepoch(at) > ? ORDER BY id DESC LIMIT 1",
        [max(after, last(db)[0] - _NEWEST), time.timestamp()],
    ).fetchone()
    return Entry(*row) if row else None


def actions(db: Database) -> list[str]:
    return [action for (action,) in db.execute("SELECT DISTINCT action FROM audit")]


def actors(db: Database) -> list[str]:
    return [actor for (actor,) in db.execute("SELECT DISTINCT actor FROM audit ORDER BY 1")]


def first_break(db: Database) -> int | None:
    """The first entry that is missing, or does not follow from the one before."""
    previous = ""
    for number, (*entry, seal) in enumerate(db.execute("SELECT * FROM audit ORDER BY id"), 1):
        if seal != _seal(previous, entry):
            return number
        previous = seal
    return None if last(db) == _head(db) else last(db)[0] + 1


def _head(db: Database) -> tuple[int, str]:
    return config.get(db, _HEAD, tuple[int, str]) or (0, "")


def last(db: Database) -> tuple[int, str]:
    """The newest entry's number and seal."""
    return db.execute("SELECT id, seal FROM audit ORDER BY id DESC LIMIT 1").fetchone() or (0, "")


def _seal(previous: str, entry: object) -> str:
    return sha256(previous.encode() + pack(entry)).hexdigest()
