"""What the trainee did and what followed, read from the workspace's own records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby

from msgspec import Struct
from sqlite_utils import Database

from app.training import course
from app.training.scenarios import CAVEAT, Scenario, scenarios
from app.workspace import Workspace
from engine.dates import spell
from engine.findings.verdicts import Tier
from engine.loops import acts
from engine.text import count
from engine.triage.notes import Correction, Mark
from engine.views.printouts import Block, Cell, Printout, Style, Table, Text, bullets, headed
from store import training
from store.cards import decisions, handoffs, loops, outbox, outcomes
from store.cards.decisions import Decision
from store.care import messages
from store.intake import charts


class Case(Struct, frozen=True):
    # None for another patient whom the trainee decided on.
    scenario: Scenario | None
    patient: str
    name: str
    did: list[str]
    followed: list[str]
    # Where the patient stands today.
    now: list[str]
    # Whether a card, a loop or something in the outbox still waits.
    is_open: bool

    @property
    def title(self) -> str:
        return f"{self.scenario.title} ({self.name})" if self.scenario else self.name

    @property
    def stage(self) -> str:
        return "not started" if not self.did else "under way" if self.is_open else "settled"

    @property
    def parts(self) -> dict[str, Sequence[str]]:
        return {
            "What you did": self.did,
            "What followed": self.followed,
            "Where it stands": self.now,
            "Teaching points": self.scenario.points if self.scenario else (),
        }


def cases(workspace: Workspace) -> list[Case]:
    """Every scenario, and then anyone else who was decided on."""
    began = course.standing(workspace).began
    workspace.viewed("the debrief")

    def dated(events: Iterator[tuple[datetime, str]] | list[tuple[datetime, str]]) -> list[str]:
        in_order = sorted(events, key=lambda each: each[0])
        return [f"Day {(at.date() - began).days + 1}: {words}" for at, words in in_order]

    with workspace.reading() as db:
        made, taught = decisions.ever_made(db), {each.patient: each for each in scenarios()}
        found = []
        for id in dict.fromkeys([*taught, *(each.patient for each, _ in made)]):
            if patient := charts.patient(db, id):
                did = dated(_did(db, id, made))
                followed = [*_deliveries(db, id), *dated(training.events(db, id))]
                found.append(Case(taught.get(id), id, patient.name, did, followed, *_now(db, id)))
    return found


def _did(
    db: Database, patient: str, made: Sequence[tuple[Decision, bool]]
) -> Iterator[tuple[datetime, str]]:
    for each, stands in made:
        if each.patient == patient:
            reasons = {ruling.reason.words for ruling in each.rulings if ruling.reason}
            what = "; ".join([*(step.text for step in each.steps), *reasons])
            said = f"{each.by} {each.choice.past}{' (since withdrawn)' * (not stands)}"
            yield each.at, f"{said}: {what}" if what else said
    for handoff in handoffs.of_patient(db, patient, ended_too=True).values():
        yield handoff.at, str(handoff)
    for *_, loop in loops.goals(db, patient):
        for act in acts.standing(loops.acts(db, loop.id)):
            yield act.at, f"{act.by}, on “{loop.title}”: {act}"
    for note in messages.notes(db, patient).get(patient, ()):
        if isinstance(note, Mark) and note.read:
            yield note.at, f"{note.by} marked a message read"
        elif isinstance(note, Correction) and note.urgency:
            yield note.at, f"{note.by} judged a message {note.urgency}"


def _deliveries(db: Database, patient: str) -> Iterator[str]:
    for _, items in groupby(outbox.of_patient(db, patient), lambda each: each.approval):
        fates = Counter((e.state.words, e.detail * e.state.needs_a_person) for e in items)
        for (state, why), number in fates.items():
            yield f"Outbox: {count(number, 'item')} {state}{f'. {why}' * bool(why)}"


def _now(db: Database, patient: str) -> tuple[list[str], bool]:
    card, followed = outcomes.standing(db, patient), loops.of_patient(db, patient)
    is_pressing = card is not None and card.tier > Tier.ROUTINE
    lines = [f"Card, {card.tier}: {card.headline}" if card else "No open card"]
    lines += (
        f"{each.loop.title}, {each.standing.state}: {each.standing.question or each.standing.says}"
        for each in followed
    )
    states = [e.standing.state for e in followed] + [
        e.state for e in outbox.of_patient(db, patient)
    ]
    return lines, is_pressing or any(each.is_open for each in states)


def printout(workspace: Workspace) -> Printout:
    """Scenarios that were not started are only named, so that they are not given away."""
    found, now = cases(workspace), course.standing(workspace)
    blocks: list[Block] = [Text(CAVEAT, Style.SMALL)]
    for case in (each for each in found if each.did):
        rows: list[list[Cell]] = [
            [[Text(title, Style.STRONG)], bullets(lines)]
            for title, lines in case.parts.items()
            if lines
        ]
        blocks += headed(case.title, [Table({"Part": 1, "Account": 4.5}, rows, has_headings=False)])
    blocks += headed("Not started", bullets(each.title for each in found if not each.did))
    about = f"Training, with synthetic patients  ·  Day {now.day}, {spell(now.today)}"
    return Printout("Debrief", about, blocks)
