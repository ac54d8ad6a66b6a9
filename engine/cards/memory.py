"""What people have already decided, and when a finding has earned another hearing."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from enum import StrEnum

import msgspec
from msgspec import Struct

from engine.dates import spell
from engine.findings.basis import is_news
from engine.findings.rule import Rule
from engine.findings.steps import DOWN, UP
from engine.findings.verdicts import Basis, Dose, Finding, Measure, Tier
from engine.terminology import LAB

_NEW_EPISODE_AFTER = timedelta(30)
# The rise in severity that counts where there is no value to compare.
_GRAVER_BY = 0.1


class Choice(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    SNOOZE = "snooze"

    @property
    def past(self) -> str:
        return f"{self.value.removesuffix('e')}ed"


class Reason(StrEnum):
    """Why a clinician rejected a finding."""

    DONE_ELSEWHERE = "done-elsewhere"
    DECLINED = "patient-declined"
    NOT_TOLERATED = "not-tolerated"
    SPECIALIST = "specialist-manages"
    GOALS_OF_CARE = "goals-of-care"
    WRONG_DATA = "wrong-data"
    DISAGREE = "disagree"

    @property
    def words(self) -> str:
        return self.value.replace("-", " ")


class Ruling(Struct, frozen=True):
    """A decision about one finding, with the finding as it then stood."""

    key: str
    choice: Choice
    by: str
    day: date
    until: date
    tier: Tier
    basis: tuple[Basis, ...] = ()
    measure: Measure | None = None
    reason: Reason | None = None
    severity: float | None = None
    # Whether it asked for more of a drug (1) or less (-1).
    pull: int = 0
    doses: tuple[Dose, ...] = ()

    @classmethod
    def on(
        cls,
        finding: Finding,
        choice: Choice,
        by: str,
        day: date,
        until: date,
        reason: Reason | None,
    ) -> Ruling:
        until = date.max if closes_for_good(finding) and choice is not Choice.SNOOZE else until
        return cls(
            key=finding.key,
            choice=choice,
            by=by,
            day=day,
            until=until,
            tier=finding.tier,
            basis=finding.basis,
            measure=finding.measure,
            reason=reason,
            severity=finding.severity,
            pull=_pull(finding),
            doses=finding.doses,
        )

    def __str__(self) -> str:
        why = f" ({self.reason.words})" if self.reason else ""
        return f"{self.choice.past} by {self.by} on {spell(self.day)}{why}"


class SetAside(Struct, frozen=True):
    """A finding that still holds but needs nobody now, and why."""

    finding: Finding
    why: str


def closes_for_good(finding: Finding) -> bool:
    """A named decision on a critical or long-unrepeated value needs no second one."""
    return finding.episode and (finding.tier is Tier.CRITICAL or finding.unrepeated)


def recall(
    findings: Iterable[Finding], rulings: Sequence[Ruling], today: date
) -> tuple[list[Finding], list[SetAside]]:
    """The findings that are open, and those that an earlier decision still covers."""
    latest = {ruling.key: ruling for ruling in rulings}
    still_open, set_aside = [], []
    for finding in findings:
        ruling = latest.get(finding.key)
        if ruling is None:
            still_open.append(finding)
        elif why := _why_it_is_back(finding, ruling, today):
            still_open.append(msgspec.structs.replace(finding, returned=why))
        else:
            until = "" if ruling.until == date.max else f", until {spell(ruling.until)}"
            set_aside.append(SetAside(finding, f"Already {ruling}{until}"))
    return still_open, set_aside


def set_aside_subsumed(
    findings: Iterable[Finding], decided: Sequence[SetAside], rules: Mapping[str, Rule]
) -> tuple[list[Finding], list[SetAside]]:
    """A milder finding on the same value stays decided for as long as the graver one does."""
    still_open, set_aside = [], []
    for finding in findings:
        graver = (each for each in decided if _subsumes(each.finding, finding, rules))
        if cover := next(graver, None):
            set_aside.append(SetAside(finding, f"Part of “{cover.finding.headline}”. {cover.why}"))
        else:
            still_open.append(finding)
    return still_open, set_aside


def _subsumes(graver: Finding, milder: Finding, rules: Mapping[str, Rule]) -> bool:
    value = graver.measure
    return (
        milder.rule in rules[graver.rule].subsumes
        and milder.tier <= graver.tier
        and any(value and each.source == value.source for each in milder.evidence)
    )


def _why_it_is_back(finding: Finding, ruling: Ruling, today: date) -> str:
    if finding.tier > ruling.tier:
        return f"More urgent than when it was {ruling}"
    if _has_reversed(finding, ruling):
        return f"It has swung the other way since it was {ruling}"
    if _is_worse(finding, ruling):
        return f"Worse than when it was {ruling}"
    if any(_has_risen(dose, ruling) for dose in finding.doses):
        return f"The dose is higher than when it was {ruling}"
    if is_news(finding.basis, ruling.basis, ruling.day) and (
        finding.tier is Tier.CRITICAL
        or ruling.choice is Choice.APPROVE
        or ruling.reason is Reason.WRONG_DATA
        or (finding.episode and finding.since - ruling.day > _NEW_EPISODE_AFTER)
        or ruling.until == date.max
    ):
        return f"There is new evidence since it was {ruling}"
    if today >= ruling.until:
        return f"Still open after it was {ruling}"
    return ""


def _has_risen(dose: Dose, ruling: Ruling) -> bool:
    before = [each for each in ruling.doses if each.drug == dose.drug]
    return bool(before) and all(dose.exceeds(each) for each in before)


def _pull(finding: Finding) -> int:
    verbs = {step.verb for step in finding.steps}
    return bool(verbs & UP) - bool(verbs & DOWN)


def _has_reversed(finding: Finding, ruling: Ruling) -> bool:
    """A decision about a high value says nothing of a low one."""
    now, then = finding.measure, ruling.measure
    if not (now and then and now.analyte == then.analyte) or now.value == then.value:
        return False
    return _side(now) * _side(then) < 0 or _pull(finding) * ruling.pull < 0


def _side(measure: Measure) -> int:
    low, high = LAB[measure.analyte].normal or (0, 0)
    return (measure.value > high) - (measure.value < low)


def _is_worse(finding: Finding, ruling: Ruling) -> bool:
    """By more than a stable patient's values wander.

    The rule's own grading says which way is worse, as a falling A1c is on insulin. Where that
    has not moved, the reference range does.
    """
    now, then = finding.measure, ruling.measure
    graver = 0 if ruling.severity is None else round(finding.severity - ruling.severity, 2)
    if not (now and then and now.analyte == then.analyte):
        return graver >= _GRAVER_BY
    analyte = LAB[now.analyte]
    if abs(now.value - then.value) <= then.value * analyte.variation / 100:
        return False
    if graver:
        return graver > 0
    has_floor = analyte.normal and analyte.normal[0] > 0
    return now.excess > then.excess if has_floor else now.value > then.value
