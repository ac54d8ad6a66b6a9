"""Import files: keep their records, then rebuild the charts that they touch."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from app import workers
from app.errors import Refused
from app.intake import admitting, charting, formats, reading_ahead, repeats
from app.intake.reading_ahead import Errand, Parcels
from app.intake.repairs import Repairs
from app.progress import Progress, quietly
from app.workspace import Workspace
from engine.access import Permission
from engine.chart import KINDS
from engine.facts import Patient
from engine.intake.records import Fault, Parcel, Record
from store.intake import charts, deletions, imports, people, records
from store.intake.arrivals import Arrivals
from store.intake.ledgers import Saver
from sync import files, limits

# Records wait until this much has gathered, so that each patient's are compressed together.
_BATCH_BYTES = 32 << 20
_BATCH_RECORDS = 40_000


class Imported(Struct):
    files: int = 0
    patients: int = 0
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    # Kept, but not used: the workspace already had a newer version.
    older: int = 0
    # Valid records of types that Praxis does not use.
    ignored: int = 0
    # Kept until their patient is imported.
    unmatched: int = 0
    # Pairs of patients who may be one person, and wait for someone to say.
    possible_matches: int = 0
    problems: list[Fault] = []
    notes: list[str] = []
    # The files that no reader takes, and why. Each has a note too.
    skipped: dict[str, str] = {}

    @property
    def complete(self) -> bool:
        return not self.problems


# Folders, each with a patient whose records in it must be left out.
_Barred = set[tuple[PurePosixPath, str]]


class _Strangers(Exception):
    """Undoes an import that has filed one person's records under another's id."""

    def __init__(self, barred: _Barred) -> None:
        self.barred = barred


def import_paths(
    workspace: Workspace, paths: Sequence[Path], progress: Progress = quietly
) -> Imported:
    """All or nothing: if it is cancelled or the computer dies, the workspace is as it was."""
    refuse_if_demo(workspace)
    if absent := [str(path) for path in paths if not path.exists()]:
        raise Refused(f"Not found: {', '.join(absent)}")
    with files.gather(paths) as found:
        return import_files(workspace, found, progress)


def refuse_if_demo(workspace: Workspace) -> None:
    if workspace.synthetic:
        raise Refused("The demo workspace is not protected, so it takes no imports")


def import_files(
    workspace: Workspace, found: Sequence[files.InputFile], progress: Progress = quietly
) -> Imported:
    # Or each large file of a Bulk export would wait for helpers of its own to start.
    @workers.standing_by(sum(file.likely_size for file in found) / limits.MIB)
    def feed(run: _Run) -> None:
        total, done = sum(file.size for file in found) or 1, 0
        for errand, parcels in reading_ahead.read(map(run.errand, found)):
            file = errand.file
            try:
                for position in run.read(errand, parcels):
                    progress("Reading files", (done + min(position, file.size)) / total)
            except files.NotOurFormat as why:
                run.result.notes.append(f"Skipped {file.path}: {why}")
                run.result.skipped[str(file.path)] = f"Skipped: {why}"
            done += file.size

    return _import(workspace, feed, progress, barred=set())


def import_parcels(
    workspace: Workspace, origin: str, parcels: Sequence[Parcel], progress: Progress = quietly
) -> Imported:
    """Records that did not come in files. Only what the parcels say they cover is covered."""

    def feed(run: _Run) -> None:
        for parcel in parcels:
            run.take(parcel, PurePosixPath(origin), is_export=False)

    return _import(workspace, feed, progress, barred=set())


def _import(
    workspace: Workspace, feed: Callable[[_Run], None], progress: Progress, barred: _Barred
) -> Imported:
    workspace.require(Permission.COORDINATE)
    try:
        with workspace.writing() as db:
            run = _Run(workspace, barred)
            feed(run)
            result = run.finish(progress)
            imports.log(db, workspace.now(), result.added + result.changed, len(result.problems))
            workspace.audit(
                "imported", detail=f"{result.added} new and {result.changed} changed records"
            )
    except _Strangers as strangers:
        return _import(workspace, feed, progress, strangers.barred)
    return result


class _Run:
    def __init__(self, workspace: Workspace, barred: _Barred) -> None:
        self._workspace, self._barred = workspace, barred
        self._db = db = workspace.db
        self._strangers: _Barred = set()
        self._number = imports.count(db) + 1
        self._saver, self._arrivals = Saver(db), Arrivals(db)
        self._batch: list[Record] = []
        self._batch_bytes = 0
        self._repairs = Repairs(imports.open_faults(db))
        self._patients: dict[str, Patient] = {}
        self._met_again: set[str] = set()
        self._new_aliases: set[str] = set()
        # Subjects whose whole record came, and those with records outside such a Bundle.
        self._whole: set[str] = set()
        self._loose: set[str] = set()
        # Each folder is taken for one export: its patients, and the kinds of record it holds.
        self._exports: dict[PurePosixPath, tuple[set[str], set[str]]] = {}
        # What parcels say of themselves, besides their records.
        self._said = Parcel()
        self._files: set[PurePosixPath] = set()
        self.result = Imported()

    def errand(self, file: files.InputFile) -> Errand:
        reader = formats.reader_for(self._workspace, file)
        digest = repeats.digest_of(file) if reader.terms else b""
        known = repeats.recall(self._db, digest, reader.terms) if digest else None
        if self._repairs.may_be_mended_by(str(file.path)):
            known = None
        return Errand(file, reader, digest, known)

    def read(self, errand: Errand, parcels: Parcels) -> Iterator[int]:
        """Yields the bytes read so far."""
        (file, reader, digest, known), result = errand, self.result
        if known:
            self._files.add(file.path)
            self._met_again |= known.patients
            result.unchanged += known.records
            result.ignored += known.ignored
            yield file.size
            return
        gave, problems = repeats.Gave(reader.terms), len(result.problems)
        for parcel, position in parcels:
            self.take(parcel, file.path)
            if digest:
                gave.add(parcel)
            yield position
        if gave.records and len(result.problems) == problems:
            imports.keep_file(self._db, digest, gave)

    def take(self, parcel: Parcel, path: PurePosixPath, is_export: bool = True) -> None:
        is_export &= not parcel.covers
        self._files.add(path)
        self.result.notes += parcel.notes
        self.result.problems += parcel.faults
        self.result.ignored += parcel.ignored
        members, kinds = self._exports.setdefault(path.parent, (set(), set()))
        cohort = f"{self._number}:{path.parent}" if is_export else None
        refused = {subject for folder, subject in self._barred if folder == path.parent}
        for record in parcel.records:
            if record.kind == "Patient" and isinstance(patient := record.facts[0], Patient):
                if record.subject in refused or self._is_someone_else(patient):
                    refused.add(record.subject)
                    self._refuse(patient, path, alone=record.subject in parcel.whole)
                else:
                    self._welcome(patient, record.aliases, cohort)
                    members.update([patient.id] * is_export)
        if refused:
            parcel.records = [each for each in parcel.records if each.subject not in refused]
            parcel.whole -= refused
        if is_export:
            loose = [record for record in parcel.records if record.subject not in parcel.whole]
            kinds.update({record.kind for record in loose})
            self._loose.update({record.subject for record in loose})
        covers = {
            subject: each for subject, each in parcel.covers.items() if subject not in refused
        }
        self._said.add(replace(parcel, records=[], faults=[], covers=covers))
        self._whole |= parcel.whole
        self._repairs.notice(parcel, str(path))
        self._batch += parcel.records
        self._batch_bytes += sum([len(record.content) for record in parcel.records])
        if self._batch_bytes > _BATCH_BYTES or len(self._batch) > _BATCH_RECORDS:
            self._flush()

    def _is_someone_else(self, patient: Patient) -> bool:
        """Files from two systems can both have a "Patient/1". Merging them would be dangerous."""
        known = self._patients.get(patient.id) or people.record(self._db, patient.id)
        return bool(known and known.is_surely_not(patient))

    def _refuse(self, patient: Patient, path: PurePosixPath, alone: bool) -> None:
        message = (
            f"{patient.source} is the id of two different people, so these records were left out"
        )
        self.result.problems.append(Fault(str(path), None, message))
        if not alone:
            self._strangers.add((path.parent, patient.source))

    def _welcome(self, patient: Patient, aliases: Sequence[str], cohort: str | None) -> None:
        self._patients[patient.id] = patient
        names = ((alias, patient.id) for alias in (patient.source, *aliases))
        self._new_aliases.update(charts.add_aliases(self._db, names))
        imports.join_cohort(self._db, patient.id, cohort)

    def _flush(self) -> None:
        self._saver.save(self._arrivals.hold_back_repeats(self._batch))
        self._said.removals += deletions.among(self._db, self._batch)
        self._batch, self._batch_bytes = [], 0

    def finish(self, progress: Progress) -> Imported:
        if self._strangers and not self._barred:
            raise _Strangers(self._strangers)
        self._flush()
        for held, share in self._arrivals.release():
            progress("Saving records", share)
            self._saver.save(held)
        if self._said.removals:
            self._saver.remove(self._said.removals)
            deletions.note(self._db, self._said.removals, self._workspace.now().timestamp())
        self._saver.follow_moves()
        db, result, counts = self._db, self.result, self._saver.counts
        losses = imports.losses(db)
        imports.close_faults(db, self._repairs.made)
        imports.add_faults(db, result.problems, self._number)
        stale = charts.affected_by(db, self._saver.changed_subjects | self._new_aliases)
        stale |= self._cover(stale) | self._cover_as_said()
        described = {*self._patients, *(_id(each.source) for each in self._said.removals)}
        stale |= admitting.admit(self._workspace, described & stale, self._said.merges)
        stale |= charting.touched_by_losses(db, losses, self._patients)
        charting.rebuild(db, stale, progress)
        result.files = len(self._files)
        result.patients = len(people.leads_of(db, {*self._patients, *self._met_again}))
        result.possible_matches = people.count_questions(db)
        result.added, result.changed = counts["added"], counts["changed"]
        result.unchanged += counts["unchanged"]
        result.older = counts["older"]
        result.unmatched = records.count_unmatched(db)
        return result

    def _cover(self, changed: set[str]) -> set[str]:
        """Notes the kinds of record that each patient's exports have held. Returns who has more."""
        whole = [id for id, patient in self._patients.items() if patient.source in self._whole]
        for id in whole:
            is_all = self._patients[id].source not in self._loose
            imports.note_whole(self._db, id, self._number if is_all else 0)
        cohorts = imports.cohorts_of(self._db, changed | self._patients.keys())
        groups = [(cohort, records.kinds_held(self._db, cohort)) for cohort in cohorts]
        groups += [(set(whole), set(KINDS)), *self._exports.values()]
        return {id for members, kinds in groups for id in imports.cover(self._db, members, kinds)}

    def _cover_as_said(self) -> set[str]:
        db, said = self._db, self._said
        more = (imports.cover(db, [_id(subject)], kinds) for subject, kinds in said.covers.items())
        return {id for ids in more for id in ids} | {
            _id(subject)
            for subject, kinds in said.withholds.items()
            if imports.uncover(db, _id(subject), kinds)
        }


def _id(subject: str) -> str:
    return subject.removeprefix("Patient/")


def dismiss_problems(workspace: Workspace) -> int:
    """A person's word that what could not be read does not matter, or has been dealt with."""
    workspace.require(Permission.COORDINATE)
    with workspace.writing() as db:
        faults, losses = imports.open_faults(db), imports.losses(db)
        imports.close_faults(db, faults)
        charting.rebuild(db, charting.touched_by_losses(db, losses))
        workspace.audit("dismissed import problems", detail=str(len(faults)))
    return len(faults)
