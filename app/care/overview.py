"""One patient at length: what has happened, the trends, the lists, and what was decided."""

from datetime import date, datetime

from msgspec import Struct
from msgspec.structs import replace

from app.cards import reviewing
from app.loops import overview as open_loops
from app.workspace import Workspace
from engine.chart import KINDS
from engine.dates import Moment, Precision, spell
from engine.facts import Allergy, Document, Patient, Problem
from engine.findings.evidence import cite
from engine.findings.verdicts import Evidence
from engine.snapshot import Snapshot
from engine.text import excerpt, sentence
from engine.views import plots, timeline
from engine.views.summaries import active_problems
from engine.views.timeline import Event, Topic
from store.cards import decisions, handoffs, outcomes
from store.cards.decisions import Decision


class Act(Struct, frozen=True):
    """A decision, a handoff or a call."""

    at: datetime
    what: str
    about: str
    details: tuple[str, ...]
    steps: tuple[str, ...] = ()


class Overview(Struct, frozen=True):
    patient: Patient
    # The kinds of record that are absent or partly unread, so that an empty list proves nothing.
    lacking: list[str]
    # Each of these runs from the newest.
    timeline: list[Event]
    problems: tuple[Evidence, ...]
    past_problems: tuple[Evidence, ...]
    drugs: tuple[Evidence, ...]
    # By the source of each drug that has any.
    directions: dict[str, str]
    # The sources of those that were put on hold here.
    held: list[str]
    allergies: tuple[Evidence, ...]
    documents: tuple[Evidence, ...]
    decisions: list[Act]
    trends: list[plots.Plot]
    loops: list[open_loops.Row]


def of_patient(workspace: Workspace, patient: str) -> Overview:
    workspace.viewed("the chart", patient)
    with workspace.reading():
        chart = _with_history(reviewing.assessment(workspace, patient)[1].snapshot)
        acts = _acts(workspace, patient)
    decided = (
        Event(
            Moment(a.at.timestamp(), a.at.date(), Precision.TIME),
            Topic.DECISIONS,
            f"{a.what}. {a.about}",
        )
        for a in acts
    )
    events = [*timeline.events(chart), *decided]
    active = active_problems(chart)
    past = [each for each in chart.every(Problem) if each.confirmed and each not in active]
    drugs = [each.prescription for each in chart.active_medicines]
    loops = open_loops.of_patient(workspace, chart.patient.id)
    return Overview(
        patient=chart.patient,
        lacking=[KINDS[kind] for kind in sorted({*chart.chart.lacks, *chart.chart.damaged})],
        timeline=sorted(events, key=lambda each: (each.when.day, each.when.instant), reverse=True),
        problems=cite(reversed(active)),
        past_problems=cite(reversed(past)),
        drugs=cite(drugs),
        directions={each.source: excerpt(each.sig) for each in drugs if each.sig},
        held=open_loops.on_hold(loops, chart),
        allergies=cite(reversed(chart.every(Allergy))),
        documents=cite(reversed(chart.every(Document))),
        decisions=acts,
        trends=plots.for_chart(chart),
        loops=loops,
    )


def _with_history(chart: Snapshot) -> Snapshot:
    """The rules are shown nothing of the dead, but a person may still need to read their chart."""
    if not chart.has_died:
        return chart
    return Snapshot(replace(chart.chart, patient=replace(chart.patient, died=None)), chart.as_of)


def _acts(workspace: Workspace, patient: str) -> list[Act]:
    db = workspace.db
    passed = (
        Act(each.at, str(each), each.grounds.headline, (each.words,) if each.words else ())
        for each in handoffs.of_patient(db, patient, ended_too=True).values()
    )
    decided = (_decision(workspace, each) for each in decisions.of_patient(db, patient))
    return sorted([*passed, *decided], key=lambda act: act.at)[::-1]


def _decision(workspace: Workspace, made: Decision) -> Act:
    published = outcomes.frozen(workspace.db, made.candidate)
    settled = {ruling.key for ruling in made.rulings}
    findings = getattr(published and published.outcome, "findings", ())
    about = "; ".join(each.headline for each in findings if each.key in settled and not each.echo)
    why = next((f" ({each.reason.words})" for each in made.rulings if each.reason), "")
    until = min((each.until for each in made.rulings), default=date.max)
    details = [
        made.note,
        f"Set aside until {spell(until)}, unless it gets worse" if until < date.max else "",
    ]
    what = f"{sentence(made.choice.past)} by {made.by}{why}"
    about = about or "A message to the patient"
    return Act(made.at, what, about, tuple(filter(None, details)), tuple(map(str, made.steps)))
