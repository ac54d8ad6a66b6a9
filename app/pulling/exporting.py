"""Pull by Bulk export. The job and its downloads are kept in the workspace, so it can resume."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from itertools import batched

from msgspec import Struct

from app.pulling.visiting import BATCH, TRUSTED_FOR, Chart, Visit
from engine.intake.pulls import TYPES, Found, Gap, Plan, Pulled, Shortfall
from store import config
from store.intake import pulls, records
from sync.errors import Declined, Unanswered, Unreachable
from sync.fhir import bulk, resolving, roster
from sync.fhir.bulk import File, Manifest
from sync.fhir.history import deleted_in
from sync.fhir.sorting import Sorted, id_of, names, shortfall_of

_KEPT_FOR = timedelta(days=1)


class Job(Struct):
    location: str
    group: str
    began: datetime
    since: datetime | None
    manifest: Manifest | None = None
    # How many of the manifest's files have been downloaded.
    done: int = 0
    shortfalls: dict[str, Shortfall] = {}


class _Mark(Struct):
    """Where the last complete export ended."""

    group: str
    since: datetime
    whole_at: datetime


class _Expired(Unanswered):
    pass


def pull(visit: Visit, plan: Plan, is_everyone: bool) -> None:
    with visit.workspace.reading() as db:
        job = config.get(db, pulls.JOB, Job)
    if job:
        is_recent = visit.workspace.now() - job.began < _KEPT_FOR
        if is_recent and job.group == plan.group and not (visit.full and job.since):
            with suppress(_Expired):
                _Export(visit, job).run(is_everyone)
                return
        _Export(visit, job).end()
    visit.report("Asking for an export")
    began, since = visit.workspace.now(), _since(visit, plan)
    location = bulk.start(visit.client, plan.group, since)
    _Export(visit, Job(location, plan.group, began, since)).run(is_everyone)


def _since(visit: Visit, plan: Plan) -> datetime | None:
    """Only after a complete export of the same patients."""
    with visit.workspace.reading() as db:
        last = config.get(db, pulls.EXPORTED, _Mark)
    if visit.full or not last:
        return None
    is_trusted = timedelta() <= visit.workspace.now() - last.whole_at < TRUSTED_FOR
    return last.since if last.group == plan.group and is_trusted else None


class _Export:
    def __init__(self, visit: Visit, job: Job) -> None:
        self._visit, self._job = visit, job
        self._workspace, self._client = visit.workspace, visit.client

    def run(self, is_everyone: bool) -> None:
        self._save()
        try:
            manifest = self._download()
        except Unreachable:
            raise
        except Unanswered:
            self.end()
            raise
        is_complete = self._keep(manifest, is_everyone)
        with self._workspace.writing() as db:
            last = config.get(db, pulls.EXPORTED, _Mark)
            whole_at = last.whole_at if last and self._job.since else self._job.began
            mark = _Mark(self._job.group, manifest.time, whole_at)
            config.put(db, pulls.EXPORTED, mark if is_complete else None)
        self.end()
        if lost := self._job.shortfalls.get("Patient"):
            self._visit.tally.unlisted = lost.why

    def end(self) -> None:
        self._client.delete(self._job.location)
        with self._workspace.writing() as db:
            config.put(db, pulls.JOB, None)
            pulls.drop_downloads(db)

    def _save(self) -> None:
        with self._workspace.writing() as db:
            config.put(db, pulls.JOB, self._job)

    def _download(self) -> Manifest:
        job = self._job
        if not job.manifest:
            self._visit.report("Waiting for the EHR's export")
            try:
                job.manifest = bulk.finished(self._client, job.location)
            except Declined as error:
                raise _Expired(f"The export failed. {error}") from None
        is_resumed = job.done > 0
        for file in job.manifest.output[job.done :]:
            self._save()
            self._visit.report("Downloading the export", job.done / len(job.manifest.output))
            try:
                if file.type in (*TYPES, "Patient", "Medication"):
                    self._client.patiently(partial(self._fetch, file, job.manifest.signed))
            except Unreachable:
                raise
            except Unanswered as error:
                if is_resumed and isinstance(error, Declined):
                    raise _Expired(str(error)) from None
                job.shortfalls[file.type] = Shortfall(Gap.PARTIAL, shortfall_of(error).why)
            job.done += 1
        self._save()
        self._read_remarks(job.manifest)
        return job.manifest

    def _fetch(self, file: File, signed: bool) -> None:
        with self._workspace.writing() as db:
            pulls.drop_downloads(db, self._job.done)  # What an earlier try left of this file.
        for lines in bulk.lines(self._client, file, signed):
            read = Sorted(file.type, lines)
            if read.shortfall:
                self._job.shortfalls[file.type] = read.shortfall
            with self._workspace.writing() as db:
                pulls.add_downloads(db, self._job.done, file.type, read.by_subject)

    def _read_remarks(self, manifest: Manifest) -> None:
        """What was left out and what was deleted. Without these, the rest cannot be trusted."""

        def lines(file: File) -> list[bytes]:
            pieces = partial(bulk.lines, self._client, file, manifest.signed)
            try:
                return self._client.patiently(lambda: [line for some in pieces() for line in some])
            except Declined as error:
                raise Unanswered(
                    f"The export's errors or deletions could not be read. {error}"
                ) from None

        exported = {file.type for file in manifest.output}
        for line in (line for file in manifest.outcomes for line in lines(file)):
            self._job.shortfalls |= bulk.left_out(line, exported)
        bundles = [line for file in manifest.deleted for line in lines(file)]
        self._visit.updater.deleted = deleted_in(bundles)

    def _keep(self, manifest: Manifest, is_everyone: bool) -> bool:
        """Says whether the next export can begin where this one ends."""
        visit, job = self._visit, self._job
        with self._workspace.reading() as db:
            known, named = set(pulls.read_times(db)), pulls.downloaded_patients(db)
        sent = {id for id, is_sent in named.items() if is_sent}
        members = self._members()
        if members is None:
            members = {*named, *(known if job.since else ())}
        # The rest are read by search: an export of changes brings a newcomer without their past.
        ids = members & (known if job.since else sent)
        new = members - ids
        if job.since and not manifest.deleted:
            visit.read_history(ids)
        for number, some in enumerate(batched(sorted(ids), BATCH, strict=False)):
            visit.report("Reading the export", number * BATCH / len(ids))
            self._keep_some(some, manifest)
        visit.read({id: Found() for id in sorted(new)})
        visit.tidy(ids | new, known if is_everyone and "Patient" not in job.shortfalls else ())
        has_history = not any(update.pulled.kinds_short for update in visit.begin(new))
        return has_history and all(each.gap is not Gap.PARTIAL for each in job.shortfalls.values())

    def _members(self) -> set[str] | None:
        """None where the server alone knows, as with a Group that is defined by a rule."""
        if not self._job.group:
            return None
        try:
            sources = roster.members(self._client, self._job.group, self._workspace.now().date())
        except Unreachable:
            raise
        except Unanswered:
            return None
        return set(map(id_of, sources)) or None

    def _keep_some(self, ids: Sequence[str], manifest: Manifest) -> None:
        visit, job = self._visit, self._job
        updates = visit.begin(ids)
        charts = visit.identify(updates, {u.pulled.id: self._own_record(u.pulled) for u in updates})
        looks = [(chart, self._records_of(chart)) for chart in charts]
        visit.share(lambda look: self._take(*look), looks)
        for update, _ in charts:
            update.pulled.since = manifest.time
            if not job.since:
                update.pulled.read_whole_at = job.began
        visit.keep(updates, job.began)

    def _own_record(self, pulled: Pulled) -> Found:
        """An export of changes leaves out a patient who has not changed."""
        source = pulled.source
        if sent := self._downloaded({source}).get("Patient"):
            return sent
        if source in self._visit.updater.deleted or pulled.is_unread:
            return Found()  # The server is asked by name.
        with self._workspace.reading() as db:
            held = records.contents(db, [[source]], [source])
        return Sorted("Patient", held.values()).by_subject[source]

    def _records_of(self, chart: Chart) -> dict[str, Found]:
        found = self._downloaded(names(chart[1]))
        drugs = {resolving.drug_named_by(each) for some in found.values() for each in some.records}
        exported = self._downloaded(drugs).get("Medication", Found())
        self._visit.searcher.drugs |= {each.source: each for each in exported.records}
        return found

    def _take(self, chart: Chart, downloaded: dict[str, Found]) -> None:
        update, patient = chart
        for type in TYPES:
            found = downloaded.get(type) or Found()
            found.is_all = not self._job.since
            found.shortfall = found.shortfall or self._job.shortfalls.get(type)
            if self._job.since and not (found.shortfall or update.pulled.holding(type).is_whole):
                # No export of changes would bring again what was missed before.
                searched = self._visit.searcher.find(type, [patient])[patient.source]
                found = found if searched.shortfall else searched
            self._visit.updater.take(update, type, patient, found)

    def _downloaded(self, subjects: set[str]) -> dict[str, Found]:
        with self._workspace.reading() as db:
            return pulls.downloads(db, subjects)
