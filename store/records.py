"""Source records: every version as it was received, and which one is current.

A record is known by its patient and its "Type/id", because separate files often reuse ids. Only
the source's own version stamps can show that a record has moved to another patient.

Records are many and small, so none has a row of its own. Those that arrive together for one
subject share a *pack*, and the subject's *ledger* says where each version is.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, partial
from hashlib import sha256

from msgspec import Raw, Struct
from msgspec.structs import replace
from sqlite_utils import Database

from engine.facts import AnyFact, Prescription, Problem
from engine.identity import is_from_file
from engine.records import ROLL, VOIDED, Record, Removal, Stamp
from store.packing import listed, pack, squeeze, unpack, unsqueeze

_AMONG = "IN (SELECT value FROM json_each(?))"
_CLAIMS = f"SELECT mark, subject FROM claims CROSS JOIN packs ON id = pack WHERE mark {_AMONG}"
_DELETED = b'{"status":"Deleted from the EHR"}'

# The names that records give a person: a list for each source that knows them.
type Names = Sequence[Sequence[str]]


class _Version(Struct, array_like=True, gc=False):
    pack: int
    slot: int
    digest: bytes
    stamp: Stamp


class _History(Struct, array_like=True, gc=False):
    newest: _Version
    others: tuple[_Version, ...] = ()
    # A newer version belongs to another patient.
    moved: bool = False


_Ledger = dict[str, _History]


def _ledger(db: Database, subject: str) -> _Ledger:
    row = db.execute("SELECT ledger FROM ledgers WHERE subject = ?", [subject]).fetchone()
    return unsqueeze(row[0], _Ledger) if row else {}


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
        ledger = _ledger(self._db, subject)
        kept: list[Record] = []
        verdicts = []
        for record in records:
            digest = sha256(record.content).digest()[:8]
            version = _Version(self._pack, len(kept), digest, record.stamp)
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
            ("", []) if "" in subjects else (f"WHERE subject {_AMONG}", [listed([*subjects])])
        )
        marks = []
        for subject, blob in self._db.execute(
            f"SELECT subject, ledger FROM ledgers {where}", values
        ):
            ledger = unsqueeze(blob, _Ledger)
            for source in wanted.keys() & ledger.keys():
                if wanted[source].subject in ("", subject):
                    at = max(wanted[source].at, ledger[source].newest.stamp.exported + 1)
                    stamp = Stamp(exported=at, stage=VOIDED)
                    marks.append(Record(subject, source, "Deletion", _DELETED, stamp, ()))
        self.save(marks)

    def _write(self, subject: str, ledger: _Ledger) -> None:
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
        ledger_of = cache(partial(_ledger, self._db))
        rivals: dict[int, dict[str, _History]] = defaultdict(dict)
        for mark, subject in self._db.execute(_CLAIMS, [listed(list(self._contested))]).fetchall():
            rivals[mark][subject] = ledger_of(subject)[self._contested[mark]]
        losers = set()
        for histories in rivals.values():
            stamps = {history.newest.stamp for history in histories.values()}
            best = max(stamps, key=lambda stamp: (stamp.updated, stamp.revision))
            for subject, history in histories.items():
                if best.compare_by_source(history.newest.stamp) > 0:
                    history.moved = True
                    losers.add(subject)
        for subject in losers:
            self._write(subject, ledger_of(subject))
        self.changed_subjects |= losers


def _mark(record: Record) -> int:
    """A moved record keeps its id and its time. Two that share only an id are two records."""
    digest = sha256(pack((record.source, int(record.facts[0].when.instant)))).digest()
    return int.from_bytes(digest[:8], signed=True)


def _enter(ledger: _Ledger, source: str, version: _Version) -> str:
    """Says whether the version was added, changed, unchanged or older."""
    history = ledger.get(source)
    if history is None:
        ledger[source] = _History(version)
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
    ledger[source] = _History(version, (*history.others, newest))
    return "changed"


def _histories(db: Database, subjects: Sequence[str]) -> _Ledger:
    """One record can have come under two of a patient's names. The newer counts."""
    rows = db.execute(f"SELECT ledger FROM ledgers WHERE subject {_AMONG}", [listed(subjects)])
    ledgers = (unsqueeze(blob, _Ledger) for (blob,) in rows)
    merged: _Ledger = next(ledgers, {})
    for ledger in ledgers:
        for source, history in ledger.items():
            if _is_newer(history, merged.setdefault(source, history)):
                merged[source] = history
    return merged


def _is_newer(history: _History, other: _History) -> bool:
    ours, theirs = history.newest, other.newest
    return (ours.stamp.compare(theirs.stamp) or ours.pack - theirs.pack) > 0


class _Folder:
    """One person's records, from all the sources that know them."""

    def __init__(self, db: Database, names: Names) -> None:
        subjects = listed([name for each in names for name in each])
        rows = db.execute(f"SELECT id, facts FROM packs WHERE subject {_AMONG}", [subjects])
        self._packs = {id: unsqueeze(blob, list[tuple[AnyFact, ...]]) for id, blob in rows}
        # What files say is named after what it is, so one name is one record in all of them.
        from_files = [name for each in names for name in each if is_from_file(name)]
        self.histories = _histories(db, from_files) if from_files else {}
        self._from_files = set(self.histories)
        self._rolls = {
            source.removeprefix(ROLL): history.newest.stamp.exported
            for source, history in self.histories.items()
            if source.startswith(ROLL)
        }
        self._renamed: set[str] = set()
        # The FHIR records that each source after the first has added.
        self._added: dict[str, int] = {}
        for number, each in enumerate(names):
            if not any(map(is_from_file, each)):
                self._add(_histories(db, each), number)

    def _add(self, ledger: _Ledger, number: int) -> None:
        for source in ledger.keys() & self.histories.keys():
            ours, theirs = self.histories[source], ledger[source]
            times = {fact.when for each in (ours, theirs) for fact in self._read(each)[:1]}
            if len(times) > 1:  # Two systems can each have an "Observation/1".
                self._renamed.add(name := f"{source}.{number + 1}")
                ledger[name] = ledger.pop(source)
            elif theirs.moved or not (ours.moved or _is_newer(theirs, ours)):
                del ledger[source]
        if self.histories:
            self._added |= dict.fromkeys(ledger, number)
        self.histories |= ledger

    def _read(self, history: _History) -> tuple[AnyFact, ...]:
        return () if history.moved else self._packs[history.newest.pack][history.newest.slot]

    def by_witness(self) -> list[list[AnyFact]]:
        if not (self._from_files or self._added):
            return [[fact for history in self.histories.values() for fact in self._read(history)]]
        told: dict[tuple[bool, float, str], list[AnyFact]] = defaultdict(list)
        for source, history in self.histories.items():
            stamp, is_filed = history.newest.stamp, source in self._from_files
            rank = -stamp.exported if is_filed else self._added.get(source, 0)
            told[is_filed, rank, stamp.witness] += self._standing(source)
        return [told[witness] for witness in sorted(told)]

    def _standing(self, source: str) -> Iterable[AnyFact]:
        history = self.histories[source]
        facts = self._read(history)
        if source in self._renamed:
            return (replace(fact, source=source) for fact in facts)
        if history.newest.stamp.exported < self._rolls.get(source.rpartition("-")[0] + "-", 0):
            # A later list left it out. A drug or diagnosis is then past; anything else is gone.
            return (
                replace(f, active=False) for f in facts if isinstance(f, Prescription | Problem)
            )
        return facts


def current_facts(db: Database, names: Names) -> list[AnyFact]:
    return [fact for facts in by_witness(db, names) for fact in facts]


def by_witness(db: Database, names: Names) -> list[list[AnyFact]]:
    """The current facts, grouped by who reported them: the EHR first, then the latest file."""
    return _Folder(db, names).by_witness()


def own_fact(db: Database, subject: str) -> AnyFact | None:
    """What the record that is its own subject now says: a patient's, or a shared drug's."""
    history = _ledger(db, subject).get(subject)
    if history is None:
        return None
    (blob,) = db.execute("SELECT facts FROM packs WHERE id = ?", [history.newest.pack]).fetchone()
    record = unsqueeze(blob, list[Raw])[history.newest.slot]
    return next(iter(unpack(bytes(record), tuple[AnyFact, ...])), None)


def sources_of(db: Database, subject: str) -> set[str]:
    """The records that have come for a subject, and have not been deleted or moved since."""
    deleted = sha256(_DELETED).digest()[:8]
    ledger = _ledger(db, subject).items()
    return {source for source, each in ledger if not each.moved and each.newest.digest != deleted}


def kinds_held(db: Database, patients: Collection[str]) -> set[str]:
    """The kinds of record that any of these patients has, voided ones included."""
    rows = db.execute(
        f"SELECT DISTINCT kinds FROM aliases JOIN packs ON subject = alias WHERE patient {_AMONG}",
        [listed(list(patients))],
    )
    return {kind for (kinds,) in rows for kind in kinds.split()}


def content(db: Database, names: Names, source: str) -> tuple[bytes, int] | None:
    """The newest version of a record, and how many versions are kept."""
    history = _Folder(db, names).histories.get(source)
    if history is None:
        return None
    return _contents(db, {source: history.newest})[source], len(history.others) + 1


def contents(db: Database, names: Names, sources: Iterable[str]) -> dict[str, bytes]:
    """The newest version of each of these records, as it was received."""
    histories = _Folder(db, names).histories
    return _contents(db, {source: histories[source].newest for source in sources})


def _contents(db: Database, versions: dict[str, _Version]) -> dict[str, bytes]:
    wanted = listed([*{version.pack for version in versions.values()}])
    rows = db.execute(f"SELECT id, contents FROM packs WHERE id {_AMONG}", [wanted])
    packs = {id: unsqueeze(blob, list[bytes]) for id, blob in rows}
    return {source: packs[version.pack][version.slot] for source, version in versions.items()}


def count_unmatched(db: Database) -> int:
    """Records about patients who have not been imported."""
    (count,) = db.execute(
        "SELECT coalesce(sum(records), 0) FROM ledgers WHERE subject IN ("
        "  SELECT subject FROM ledgers WHERE subject GLOB 'Patient*'"
        "  EXCEPT SELECT alias FROM aliases LEFT JOIN people ON id = patient"
        "    GROUP BY alias HAVING count(DISTINCT lead) < 2"
        "  EXCEPT SELECT 'Patient/' || id FROM people)"
    ).fetchone()
    return int(count)
