"""What a review publishes for a patient: one card, or the reasons why there is none."""

from datetime import date
from enum import StrEnum

from msgspec import Struct

from engine.cards.memory import SetAside
from engine.cards.ranking import Score, Worklist
from engine.findings.rulebook import Versions
from engine.findings.steps import Role, Step
from engine.findings.verdicts import Deferral, Evidence, Finding, Tier
from engine.reconcile import Conflict

STALE = "No data has been imported recently"


class Confidence(StrEnum):
    """In the findings' inputs. It never changes the rank."""

    HIGH = "high"
    REDUCED = "reduced"


class DecisionCandidate(Struct, frozen=True, tag=True):
    """`id` is the fingerprint: a digest of the findings, their evidence and the versions used."""

    id: str
    patient: str
    tier: Tier
    score: Score
    worklist: Worklist
    # What a decision on this card settles, most important first, and the plan for them.
    findings: tuple[Finding, ...]
    steps: tuple[Step, ...]
    conflicts: tuple[Conflict, ...]
    deferrals: tuple[Deferral, ...]
    # Lesser findings, which wait for their own card while something more pressing is open.
    also_due: tuple[Finding, ...]
    set_aside: tuple[SetAside, ...]
    confidence: Confidence
    missing: tuple[str, ...]
    approver: Role
    state_version: str
    versions: Versions
    # The agents and models that added reasoning, by version. Rules alone need neither.
    agents: tuple[str, ...]
    models: tuple[str, ...]
    created_at: date
    expires_at: date

    @property
    def what_changed(self) -> str:
        return self.findings[0].headline

    @property
    def why_now(self) -> str:
        return self.findings[0].why

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return tuple(dict.fromkeys(each for finding in self.findings for each in finding.evidence))

    @property
    def outcome(self) -> str:
        return "candidate"

    def finding_behind(self, step: Step) -> Finding:
        """The most important finding that asks for a step; for one added by hand, the first."""
        return next((each for each in self.findings if each.asks_for(step)), self.findings[0])


class NoAction(Struct, frozen=True, tag=True):
    """Nothing to do as far as the record shows. With anything `missing`, that is not assurance."""

    id: str
    patient: str
    reason: str
    deferrals: tuple[Deferral, ...]
    set_aside: tuple[SetAside, ...]
    missing: tuple[str, ...]
    state_version: str
    versions: Versions
    created_at: date

    @property
    def outcome(self) -> str:
        return "incomplete" if self.missing else "no_action"


Outcome = DecisionCandidate | NoAction
