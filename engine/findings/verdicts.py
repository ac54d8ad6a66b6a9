"""What a rule can answer, and what a finding must carry."""

from datetime import date
from enum import IntEnum, StrEnum

from msgspec import Struct

from engine.dates import Moment
from engine.findings.steps import Step, Verb


class Tier(IntEnum):
    """How soon a person must act. Tier always sorts before score."""

    ROUTINE = 0
    SOON = 1
    URGENT = 2
    CRITICAL = 3

    def __str__(self) -> str:
        return self.name.lower()


class Status(StrEnum):
    FIRED = "fired"
    CLEAR = "clear"
    EXCLUDED = "excluded"
    UNKNOWN = "unknown"


class Unknown(Exception):
    """Ends a rule that cannot answer. The message says what is missing."""


class Excluded(Exception):
    """Ends a rule that does not apply. The message says why."""


class Deferred(Excluded):
    """Ends a rule whose advice is right in principle but not now, so that it stays in view."""

    def __init__(self, reason: str, *, until: str, advice: str = "") -> None:
        super().__init__(reason)
        self.until = until
        self.advice = advice


class Deferral(Struct, frozen=True):
    """Advice that is held back, why, and what would reopen it."""

    advice: str
    reason: str
    until: str


class Evidence(Struct, frozen=True, array_like=True, gc=False):
    """A source record, and what it says that matters here."""

    source: str
    says: str
    when: str


class Basis(Struct, frozen=True):
    """A record that a finding rests on. A result has no `source`, since it can be corrected."""

    what: str
    when: Moment
    value: float | None = None
    source: str = ""
    # A drug or a diagnosis, which goes on being so.
    lasts: bool = False


class Measure(Struct, frozen=True):
    """The number behind a finding, kept to plot it and to tell whether it gets worse."""

    analyte: str
    value: float
    source: str
    # How far it lies outside the normal range, in the analyte's unit.
    excess: float


class Dose(Struct, frozen=True):
    """How much of a drug a finding is about, kept to tell whether it rises."""

    drug: str
    daily: float | None
    # Of one tablet, which is the best sign where the directions cannot be read.
    strength: float | None = None

    def exceeds(self, other: Dose) -> bool:
        if self.daily is not None and other.daily is not None:
            return self.daily > other.daily
        return bool(self.strength and other.strength and self.strength > other.strength)


class Finding(Struct, frozen=True, omit_defaults=True):
    rule: str
    tier: Tier
    headline: str
    why: str
    evidence: tuple[Evidence, ...]
    steps: tuple[Step, ...]
    since: date
    severity: float
    # Tells apart the findings of one rule, such as two drug pairs.
    part: str = ""
    # From 0 (within this patient's usual variation) to 1.
    change: float = 0
    measure: Measure | None = None
    # For an absence: what was looked for, and over what time.
    searched: str = ""
    # It arose while the practice was watching, rather than before.
    new: bool = False
    # It is about one dangerous result, rather than a state that goes on.
    episode: bool = False
    # That result is now old, and nobody repeated it.
    unrepeated: bool = False
    # It only repeats what a more important finding says of the same result.
    echo: bool = False
    caveats: tuple[str, ...] = ()
    # Why it is back after an earlier decision.
    returned: str = ""
    # The doses of the drugs that make it dangerous.
    doses: tuple[Dose, ...] = ()
    # Tells new evidence from the same evidence sent again.
    basis: tuple[Basis, ...] = ()
    # The last day for its steps, if that does not depend on when they are approved.
    deadline: date | None = None

    def __post_init__(self) -> None:
        if not self.evidence:
            raise ValueError(f"A finding of {self.rule} needs evidence")

    @property
    def actions(self) -> list[Step]:
        return [step for step in self.steps if step.verb is not Verb.AVOID]

    def asks_for(self, step: Step) -> bool:
        return any(step.does(each) for each in self.steps)

    @property
    def key(self) -> str:
        return f"{self.rule}/{self.part}" if self.part else self.rule


class Verdict(Struct, frozen=True, gc=False):
    """One rule's answer for one patient. `evidence` is what it rests on, whatever the answer."""

    rule: str
    status: Status
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()
    findings: tuple[Finding, ...] = ()
    deferrals: tuple[Deferral, ...] = ()
