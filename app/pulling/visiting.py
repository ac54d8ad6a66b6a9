"""One visit to the EHR: reading patients by search, a few at a time."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from itertools import batched

from msgspec.structs import replace

from app import ehr
from app.errors import Cancelled, Refused
from app.progress import Progress
from app.pulling import keeping
from app.workspace import Workspace
from engine.intake.pulls import TYPES, Found, Plan, Pulled, Update
from engine.intake.records import Record
from store.intake import pulls
from sync.fhir import roster
from sync.fhir.client import Client
from sync.fhir.history import deleted_since
from sync.fhir.search import Searcher
from sync.fhir.sorting import id_of
from sync.fhir.updating import Updater
from sync.profiles import Profile
from sync.smart import scopes

BATCH = 40
_AT_ONCE = 4
# A change can be dated a little before it can be found.
_OVERLAP = timedelta(minutes=5)
# Asking only for changes is trusted this long, or a day where there is no history of deletions.
TRUSTED_FOR, _WITHOUT_HISTORY = timedelta(days=7), timedelta(days=1)

type Chart = tuple[Update, Record]


class Visit:
    def __init__(
        self, workspace: Workspace, client: Client, profile: Profile, progress: Progress, full: bool
    ) -> None:
        self.workspace, self.client, self.full = workspace, client, full
        self.searcher = Searcher(client, profile)
        self.updater = Updater(client, self.searcher.drugs, afresh=full)
        self.tally = keeping.Tally()
        self._profile, self._progress = profile, progress
        self._stage = ("Reaching the EHR", 0.0)
        self._has_history = self._is_stopping = False
        self._successors: set[str] = set()
        client.check = self._check

    def heed_scopes(self) -> None:
        """After asking and before believing the answer, since a renewed token may allow less."""
        granted = ehr.granted_scopes(self.workspace)
        self.updater.narrowed = scopes.narrowed(granted)
        self.updater.left_out = scopes.left_out(granted, TYPES)

    def report(self, stage: str, share: float = 0) -> None:
        self._stage = (stage, share)
        self._check()

    def _check(self) -> None:
        if self._is_stopping:
            raise Cancelled
        self._progress(*self._stage)

    def search(self, plan: Plan, is_everyone: bool) -> None:
        self.report("Listing patients")
        listed = roster.listed(self.client, self.searcher, plan, self.workspace.now().date())
        found = {id_of(source): each for source, each in listed.by_subject.items()}
        with self.workspace.reading() as db:
            read = pulls.read_times(db)
        # The longest unread go first, so a pull that was interrupted goes on where it stopped.
        due = sorted(found, key=lambda id: read[id].timestamp() if id in read else 0)
        self.read_history(due)
        self.read({id: found[id] for id in due})
        if listed.shortfall:
            self.tally.unlisted = listed.shortfall.why
        else:
            self.tidy(found.keys(), read.keys() if is_everyone else ())

    def read_history(self, patients: Collection[str]) -> None:
        with self.workspace.reading() as db:
            since = pulls.earliest_since(db, patients)
        deleted = deleted_since(self.client, since) if since and not self.full else None
        self._has_history = deleted is not None
        self.updater.deleted = {*self.updater.deleted, *(deleted or ())}

    def read(self, patients: Mapping[str, Found]) -> None:
        """Takes each patient's id with their own record, where that has been found already."""
        for number, ids in enumerate(batched(patients, BATCH, strict=False)):
            self.report("Reading from the EHR", number * BATCH / len(patients))
            at, updates = self.workspace.now(), self.begin(ids)
            charts = self.identify(updates, patients)
            since = (self.client.time or at) - _OVERLAP
            self._read_charts(charts, at)
            for update, _ in charts:
                update.pulled.since = since
            self.keep(updates, at)

    def begin(self, ids: Collection[str]) -> list[Update]:
        with self.workspace.reading() as db:
            return [Update(pulled) for pulled in pulls.load(db, ids).values()]

    def identify(self, updates: Sequence[Update], found: Mapping[str, Found]) -> list[Chart]:
        """Those who have a chart to read. One who cannot be read is left with all in doubt."""
        self.heed_scopes()
        records = self.share(lambda u: self.updater.identify(u, found[u.pulled.id]), updates)
        self._successors |= {update.merged_into for update in updates} - {""}
        return [(u, record) for u, record in zip(updates, records, strict=True) if record]

    def keep(self, updates: Sequence[Update], at: datetime) -> None:
        self._check()
        if ehr.address(self.workspace).rstrip("/") != self.client.base:
            raise Refused("The EHR was disconnected during the pull")
        keeping.keep(self.workspace, updates, at, self.tally)
        self.tally.patients += len(updates)

    def tidy(self, listed: Set[str], before: Collection[str]) -> None:
        """Whoever is no longer listed was deleted, was merged away, or has left the panel."""
        unlisted = sorted(set(before) - listed - self._successors)
        for some in batched(unlisted, BATCH, strict=False):
            updates = self.begin(some)
            self.identify(updates, {id: Found() for id in some})
            for update in updates:
                update.pulled.has_left = True
            keeping.keep(self.workspace, updates, self.workspace.now(), self.tally)
        self.read({id: Found() for id in sorted(self._successors - listed)})

    def read_one(self, id: str) -> tuple[Pulled, Pulled]:
        """All of one patient, as held before and after. Someone outside the panel stays so."""
        at, (update,) = self.workspace.now(), self.begin([id])
        before = replace(update.pulled, holdings=dict(update.pulled.holdings))
        charts = self.identify([update], {id: Found()})
        self.share(lambda type: self._read_type(type, charts, recent=()), TYPES)
        is_guest = before.has_left or not before.read_at
        keeping.keep(self.workspace, [update], at, self.tally, remember=not is_guest)
        return before, update.pulled

    def share[T, R](self, work: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """A few at once. The first failure stops the others at their next request."""
        with ThreadPoolExecutor(_AT_ONCE) as pool:
            try:
                return list(pool.map(work, items))
            except BaseException:
                self._is_stopping = True
                raise

    def _read_charts(self, charts: Sequence[Chart], at: datetime) -> None:
        self.searcher.learn([patient for _, patient in charts])
        recent = {u.pulled.id for u, patient in charts if self._is_recent(u.pulled, patient, at)}
        self.share(lambda type: self._read_type(type, charts, recent), TYPES)
        for update, _ in charts:
            if update.pulled.id not in recent:
                update.pulled.read_whole_at = at

    def _is_recent(self, pulled: Pulled, patient: Record, at: datetime) -> bool:
        # A server that dates none of its records would answer that none has changed.
        if not (self._has_history or patient.stamp.updated):
            return False
        trusted = TRUSTED_FOR if self._has_history else _WITHOUT_HISTORY
        if self.full or not (self._profile.last_updated and pulled.since and pulled.read_whole_at):
            return False
        return timedelta() <= at - pulled.read_whole_at < trusted

    def _read_type(self, type: str, charts: Sequence[Chart], recent: Collection[str]) -> None:
        whole = [
            c for c in charts if c[0].pulled.id in recent and c[0].pulled.holding(type).is_whole
        ]
        can_trace = self._has_history or type not in self.searcher.uncounted
        found = self._changes(type, whole) if whole and can_trace else {}
        found |= self.searcher.find(type, [p for _, p in charts if p.source not in found])
        self.heed_scopes()
        for update, patient in charts:
            self.updater.take(update, type, patient, found[patient.source])

    def _changes(self, type: str, charts: Sequence[Chart]) -> dict[str, Found]:
        """Nothing, if a record has changed hands, or no count shows that all are still there."""
        patients = [patient for _, patient in charts]
        since = min(update.pulled.since for update, _ in charts if update.pulled.since)
        found = self.searcher.find(type, patients, since)
        owners = {source: p.source for u, p in charts for source in u.pulled.holding(type).digests}
        arrived = {record.source: who for who, each in found.items() for record in each.records}
        if any(owners.get(source, who) != who for source, who in arrived.items()):
            return {}
        if self._has_history or not owners:
            return found
        return found if self.searcher.total(type, patients) == len(owners | arrived) else {}
