"""What has been pulled for each patient, and a Bulk export on its way in."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime

from sqlite_utils import Database

from engine.pulls import Found, Gap, Pulled
from store import config
from store.packing import listed, pack, squeeze, unsqueeze

# Keys in `config`.
PLAN, ATTEMPT, HISTORY, JOB, EXPORTED = (
    f"pull {name}" for name in ("plan", "attempt", "history", "job", "exported")
)

_AMONG = "IN (SELECT value FROM json_each(?))"


def save(db: Database, pulled: Pulled) -> None:
    holdings = pulled.holdings.items()
    counts = {type: len(each.digests) for type, each in holdings if each.digests}
    gaps = {type: each.shortfall for type, each in holdings if each.shortfall}
    read_at = pulled.read_at.timestamp() if pulled.read_at else 0
    db.execute(
        "INSERT OR REPLACE INTO pulled VALUES (?, ?, ?, ?, ?, ?)",
        [pulled.id, read_at, pulled.has_left, listed(counts), listed(gaps), squeeze(pack(pulled))],
    )


def load(db: Database, patients: Collection[str]) -> dict[str, Pulled]:
    """With an empty entry for whoever has never been pulled."""
    rows = db.execute(
        f"SELECT patient, state FROM pulled WHERE patient {_AMONG}", [listed([*patients])]
    )
    known = {id: unsqueeze(blob, Pulled) for id, blob in rows}
    return {id: known.get(id) or Pulled(id) for id in patients}


def everyone(db: Database) -> Iterator[Pulled]:
    return (unsqueeze(blob, Pulled) for (blob,) in db.execute("SELECT state FROM pulled"))


def read_times(db: Database) -> dict[str, datetime]:
    """When each patient who is still being pulled was last read."""
    rows = db.execute("SELECT patient, read_at FROM pulled WHERE NOT has_left")
    return {id: datetime.fromtimestamp(at, UTC) for id, at in rows}


def extent(db: Database) -> tuple[int, int, datetime | None]:
    """How many are pulled, how many have left, and the longest that anyone has gone unread."""
    query = "SELECT count(*), min(read_at) FROM pulled WHERE NOT has_left"
    patients, oldest = db.execute(query).fetchone()
    (left,) = db.execute("SELECT count(*) FROM pulled WHERE has_left").fetchone()
    return patients, left, datetime.fromtimestamp(oldest, UTC) if patients else None


def counts(db: Database) -> dict[str, int]:
    """How many records of each type are held."""
    query = "SELECT key, sum(value) FROM pulled, json_each(counts) WHERE NOT has_left GROUP BY key"
    return dict(db.execute(query).fetchall())


def gaps(db: Database) -> list[tuple[str, Gap, int, str]]:
    """Each type and gap, with how many patients have it and one of the reasons."""
    rows = db.execute(
        "SELECT key, value ->> 0, sum(patients), min(value ->> 1) FROM "
        "(SELECT gaps, count(*) AS patients FROM pulled WHERE NOT has_left GROUP BY gaps), "
        "json_each(gaps) GROUP BY 1, 2"
    )
    return [(type, Gap(gap), patients, why) for type, gap, patients, why in rows]


def remove(db: Database, patients: Collection[str]) -> None:
    db.execute(f"DELETE FROM pulled WHERE patient {_AMONG}", [listed([*patients])])


def forget(db: Database) -> None:
    """For another EHR, where the same ids and times mean nothing."""
    db.execute("DELETE FROM pulled")
    drop_downloads(db)
    for key in (PLAN, ATTEMPT, HISTORY, JOB, EXPORTED):
        config.put(db, key, None)


def add_downloads(db: Database, file: int, type: str, by_subject: Mapping[str, Found]) -> None:
    rows = [(file, subject, type, squeeze(pack(found))) for subject, found in by_subject.items()]
    db.conn.executemany("INSERT INTO downloads VALUES (?, ?, ?, ?)", rows)


def downloads(db: Database, subjects: Collection[str]) -> dict[str, list[Found]]:
    """By type."""
    query = f"SELECT type, found FROM downloads WHERE subject {_AMONG} ORDER BY rowid"
    found = defaultdict(list)
    for type, blob in db.execute(query, [listed([*subjects])]):
        found[type].append(unsqueeze(blob, Found))
    return found


def downloaded_patients(db: Database) -> list[Found]:
    rows = db.execute("SELECT found FROM downloads WHERE type = 'Patient' ORDER BY rowid")
    return [unsqueeze(blob, Found) for (blob,) in rows]


def downloaded_subjects(db: Database) -> set[str]:
    return {subject for (subject,) in db.execute("SELECT DISTINCT subject FROM downloads")}


def drop_downloads(db: Database, from_file: int = 0) -> None:
    db.execute("DELETE FROM downloads WHERE file >= ?", [from_file])
