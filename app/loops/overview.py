"""Loops as people see them: the list, one loop's story, the exception report and the totals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from statistics import median

from msgspec import Struct

from app.loops import emergencies, working
from app.runtime import directory
from app.workspace import Workspace
from engine.agents.story import Chapter
from engine.dates import spell
from engine.loops import acts
from engine.loops.acts import Act
from engine.loops.agents import when_and_who
from engine.loops.dossier import Shows, Sign
from engine.loops.goals import Kind
from engine.loops.matching import is_the_drug
from engine.loops.runs import Run
from engine.loops.states import Next, Party, State
from engine.loops.wording import EmergencyWording
from engine.snapshot import Snapshot
from engine.text import count, sentence
from engine.views.printouts import Block, Printout, Style, Table, Text, headed
from store.cards import loops
from store.cards.loops import Row

__all__ = ["Row"]

OPEN = tuple(each for each in State if each.is_open)
_CHASING = (Party.STAFF, Party.PATIENT, Party.CAREGIVER)
_RECENT = timedelta(90)
# Work that has waited this long for staff is an exception too.
_NEGLECTED = timedelta(7)


class Opened(Struct, frozen=True):
    row: Row
    today: date
    due: date
    signs: list[Sign]
    # The agents that could not run, each with why.
    stopped: list[str]
    history: list[Chapter]
    wording: EmergencyWording | None
    can_undo: bool

    def showing(self, *shows: Shows) -> list[Sign]:
        return [each for each in self.signs if each.shows in shows]


class Figures(Struct, frozen=True):
    """Of one kind of loop. `ended` were withdrawn or stopped without being done."""

    kind: Kind
    opened: int
    closed: int
    closed_on_time: int
    ended: int
    overdue: int
    median_days: float | None


def listed(workspace: Workspace, *, is_open: bool = True) -> list[Row]:
    """The most pressing first; or those that ended in the last 90 days, the latest first."""
    workspace.viewed("the loops")
    with workspace.reading() as db:
        rows = loops.in_state(db, OPEN if is_open else (State.CLOSED, State.ENDED))
    if is_open:
        return sorted(rows, key=_place)
    recent = (each for each in rows if each.standing.since >= workspace.now().date() - _RECENT)
    return sorted(recent, key=lambda row: row.standing.since, reverse=True)


def together(rows: Sequence[Row]) -> list[list[Row]]:
    """In the same order, with the tests that one call would chase as one piece of work."""
    sets: list[list[Row]] = []
    of_patient: dict[str, list[list[Row]]] = defaultdict(list)
    for row in rows:
        theirs = of_patient[row.patient.id]
        if same := next((each for each in theirs if _is_one_job(each[0], row)), None):
            same.append(row)
        else:
            theirs.append([row])
            sets.append(theirs[-1])
    return sets


def _is_one_job(one: Row, other: Row) -> bool:
    standing = one.standing
    is_chased = standing.waiting_on in _CHASING and standing.next is not Next.CONFIRM
    is_usual = is_chased and standing.state is not State.EMERGENCY
    return is_usual and standing == other.standing and one.loop.goes_with(other.loop)


def _place(row: Row) -> tuple[int, date, int, date]:
    standing = row.standing
    return (
        list(State).index(standing.state),
        standing.until or date.min,
        -row.loop.tier,
        standing.since,
    )


def of_patient(workspace: Workspace, patient: str) -> list[Row]:
    """Those that are open, the most pressing first. The caller audits the view."""
    with workspace.reading() as db:
        rows = loops.of_patient(db, patient)
    return sorted((each for each in rows if each.standing.state.is_open), key=_place)


def on_hold(rows: Sequence[Row], chart: Snapshot) -> list[str]:
    """The sources of the drugs that these loops hold, which the EHR may still list as active."""
    holds = [each.loop for each in rows if each.loop.kind is Kind.RESTART]
    drugs = (each.prescription for each in chart.active_medicines)
    return [d.source for d in drugs if any(is_the_drug(each, d.what) for each in holds)]


def in_a_line(row: Row) -> str:
    """For a brief or a patient's page: the open question, or else how things stand."""
    return f"{row.loop.title}: {row.standing.question or row.standing.says}"


def opened(workspace: Workspace, id: str) -> Opened:
    with workspace.reading() as db:
        row = working.find(workspace, id)
        workspace.viewed("a loop", row.patient.id)
        runs, recorded = [run for _, run in loops.runs(db, id)], loops.acts(db, id)
        names = {each.id: each.name for each in directory.manifests(workspace)}
        wording = emergencies.current(workspace)
    last = runs[-1]
    return Opened(
        row,
        workspace.now().date(),
        last.inputs.dossier.due,
        last.signs,
        [f"{names[turn.agent]} did not run. {turn.stopped}" for turn in last.turns if turn.stopped],
        list(_history(row, recorded, runs)),
        wording,
        bool(acts.standing(recorded)),
    )


def _history(row: Row, recorded: Sequence[Act], runs: Sequence[Run]) -> Iterator[Chapter]:
    """What people did, and each change that nobody made."""
    loop = row.loop
    told = [Chapter(f"Approved by {loop.by}", (), loop.opened)]
    for act in recorded:
        time = when_and_who(act.slot, act.at.tzinfo) if act.slot else ""
        said = "  ·  ".join(filter(None, (time, act.note, act.by)))
        told.append(Chapter(str(act), (said,), act.at))
    for before, run in pairwise(runs):
        was, now = before.standing.state, run.standing.state
        if now not in (was, State.EMERGENCY) and (now.level or not now.is_open or not was.is_open):
            title = "Reopened" if now.is_open and not was.is_open else sentence(now)
            lines = (run.standing.says,)
            told.append(Chapter(title, lines, run.inputs.dossier.now, bool(now.level)))
    return iter(sorted(told, key=lambda each: each.at or loop.opened))


def exceptions(workspace: Workspace) -> dict[str, list[Row]]:
    rows, cutoff = listed(workspace), workspace.now().date() - _NEGLECTED

    def among(state: State, since: date = date.max) -> list[Row]:
        return [r for r in rows if r.standing.state is state and r.standing.since <= since]

    return {
        "Emergencies not yet answered": among(State.EMERGENCY),
        "Blocked after every attempt": among(State.BLOCKED),
        "Waiting for a clinician": among(State.QUESTION),
        "Not worked on for a week or more": among(State.TO_DO, cutoff),
    }


def report(found: dict[str, list[Row]], today: date) -> Printout:
    columns = {"Patient": 3.2, "Loop": 3.4, "Why it is here": 4.4, "Since": 1.7}
    blocks: list[Block] = []
    for title, rows in found.items():
        blocks += headed(title, [Table(columns, list(map(_cells, rows)))] if rows else [])
    total = sum(map(len, found.values()))
    about = f"Week to {spell(today)}  ·  {count(total, 'loop')}"
    return Printout("Exception report", about, blocks or [Text("No loop is an exception.")])


def _cells(row: Row) -> list[str | list[Text]]:
    patient, loop = row.patient, row.loop
    known_by = (f"Born {patient.when}", patient.mrn and f"MRN {patient.mrn}", patient.phone)
    approved = f"{sentence(str(loop.tier))}, approved {spell(loop.opened.date())}"
    return [
        [Text(patient.name, Style.STRONG), *(Text(each, Style.SMALL) for each in known_by if each)],
        [Text(loop.title), Text(approved, Style.SMALL)],
        [Text(row.standing.question or row.standing.says), Text(loop.why, Style.SMALL)],
        spell(row.standing.since),
    ]


def figures(workspace: Workspace, since: date = date.min) -> list[Figures]:
    """Totals only, for loops opened since a day."""
    with workspace.reading() as db:
        rows = [r for r in loops.in_state(db, tuple(State)) if r.loop.opened.date() >= since]
    today, found = workspace.now().date(), []
    for kind in Kind:
        theirs = [each for each in rows if each.loop.kind is kind]
        closed = [each for each in theirs if each.standing.state is State.CLOSED]
        days = [(each.standing.since - each.loop.opened.date()).days for each in closed]
        totals = (
            len(theirs),
            len(closed),
            sum(each.standing.since <= each.loop.due for each in closed),
            sum(each.standing.state is State.ENDED for each in theirs),
            sum(each.standing.state.is_open and each.loop.due < today for each in theirs),
        )
        found.append(Figures(kind, *totals, median(days) if days else None))
    return found
