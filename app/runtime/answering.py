"""A run that an outside agent answers itself, one call at a time.

Nothing is held between calls: what the agent has read, and what was sent back, are run events.
"""

from collections.abc import Mapping
from functools import partial

import msgspec
from msgspec.structs import replace

from app.errors import Refused
from app.runtime import cases, controls, ending
from app.workspace import Workspace
from engine.agents import context, grounding
from engine.agents.case import Case
from engine.agents.contracts import Contribution, Ending, InvalidOutput
from engine.agents.deliberation import Deliberation
from engine.agents.gateway import Gateway, Stopped, ToolRefused
from engine.agents.manifests import Manifest, Role
from engine.agents.runs import RunStatus
from engine.agents.switches import Use
from engine.agents.turns import Turn, as_assessment, feedback
from engine.digests import digest
from store import runs
from store.runs import Event, Happening, Run

_MALFORMED = "Its answer had the wrong form, and was sent back."
_UNGROUNDED = "Its answer was not grounded, and was sent back."


def why_stopped(workspace: Workspace, cohorts: frozenset[str], agent: str, tool: str = "") -> str:
    return controls.why_stopped(workspace, Use(cohorts, agent, tool, integration="mcp"))


def turn_of(agent: Manifest, case: Case) -> Turn:
    """An outside agent is given all of the card's findings."""
    return Turn(case, agent, context.build(case, agent, case.card.findings))


class OpenRun:
    """Good for one call, inside the caller's transaction."""

    def __init__(self, workspace: Workspace, run: Run) -> None:
        if run.status is not RunStatus.RUNNING:
            raise Refused(f"That run has already ended: it {run.status.words}")
        if run.paused:
            raise Refused(f"That run is paused. {run.paused}")
        self._workspace, self._run = workspace, run
        self._inputs = runs.inputs(workspace.db, run.id)
        self._events = runs.events(workspace.db, run.id)
        if (case := cases.reopen(workspace, self._inputs)) is None:
            raise Refused("The rules have changed since that run began; cancel it and open another")
        (agent,) = self._inputs.roster.with_role(Role.EXTERNAL)
        self.turn = turn_of(agent, case)
        self._gateway = Gateway(
            case,
            agent,
            run.id,
            partial(why_stopped, workspace, cases.cohorts(case.chart)),
            (call for each in self._events for call in each.calls),
            (passage for each in self._events for passage in each.passages),
        )

    def call(self, tool: str, parameters: Mapping[str, object]) -> object | Refused:
        """A refusal is returned, since raising it would roll back the record of the call."""
        gateway = self._gateway
        made, known = len(gateway.calls), set(gateway.passages.values())
        try:
            result: object = gateway.call(tool, parameters)
        except (Stopped, ToolRefused) as refusal:
            result = Refused(str(refusal))
        if calls := tuple(gateway.calls[made:]):
            read = tuple(each for each in gateway.passages.values() if each not in known)
            self._note(Event(Happening.CALLED, self._workspace.now(), calls=calls, passages=read))
        return result

    def submit(self, output: object) -> str:
        """Returns what must be put right, once for form and once for grounding; or ends the run."""
        said = self._checked(output)
        if said.ending is Ending.INVALID and self._send_back(output, _MALFORMED):
            return said.detail
        if said.problems and self._send_back(output, _UNGROUNDED):
            return feedback(said.problems)
        self._settle(said)
        return ""

    def _checked(self, output: object) -> Contribution:
        turn = self.turn
        try:
            assessment = as_assessment(output, turn.case)
        except InvalidOutput as error:
            return turn.ended(Ending.INVALID, str(error))
        problems = grounding.review(assessment, self._gateway.passages, turn.case.records)
        return replace(turn.ended(Ending.ANSWERED), assessment=assessment, problems=problems)

    def _send_back(self, output: object, fault: str) -> bool:
        """False once this fault has had its second chance. A repeated request does not spend it."""
        mark = digest(msgspec.json.encode(output, order="sorted").decode())
        if fault in self._sent_back:
            return self._sent_back[fault] == mark
        self._note(Event(Happening.SENT_BACK, self._workspace.now(), fault, submission=mark))
        return True

    @property
    def _sent_back(self) -> dict[str, str]:
        return {e.note: e.submission for e in self._events if e.what is Happening.SENT_BACK}

    def _settle(self, said: Contribution) -> None:
        whole = replace(
            said,
            calls=tuple(self._gateway.calls),
            passages=tuple(self._gateway.passages.values()),
            repaired=_MALFORMED in self._sent_back,
            revised=_UNGROUNDED in self._sent_back,
        )
        heard = Deliberation(packets=(self.turn.packet,), contributions=(whole,))
        run = self._run
        ending.settle(self._workspace, run, run.fence, self._inputs, self.turn.case, heard)

    def _note(self, event: Event) -> None:
        runs.note(self._workspace.db, self._run.id, event)
