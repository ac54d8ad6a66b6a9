"""Saves every version of a source record as it was received, and notes which is the newest.

Records are many and small, so none has a row of its own. Those that arrive together for one
subject share a *pack*, and the subject's *ledger* says where each version is.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, partial
from hashlib import sha256

from msgspec import Raw, Struct
from sqlite_utils import Database

from engine.intake.records import VOIDED, Record, Removal, Stamp
from store.packing import AMONG, listed, pack, squeeze, unpack, unsqueeze

_CLAIMS = f"SELECT mark, subject FROM claims CROSS JOIN packs ON id = pack WHERE mark {AMONG}"
DELETED = b'{"status":"Deleted from the EHR"}'


class Version(Struct, array_like=True, gc=False):
    pack: int
    slot: int
    digest: bytes
    stamp: Stamp


class History(Struct, array_like=True, gc=False):
    newest: Version
    others: tuple[Version, ...] = ()
    # A newer version belongs to another patient.
    moved: bool = False


Ledger = dict[str, History]


def ledger_of(db: Database, subject: str) -> Ledger:
    return _stored(db, subject, History)


def history_of(db: Database, subject: str, source: str) -> History | None:
    """Without decoding the rest of the ledger."""
    found = _stored(db, subject, Raw).get(source)
    return unpack(bytes(found), History) if found else None


def _stored[T](db: Database, subject: str, kind: type[T]) -> dict[str, T]:
    row = db.execute("SELECT ledger FROM ledgers WHERE subject = ?", [subject]).fetchone()
    return unsqueeze(row[0], dict[str, kind]) if row else {}  # type: ignore[valid-type]


class Saver:
    """Saves one import's records, and keeps count."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._pack = db.execute("SELECT coalesce(max(id), 0) FROM packs").fetchone()[0]
        self._contested: dict[int, str] = {}
        self.counts: Counter[str] = Counter()
        self.changed_subjects: set[str] = set()

    def save(self, records: Iterable[Record]) -> None:
        by_subject: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            by_subject[record.subject].append(record)
        for subject in sorted(by_subject):
            self._save(subject, by_subject[subject])

    def _save(self, subject: str, records: list[Record]) -> None:
        self._pack += 1
        ledger = ledger_of(self._db, subject)
        kept: list[Record] = []
        verdicts = []
        for record in records:
            digest = sha256(record.content).digest()[:8]
            version = Version(self._pack, len(kept), digest, record.stamp)
            verdict = _enter(ledger, record.source, version)
            if record.kind:
                verdicts.append(verdict)
            elif verdict == "unchanged" and ledger[record.source].newest.stamp is record.stamp:
                self.changed_subjects.add(subject)  # A later roll call, at which some may lapse.
            if verdict != "unchanged":
                kept.append(record)
        self.counts.update(verdicts)
        self._write(subject, ledger)
        if kept:
            self._insert(subject, kept)
            self._claim(subject, kept)
            self.changed_subjects.add(subject)

    def remove(self, removals: Sequence[Removal]) -> None:
        """A deletion is one more version, so that an old file cannot bring the record back."""
        wanted = {each.source: each for each in removals}
        subjects = {each.subject for each in removals}
        where, values = (
            ("", []) if "" in subjects else (f"WHERE subject {AMONG}", [listed([*subjects])])
        )
        marks = []
        for subject, blob in self._db.execute(
            f"SELECT subject, ledger FROM ledgers {where}", values
        ):
            ledger = unsqueeze(blob, Ledger)
            for source in wanted.keys() & ledger.keys():
                if wanted[source].subject in ("", subject):
                    at = max(wanted[source].at, ledger[source].newest.stamp.exported + 1)
                    stamp = Stamp(exported=at, stage=VOIDED)
                    marks.append(Record(subject, source, "Deletion", DELETED, stamp, ()))
        self.save(marks)

    def _write(self, subject: str, ledger: Ledger) -> None:
        self._db.execute(
            "INSERT INTO ledgers VALUES (?1, ?2, ?3) "
            "ON CONFLICT DO UPDATE SET (records, ledger) = (?2, ?3) WHERE ledger != ?3",
            [subject, len(ledger), squeeze(pack(ledger))],
        )

    def _insert(self, subject: str, records: list[Record]) -> None:
        self._db.execute(
            "INSERT INTO packs VALUES (?, ?, ?, ?, ?)",
            [
                self._pack,
                subject,
                " ".join(sorted({record.kind for record in records})),
                squeeze(pack([record.facts for record in records])),
                squeeze(pack([record.content for record in records])),
            ],
        )

    def _claim(self, subject: str, records: list[Record]) -> None:
        sources = {
            _mark(record): record.source
            for record in records
            if record.stamp.is_versioned and record.facts and record.kind != "Product"
        }
        if sources:
            marks = listed(list(sources))
            contested = self._db.execute(f"{_CLAIMS} AND subject != ?", [marks, subject])
            self._contested |= {mark: sources[mark] for mark, _ in contested}
            self._db.execute(
                "INSERT INTO claims SELECT value, ? FROM json_each(?)", [self._pack, marks]
            )

    def follow_moves(self) -> None:
        """Leaves a record that several patients claim with whoever has its newest version."""
        ledgers = cache(partial(ledger_of, self._db))
        rivals: dict[int, dict[str, History]] = defaultdict(dict)
        for mark, subject in self._db.execute(_CLAIMS, [listed(list(self._contested))]).fetchall():
            rivals[mark][subject] = ledgers(subject)[self._contested[mark]]
        losers = set()
        for histories in rivals.values():
            stamps = {history.newest.stamp for history in histories.values()}
            best = max(stamps, key=lambda stamp: (stamp.updated, stamp.revision))
            for subject, history in histories.items():
                if best.compare_by_source(history.newest.stamp) > 0:
                    history.moved = True
                    losers.add(subject)
        for subject in losers:
            self._write(subject, ledgers(subject))
        self.changed_subjects |= losers


def _mark(record: Record) -> int:
    """A moved record keeps its id and its time. Two that share only an id are two records."""
    digest = sha256(pack((record.source, int(record.facts[0].when.instant)))).digest()
    return int.from_bytes(digest[:8], signed=True)


def _enter(ledger: Ledger, source: str, version: Version) -> str:
    """Says whether the version was added, changed, unchanged or older."""
    history = ledger.get(source)
    if history is None:
        ledger[source] = History(version)
        return "added"
    newest, order = history.newest, version.stamp.compare(history.newest.stamp)
    if newest.digest == version.digest:
        if order > 0 or not newest.stamp.exported:
            # Still so at this later export, which an older one must not undo.
            newest.stamp = version.stamp
        return "unchanged"
    # With nothing to date them by, a version that was seen before is the older one.
    if order <= 0 and any(each.digest == version.digest for each in history.others):
        return "unchanged"
    if order < 0:
        history.others += (version,)
        return "older"
    ledger[source] = History(version, (*history.others, newest))
    return "changed"
