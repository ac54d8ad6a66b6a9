"""A person's current records, and the facts that were read from them.

A record is known by its patient and its "Type/id", because separate files often reuse ids. Only
the source's own version stamps can show that a record has moved to another patient.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from hashlib import sha256

from msgspec import Raw
from msgspec.structs import replace
from sqlite_utils import Database

from engine.facts import AnyFact, Prescription, Problem, Result
from engine.intake.identity import is_from_file
from engine.intake.records import ROLL
from engine.intake.twins import without_copy
from store.intake.ledgers import DELETED, History, Ledger, Version, history_of, ledger_of
from store.packing import AMONG, listed, unpack, unsqueeze

# The names that records give a person: a list for each source that knows them.
type Names = Sequence[Sequence[str]]


def _histories(db: Database, subjects: Sequence[str]) -> Ledger:
    """One record can have come under two of a patient's names. The newer counts."""
    rows = db.execute(f"SELECT ledger FROM ledgers WHERE subject {AMONG}", [listed(subjects)])
    ledgers = (unsqueeze(blob, Ledger) for (blob,) in rows)
    merged: Ledger = next(ledgers, {})
    for ledger in ledgers:
        for source, history in ledger.items():
            if _is_newer(history, merged.setdefault(source, history)):
                merged[source] = history
    return merged


def _is_newer(history: History, other: History) -> bool:
    ours, theirs = history.newest, other.newest
    return (ours.stamp.compare(theirs.stamp) or ours.pack - theirs.pack) > 0


def _is_filed(names: Sequence[str]) -> bool:
    return any(name.startswith("Patient/") and is_from_file(name) for name in names)


class _Folder:
    """One person's records, from all the sources that know them."""

    def __init__(self, db: Database, names: Names) -> None:
        subjects = listed([name for each in names for name in each])
        rows = db.execute(f"SELECT id, facts FROM packs WHERE subject {AMONG}", [subjects])
        self._packs = {id: unsqueeze(blob, list[tuple[AnyFact, ...]]) for id, blob in rows}
        # What files say is named after what it is, so one name is one record in all of them.
        from_files = [name for each in names if _is_filed(each) for name in each]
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
            if not _is_filed(each):
                self._add(_histories(db, each), number)

    def _add(self, ledger: Ledger, number: int) -> None:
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

    def _read(self, history: History) -> tuple[AnyFact, ...]:
        return () if history.moved else self._packs[history.newest.pack][history.newest.slot]

    def by_witness(self) -> list[list[AnyFact]]:
        if not (self._from_files or self._added):
            return [[fact for history in self.histories.values() for fact in self._read(history)]]
        told: dict[tuple[bool, float, str], list[AnyFact]] = defaultdict(list)
        corrections = []
        for source, history in self.histories.items():
            stamp, is_filed = history.newest.stamp, source in self._from_files
            rank = -stamp.exported if is_filed else self._added.get(source, 0)
            witness = is_filed, rank, stamp.witness
            told[witness] += self._standing(source)
            if history.others:
                corrections += [(witness, *each) for each in self._corrections(history)]
        for corrector, mistaken, corrected in corrections:
            for witness in told.keys() - {corrector}:
                told[witness] = without_copy(told[witness], mistaken, corrected)
        return [told[witness] for witness in sorted(told)]

    def _corrections(self, history: History) -> list[tuple[Result, Result]]:
        """What a result used to say, with what it was corrected to."""
        return [
            (old, new)
            for new in self._read(history)
            if type(new) is Result and new.corrected
            for version in history.others
            for old in self._packs[version.pack][version.slot]
            if type(old) is Result and old.what == new.what
        ]

    def _standing(self, source: str) -> Iterable[AnyFact]:
        history = self.histories[source]
        facts = self._read(history)
        if source in self._renamed:
            return (replace(fact, source=source) for fact in facts)
        if history.newest.stamp.exported < self._rolls.get(source.rpartition("-")[0] + "-", 0):
            # A later list left it out. A drug or diagnosis is then past; anything else is gone.
            return (_past(each) for each in facts if isinstance(each, Prescription | Problem))
        return facts


def _past(fact: Prescription | Problem) -> AnyFact:
    if isinstance(fact, Prescription):
        return replace(fact, active=False, on_hold=False)
    return replace(fact, active=False)


def current_facts(db: Database, names: Names) -> list[AnyFact]:
    return [fact for facts in by_witness(db, names) for fact in facts]


def by_witness(db: Database, names: Names) -> list[list[AnyFact]]:
    """The current facts, grouped by who reported them: the EHR first, then the latest file."""
    return _Folder(db, names).by_witness()


def own_fact(db: Database, subject: str) -> AnyFact | None:
    """What the record that is its own subject now says: a patient's, or a shared drug's."""
    history = history_of(db, subject, subject)
    if history is None:
        return None
    (blob,) = db.execute("SELECT facts FROM packs WHERE id = ?", [history.newest.pack]).fetchone()
    record = unsqueeze(blob, list[Raw])[history.newest.slot]
    return next(iter(unpack(bytes(record), tuple[AnyFact, ...])), None)


def sources_of(db: Database, subject: str) -> set[str]:
    """The records that have come for a subject, and have not been deleted or moved since."""
    deleted = sha256(DELETED).digest()[:8]
    ledger = ledger_of(db, subject).items()
    return {source for source, each in ledger if not each.moved and each.newest.digest != deleted}


def kinds_held(db: Database, patients: Collection[str]) -> set[str]:
    """The kinds of record that any of these patients has, voided ones included."""
    rows = db.execute(
        f"SELECT DISTINCT kinds FROM aliases JOIN packs ON subject = alias WHERE patient {AMONG}",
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


def _contents(db: Database, versions: dict[str, Version]) -> dict[str, bytes]:
    wanted = listed([*{version.pack for version in versions.values()}])
    rows = db.execute(f"SELECT id, contents FROM packs WHERE id {AMONG}", [wanted])
    packs = {id: unsqueeze(blob, list[bytes]) for id, blob in rows}
    return {source: packs[version.pack][version.slot] for source, version in versions.items()}


def count_unmatched(db: Database) -> int:
    """Records about patients who have not been imported."""
    (count,) = db.execute(
        "SELECT coalesce(sum(records), 0) FROM ledgers WHERE subject IN ("
        "  SELECT subject FROM ledgers WHERE subject GLOB 'Patient*'"
        "  EXCEPT SELECT 'Patient/' || id FROM people"
        ") AND NOT ("
        "  SELECT count(*) AND count(DISTINCT lead) < 2"
        "  FROM aliases LEFT JOIN people ON id = patient WHERE alias = subject)"
    ).fetchone()
    return int(count)
