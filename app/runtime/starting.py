"""Deciding who needs a run, and making it."""

import secrets
from datetime import datetime, timedelta

from app.cards import queue, reviewing
from app.errors import Refused
from app.runtime import cases, ending
from app.workspace import Workspace
from engine.access import Permission
from engine.agents import router
from engine.agents.manifests import REVIEW, Role
from engine.agents.runs import RunInputs, RunStatus, Trigger
from engine.cards.ranking import Worklist
from engine.findings.verdicts import Tier
from store import config, runs
from store.runs import Event, Happening, Run

# Changes to one chart within this time make one run. A critical card does not wait.
BATCH = timedelta(seconds=30)


def strong_candidates(workspace: Workspace) -> list[queue.Row]:
    with workspace.reading():
        return queue.rows(workspace, Worklist.TODAY)[
            : reviewing.rulebook(workspace).settings.reasons_for
        ]


def start_due(workspace: Workspace, trigger: Trigger) -> None:
    """For each strong candidate whose reasoning is missing or stale. With none, writes nothing."""
    with workspace.writing() as db:
        now = workspace.now()
        before = config.get(db, "batching", dict[str, datetime]) or {}
        waiting = {}
        for row in strong_candidates(workspace):
            patient = row.patient.id
            if not _needs_a_run(workspace, patient, row.card.id):
                continue
            try:
                inputs = _admit(
                    workspace, patient, Trigger.CHANGE if patient in before else trigger
                )
            except Refused:
                continue
            due = before.get(patient, now + BATCH if trigger is Trigger.CHANGE else now)
            can_wait = row.card.tier < Tier.CRITICAL and trigger is not Trigger.REQUEST
            # Beyond one batch from now, the clock has been put back.
            if can_wait and now < due <= now + BATCH:
                waiting[patient] = due
            else:
                begin(workspace, inputs)
        if waiting != before:
            config.put(db, "batching", waiting)


def _needs_a_run(workspace: Workspace, patient: str, candidate: str) -> bool:
    db = workspace.db
    earlier = [run for run in runs.of_candidate(db, candidate) if run.workflow == REVIEW]
    if not earlier:
        return True
    record = runs.record(db, earlier[-1].id)
    if record is None or record.stale:
        return record is not None
    gate = next(reviewing.current_inputs(workspace, reviewing.rulebook(workspace), patient))[1]
    # Far quicker than assessing the patient again, and nearly always the answer.
    then = runs.inputs(db, earlier[-1].id).gate
    if (gate.state_version, gate.entries) == (then.state_version, then.entries):
        return False
    return ending.is_stale(workspace, earlier[-1], record.heard)


def start(workspace: Workspace, patient: str, trigger: Trigger = Trigger.REQUEST) -> Run:
    """Asking again while the same card is being worked on returns that run."""
    workspace.require(Permission.COORDINATE)
    with workspace.writing():
        return begin(workspace, _admit(workspace, patient, trigger))


def _admit(workspace: Workspace, patient: str, trigger: Trigger) -> RunInputs:
    reviewing.refresh(workspace, patient)
    inputs, case = cases.capture(workspace, patient, trigger)
    if not router.relevant(case, inputs.roster.with_role(Role.SPECIALIST)):
        absent = (why for each, why in inputs.roster.absent if router.findings_for(case, each))
        why = next(absent, "")
        raise Refused(f"No running specialist covers this card's findings{why and f'. {why}'}")
    return inputs


def begin(workspace: Workspace, inputs: RunInputs) -> Run:
    """There is one running run for a patient and workflow, and a newer card takes its place."""
    with workspace.writing() as db:
        for run in runs.running(db, inputs.patient):
            if run.workflow == inputs.workflow and run.candidate == inputs.candidate:
                return run
            if run.workflow == inputs.workflow:
                ending.close(workspace, run, "A newer card took its place", stale=True)
        id = secrets.token_hex(6)
        runs.add(db, id, inputs)
        runs.note(db, id, Event(Happening.STARTED, workspace.now(), inputs.trigger))
        return Run(id, inputs.patient, inputs.workflow, inputs.candidate, RunStatus.RUNNING, 0, "")
