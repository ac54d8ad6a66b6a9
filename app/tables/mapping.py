"""Show how a spreadsheet will be read, and remember what a person says of it."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from app.errors import Refused
from app.intake import importing
from app.intake.importing import Imported
from app.progress import Progress, quietly
from app.tables import implying, reading
from app.tables.found import Found
from app.tables.reading import Remembered
from app.workspace import Workspace
from engine.access import Permission
from engine.facts import AnyFact, Patient
from engine.intake.records import Fault, Parcel, Record
from store.intake import lists, records
from sync import files, sources
from sync.tables import reader
from sync.tables.layout import ADVICE, BadCell, Layout, ListOf, Unclear
from sync.tables.reader import Reading
from sync.tables.sheets import Line, Unreadable
from sync.tables.statuses import Status

SAMPLE_ROWS = 8
# A longer list is tried this far, so that the preview keeps up with a person's changes.
TRIED_ROWS = 20_000


class Sample(Struct, frozen=True):
    line: int
    patient: Patient | None = None
    facts: tuple[AnyFact, ...] = ()
    problem: str = ""
    is_patient: bool = False


class Preview(Struct, frozen=True):
    """`asks` names the part of the layout that `question` is about."""

    samples: list[Sample] = []
    problems: list[Fault] = []
    question: str = ""
    asks: str = ""

    @property
    def can_import(self) -> bool:
        return self.asks in ("", "missing", "century")


def find(workspace: Workspace, paths: Sequence[Path], strict: bool = True) -> list[Found]:
    """The tables in these files. Unless `strict`, an unreadable one is left to the import."""
    workspace.require(Permission.COORDINATE)
    found: list[Found] = []
    with files.gather(paths) as gathered, workspace.reading() as db:
        for file in filter(reading.is_spreadsheet, gathered):
            try:
                tables = reader.tables_in(file)
            except Unreadable as why:
                if strict:
                    raise Refused(f"{file.path}: {why}") from None
                continue
            inside = [Found(file, table, *reading.layout_of(db, table)) for table in tables]
            alone = not any(each.layout.kind for each in inside)
            found += (
                each
                for each in inside
                if strict or not reading.is_beside_the_point(file, each.table, each.layout, alone)
            )
    if strict and not found:
        raise Refused("No CSV or Excel list was found there")
    return found


def in_need_of_a_look(workspace: Workspace, paths: Sequence[Path]) -> list[Found]:
    """One table for each shape that is new, or that has a question open."""
    wanted = {
        each.table.shape: each
        for each in find(workspace, paths, strict=False)
        if each.layout.kind is not ListOf.NOTHING
        and (not each.is_remembered or preview(workspace, each).asks)
    }
    return list(wanted.values())


def preview(workspace: Workspace, found: Found) -> Preview:
    workspace.viewed("a list before its import")
    if found.layout.kind is ListOf.NOTHING:
        return Preview()
    try:
        trial = _reading(workspace, found)
    except Unclear as doubt:
        where = (
            f"Line {doubt.line}: " if doubt.line and doubt.setting in ("dates", "decimal") else ""
        )
        return Preview(question=f"{where}{doubt}", asks=doubt.setting)
    samples = [_sample(trial, line) for line in found.table.rows[:SAMPLE_ROWS]]
    is_current = trial.kind.tells_what_is_current and not found.layout.missing
    parcels = trial.parcels(None if is_current else TRIED_ROWS)
    problems = sorted(
        (fault for parcel, _ in parcels for fault in parcel.faults), key=lambda f: f.line or 0
    )
    if "century" in trial.asked:
        question = "A two-digit birth year could be a child’s or a centenarian’s"
        return Preview(samples, problems, question, "century")
    with workspace.reading() as db:
        gone = implying.gone(db, trial, workspace.now().date())[0] if is_current else {}
    if rows := sum(map(len, gone.values())):
        return Preview(samples, problems, implying.question(rows), "missing")
    return Preview(samples, problems)


def _reading(workspace: Workspace, found: Found) -> Reading:
    return Reading(found.file, found.table, found.layout, workspace.now().date(), advises=False)


def _sample(trial: Reading, line: Line) -> Sample:
    try:
        patient, entries, doubts = trial.read_line(line)
    except BadCell as why:
        return Sample(line.number, problem=str(why))
    facts = (fact for each in entries if each.status is not Status.VOID for fact in each.facts)
    return Sample(
        line.number, patient, tuple(facts), ". ".join(doubts), trial.kind is ListOf.PATIENTS
    )


def import_as(
    workspace: Workspace,
    paths: Sequence[Path],
    mapped: Iterable[Found],
    progress: Progress = quietly,
) -> Imported:
    """Remembers these layouts and imports the files, or does neither."""
    workspace.require(Permission.COORDINATE)
    importing.refuse_if_demo(workspace)
    with workspace.writing():
        for found in mapped:
            _remember(workspace, found, progress)
        return importing.import_paths(workspace, paths, progress)


def _remember(workspace: Workspace, found: Found, progress: Progress) -> None:
    db, table = workspace.db, found.table
    earlier, is_remembered = reading.layout_of(db, table)
    is_changed = replace(found.layout, revision=earlier.revision) != earlier
    if is_remembered and not is_changed:
        return
    found = found.answered(revision=lists.next_revision(db) if is_changed else 0)
    if found.layout.kind is not ListOf.NOTHING:
        try:
            _reading(workspace, found)
        except Unclear as doubt:
            raise Refused(f"{found.title}: {doubt}. {ADVICE[doubt.setting]}") from None
    if is_changed and (misread := _misread(workspace, found, earlier)).records:
        lists.keep_in_force(db, table.shape, 0, {})
        importing.import_parcels(workspace, str(found.file.path), [misread], progress)
    known = Remembered(found.layout, table.labels, workspace.user, workspace.now())
    lists.keep_layouts(db, lists.layouts(db, Remembered) | {table.shape: known})
    workspace.audit("mapped a list", detail=f"{found.layout.kind} ({table.shape})")


def _misread(workspace: Workspace, found: Found, earlier: Layout) -> Parcel:
    """Takes back what this table gave under its earlier layout, and no longer gives."""
    now = _records(workspace, found)
    wrong = [
        record
        for key, record in _records(workspace, found._replace(layout=earlier)).items()
        if key not in now
    ]
    held = {
        subject: records.sources_of(workspace.db, subject) for subject in {r.subject for r in wrong}
    }
    revision = found.layout.revision
    content = sources.original("Column mapping", f"Withdrawn by mapping {revision}", {})
    return Parcel(
        [
            replace(
                r,
                content=content,
                facts=(),
                stamp=replace(r.stamp, issued=revision + 1),
                kind="Deletion",
            )
            for r in wrong
            if r.source in held[r.subject]
        ]
    )


def _records(workspace: Workspace, found: Found) -> dict[tuple[str, str], Record]:
    if found.layout.kind is ListOf.NOTHING:
        return {}
    try:
        parcels = _reading(workspace, found).parcels()
    except Unclear:
        return {}
    return {(each.subject, each.source): each for parcel, _ in parcels for each in parcel.records}


def remembered(workspace: Workspace) -> dict[str, Remembered]:
    """By shape."""
    workspace.require(Permission.COORDINATE)
    with workspace.reading() as db:
        return lists.layouts(db, Remembered)


def forget(workspace: Workspace, shape: str) -> None:
    """What was imported stays. The next list of this shape is taken for a new one."""
    workspace.require(Permission.COORDINATE)
    with workspace.writing() as db:
        known = lists.layouts(db, Remembered)
        if not known.pop(shape, None):
            raise Refused(f"No remembered list has the key “{shape}”")
        lists.keep_layouts(db, known)
        workspace.audit("forgot a list’s mapping", detail=shape)
