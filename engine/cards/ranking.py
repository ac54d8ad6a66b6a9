"""The score that orders patients inside a tier. Doubt is shown apart and never lowers it."""

from collections.abc import Iterable, Sequence
from enum import IntEnum

from msgspec import Struct

from engine.findings.steps import Verb
from engine.findings.verdicts import Finding, Tier
from engine.settings import Weights

_TIME_SENSITIVITY = {Tier.CRITICAL: 1.0, Tier.URGENT: 0.8, Tier.SOON: 0.5, Tier.ROUTINE: 0.1}
_MUCH_UNRESOLVED = 5
_OPEN_ENDED = {Verb.CALL, Verb.ASSESS}


class Factor(Struct, frozen=True):
    name: str
    points: float
    most: float


class Score(Struct, frozen=True):
    factors: tuple[Factor, ...]

    @property
    def total(self) -> int:
        return round(sum(factor.points for factor in self.factors))


class Worklist(IntEnum):
    """Where a card is shown, in the order of the queue."""

    TODAY = 0
    BACKLOG = 1
    ROUTINE = 2

    def __str__(self) -> str:
        return self.name.lower()


def score(findings: Sequence[Finding], weights: Weights) -> Score:
    """The most urgent findings set four of the factors; everything else open sets the fifth."""
    tier = max(finding.tier for finding in findings)
    leading = [finding for finding in findings if finding.tier is tier]
    others = len(findings) - 1 + sum(bool(each.returned or each.unrepeated) for each in findings)
    concrete = any(step.verb not in _OPEN_ENDED for each in leading for step in each.steps)
    shares = [
        ("Severity", max(each.severity for each in leading), weights.severity),
        ("Change from baseline", max(each.change for each in leading), weights.change),
        ("Time sensitivity", _TIME_SENSITIVITY[tier], weights.time),
        ("Unresolved work", min(1, others / _MUCH_UNRESOLVED), weights.unresolved),
        ("Actionability", 1 if concrete else 0.5, weights.actionability),
    ]
    scale = 100 / sum(weight for _, _, weight in shares)
    scaled = ((name, share, weight * scale) for name, share, weight in shares)
    return Score(tuple(Factor(n, round(s * most, 1), round(most, 1)) for n, s, most in scaled))


def worklist(findings: Sequence[Finding]) -> Worklist:
    pressing = [finding for finding in findings if finding.tier > Tier.ROUTINE]
    if any(f.tier > Tier.SOON or f.returned or (f.new and not f.unrepeated) for f in pressing):
        return Worklist.TODAY
    return Worklist.BACKLOG if pressing else Worklist.ROUTINE


def overflow(today: Iterable[Tier], holds: int) -> int:
    """How many of Today's cards do not fit. Critical and urgent ones always do."""
    return max(0, sum(tier < Tier.URGENT for tier in today) - holds)


def by_importance(finding: Finding) -> tuple[object, ...]:
    fresh = finding.new and not finding.unrepeated
    return -finding.tier, not fresh, not finding.unrepeated, -finding.severity, finding.key
