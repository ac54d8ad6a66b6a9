"""The clinical rules, a folder for each specialty, and the few words they are written in.

A rule is a function of a `Snapshot`. It returns `CLEAR`, or what it `fired` on (a list, if it has
several parts), or it raises `Excluded`, `Deferred` or `Unknown`. Its docstring is shown to
clinicians: first why it matters, then exactly when it fires. Its keyword defaults are its tunable
thresholds.

Ask about the trigger first and the exclusions last, so that a doubt about an exclusion does not
cloud a patient to whom the rule never applied. Set `searched` on anything that is an absence.
"""

from collections.abc import Callable
from typing import Final

from engine.findings.concerns import Concern, upset_an_absence
from engine.findings.rule import Aim, Answer, Checked, Rule, Source
from engine.findings.verdicts import Deferred, Excluded, Tier, Unknown
from engine.snapshot import Snapshot

__all__ = [
    "CLEAR",
    "CRITICAL",
    "PRACTICE_POLICY",
    "ROUTINE",
    "SOON",
    "URGENT",
    "Aim",
    "Answer",
    "Checked",
    "Concern",
    "Deferred",
    "Excluded",
    "Snapshot",
    "Source",
    "Unknown",
    "each",
    "fired",
    "graded",
    "rule",
]

CLEAR: Final = None
CRITICAL, URGENT, SOON, ROUTINE = Tier.CRITICAL, Tier.URGENT, Tier.SOON, Tier.ROUTINE
PRACTICE_POLICY = Source("Practice policy", Checked.POLICY)
fired = Concern


def rule(
    id: str,
    title: str,
    *,
    tier: Tier,
    source: Source,
    aim: Aim = Aim.BENEFIT,
    severity: float = 0.5,
    version: int = 1,
    any_age: bool = False,
    subsumes: tuple[str, ...] = (),
) -> Callable[[Callable[..., Answer]], Rule]:
    """`severity`, from 0 to 1, ranks findings within a tier. Raise `version` with any change."""

    def define(check: Callable[..., Answer]) -> Rule:
        thresholds = dict(check.__kwdefaults__ or {})
        return Rule(
            id, title, tier, aim, source, severity, version, any_age, check, thresholds, subsumes
        )

    return define


def each(chart: Snapshot, *parts: Callable[[], Concern | None]) -> list[Concern]:
    """Runs the parts of a rule apart, so that one that cannot answer does not silence the rest."""
    concerns, exclusions = [], []
    for part in parts:
        doubts_before = len(chart.doubts)
        try:
            concern = part()
        except Unknown as gap:
            chart.doubt(str(gap))
        except Excluded as exclusion:
            # With its traceback it would be a cycle, which holds the whole chart until collected.
            exclusions.append(exclusion.with_traceback(None))
            if isinstance(exclusion, Deferred):
                chart.deferred.append(exclusion)
        else:
            if concern:
                if unshown := concern.why_unshown(chart):
                    chart.doubt(unshown)
                concern.certain = not upset_an_absence(chart.doubts[doubts_before:])
                concerns.append(concern)
    if len(exclusions) == len(parts):
        raise exclusions.pop(0)
    return concerns


def graded(value: float, mild: float, worst: float) -> float:
    """A severity that climbs from 0.6 at `mild` to 1 at `worst`, in either direction."""
    return 0.6 + 0.4 * max(0, min(1, (value - mild) / ((worst - mild) or 1)))
