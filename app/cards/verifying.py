"""Whether a card still stands, now that the chart may have changed."""

from collections.abc import Sequence
from math import inf

import msgspec

from app.cards import reviewing
from app.errors import Refused
from app.workspace import Workspace
from engine.cards.assess import Inputs, assess
from engine.cards.outcomes import DecisionCandidate
from engine.dates import spell
from engine.facts import Order, Patient
from store.cards import decisions, outcomes
from store.care import entries
from store.intake import charts


def is_overtaken(workspace: Workspace, patient: str, keys: Sequence[str], inputs: Inputs) -> bool:
    """Whether facts that `inputs` did not see change any of these findings.

    The day stays as it was, so that only new facts count and not the passing of time.
    """
    db, book = workspace.db, reviewing.rulebook(workspace)
    horizon = msgspec.structs.replace(
        inputs.as_of, ends=inf if workspace.pinned else workspace.as_of.ends
    )
    latest = charts.states(db, patient)[0].state_version
    noted = [
        fact for entry in entries.standing(db, patient).get(patient, ()) for fact in entry.facts
    ]
    orders = [fact for fact in inputs.entries if isinstance(fact, Order)]
    with_hindsight = msgspec.structs.replace(
        inputs, as_of=horizon, state_version=latest, entries=(*noted, *orders)
    )

    def grounds(frozen: Inputs) -> dict[str, object]:
        # Reconciled, so that a new allergy counts; but the EHR's copy of our own order must not.
        outcome = assess(charts.load(db, frozen.state_version), frozen, book, wait=False).outcome
        found = (
            (*outcome.findings, *outcome.also_due) if isinstance(outcome, DecisionCandidate) else ()
        )
        # Not by source: the EHR's copy of an imported record has another id, and is no news.
        return {
            each.key: ({(e.says, e.when) for e in each.evidence}, each.steps)
            for each in found
            if each.key in keys
        }

    return grounds(inputs) != grounds(with_hindsight)


def published(workspace: Workspace, card_id: str) -> DecisionCandidate:
    """The card as it was first published, which may be long out of date."""
    found = outcomes.frozen(workspace.db, card_id)
    if not found or not isinstance(found.outcome, DecisionCandidate):
        raise Refused("There is no such card")
    return found.outcome


def current(
    workspace: Workspace, card_id: str, *, approving: bool = False
) -> tuple[Inputs, DecisionCandidate, Patient]:
    """The card, recomputed from the chart as it is now. Anything else is refused."""
    db = workspace.db
    patient = published(workspace, card_id).patient
    inputs, now = reviewing.assessment(workspace, patient)
    card, standing = now.outcome, outcomes.standing(db, patient)
    if not (isinstance(card, DecisionCandidate) and card.id == card_id):
        if decisions.latest(db, card_id):
            raise Refused("That card has already been decided")
        raise Refused("That card is out of date: the chart has changed since it was made")
    if not standing or standing.expires_at < inputs.as_of.day:
        raise Refused("That card has expired; review the panel again")
    keys = [finding.key for finding in card.findings]
    if approving and workspace.pinned and is_overtaken(workspace, card.patient, keys, inputs):
        raise Refused(
            f"The chart holds a related fact from after {spell(inputs.as_of.day)}, "
            "the date that this workspace is pinned to"
        )
    return inputs, card, now.snapshot.patient
