"""Ending a run: compare the chart with what the run saw, control, record, and perhaps publish."""

from collections.abc import Iterator, Sequence

from app.cards import reviewing
from app.runtime import cases, controls, directory
from app.workspace import Workspace
from engine.agents import conclusion, context
from engine.agents.case import Case, Records
from engine.agents.contracts import Ending
from engine.agents.control import Action
from engine.agents.deliberation import Deliberation
from engine.agents.manifests import Manifest, Role
from engine.agents.runs import DecisionRecord, RunInputs, RunStatus
from engine.agents.switches import Use
from engine.cards.assess import Attached
from engine.digests import digest
from engine.findings.verdicts import Tier
from store import runs
from store.intake import charts
from store.runs import Event, Happening, Run

_HELD = (Action.REQUIRE_HUMAN_REVIEW, Action.BLOCK)


def settle(
    workspace: Workspace, run: Run, fence: int, inputs: RunInputs, case: Case, heard: Deliberation
) -> None:
    """A result from an attempt that has lost its fence is ignored."""
    reasoning = conclusion.reasoning(heard, inputs.roster)
    with workspace.writing() as db:
        if not runs.holds(db, run.id, fence):
            return
        roster = inputs.roster
        speakers = (roster.by_ref[each.fallback or each.agent] for each in heard.contributions)
        involved, retired = (
            (*speakers, *roster.with_role(Role.GROUNDING)),
            directory.out_of_service(workspace),
        )
        if gone := [each.name for each in involved if each.ref in retired]:
            close(workspace, run, f"{gone[0]} was taken out of service", stale=True)
            return
        stale = has_expired(workspace, heard) or is_stale(workspace, run, heard)
        # Only a person can lift a policy's pause, so a run that got past one was resumed from it.
        pauses = {e.note for e in runs.events(db, run.id) if e.what is Happening.PAUSED}
        resumed = any(each.title in pauses for each in inputs.policies)
        control = conclusion.judge(
            case, heard, roster, inputs.policies, stale=stale, resumed=resumed
        )
        stop = next(filter(None, _stops(workspace, case, heard, involved)), "")
        if not stale and (stop or control.action is Action.PAUSE):
            pause(workspace, run, controls.BY_A_SWITCH + stop if stop else control.reasons[0])
            return
        status = _status(control.action, heard)
        record = DecisionRecord(
            digest(inputs), status, workspace.now(), heard, reasoning, control, stale, resumed
        )
        runs.end(db, run.id, record, held=control.action in _HELD)
        if control.action in (Action.ALLOW, Action.FINALIZE):
            publish(workspace, run, record)
        elif stale:
            reviewing.refresh(workspace, run.patient)


def _stops(
    workspace: Workspace, case: Case, heard: Deliberation, involved: Sequence[Manifest]
) -> Iterator[str]:
    """A switch that was set after an agent's last call still holds back its answer."""
    yield from (each.detail for each in heard.contributions if each.ending is Ending.STOPPED)
    among = cases.cohorts(case.chart)
    for agent in involved:
        if agent.role is Role.GROUNDING:
            yield controls.why_no_grounding(workspace, agent.id)
        else:
            through = "mcp" if agent.role is Role.EXTERNAL else ""
            yield controls.why_stopped(workspace, Use(among, agent.id, integration=through))


def _status(action: Action, heard: Deliberation) -> RunStatus:
    if action is Action.RETRY:
        return RunStatus.CANCELLED
    answered = all(each.ending is Ending.ANSWERED for each in heard.contributions)
    return RunStatus.SUCCEEDED if answered and action is not Action.BLOCK else RunStatus.FAILED


def has_expired(workspace: Workspace, heard: Deliberation) -> bool:
    return any(each.expires_at < workspace.as_of.day for each in heard.packets)


def is_stale(workspace: Workspace, run: Run, heard: Deliberation) -> bool:
    """Whether the card is now another, or what an agent cited or was given has changed."""
    if not charts.states(workspace.db, run.patient):  # Merged into another chart, or deleted.
        return True
    inputs = runs.inputs(workspace.db, run.id)
    gate, now = reviewing.assessment(workspace, run.patient)
    if now.outcome.id != run.candidate:
        return True
    if (gate.state_version, gate.entries) == (inputs.gate.state_version, inputs.gate.entries):
        return False
    cited = conclusion.reasoning(heard, inputs.roster).passages
    then = cases.reassess(workspace, inputs).snapshot
    agents = (inputs.roster.by_ref[each.agent] for each in heard.contributions)
    return not all(map(Records(now.snapshot).is_fresh, cited)) or any(
        context.related(then, each) != context.related(now.snapshot, each) for each in agents
    )


def publish(workspace: Workspace, run: Run, record: DecisionRecord) -> None:
    with workspace.writing() as db:
        agents = tuple(each.fallback or each.agent for each in record.heard.contributions)
        asked = record.reasoning.assessment.priority
        # A later run on the same card cannot take back a raise.
        earlier = (
            a.tier
            for a in runs.attachments(db, run.patient).get(run.patient, ())
            if a.candidate == run.candidate
        )
        tier = max([asked.tier if asked else Tier.ROUTINE, *earlier])
        asked_of = (f"{c.model} {c.prompt_version}" for c in record.heard.contributions if c.model)
        used = tuple(dict.fromkeys(asked_of))
        runs.attach(db, run, Attached(run.candidate, run.id, tier, agents, used))
        reviewing.refresh(workspace, run.patient)


def pause(workspace: Workspace, run: Run, why: str) -> None:
    with workspace.writing() as db:
        runs.refence(db, run.id, paused=why)
        runs.note(db, run.id, Event(Happening.PAUSED, workspace.now(), why))


def close(
    workspace: Workspace, run: Run, why: str, *, stale: bool = False, failed: bool = False
) -> None:
    """Ends a run that will never reach its controller. One that failed goes to a person."""
    with workspace.writing() as db:
        status = RunStatus.FAILED if failed else RunStatus.CANCELLED
        mark = digest(runs.inputs(db, run.id))
        record = DecisionRecord(mark, status, workspace.now(), stale=stale, why=why)
        runs.end(db, run.id, record, held=failed)
