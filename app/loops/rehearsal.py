"""The demo's past two weeks of follow-through, played through the real use cases."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

from app.cards import deciding, reviewing
from app.loops import emergencies, following, overview, working
from app.pushing import filing
from app.synthetic.record import patient_id
from app.synthetic.stories.followed import FIRST
from app.workspace import Workspace
from engine.cards.outcomes import DecisionCandidate
from engine.loops.acts import DATED, Did
from engine.loops.goals import Kind
from engine.loops.wording import PROPOSED_EMERGENCY_WORDING
from store.cards import outbox
from store.intake import charts


class _Scene(NamedTuple):
    """Every time is given in days ago."""

    approved: int
    calls: tuple[tuple[int, Kind, Did, str], ...] = ()


# In the order of the patients' stories.
_SCENES = (
    _Scene(4),
    _Scene(2, ((1, Kind.DISCHARGE, Did.NOT_REACHED, "No answer; left a message"),)),
    _Scene(
        13,
        (
            (12, Kind.REFERRAL, Did.NOT_REACHED, "Voicemail"),
            (10, Kind.REFERRAL, Did.NOT_REACHED, "Voicemail again"),
            (7, Kind.REFERRAL, Did.NOT_REACHED, "The mailbox is full"),
        ),
    ),
    _Scene(6),
    _Scene(2, ((1, Kind.TEST, Did.BOOKED_ELSEWHERE, "Going to the lab before work"),)),
)


def play(workspace: Workspace) -> None:
    tomorrow = workspace.now().date() + timedelta(1)
    emergencies.approve(workspace, PROPOSED_EMERGENCY_WORDING)
    for number, scene in enumerate(_SCENES, FIRST):
        patient = patient_id(number)
        if not charts.states(workspace.db, patient):
            break
        with _days_ago(workspace, scene.approved):
            _approve(workspace, patient)
        for ago, kind, did, note in scene.calls:
            with _days_ago(workspace, ago):
                for row in overview.of_patient(workspace, patient):
                    if row.loop.kind is kind:
                        day = tomorrow if did in DATED else None
                        working.record(workspace, row.loop.id, did, note, day)
        following.refresh(workspace, patient)


def _approve(workspace: Workspace, patient: str) -> None:
    reviewing.refresh(workspace, patient)
    card = reviewing.assessment(workspace, patient)[1].outcome
    if isinstance(card, DecisionCandidate):
        decision = deciding.approve(workspace, deciding.draft(workspace, card.id))
        filing.filed(workspace, outbox.of_decision(workspace.db, decision)[0].write.id)


@contextmanager
def _days_ago(workspace: Workspace, days: int) -> Iterator[None]:
    clock = workspace.now
    workspace.now, workspace.is_rehearsing = lambda: clock() - timedelta(days), True
    try:
        yield
    finally:
        workspace.now, workspace.is_rehearsing = clock, False
