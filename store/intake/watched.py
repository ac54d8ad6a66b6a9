"""The watched folder, and the files that have been taken from it."""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from store import config

_FOLDER = "watched folder"


class Shape(NamedTuple):
    """Enough to tell, without reading a file, that it has not changed."""

    size: int
    modified: int


class Taken(NamedTuple):
    path: str
    at: datetime
    # Why it was left out, if it was.
    remark: str


def folder(db: Database) -> Path | None:
    path = config.get(db, _FOLDER, str)
    return Path(path) if path else None


def set_folder(db: Database, path: Path | None) -> None:
    config.put(db, _FOLDER, path and str(path))


def shapes(db: Database) -> dict[str, Shape]:
    rows = db.execute("SELECT path, size, modified FROM watched_files")
    return {path: Shape(size, modified) for path, size, modified in rows}


def holder(db: Database, digest: bytes) -> str | None:
    """The file in which these contents were taken."""
    query = "SELECT path FROM watched_files WHERE digest = ? ORDER BY taken_at, rowid"
    return next((path for (path,) in db.execute(query, [digest])), None)


def note(db: Database, taken: Taken, shape: Shape, digest: bytes) -> None:
    """A file that was only touched keeps its time and its remark."""
    db.execute(
        "INSERT INTO watched_files VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET "
        "(size, modified, digest) = (?2, ?3, ?4), taken_at = iif(digest = ?4, taken_at, ?5), "
        "remark = iif(digest = ?4, remark, ?6)",
        [taken.path, *shape, digest, taken.at.isoformat(), taken.remark],
    )


def remark(db: Database, remarks: Iterable[tuple[str, str]]) -> None:
    db.conn.executemany("UPDATE watched_files SET remark = ?2 WHERE path = ?1", remarks)


def latest(db: Database, most: int) -> list[Taken]:
    query = "SELECT path, taken_at, remark FROM watched_files ORDER BY taken_at DESC, path LIMIT ?"
    rows = db.execute(query, [most])
    return [Taken(path, datetime.fromisoformat(at), remark) for path, at, remark in rows]
