"""What is remembered of spreadsheets: how each shape is read, and what lists have held."""

from datetime import date

from msgspec import Struct
from sqlite_utils import Database

from store import config

# By patient and then by source: the day until which a row is in force.
type InForce = dict[str, dict[str, date]]


class Practice(Struct):
    # Everyone who has been on a patient list, as their records name them.
    roster: set[str] = set()
    # For each kind of fact, the most patients that one list of it has named.
    reach: dict[str, int] = {}


def practice(db: Database) -> Practice:
    return config.get(db, "lists.practice", Practice) or Practice()


def keep_practice(db: Database, known: Practice) -> None:
    config.put(db, "lists.practice", known)


def in_force(db: Database, shape: str) -> tuple[float, InForce]:
    """The age of the newest list of this shape, and the rows that such lists have left standing."""
    return config.get(db, f"lists.rows.{shape}", tuple[float, InForce]) or (0, {})


def keep_in_force(db: Database, shape: str, exported: float, rows: InForce) -> None:
    config.put(db, f"lists.rows.{shape}", (exported, rows) if rows else None)


def layouts[T](db: Database, kind: type[T]) -> dict[str, T]:
    """By shape."""
    return config.get(db, "lists.layouts", dict[str, kind]) or {}  # type: ignore[valid-type]


def keep_layouts[T](db: Database, by_shape: dict[str, T]) -> None:
    config.put(db, "lists.layouts", by_shape)


def revision(db: Database) -> int:
    """How often people have changed any layout."""
    return config.get(db, "lists.revision", int) or 0


def next_revision(db: Database) -> int:
    config.put(db, "lists.revision", following := revision(db) + 1)
    return following
