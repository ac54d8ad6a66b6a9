"""Whether an approval still stands, asked just before it leaves."""

from collections.abc import Callable, Sequence
from functools import cache

from app.cards import deciding, reviewing, verifying
from app.loops import following
from app.outreach.sending import why_not_now
from app.runtime import cases, controls
from app.workspace import Workspace
from engine.agents.switches import Use
from engine.agents.tools import EXECUTION
from engine.cards.memory import Choice
from engine.cards.outcomes import DecisionCandidate
from engine.cards.writes import Delivery, Route
from store.cards import decisions, outbox, shared
from store.cards.decisions import Decision
from store.cards.outbox import Item
from store.intake import charts, people

_CHANGED = "The chart changed after this was approved"


def switches(workspace: Workspace, patient: str, through: str) -> Callable[[Sequence[Item]], str]:
    """Says why a kill switch stops any of some items. The patient is assessed once at most."""

    @cache
    def cohorts() -> frozenset[str]:
        with workspace.reading() as db:
            _, found = reviewing.assessment(workspace, people.lead_of(db, patient))
        return cases.cohorts(found.snapshot)

    def why_stopped(items: Sequence[Item]) -> str:
        if not controls.switches(workspace):
            return ""
        tools = (EXECUTION[each.write.resource_type or "DocumentReference"] for each in items)
        uses = (Use(cohorts(), tool=tool, integration=through) for tool in tools)
        return next(filter(None, (controls.why_stopped(workspace, use) for use in uses)), "")

    return why_stopped


def still_stands(workspace: Workspace, item: Item) -> bool:
    """If the approval that this is part of does not, it has gone back to a person."""
    with workspace.writing() as db:
        patient = people.lead_of(db, item.patient.id)
        decision = None if item.decision is None else decisions.get(db, item.decision)
        if not charts.states(db, patient):
            return give_back(workspace, item, "The EHR no longer has this patient")
        if decision and not _has_the_last_word(workspace, item, decision):
            return False
        if item.write.route is Route.STATUS:
            return True
        if why := why_not_now(workspace, item.write.id, patient):
            return give_back(workspace, item, why, Delivery.CANCELLED)
        if (now := charts.patient(db, patient)) and now.died:
            return give_back(workspace, item, "The chart now says that the patient has died")
        if decision is None and following.withdraws(workspace, patient, item.write.id):
            return False
        if decision and _is_overtaken(workspace, patient, decision):
            return give_back(workspace, item, _CHANGED)
        return True


def has_changed(workspace: Workspace, item: Item) -> bool:
    """Only asks, where `still_stands` acts."""
    db = workspace.db
    patient = people.lead_of(db, item.patient.id)
    if item.decision is None or not charts.states(db, patient):
        return False
    return _is_overtaken(workspace, patient, decisions.get(db, item.decision))


def _is_overtaken(workspace: Workspace, patient: str, decision: Decision) -> bool:
    keys = [ruling.key for ruling in decision.rulings]
    if not keys:
        # A reply settles no finding, but may reassure about one that has arisen since.
        card = reviewing.assessment(workspace, patient)[1].outcome
        keys = [each.key for each in card.findings] if isinstance(card, DecisionCandidate) else []
    return verifying.is_overtaken(workspace, patient, keys, decision.inputs)


def _has_the_last_word(workspace: Workspace, item: Item, ours: Decision) -> bool:
    """Against what other workstations decided of the same findings, unknown to this one."""
    db, keys, id = workspace.db, {ruling.key for ruling in ours.rulings}, item.decision or 0
    heard = shared.heard(db, people.lead_of(db, item.patient.id))
    for theirs in (e.decision for e in heard if e.follows >= id and e.decision.keys & keys):
        why = f"At another workstation, this was {theirs.rulings[0]}"
        if item.write.route is Route.STATUS:
            outbox.stop(db, [item], Delivery.CANCELLED, why)
            return False
        if theirs.choice is Choice.SNOOZE:
            shared.overrule(db, theirs.id, by=id)
            reviewing.refresh(workspace, people.lead_of(db, item.patient.id))
            continue
        if theirs.choice is Choice.REJECT:
            shared.dispute(db, theirs.id)
        elif {*map(str, ours.steps)} <= {*theirs.plan} and keys <= theirs.keys and not ours.note:
            return give_back(workspace, item, why, Delivery.CANCELLED)
        else:
            why = f"{why}, with a plan that differs from this one"
        return give_back(workspace, item, why)
    return True


def give_back(
    workspace: Workspace, item: Item, why: str, state: Delivery = Delivery.RETURNED
) -> bool:
    """Stops what is unsent of the whole approval, and reopens its findings. Always False."""
    with workspace.writing() as db:
        outbox.stop(db, outbox.of_approval(db, item.approval), state, f"Not sent. {why}")
        if item.decision is None or decisions.is_undone(db, item.decision):
            workspace.audit("returned an approval", item.patient.id, f"{item.approval}: {why}")
        else:
            deciding.withdraw(workspace, item.decision, why)
    return False
