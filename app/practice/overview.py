"""The practice's figures, what its agent makes of them, and the patients behind one."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date

from msgspec import Struct

from app.cards import reviewing
from app.errors import Refused
from app.loops import overview as loops
from app.practice import decisions, marking
from app.progress import Progress, quietly
from app.runtime import controls, directory
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.manifests import Lifecycle
from engine.agents.switches import Use
from engine.facts import Patient
from engine.practice.figures import Closure, Figures, Hazard, Rate, Tally
from engine.practice.measures import GROUPINGS, MEASURES, Mark, month_ends
from engine.practice.patterns import AGENT, Pattern, patterns
from store.care import marks
from store.care.marks import Present
from store.intake import charts


class Overview(Struct, frozen=True):
    figures: Figures
    patterns: tuple[Pattern, ...]
    # Why the agent was not asked.
    stopped: str
    # Whether every chart has been marked as it now is: for today, and for past months too.
    is_current: bool
    is_complete: bool


def overview(workspace: Workspace) -> Overview:
    """From the charts as they were last marked, so it never waits."""
    workspace.require(Permission.CHARTS)
    with workspace.reading() as db:
        book, today = reviewing.rulebook(workspace), workspace.as_of.day
        rows, (present, past) = marks.everyone(db).values(), marking.outstanding(workspace)
        days = [] if past else month_ends(today)
        found = Counter(rule for now, _ in rows for rule in now.hazards if rule in book.rules)
        figures = Figures(
            as_of=today,
            window=decisions.WINDOW.days,
            rates=() if present else tuple(_rate(id, rows, days) for id in MEASURES),
            hazards=tuple(Hazard(id, book.rules[id].title, n) for id, n in found.most_common()),
            at_hazard=sum(bool(now.hazards) for now, _ in rows),
            unchecked=sum(now.is_unchecked for now, _ in rows),
            pace=decisions.pace(workspace),
            acceptance=decisions.acceptance(workspace),
            closure=_closure(workspace),
            is_stale=reviewing.is_stale(workspace, book.settings),
        )
        stopped = _why_stopped(workspace)
    noticed = () if stopped else tuple(patterns(figures))
    return Overview(figures, noticed, stopped, not present, not (present or past))


def complete(workspace: Workspace, progress: Progress = quietly) -> Overview:
    """Once every chart has been marked, however long that takes."""
    while not (found := overview(workspace)).is_complete:
        for stage, share in marking.catch_up(workspace):
            progress(stage, share)
    return found


def _rate(id: str, rows: Collection[tuple[Present, bytes]], days: list[date]) -> Rate:
    position = list(MEASURES).index(id)
    counted = [now for now, _ in rows if now.marks[position]]
    groups = {}
    for number, grouping in enumerate(GROUPINGS):
        members = defaultdict(list)
        for each in counted:
            members[each.groups[number]].append(each.marks[position])
        groups[grouping] = {name: Tally.of(members[name]) for name in sorted(members)}
    history, width = b"".join(past for _, past in rows), len(MEASURES)
    trend = {
        day: Tally.of(history[month * width + position :: width * len(days)])
        for month, day in enumerate(days)
    }
    return Rate(id, MEASURES[id].title, Tally.of(c.marks[position] for c in counted), trend, groups)


def _closure(workspace: Workspace) -> Closure:
    kinds = loops.figures(workspace)
    return Closure(
        closed=sum(each.closed for each in kinds),
        ended_otherwise=sum(each.ended for each in kinds),
        open=sum(each.opened - each.closed - each.ended for each in kinds),
        overdue=sum(each.overdue for each in kinds),
        median_days={str(k.kind): k.median_days for k in kinds if k.median_days is not None},
    )


def _why_stopped(workspace: Workspace) -> str:
    agent = directory.find(workspace, AGENT)
    if agent.lifecycle is not Lifecycle.ACTIVE:
        return f"{agent.name} is {agent.lifecycle.words}"
    return controls.why_stopped(workspace, Use(agent=AGENT))


def behind(workspace: Workspace, subject: str) -> list[tuple[Patient, Mark]]:
    """Those who miss a measure or are unknown on it; or those who have a hazard, by its rule."""
    hazards = [each.id for each in reviewing.rulebook(workspace).contraindications]
    if subject not in (*MEASURES, *hazards):
        raise Refused(f"Name a hazard's rule, or one of {', '.join(MEASURES)}")
    workspace.viewed(f"the patients behind {subject}")

    def mark(now: Present) -> Mark:
        if subject in MEASURES:
            return Mark(now.marks[list(MEASURES).index(subject)])
        return Mark.MISSED if subject in now.hazards else Mark.OUTSIDE

    with workspace.reading() as db:
        marked = ((id, mark(now)) for id, (now, _) in marks.everyone(db).items())
        found = [(p, m) for id, m in marked if m >= Mark.MISSED and (p := charts.patient(db, id))]
    return sorted(found, key=lambda each: (each[1], each[0].name))
