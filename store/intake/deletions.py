"""Deletions that files have told of, kept because their records may be imported after them."""

from collections.abc import Iterable

from sqlite_utils import Database

from engine.intake.records import Record, Removal


def note(db: Database, removals: Iterable[Removal], now: float) -> None:
    """One with no date had happened by `now`."""
    db.conn.executemany(
        "INSERT INTO deletions VALUES (?1, ?2) ON CONFLICT DO UPDATE SET at = max(at, ?2)",
        [(each.source, each.at or now) for each in removals if not each.subject],
    )


def among(db: Database, records: Iterable[Record]) -> list[Removal]:
    """Those of these records that are not known to be later than their deletion."""
    deleted: dict[str, float] = dict(db.execute("SELECT source, at FROM deletions").fetchall())
    return [
        Removal(each.source, at, each.subject)
        for each in (records if deleted else ())
        if (at := deleted.get(each.source)) and max(each.stamp.updated, each.stamp.exported) <= at
    ]
