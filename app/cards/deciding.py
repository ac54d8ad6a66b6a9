"""Decide on a card. The decision, its audit entry and its outbox rows commit together."""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from msgspec import Struct
from sqlite_utils import Database

from app.cards import preferences, reviewing, routing, sharing
from app.cards.verifying import current
from app.errors import Refused
from app.loops import following
from app.workspace import Workspace
from engine.access import Permission
from engine.cards.assess import Inputs
from engine.cards.chart_notes import Plan
from engine.cards.handoffs import chased
from engine.cards.memory import Choice, Reason, Ruling
from engine.cards.outcomes import DecisionCandidate
from engine.cards.writes import UNSENT, Delivery, Route, Write
from engine.dates import spell
from engine.entries import approved_order
from engine.facts import Order, Patient
from engine.findings.steps import Step, Verb
from engine.findings.verdicts import Finding, Tier
from engine.loops.goals import Approved, days_allowed
from engine.settings import DaysByTier
from store.cards import decisions, handoffs, outbox
from store.cards.decisions import Decision
from store.intake import people
from sync.fhir.drafts import Drafter

REJECTION_LASTS = timedelta(365)
SNOOZE_DAYS = DaysByTier(critical=0, urgent=1, soon=7, routine=30)


class Approval(Struct, frozen=True):
    """Exactly what approving will write. Nothing is kept until it is passed to `approve`."""

    card: DecisionCandidate
    patient: Patient
    steps: tuple[Step, ...]
    comment: str
    writes: tuple[Write, ...]
    orders: tuple[Order, ...]
    # How the writes will reach the chart, in words.
    route: str
    # The id of each step's own write, whatever route it takes.
    actions: tuple[str, ...]


def draft(
    workspace: Workspace, card_id: str, steps: Sequence[Step] | None = None, comment: str = ""
) -> Approval:
    """For the card's steps in this clinician's wording, or for their edit of those."""
    workspace.require(Permission.CHARTS)
    with workspace.reading():
        inputs, card, patient = current(workspace, card_id, approving=True)
        due_days = reviewing.rulebook(workspace).settings.due_days
        drafter = Drafter(card, patient, workspace.user, workspace.now())
        chosen = preferences.current(workspace).apply(card.steps) if steps is None else tuple(steps)
    if not all((step.detail if step.verb is Verb.TELL else step.text).strip() for step in chosen):
        raise Refused("A task or a message needs some words")
    writes, orders, today = [], [], inputs.as_of.day
    for step in chosen:
        finding = card.finding_behind(step)
        days = days_allowed(step, card, due_days, today)
        writes.append(drafter.for_step(step, finding.tier, days, finding.headline))
        if step.verb in (Verb.TEST, Verb.REFER) and step.targets:
            opens = today + timedelta(step.after_days)
            due = opens + timedelta(days)
            orders.append(approved_order(step, finding.tier, writes[-1].id, today, due))
    rulings = tuple(
        Ruling.on(finding, Choice.APPROVE, workspace.user, today, day, None)
        for finding, day in _settled(card, chosen, due_days, today)
    )
    actions = tuple(each.id for each in writes)
    approved = Approved(card, [*zip(chosen, actions, strict=True)], workspace.user, workspace.now())
    plan = Plan(card, chosen, comment, rulings, actions, following.opened_by(workspace, approved))
    routed = routing.route(workspace, patient, writes, plan)
    route = routing.describe(workspace, routed)
    return Approval(card, patient, chosen, comment, routed, tuple(orders), route, actions)


def _settled(
    card: DecisionCandidate, steps: Sequence[Step], due_days: DaysByTier, today: date
) -> list[tuple[Finding, date]]:
    """A finding whose every step was left out stays open, unless that is true of them all."""
    dropped = [step for step in card.steps if not any(s.does(step) for s in steps)]
    left_out = [f for f in card.findings if all(any(d.does(s) for d in dropped) for s in f.steps)]
    acted_on = [each for each in card.findings if each not in left_out] or card.findings
    return [(each, today + timedelta(due_days.of(each.tier))) for each in acted_on]


def approve(workspace: Workspace, approval: Approval) -> int:
    workspace.require(Permission.APPROVE)
    with workspace.writing() as db:
        inputs, card, _ = current(workspace, approval.card.id, approving=True)
        due_days, today = reviewing.rulebook(workspace).settings.due_days, inputs.as_of.day
        until = _settled(card, approval.steps, due_days, today)
        said = _Said(Choice.APPROVE, until, None, approval.comment, approval.orders, approval.steps)
        decision = _record(workspace, inputs, card, said)
        outbox.add(db, decision, card.patient, workspace.now(), approval.writes)
        steps = list(zip(approval.steps, approval.actions, strict=True))
        following.open_for(
            workspace, decision, Approved(card, steps, workspace.user, workspace.now())
        )
        return decision


def reject(
    workspace: Workspace,
    card_id: str,
    reason: Reason | None,
    until: date | None = None,
    comment: str = "",
    only: Sequence[str] = (),
) -> int:
    """The findings stay away for a year, or until the date given, unless they get worse.

    `only` names some of the card's findings, by key or by rule, and leaves the rest open.
    """
    workspace.require(Permission.APPROVE)
    with workspace.writing():
        inputs, card, _ = current(workspace, card_id)
        day = _in_future(until or inputs.as_of.day + REJECTION_LASTS, inputs)
        chosen = [(finding, day) for finding in _chosen(card, only)]
        return _record(workspace, inputs, card, _Said(Choice.REJECT, chosen, reason, comment))


def snooze(
    workspace: Workspace,
    card_id: str,
    until: date | None = None,
    comment: str = "",
    only: Sequence[str] = (),
) -> int:
    workspace.require(Permission.APPROVE)
    with workspace.writing():
        inputs, card, _ = current(workspace, card_id)
        findings = _chosen(card, only)
        # An agent may have raised the card above its findings.
        tier = findings[0].tier if only else card.tier
        if tier is Tier.CRITICAL:
            raise Refused("A critical card cannot be snoozed; approve or reject it")
        usual = inputs.as_of.day + timedelta(SNOOZE_DAYS.of(tier))
        chosen = [(finding, _in_future(until or usual, inputs)) for finding in findings]
        return _record(workspace, inputs, card, _Said(Choice.SNOOZE, chosen, None, comment))


def _chosen(card: DecisionCandidate, names: Sequence[str]) -> list[Finding]:
    known = {name for finding in card.findings for name in (finding.key, finding.rule)}
    if strangers := [name for name in names if name not in known]:
        raise Refused(f"This card has no finding {strangers[0]}")
    return [each for each in card.findings if not names or {each.key, each.rule} & set(names)]


def _in_future(day: date, inputs: Inputs) -> date:
    if day <= inputs.as_of.day:
        raise Refused(f"The date must be after {spell(inputs.as_of.day)}")
    return day


def undo(workspace: Workspace, card_id: str | None = None) -> Decision:
    """Takes back the decision on a card, or the latest one, unless some of it has been sent."""
    with workspace.writing() as db:
        id = decisions.latest(db, card_id)
        if id is None:
            raise Refused("There is no decision to undo")
        return take_back(workspace, id)


def take_back(workspace: Workspace, id: int) -> Decision:
    workspace.require(Permission.APPROVE)
    with workspace.writing() as db:
        if decisions.is_undone(db, id):
            raise Refused("That has already been undone")
        actions = (e for e in outbox.of_decision(db, id) if e.write.route is not Route.STATUS)
        if any(item.state.may_have_arrived for item in actions):
            raise Refused("That approval has already been sent; change it in the EHR")
        return withdraw(workspace, id, "Undone")


def withdraw(workspace: Workspace, id: int, why: str) -> Decision:
    """Cancels whatever has not been sent, and puts the findings back in the queue."""
    with workspace.writing() as db:
        decision = decisions.get(db, id)
        outbox.stop(db, outbox.of_decision(db, id), Delivery.CANCELLED, why)
        sharing.retract(workspace, id)
        decisions.undo(db, id, workspace.now(), workspace.user)
        was_a_plan = bool(decision.rulings and decision.steps)
        for reply in _replies_since(workspace, id, decision.patient) if was_a_plan else ():
            withdraw(workspace, reply, "Not sent: an approval that came before it was withdrawn")
        workspace.audit("withdrew a decision", decision.patient, f"{decision.candidate}: {why}")
        reviewing.refresh(workspace, patient := people.lead_of(db, decision.patient))
        following.refresh(workspace, patient)
        return decision


def _replies_since(workspace: Workspace, id: int, patient: str) -> list[int]:
    """Those still to be sent, which may pass on what that decision approved."""
    db = workspace.db
    unsent = (
        each for each in outbox.of_patient(db, people.lead_of(db, patient)) if each.state in UNSENT
    )
    later = {each.decision for each in unsent if each.decision and each.decision > id}
    return [each for each in sorted(later) if not decisions.get(db, each).rulings]


class _Said(NamedTuple):
    choice: Choice
    # Each finding that is settled, and until when.
    until: Sequence[tuple[Finding, date]]
    reason: Reason | None
    comment: str
    orders: tuple[Order, ...] = ()
    steps: tuple[Step, ...] = ()


def _record(workspace: Workspace, inputs: Inputs, card: DecisionCandidate, said: _Said) -> int:
    today, user, now = inputs.as_of.day, workspace.user, workspace.now()
    rulings = tuple(
        Ruling.on(finding, said.choice, user, today, day, said.reason)
        for finding, day in said.until
    )
    made = (card.patient, card.id, said.choice, user, now, said.comment, inputs, said.steps)
    decision = Decision(rulings, said.orders, *made)
    id = decisions.add(workspace.db, decision)
    if card.findings[0] in (finding for finding, _ in said.until):
        _end_handoffs(workspace, card.patient, said.choice, id)
    _close_returned(workspace.db, card.patient)
    sharing.announce(workspace, id)
    workspace.audit(said.choice.past, card.patient, card.id)
    reviewing.refresh(workspace, card.patient)
    return id


def _end_handoffs(workspace: Workspace, patient: str, choice: Choice, decision: int) -> None:
    """A patient who has not been reached is still owed the call, unless the finding is rejected."""
    thread = handoffs.of_patient(workspace.db, patient)
    owed = chased([*thread.values()])
    if owed and choice is Choice.REJECT:
        rulings = decisions.get(workspace.db, decision).rulings
        owed = None if any(each.key in owed.grounds.findings for each in rulings) else owed
    ended = [id for id, each in thread.items() if not (owed and each.reach)]
    handoffs.end(workspace.db, ended, decision)


def _close_returned(db: Database, patient: str) -> None:
    """For when their card has been decided on again. A returned reply is not part of that."""
    for item in outbox.of_patient(db, patient):
        if item.decision is not None and decisions.get(db, item.decision).rulings:
            outbox.move(db, item.write.id, [Delivery.RETURNED], Delivery.CANCELLED, item.detail)
