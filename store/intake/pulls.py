"""What has been pulled for each patient, and a Bulk export on its way in."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from sqlite_utils import Database

from engine.intake.pulls import Found, Gap, Pulled
from store import config
from store.packing import AMONG, listed, pack, squeeze, unsqueeze

# Keys in `config`.
PLAN, ATTEMPT, JOB, EXPORTED = "pull plan", "pull attempt", "export job", "export mark"

_BEHIND = "covered != ?1 AND counts != '{}'"


class Doubts(NamedTuple):
    short: set[str]
    barred: set[str]


def save(db: Database, pulled: Pulled) -> None:
    counts = {type: len(each.digests) for type, each in pulled.holdings.items() if each.digests}
    _count(db, pulled.id, -1)
    db.execute(
        "INSERT INTO pulled VALUES (?1, ?2, ?3, ?4, '', ?5, ?6, ?7, ?8, ?9) "
        "ON CONFLICT DO UPDATE SET (read_at, since, has_left, short, barred, counts, gaps, state) "
        "= (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)",
        [
            pulled.id,
            pulled.read_at.timestamp() if pulled.read_at else 0,
            pulled.since and pulled.since.timestamp(),
            pulled.has_left,
            " ".join(sorted(pulled.kinds_short)),
            " ".join(sorted(pulled.kinds_barred)),
            listed(counts),
            listed(dict(sorted(pulled.shortfalls.items()))),
            squeeze(pack(pulled)),
        ],
    )
    _count(db, pulled.id, 1)


def remove(db: Database, patient: str) -> None:
    _count(db, patient, -1)
    db.execute("DELETE FROM pulled WHERE patient = ?", [patient])


def _count(db: Database, patient: str, sign: int) -> None:
    db.execute(
        "INSERT INTO pulled_counts SELECT key, ? * value FROM pulled, json_each(counts) "
        "WHERE patient = ? AND NOT has_left "
        "ON CONFLICT DO UPDATE SET records = records + excluded.records",
        [sign, patient],
    )


def load(db: Database, patients: Collection[str]) -> dict[str, Pulled]:
    """With an empty entry for whoever has never been pulled."""
    query = f"SELECT patient, state FROM pulled WHERE state NOT NULL AND patient {AMONG}"
    known = {id: unsqueeze(blob, Pulled) for id, blob in db.execute(query, [listed([*patients])])}
    return {id: known.get(id) or Pulled(id) for id in patients}


def doubts(db: Database, patients: Collection[str]) -> dict[str, Doubts]:
    """Only of those who have any."""
    query = f"SELECT patient, short, barred FROM pulled WHERE short != '' AND patient {AMONG}"
    rows = db.execute(query, [listed([*patients])])
    return {id: Doubts(set(short.split()), set(barred.split())) for id, short, barred in rows}


def behind(db: Database, kinds: set[str]) -> list[str]:
    """Those whose charts have not been told that these kinds are covered."""
    query = f"SELECT patient FROM pulled WHERE {_BEHIND} AND has_left = 0"
    return [id for (id,) in db.execute(query, [" ".join(sorted(kinds))])]


def cover(db: Database, patients: Collection[str], kinds: set[str]) -> list[str]:
    """Returns those for whom it is news."""
    query = f"UPDATE pulled SET covered = ?1 WHERE {_BEHIND} AND patient {AMONG} RETURNING patient"
    rows = db.execute(query, [" ".join(sorted(kinds)), listed([*patients])])
    return [id for (id,) in rows.fetchall()]


def read_times(db: Database) -> dict[str, datetime]:
    """When each patient who is still being pulled was last read."""
    rows = db.execute("SELECT patient, read_at FROM pulled WHERE has_left = 0")
    return {id: datetime.fromtimestamp(at, UTC) for id, at in rows}


def oldest_read(db: Database) -> datetime | None:
    return _time(db, "SELECT min(read_at) FROM pulled WHERE has_left = 0")


def earliest_since(db: Database, patients: Collection[str]) -> datetime | None:
    return _time(db, f"SELECT min(since) FROM pulled WHERE patient {AMONG}", listed([*patients]))


def _time(db: Database, query: str, *values: str) -> datetime | None:
    (at,) = db.execute(query, values).fetchone()
    return None if at is None else datetime.fromtimestamp(at, UTC)


def extent(db: Database) -> tuple[int, int]:
    """How many patients are pulled, and how many have left."""
    found = dict(db.execute("SELECT has_left, count(*) FROM pulled GROUP BY 1").fetchall())
    return found.get(0, 0), found.get(1, 0)


def counts(db: Database) -> dict[str, int]:
    return dict(db.execute("SELECT type, records FROM pulled_counts WHERE records").fetchall())


def gaps(db: Database) -> list[tuple[str, Gap, int, str]]:
    """Each type and gap, with how many patients have it and one of the reasons."""
    rows = db.execute(
        "SELECT key, value ->> 0, sum(patients), min(value ->> 1) FROM "
        "(SELECT gaps, count(*) AS patients FROM pulled WHERE has_left = 0 GROUP BY gaps), "
        "json_each(gaps) GROUP BY 1, 2"
    )
    return [(type, Gap(gap), patients, why) for type, gap, patients, why in rows]


def forget(db: Database) -> None:
    """For another EHR, where the same ids and times mean nothing. Charts stay as they are."""
    db.execute("UPDATE pulled SET has_left = 1, since = NULL, state = NULL")
    db.execute("DELETE FROM pulled_counts")
    drop_downloads(db)
    for key in (PLAN, ATTEMPT, JOB, EXPORTED):
        config.put(db, key, None)


def add_downloads(db: Database, file: int, type: str, by_subject: Mapping[str, Found]) -> None:
    rows = [(file, subject, type, squeeze(pack(found))) for subject, found in by_subject.items()]
    db.conn.executemany("INSERT INTO downloads VALUES (?, ?, ?, ?)", rows)


def downloads(db: Database, subjects: Collection[str]) -> dict[str, Found]:
    """By type."""
    query = f"SELECT type, found FROM downloads WHERE subject {AMONG} ORDER BY rowid"
    found: dict[str, Found] = defaultdict(Found)
    for type, blob in db.execute(query, [listed([*subjects])]):
        found[type].add(unsqueeze(blob, Found))
    return found


def downloaded_patients(db: Database) -> dict[str, bool]:
    """The id of each patient whom a download names, and whether their own record is among them."""
    rows = db.execute(
        "SELECT substr(subject, 9), max(type = 'Patient') FROM downloads "
        "WHERE subject GLOB 'Patient/*' GROUP BY subject"
    )
    return {id: bool(is_sent) for id, is_sent in rows}


def drop_downloads(db: Database, from_file: int = 0) -> None:
    db.execute("DELETE FROM downloads WHERE file >= ?", [from_file])
