"""A run's frozen inputs, and the one record that it leaves."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct

from engine.agents.conclusion import Reasoning
from engine.agents.control import Control, Policy
from engine.agents.deliberation import Deliberation
from engine.agents.roster import Roster
from engine.cards.assess import Inputs
from engine.cards.preferences import Preferences
from engine.findings.rulebook import Versions
from engine.knowledge.sections import Section


class Trigger(StrEnum):
    SCHEDULE = "the scheduled review"
    REQUEST = "a request"
    CHANGE = "a change in the chart"
    RETRY = "a retry"


class RunStatus(StrEnum):
    """Waiting, pausing and retrying all happen while a run is still running."""

    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def words(self) -> str:
        return {"running": "is running", "cancelled": "was canceled"}.get(self, self.value)


class RunInputs(Struct, frozen=True):
    """Captured once, when the run is made. Every attempt and every replay starts from these."""

    patient: str
    workflow: str
    candidate: str
    trigger: Trigger
    gate: Inputs
    versions: Versions
    roster: Roster
    policies: tuple[Policy, ...]
    guidance: tuple[Section, ...]
    preferences: Preferences


class DecisionRecord(Struct, frozen=True):
    """Written once, as a run ends. One that was cancelled or gave up has no `control`."""

    inputs_digest: str
    status: RunStatus
    ended_at: datetime
    heard: Deliberation = Deliberation()
    reasoning: Reasoning = Reasoning()
    control: Control | None = None
    # What the controller knew besides the above.
    stale: bool = False
    resumed: bool = False
    why: str = ""
