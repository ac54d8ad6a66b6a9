"""Brings each subject's records together, in an import that is too large to hold in memory.

An export can list its records in any order. Saving them as they come would rewrite every ledger
for each batch, so the work would grow as the square of the export.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from zlib import crc32

from sqlite_utils import Database

from engine.intake.records import Record
from store.packing import pack, squeeze, unsqueeze

# One heap is in memory at a time.
_HEAPS = 256


class Arrivals:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._met: set[str] = set()

    def hold_back_repeats(self, batch: Iterable[Record]) -> list[Record]:
        """Returns the records of subjects that no earlier batch had, and keeps the others."""
        fresh: list[Record] = []
        heaps: dict[int, list[Record]] = defaultdict(list)
        for record in batch:
            is_repeat = record.subject in self._met
            (heaps[crc32(record.subject.encode()) % _HEAPS] if is_repeat else fresh).append(record)
        self._met.update({record.subject for record in fresh})
        rows = ((heap, squeeze(pack(records))) for heap, records in heaps.items())
        self._db.conn.executemany("INSERT INTO arrivals VALUES (?, ?)", rows)
        return fresh

    def release(self) -> Iterator[tuple[list[Record], float]]:
        """What was held back, each subject's together and in order, with the share done."""
        db = self._db
        for (heap,) in db.execute("SELECT DISTINCT heap FROM arrivals ORDER BY 1").fetchall():
            rows = db.execute("SELECT records FROM arrivals WHERE heap = ? ORDER BY rowid", [heap])
            records = [record for (blob,) in rows for record in unsqueeze(blob, list[Record])]
            db.execute("DELETE FROM arrivals WHERE heap = ?", [heap])
            yield records, heap / _HEAPS
