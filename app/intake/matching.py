"""Records that may be of one person: show them side by side, and take a person's word on it."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace
from sqlite_utils import Database

from app.cards import reviewing
from app.errors import Refused
from app.intake import admitting, charting
from app.workspace import Workspace
from engine.access import Permission
from engine.facts import Allergy, AnyFact, Concept, Patient, Prescription, Problem, Result
from engine.findings.evidence import describe
from engine.intake.identity import Pair, blend, is_from_file
from engine.intake.records import Original
from engine.terminology.analytes import analyte_of
from store.intake import charts, people, records


class Standing(StrEnum):
    WAITING = "waiting"
    MERGED = "merged"
    APART = "apart"
    # By an identifier, with nobody asked.
    MATCHED = "matched"


class Match(Struct, frozen=True):
    kept: Patient
    other: Patient
    standing: Standing
    why: str = ""
    by: str = ""
    at: datetime | None = None

    @property
    def pair(self) -> Pair:
        return self.kept.id, self.other.id

    @property
    def is_between_charts(self) -> bool:
        """Both are the EHR's own, so it matters which stays."""
        return not any(map(is_from_file, self.pair))


class Side(Struct, frozen=True):
    """Enough of one record to know the person by."""

    patient: Patient
    formats: list[str]
    problems: list[str]
    medications: list[str]
    allergies: list[str]
    last_result: str


def matches(workspace: Workspace) -> list[Match]:
    """Those that wait, then what people ruled, the latest first, then what identifiers joined."""
    workspace.viewed("the patient matches")
    with workspace.reading() as db:
        known = {patient.id: patient for patient, _ in people.everyone(db)}
        questions, rulings, joined = people.questions(db), people.rulings(db), people.joined(db)
    waiting = [
        Match(known[a], known[b], Standing.WAITING, why) for (a, b), why in questions.items()
    ]
    ruled = [
        Match(
            known[r.kept], known[r.other], Standing.MERGED if r.same else Standing.APART, "", by, at
        )
        for r, at, by in reversed(rulings)
        if r.kept in known and r.other in known
    ]
    told = {each.other.id for each in ruled if each.standing is Standing.MERGED}
    matched = [Match(known[a], known[b], Standing.MATCHED) for a, b in joined if b not in told]
    return [*_by_name(waiting), *ruled, *_by_name(matched)]


def _by_name(found: Iterable[Match]) -> list[Match]:
    return sorted(found, key=lambda each: (each.kept.name.casefold().split()[::-1], each.pair))


def compare(workspace: Workspace, pair: Pair) -> tuple[Side, Side]:
    """Two whole charts; or, where they are already one, the two records by themselves."""
    with workspace.reading() as db:
        leads = [_lead(db, id) for id in pair]
        for lead in leads:
            workspace.viewed("a patient match", lead)
        kept, other = (
            _side(db, lead, only=id if leads[0] == leads[1] else "")
            for id, lead in zip(pair, leads, strict=True)
        )
    return kept, other


def _side(db: Database, lead: str, only: str) -> Side:
    members = zip(people.records_of(db, lead), charts.names_of(db, lead), strict=True)
    chosen = [(patient, names) for patient, names in members if only in ("", patient.id)]
    (first, *others), names = zip(*chosen, strict=True)
    facts = sorted(records.current_facts(db, names), key=lambda fact: fact.when, reverse=True)
    own = records.contents(db, names, (patient.source for patient, _ in chosen)).values()
    formats = {original.format if original else "FHIR" for original in map(Original.of, own)}
    result = next((fact for fact in facts if isinstance(fact, Result)), None)
    return Side(
        blend(first, others),
        sorted(formats),
        _names([fact for fact in facts if isinstance(fact, Problem) and fact.active]),
        _names([fact for fact in facts if isinstance(fact, Prescription) and fact.active]),
        _names([fact for fact in facts if isinstance(fact, Allergy)]),
        _spell(result) if result else "",
    )


def _spell(result: Result) -> str:
    if analyte := analyte_of(result.what):
        result = replace(result, what=Concept((), (analyte.name,)))
    return f"{describe(result)} ({result.when})"


def _names(facts: Sequence[AnyFact]) -> list[str]:
    return [*dict.fromkeys(fact.what.name for fact in facts if fact.what.name)]


def merge(workspace: Workspace, pair: Pair) -> Patient:
    """One chart from now on. Of two that are in the EHR, the first stays and is written to."""
    return _rule(workspace, pair, same=True)


def separate(workspace: Workspace, pair: Pair) -> Patient:
    """Two people, whatever their identifiers say now or later."""
    return _rule(workspace, pair, same=False)


def undo(workspace: Workspace, pair: Pair) -> Patient:
    return _rule(workspace, pair, same=None)


_DEEDS = {True: "merged patients", False: "kept patients apart", None: "undid a patient match"}


def _rule(workspace: Workspace, pair: Pair, same: bool | None) -> Patient:
    workspace.require(Permission.COORDINATE)
    with workspace.writing() as db:
        _check(db, pair, same)
        people.rule(db, pair, same, workspace.now(), workspace.user)
        charting.rebuild(db, admitting.regroup(db))
        if same and not _are_one(db, pair):
            raise Refused("Records of these two were kept apart before. Undo that first")
        for id, other in pair, pair[::-1]:
            workspace.audit(_DEEDS[same], id, f"with {other}")
        reviewing.refresh(workspace)
        return people.records_of(db, _lead(db, pair[0]))[0]


def _check(db: Database, pair: Pair, same: bool | None) -> None:
    is_one = _are_one(db, pair)
    kept, other = (people.record(db, id) for id in pair)
    is_ruled = any({r.kept, r.other} == {*pair} for r, _, _ in people.rulings(db))
    if pair[0] == pair[1]:
        raise Refused("Name two different records")
    if same is None and not is_ruled:
        raise Refused("Nobody has ruled on these two records, so there is nothing to undo")
    if same and is_one:
        raise Refused("These are already one chart")
    if same and kept and other and pair not in people.questions(db) and kept.is_surely_not(other):
        raise Refused(f"{kept.name} and {other.name} differ in both name and birth date")


def _are_one(db: Database, pair: Pair) -> bool:
    return len({_lead(db, id) for id in pair}) == 1


def _lead(db: Database, id: str) -> str:
    if not (leads := people.leads_of(db, [id])):
        raise Refused(f"There is no patient record {id}")
    return leads.pop()
