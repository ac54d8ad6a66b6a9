"""Audit entries on their way into the chain.

A view or a sign-in must not wait for an import, which holds the write lock for minutes. It goes
into this small database, under the same key, and the next writer moves it across.
"""

import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from sqlite_utils import Database

from store import config, database
from store.custody import audit
from store.errors import Damaged
from store.packing import listed, pack, unpack

FILE = "pending.db"
LOST = "may have lost audit entries"

# The entries that were last moved. A crash before they are deleted here must not repeat them.
_MOVED = "audit moved"
_SETUP = """
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS entries (token TEXT NOT NULL, entry BLOB NOT NULL) STRICT;
"""


class Spool:
    """Safe to share between threads."""

    def __init__(self, folder: Path, key: bytes, now: Callable[[], datetime]) -> None:
        self._folder, self._key, self._now = folder, key, now
        self._turn = threading.Lock()
        self._db: Database | None = None

    def add(self, at: datetime, actor: str, action: str, patient: str, detail: str) -> None:
        with self._using() as db:
            _add(db, at, actor, action, patient, detail)

    def waiting(self) -> dict[str, bytes]:
        with self._using() as db:
            return dict(db.execute("SELECT token, entry FROM entries ORDER BY rowid"))

    def copy_into(self, chain: Database) -> list[str]:
        """Call with the write lock held, and `drop` what it returns once that has committed."""
        if not (waiting := self.waiting()):
            return []
        moved = config.get(chain, _MOVED, set[str]) or set()
        for token, entry in waiting.items():
            if token not in moved:
                audit.append(chain, *unpack(entry, tuple[datetime, str, str, str, str]))
        config.put(chain, _MOVED, list(waiting))
        return list(waiting)

    def drop(self, tokens: list[str]) -> None:
        if tokens:
            with self._using() as db:
                chosen = "SELECT value FROM json_each(?)"
                db.execute(f"DELETE FROM entries WHERE token IN ({chosen})", [listed(tokens)])

    def close(self) -> None:
        with self._turn:
            if self._db:
                self._db.close()
            self._db = None

    @contextmanager
    def _using(self) -> Iterator[Database]:
        with self._turn, database.plain_errors():
            self._db = self._db or self._open()
            yield self._db

    def _open(self) -> Database:
        """Damage here loses a few entries, which the log then says. It must not stop all work."""
        with suppress(Damaged):
            return self._connect()
        for end in ("", "-wal", "-shm"):
            (self._folder / f"{FILE}{end}").unlink(missing_ok=True)
        _add(db := self._connect(), self._now(), "Praxis", LOST, "", f"{FILE} was damaged")
        return db

    def _connect(self) -> Database:
        db = database.connect(self._folder, self._key, FILE)
        with ExitStack() as failing, database.plain_errors():
            failing.callback(db.close)
            db.executescript(_SETUP)
            db.execute("SELECT * FROM entries").fetchall()
            failing.pop_all()
        return db


def _add(db: Database, at: datetime, *rest: str) -> None:
    # As text, because msgpack would keep the moment but not its time zone.
    entry = pack((at.isoformat(), *rest))
    db.execute("INSERT INTO entries VALUES (?, ?)", [secrets.token_hex(8), entry])
