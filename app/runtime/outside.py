"""All that an outside agent can do. None of it approves anything.

The agent names each run with an operation id of its own choosing. The same id always means the
same run, so a request whose answer was lost is safe to send again.
"""

from collections.abc import Mapping
from concurrent import futures
from time import monotonic, sleep

from msgspec import Struct
from msgspec.structs import replace

from app.cards import queue, reviewing
from app.errors import Refused
from app.runtime import cases, credentials, ending, history, starting, working
from app.runtime.answering import OpenRun, turn_of, why_stopped
from app.runtime.credentials import Access
from app.workspace import Workspace
from engine.access import Permission
from engine.agents.case import Case, Records
from engine.agents.conclusion import Remark
from engine.agents.context import ContextPacket
from engine.agents.manifests import REVIEW, Manifest, Role
from engine.agents.roster import Roster
from engine.agents.runs import RunInputs, RunStatus, Trigger
from engine.agents.story import Chapter
from engine.agents.tools import TOOLS, Tool
from engine.cards.ranking import Worklist
from store import runs
from store.runs import Run

LONGEST_WAIT = 50  # Seconds: less than the minute after which clients tend to give up.
_POLL = 0.1
_LONGEST_OPERATION = 200


class Today(Struct, frozen=True):
    rows: list[queue.Row]
    # Cards that a cohort's kill switch keeps from this agent.
    withheld: int
    status: queue.Status


class Report(Struct, frozen=True):
    """A run as an outside agent may see it: nothing that is held, blocked or said in shadow."""

    run: str
    patient: str
    card: str
    status: RunStatus
    paused: str
    needs_review: bool
    # What this run has put on the card.
    remarks: list[Remark]
    story: list[Chapter]
    # What to put right in a submission before sending it again.
    sent_back: str = ""


class Visitor:
    """An outside agent. Its credential and the kill switches are checked on every call."""

    def __init__(self, workspace: Workspace, token: str) -> None:
        workspace.require(Permission.COORDINATE)  # It can do no more than whoever runs it.
        credentials.check(workspace, token)
        self._workspace, self._token = workspace, token
        self._worker = futures.ThreadPoolExecutor(1)

    def close(self) -> None:
        """Lets work that outlasted a wait finish."""
        self._worker.shutdown(cancel_futures=True)

    def today(self) -> Today:
        with self._workspace.writing():
            agent = self._admit(Access.READ)
            reviewing.refresh(self._workspace)
            self._audit(agent, "read Today")
            rows = queue.rows(self._workspace, Worklist.TODAY)
            shown = [row for row in rows if not self._why_stopped(agent, row.patient.id)]
            return Today(shown, len(rows) - len(shown), queue.status(self._workspace))

    def context(self, patient: str) -> ContextPacket:
        with self._workspace.writing():
            agent = self._admit(Access.READ, patient)
            self._audit(agent, "read a card", patient)
            return turn_of(agent, self._capture(agent, patient)[1]).packet

    def tools(self) -> list[Tool]:
        return [TOOLS[name] for name in self._admit(Access.READ).tools if name in TOOLS]

    def start(self, operation: str, patient: str) -> Report:
        """Asks Praxis's own specialists for a card, unless they have already assessed it."""
        with self._workspace.writing() as db:
            agent = self._admit(Access.RUN, patient)
            if not self._is_repeat(agent, operation, patient, REVIEW):
                existing = self._assessed(patient)
                run = existing or starting.start(self._workspace, patient)
                runs.remember_operation(db, _key(agent, operation), run.id, owned=not existing)
                self._audit(agent, "asked for a run", patient)
            return self.status(operation)

    def open(self, operation: str, patient: str) -> tuple[Report, ContextPacket | None]:
        """Begins a run that this agent will answer itself. The packet comes while it can."""
        with self._workspace.writing() as db:
            agent = self._admit(Access.RUN, patient)
            if not self._is_repeat(agent, operation, patient, agent.workflows[0]):
                run = starting.begin(self._workspace, self._capture(agent, patient)[0])
                runs.remember_operation(db, _key(agent, operation), run.id, owned=True)
                self._audit(agent, "opened a run", patient)
            run = self._own_run(operation)[1]
            packet = OpenRun(self._workspace, run).turn.packet if _goes_on(run) else None
            return self.status(operation), packet

    def status(self, operation: str) -> Report:
        with self._workspace.reading():
            return _report(self._workspace, self._find(operation)[1])

    def wait(self, operation: str, seconds: float) -> Report:
        """Until Praxis's run ends or pauses, or time is up. Does the work if nobody else is."""
        deadline = monotonic() + min(seconds, LONGEST_WAIT)
        while (left := deadline - monotonic()) > 0:
            run = self._find(operation)[1]
            if run.workflow != REVIEW or not _goes_on(run):
                break
            work = self._worker.submit(working.work, self._workspace, Trigger.SCHEDULE)
            if not futures.wait([work], left).done:
                work.cancel()  # Only if it is still queued behind an earlier wait's.
            elif not work.result():
                sleep(_POLL)  # Someone else has the work, or the run is backing off.
        return self.status(operation)

    def cancel(self, operation: str) -> Report:
        """A run that has ended keeps its result, and one that someone else began goes on."""
        with self._workspace.writing():
            agent, run, owned = self._find(operation)
            if owned and run.status is RunStatus.RUNNING:
                # Left due, or starting and canceling would keep the specialists off a card.
                still_due = run.workflow == REVIEW
                ending.close(self._workspace, run, f"Canceled by {agent.name}", stale=still_due)
                self._audit(agent, "canceled a run", run.patient)
            return self.status(operation)

    def call(self, operation: str, tool: str, parameters: Mapping[str, object]) -> object:
        with self._workspace.writing():
            run = self._own_run(operation)[1]
            result = OpenRun(self._workspace, run).call(tool, parameters)
        if isinstance(result, Refused):
            raise result
        return result

    def submit(self, operation: str, output: object) -> Report:
        """A run that has ended keeps its result."""
        with self._workspace.writing():
            (agent, run), sent_back = self._own_run(operation), ""
            if run.status is RunStatus.RUNNING:
                sent_back = OpenRun(self._workspace, run).submit(output)
                self._audit(agent, "submitted an assessment", run.patient)
            return replace(self.status(operation), sent_back=sent_back)

    def _admit(self, needed: Access, patient: str | None = None) -> Manifest:
        agent = credentials.admit(self._workspace, self._token, needed)
        if why := self._why_stopped(agent, patient):
            raise Refused(why)
        return agent

    def _why_stopped(self, agent: Manifest, patient: str | None) -> str:
        if patient is None:
            return why_stopped(self._workspace, frozenset(), agent.id)
        chart = reviewing.assessment(self._workspace, patient)[1].snapshot
        return why_stopped(self._workspace, cases.cohorts(chart), agent.id)

    def _audit(self, agent: Manifest, what: str, patient: str = "") -> None:
        self._workspace.audit(f"an outside agent {what}", patient, agent.ref)

    def _capture(self, agent: Manifest, patient: str) -> tuple[RunInputs, Case]:
        """Inputs for a run of this agent alone, under the Grounding Reviewer."""
        reviewing.refresh(self._workspace, patient)
        inputs, case = cases.capture(self._workspace, patient, Trigger.REQUEST, agent.workflows[0])
        roster = Roster((agent, *inputs.roster.with_role(Role.GROUNDING)))
        return replace(inputs, roster=roster), case

    def _assessed(self, patient: str) -> Run | None:
        """The current card's run, if it is under way, succeeded, or waits for a person."""
        db = self._workspace.db
        reviewing.refresh(self._workspace, patient)
        card = reviewing.assessment(self._workspace, patient)[1].outcome
        latest = {run.workflow: run for run in runs.of_candidate(db, card.id)}.get(REVIEW)
        stands = latest and latest.status in (RunStatus.RUNNING, RunStatus.SUCCEEDED)
        return latest if stands or latest in runs.awaiting_review(db) else None

    def _is_repeat(self, agent: Manifest, operation: str, patient: str, workflow: str) -> bool:
        known = runs.operation(self._workspace.db, _key(agent, operation))
        if known and (known[0].patient, known[0].workflow) != (patient, workflow):
            raise Refused("That operation id was already used for something else")
        return known is not None

    def _find(self, operation: str) -> tuple[Manifest, Run, bool]:
        """The agent, the operation's run, and whether the agent began it."""
        with self._workspace.reading() as db:
            agent = credentials.admit(self._workspace, self._token, Access.RUN)
            if (known := runs.operation(db, _key(agent, operation))) is None:
                raise Refused("No run was started with that operation id")
            return self._admit(Access.RUN, known[0].patient), *known

    def _own_run(self, operation: str) -> tuple[Manifest, Run]:
        agent, run, _ = self._find(operation)
        if run.workflow == REVIEW:
            raise Refused("Praxis's own agents answer that run; open one of your own")
        return agent, run


def _key(agent: Manifest, operation: str) -> str:
    if not 0 < len(operation) <= _LONGEST_OPERATION:
        raise Refused(f"An operation id has 1 to {_LONGEST_OPERATION} characters")
    return f"{agent.id}:{operation}"


def _goes_on(run: Run) -> bool:
    return run.status is RunStatus.RUNNING and not run.paused


def _report(workspace: Workspace, run: Run) -> Report:
    account = history.account(workspace, run.id)
    inputs, found = reviewing.assessment(workspace, run.patient)
    is_published = any(a.run == run.id and a.candidate == found.outcome.id for a in inputs.attached)
    shown = account.record.reasoning if account.record and is_published else None
    return Report(
        run=run.id,
        patient=run.patient,
        card=run.candidate,
        status=run.status,
        paused=run.paused,
        needs_review=account.listed.needs_review,
        remarks=list(shown.remarks(Records(found.snapshot))) if shown else [],
        story=account.chapters,
    )
