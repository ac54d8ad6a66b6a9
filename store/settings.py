"""Every version of the practice's settings. Until there is one, the defaults hold."""

from datetime import datetime

from msgspec import Struct
from sqlite_utils import Database

from engine.digests import digest
from engine.settings import Settings
from store.packing import pack, unpack


class Version(Struct, frozen=True):
    number: int
    at: datetime
    by: str
    note: str
    settings: Settings


def add(db: Database, at: datetime, by: str, note: str, settings: Settings) -> int:
    row = [digest(settings), at.isoformat(timespec="seconds"), by, note, pack(settings)]
    query = "INSERT INTO settings VALUES (NULL, ?, ?, ?, ?, ?) RETURNING version"
    return int(db.execute(query, row).fetchall()[0][0])


def latest(db: Database) -> Settings:
    row = db.execute("SELECT settings FROM settings ORDER BY version DESC LIMIT 1").fetchone()
    return unpack(row[0], Settings) if row else Settings()


def with_digest(db: Database, wanted: str) -> Settings:
    row = db.execute("SELECT settings FROM settings WHERE digest = ?", [wanted]).fetchone()
    return unpack(row[0], Settings) if row else Settings()


def versions(db: Database) -> list[Version]:
    """Oldest first."""
    rows = db.execute("SELECT version, at, actor, note, settings FROM settings ORDER BY version")
    return [
        Version(number, datetime.fromisoformat(at), by, note, unpack(blob, Settings))
        for number, at, by, note, blob in rows
    ]
