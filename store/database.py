"""Opening the database, and the transactions that everything else runs in."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import sqlcipher3
import sqlite_vec
from sqlite_utils import Database

from store.errors import Busy, Damaged, DiskFull, OutOfBounds, StoreError, TooNew
from store.schema import migrations

FILE = "praxis.db"

_WAIT_FOR_WRITER = 120  # seconds
# More than Praxis has. Once the driver's cache is full, each new statement evicts the one before,
# so a loop of them is compiled again on every turn.
_STATEMENTS = 2000
_SETUP = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    PRAGMA temp_store = MEMORY;
    PRAGMA cache_size = -65536;
    PRAGMA journal_size_limit = 8000000;
"""


def connect(folder: Path, key: bytes, file: str = FILE) -> Database:
    connection = _open(folder / file, _WAIT_FOR_WRITER)
    try:
        with plain_errors():
            connection.execute("PRAGMA cipher_log_level = NONE")
            connection.execute(f"PRAGMA key = \"x'{key.hex()}'\"")
            connection.executescript(_SETUP)
            connection.enable_load_extension(True)
            sqlite_vec.load(connection)
            connection.enable_load_extension(False)
    except BaseException:
        connection.close()
        raise
    return Database(connection, execute_plugins=False)


@contextmanager
def alone(lock: Path, *, wait: bool = True) -> Iterator[None]:
    """One thread or process at a time. SQLite's file lock is portable, and a crash frees it."""
    with closing(_open(lock, _WAIT_FOR_WRITER if wait else 0)) as connection:
        with plain_errors():
            connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        yield


@contextmanager
def among_others(lock: Path) -> Iterator[None]:
    """Any number at a time, but none while someone has the lock `alone`."""
    with closing(_open(lock, _WAIT_FOR_WRITER)) as connection:
        with plain_errors():
            connection.executescript("BEGIN; SELECT 1 FROM sqlite_master")
        yield


def confine(db: Database, tables: Collection[str] | None) -> None:
    """From now on only these tables can be read, or with None, all of them."""

    def authorize(action: int, table: str | None, *_: object) -> int:
        barred = action == sqlcipher3.SQLITE_READ and tables is not None and table not in tables
        return int(sqlcipher3.SQLITE_DENY if barred else sqlcipher3.SQLITE_OK)

    db.conn.set_authorizer(authorize)


def _open(path: Path, timeout: float) -> sqlcipher3.Connection:
    # Touching an open database would close a descriptor on it, which drops its POSIX locks.
    if not path.exists():
        path.touch(mode=0o600)
    with plain_errors():
        return sqlcipher3.connect(
            path,
            timeout=timeout,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=_STATEMENTS,
        )


def migrate(db: Database, before: Callable[[], object] = lambda: None) -> None:
    """`before` is called if an older format is about to be changed."""
    with reading(db):
        applied = {each.name for each in migrations.applied(db)}
    known = {each.name for each in migrations.pending(Database(memory=True, execute_plugins=False))}
    if applied - known:
        raise TooNew
    if known - applied:
        if applied:
            before()
        with writing(db):
            migrations.apply(db)


@contextmanager
def writing(db: Database) -> Iterator[Database]:
    """Takes the write lock at once, so that what is checked inside still holds at the commit."""
    with _transaction(db, "BEGIN IMMEDIATE"):
        yield db


@contextmanager
def impatient(db: Database) -> Iterator[None]:
    """Inside, writing raises `Busy` instead of waiting its turn."""
    db.execute("PRAGMA busy_timeout = 0")
    try:
        yield
    finally:
        db.execute(f"PRAGMA busy_timeout = {_WAIT_FOR_WRITER * 1000}")


@contextmanager
def reading(db: Database) -> Iterator[Database]:
    """One consistent view, whatever another process commits meanwhile."""
    with _transaction(db, "BEGIN"):
        yield db


@contextmanager
def _transaction(db: Database, begin: str) -> Iterator[None]:
    if db.conn.in_transaction:
        yield
        return
    with plain_errors():
        db.execute(begin)
        try:
            yield
            db.commit()
        finally:
            db.rollback()


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except sqlcipher3.Error as error:
        raise plain(error) from error


def plain(error: Exception) -> Exception:
    """SQLite's errors in a person's words, and any other as it is."""
    if not isinstance(error, sqlcipher3.Error):
        return error
    match str(error):
        case "database is locked":
            return Busy()
        case "database or disk is full" | "disk I/O error":
            return DiskFull()
        case "file is not a database" | "database disk image is malformed":
            return Damaged(error)
        case why if why.endswith(("is prohibited", "not authorized")):
            return OutOfBounds()
    return StoreError(f"The workspace could not be read or saved: {error}")


def damage(db: Database) -> list[str]:
    """What SQLCipher's page signatures and SQLite's own checks find wrong."""
    unsigned = [row[0] for row in db.execute("PRAGMA cipher_integrity_check")]
    return unsigned or [row[0] for row in db.execute("PRAGMA integrity_check") if row[0] != "ok"]


def cipher_version(db: Database) -> str:
    return str(db.execute("PRAGMA cipher_version").fetchone()[0])


def vector_search_version(db: Database) -> str:
    """Fails unless a search really finds the nearer of two vectors."""
    db.execute("CREATE VIRTUAL TABLE temp.probe USING vec0(point float[2])")
    db.execute("INSERT INTO probe (rowid, point) VALUES (1, '[0, 1]'), (2, '[1, 0]')")
    nearest = db.execute(
        "SELECT rowid FROM probe WHERE point MATCH '[0.9, 0]' AND k = 1"
    ).fetchall()
    db.execute("DROP TABLE probe")
    if nearest != [(2,)]:
        raise StoreError("Vector search gave a wrong answer")
    return str(db.execute("SELECT vec_version()").fetchone()[0])
