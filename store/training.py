"""What makes a workspace one for training: a clock of its own, and a simulated EHR's records."""

from collections.abc import Collection, Iterable
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from sqlite_utils import Database

from store.custody import files
from store.errors import StoreError
from store.packing import AMONG, listed

type Json = dict[str, Any]

FILE = "training.json"

_OPENS, _LONGEST_DAY = time(8), timedelta(hours=15)


class Course(Struct, frozen=True):
    """It is kept beside the database, because the clock is needed in order to open that."""

    began: date
    today: date
    # By the computer's clock, when this training day began.
    since: datetime
    # The id of the account that the trainee is using, if not the owner's.
    seat: str = ""
    is_ehr_down: bool = False

    @property
    def day(self) -> int:
        return (self.today - self.began).days + 1

    def time_at(self, real: datetime) -> datetime:
        """Minutes pass as usual, but a day ends only when someone ends it."""
        passed = min(max(real - self.since, timedelta()), _LONGEST_DAY)
        return datetime.combine(self.today, _OPENS).astimezone() + passed


def has_course(folder: Path) -> bool:
    return (folder / FILE).exists()


def course(folder: Path) -> Course:
    try:
        return msgspec.json.decode((folder / FILE).read_bytes(), type=Course)
    except (msgspec.DecodeError, FileNotFoundError) as error:
        raise StoreError("The training clock cannot be read; reset the training") from error


def keep(folder: Path, now: Course) -> None:
    with files.replacing(folder / FILE) as file:
        file.write(msgspec.json.encode(now))


def put(db: Database, patient: str, at: datetime, resources: Iterable[Json]) -> None:
    for each in resources:
        meta = {**each.get("meta", {}), "lastUpdated": at.isoformat()}
        content = msgspec.json.encode(each | {"meta": meta})
        row = [each["resourceType"], each["id"], patient, at.timestamp(), content]
        db.execute("INSERT OR REPLACE INTO simulated VALUES (?, ?, ?, ?, ?)", row)


def get(db: Database, type: str, id: str) -> Json | None:
    query = "SELECT content FROM simulated WHERE type = ? AND id = ?"
    return next(iter(_decoded(db.execute(query, [type, id]))), None)


def search(db: Database, type: str, patients: Collection[str] = (), since: float = 0) -> list[Json]:
    """Everyone's, unless some patients are named."""
    whose = f"AND patient {AMONG}" if patients else ""
    query = f"SELECT content FROM simulated WHERE type = ? AND updated >= ? {whose} ORDER BY rowid"
    return _decoded(db.execute(query, [type, since, *[listed([*patients])] * bool(patients)]))


def of_patient(db: Database, patient: str) -> list[Json]:
    query = "SELECT content FROM simulated WHERE patient = ? ORDER BY rowid"
    return _decoded(db.execute(query, [patient]))


def _decoded(rows: Iterable[tuple[bytes]]) -> list[Json]:
    return [msgspec.json.decode(content) for (content,) in rows]


def note(db: Database, key: str, patient: str, at: datetime, words: str) -> bool:
    """False if it has happened before."""
    query = "INSERT OR IGNORE INTO simulated_events VALUES (?, ?, ?, ?)"
    return bool(db.execute(query, [key, patient, at.isoformat(), words]).rowcount)


def events(db: Database, patient: str) -> list[tuple[datetime, str]]:
    query = "SELECT at, words FROM simulated_events WHERE patient = ? ORDER BY rowid"
    return [(datetime.fromisoformat(at), words) for at, words in db.execute(query, [patient])]
