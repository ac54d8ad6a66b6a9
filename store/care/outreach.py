"""Approved outreach, and who was contacted about what."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime

from msgspec import Struct
from sqlite_utils import Database

from engine.outreach.eligibility import Channel
from engine.outreach.mailing import Letterhead
from store.intake import people
from store.packing import AMONG, listed, pack, unpack

_STANDING = (
    "NOT withdrawn AND NOT EXISTS (SELECT 1 FROM outbox WHERE outbox.id = outreach_contacts.write "
    "AND state IN ('cancelled', 'returned'))"
)


class Batch(Struct, frozen=True):
    gap: str
    channel: Channel
    by: str
    at: datetime
    # The words that were approved.
    letterhead: Letterhead
    paragraphs: tuple[str, ...]


class Stored(Struct, frozen=True):
    id: int
    batch: Batch
    is_issued: bool
    # Less those who were withdrawn.
    contacts: int

    @property
    def is_waiting(self) -> bool:
        """To be printed."""
        return self.contacts > 0 and self.batch.channel is not Channel.PORTAL and not self.is_issued


def add(db: Database, batch: Batch, writes: Mapping[str, str | None]) -> int:
    """`writes` holds every patient, each with their item in the outbox if they have one."""
    query = "INSERT INTO outreach (gap, day, batch) VALUES (?, ?, ?) RETURNING id"
    id = int(db.execute(query, [batch.gap, str(batch.at.date()), pack(batch)]).fetchall()[0][0])
    rows = [(id, patient, write) for patient, write in writes.items()]
    db.conn.executemany("INSERT INTO outreach_contacts VALUES (?, ?, ?, 0)", rows)
    return id


def batches(db: Database, id: int | None = None) -> list[Stored]:
    """The latest, newest first; or only the one."""
    rows = db.execute(
        "SELECT id, batch, issued, (SELECT count(*) FROM outreach_contacts "
        f"WHERE outreach_contacts.batch = outreach.id AND {_STANDING}) "
        "FROM outreach WHERE ?1 IS NULL OR id = ?1 ORDER BY id DESC LIMIT 100",
        [id],
    )
    return [Stored(id, unpack(blob, Batch), bool(issued), n) for id, blob, issued, n in rows]


def has_said(db: Database, gap: str, words: str) -> bool:
    """Whether a list that opened with these words was approved, and not canceled."""
    rows = db.execute(
        "SELECT batch FROM outreach WHERE gap = ? AND id IN "
        "(SELECT batch FROM outreach_contacts WHERE NOT withdrawn)",
        [gap],
    )
    return any(unpack(blob, Batch).paragraphs[0] == words for (blob,) in rows)


def contacts(db: Database, batch: int) -> dict[str, str | None]:
    query = f"SELECT patient, write FROM outreach_contacts WHERE batch = ? AND {_STANDING}"
    return dict(db.execute(query, [batch]))


def batch_of(db: Database, write: str) -> int | None:
    row = db.execute("SELECT batch FROM outreach_contacts WHERE write = ?", [write]).fetchone()
    return int(row[0]) if row else None


def last_contacted(db: Database, gap: str, besides: int = 0) -> dict[str, date]:
    rows = db.execute(
        "SELECT patient, max(day) FROM outreach JOIN outreach_contacts ON "
        f"outreach_contacts.batch = id WHERE gap = ? AND id != ? AND {_STANDING} "
        "GROUP BY patient ORDER BY 2",
        [gap, besides],
    )
    # In order of day, so that of two records which are now one person, the later contact counts.
    return {
        people.lead_of(db, patient): date.fromisoformat(day) for patient, day in rows.fetchall()
    }


def withdraw(db: Database, batch: int, patients: Iterable[str]) -> None:
    db.execute(
        f"UPDATE outreach_contacts SET withdrawn = 1 WHERE batch = ? AND patient {AMONG}",
        [batch, listed(list(patients))],
    )


def mark_issued(db: Database, batch: int) -> None:
    db.execute("UPDATE outreach SET issued = 1 WHERE id = ?", [batch])
