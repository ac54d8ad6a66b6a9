"""Looking back at runs: their state, their story, and what they added to a card."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from app.runtime import steering
from app.workspace import Workspace
from engine.agents import story
from engine.agents.case import Records
from engine.agents.conclusion import Remark
from engine.agents.runs import DecisionRecord, RunStatus
from engine.agents.story import Chapter
from engine.cards.assess import Assessment, Inputs
from engine.cards.outcomes import DecisionCandidate
from engine.facts import Patient
from store import runs
from store.cards import decisions, outcomes
from store.intake import charts
from store.runs import Event, Happening, Review, Run

__all__ = [
    "Account",
    "Listed",
    "Run",
    "account",
    "how_decided",
    "listed",
    "remarks",
    "session",
]

_TOLD = (Happening.ABANDONED, Happening.PAUSED, Happening.RESUMED, Happening.SENT_BACK)


class Listed(Struct, frozen=True):
    run: Run
    patient: Patient
    needs_review: bool
    started_at: datetime
    # Of the card that it read.
    headline: str

    @property
    def state(self) -> str:
        if self.needs_review:
            return "needs review"
        return "paused" if self.run.paused else self.run.status


class Account(Struct, frozen=True):
    listed: Listed
    record: DecisionRecord | None
    review: Review | None
    chapters: list[Chapter]


class Session(Struct, frozen=True):
    """All the runs on one card, and what a person then decided about it."""

    candidate: str
    runs: list[Run]
    outcome: str


def listed(workspace: Workspace, patient: str | None = None, limit: int = 200) -> list[Listed]:
    """Those that need a person, then the rest, newest first."""
    workspace.viewed("the agents' runs", patient or "")
    with workspace.reading() as db:
        held = [each for each in runs.awaiting_review(db) if patient in (None, each.patient)]
        everyone = dict.fromkeys([*held, *runs.latest(db, limit, patient)])
        return [_listed(workspace, run, run in held) for run in everyone]


def _listed(workspace: Workspace, run: Run, needs_review: bool) -> Listed:
    patient = charts.patient(workspace.db, run.patient)
    assert patient  # A run refers to its patient.
    frozen = outcomes.frozen(workspace.db, run.candidate)
    card = frozen and frozen.outcome
    headline = card.what_changed if isinstance(card, DecisionCandidate) else ""
    return Listed(run, patient, needs_review, runs.started_at(workspace.db, run.id), headline)


def account(workspace: Workspace, id: str) -> Account:
    """What was known and done at each step of one run."""
    with workspace.reading() as db:
        run = steering.find(workspace, id)
        workspace.viewed("an agent's run", run.patient)
        frozen = outcomes.frozen(db, run.candidate)
        gate = [story.of_gate(frozen.outcome)] if frozen else []
        chapters = [*gate, *_chapters(workspace, run), *_human_outcome(workspace, run.candidate)]
        heading = _listed(workspace, run, run in runs.awaiting_review(db))
        return Account(heading, runs.record(db, id), runs.review(db, id), chapters)


def session(workspace: Workspace, candidate: str) -> Session:
    with workspace.reading() as db:
        decided = [line for each in _human_outcome(workspace, candidate) for line in each.lines]
        return Session(
            candidate, runs.of_candidate(db, candidate), next(iter(decided), "Not yet decided")
        )


def how_decided(workspace: Workspace, card: DecisionCandidate) -> list[Chapter]:
    """The gate, then the latest run of each workflow."""
    with workspace.reading() as db:
        latest = {run.workflow: run for run in runs.of_candidate(db, card.id)}
        told = [chapter for run in latest.values() for chapter in _chapters(workspace, run)]
    return [story.of_gate(card), *(told or [story.NO_AGENT])]


def _chapters(workspace: Workspace, run: Run) -> list[Chapter]:
    db = workspace.db
    inputs, events, record = (
        runs.inputs(db, run.id),
        runs.events(db, run.id),
        runs.record(db, run.id),
    )
    chapters = [story.of_start(inputs, events[0].at), *_interruptions(events)]
    if record:
        chapters += story.of_record(inputs.roster, record)
    elif run.status is RunStatus.RUNNING and not run.paused:
        chapters.append(Chapter("Still running", ("The card does not wait for it.",)))
    if review := runs.review(db, run.id):
        said = f"{'Approved' if review.approved else 'Rejected'} by {review.by}. {review.note}"
        chapters.append(Chapter("Reasoning reviewed", (said.strip(),), review.at))
    return chapters


def _interruptions(events: Sequence[Event]) -> list[Chapter]:
    lines = [each.note for each in events if each.what in _TOLD]
    if (attempts := sum(each.what is Happening.ATTEMPTED for each in events)) > 1:
        lines.append(f"It took {attempts} attempts, each going on from what was already saved.")
    return [Chapter("Along the way", tuple(lines))] if lines else []


def _human_outcome(workspace: Workspace, candidate: str) -> list[Chapter]:
    id = decisions.latest(workspace.db, candidate)
    if id is None:
        return []
    decision = decisions.get(workspace.db, id)
    if not decision.rulings:
        return []  # A reply to a message, which decides nothing about the card.
    return [
        Chapter("Decided", (f"{decision.choice.past.capitalize()} by {decision.by}",), decision.at)
    ]


def remarks(workspace: Workspace, inputs: Inputs, found: Assessment) -> list[Remark]:
    """What is published for the patient's card, less any claim whose source has since changed."""
    with workspace.reading() as db:
        mine = (each for each in inputs.attached if each.candidate == found.outcome.id)
        published = [record.reasoning for each in mine if (record := runs.record(db, each.run))]
    return [remark for each in published for remark in each.remarks(Records(found.snapshot))]
