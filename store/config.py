"""A workspace's few single values, such as its owner and its EHR."""

from sqlite_utils import Database

from store.packing import pack, unpack


def get[T](db: Database, key: str, kind: type[T]) -> T | None:
    row = db.execute("SELECT value FROM config WHERE key = ?", [key]).fetchone()
    return unpack(row[0], kind) if row else None


def put(db: Database, key: str, value: object) -> None:
    if value is None:
        db.execute("DELETE FROM config WHERE key = ?", [key])
    else:
        db.execute("INSERT OR REPLACE INTO config VALUES (?, ?)", [key, pack(value)])
