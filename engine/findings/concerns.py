"""What a rule found, and how that becomes a finding: dated, cited, and tiered by its age."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from msgspec import Struct

from engine import trends
from engine.chart import why_lacking
from engine.dates import Span, spell
from engine.facts import Patient, Problem
from engine.findings.basis import basis_of
from engine.findings.evidence import Citable, cite, fact_of
from engine.findings.steps import DOWN, UP, Step, Verb, assess, call, order
from engine.findings.verdicts import (
    Dose,
    Finding,
    Measure,
    Tier,
)
from engine.intake.extents import why_unshown
from engine.medicines import Medicine
from engine.readings import Reading
from engine.snapshot import Snapshot
from engine.terminology import CODE, LAB, Analyte, CodeSet
from engine.text import sentence

if TYPE_CHECKING:
    from engine.findings.rule import Rule

NO_VISITS_TO_SEARCH = "A recent illness that only a visit records would not show"
# What these hide could only be a reason to hold back, which the person who approves can check.
_MERE_CAVEATS = frozenset((why_lacking("Allergy"), NO_VISITS_TO_SEARCH))


def upset_an_absence(doubts: Sequence[str]) -> bool:
    return not _MERE_CAVEATS.issuperset(doubts)


class Concern(Struct):
    """What a rule found. Rules know it as `fired`."""

    headline: str
    evidence: Sequence[Citable | None]
    steps: Sequence[Step | None]
    # Tells this concern from the rule's others, so that rejecting one leaves the rest.
    part: str = ""
    # These three replace the rule's own.
    tier: Tier | None = None
    severity: float | None = None
    why: str = ""
    # The value to plot, and to score against the patient's baseline.
    trend: Reading | None = None
    # When it arose, if that is not the date of its latest evidence.
    since: date | None = None
    # Once `since` is older than this, an urgent value that nobody repeated becomes "soon".
    urgent_for: Span | None = None
    # For an absence, what was looked for. It stands only if no doubt could upset it.
    searched: str = ""
    certain: bool = False
    # The tests or vaccines that are absent, if not just the first that it would order.
    sought: Sequence[Analyte | CodeSet] | None = None
    # From when they are absent, if not since the event that it cites first, or else ever.
    back_to: date | None = None
    # Doses that it depends on, beyond those of the drugs that it would stop, hold or lower.
    doses: Sequence[Dose] = ()
    # The last day for its steps, whenever they are approved.
    deadline: date | None = None

    def why_unshown(self, chart: Snapshot) -> str:
        """Why the lists that this chart came in cannot show the absence, if they cannot."""
        if not (self.searched and chart.chart.extents):
            return ""
        sought = _first_ordered(self.steps) if self.sought is None else self.sought
        cause = next(filter(None, self.evidence))
        is_event = not isinstance(cause, Patient | Problem | Medicine)
        back_to = self.back_to or (fact_of(cause).when.day if is_event else date.min)
        reasons = (why_unshown(chart.chart.extents, each, back_to, chart.today) for each in sought)
        return next(filter(None, reasons), "")

    def finding(
        self, rule: Rule, chart: Snapshot, news_from: date, doubts: tuple[str, ...]
    ) -> Finding:
        cited = [item for item in self.evidence if item is not None]
        since = self.since or _latest_day(cited)
        found = Tier(rule.tier - rule.turned) if self.tier is None else self.tier
        tier = _turn(found, rule.turned)
        unrepeated = _has_lapsed(self, max(found, tier), since, chart.today, news_from)
        trend, steps = self.trend, tuple(filter(None, self.steps))
        return Finding(
            rule=rule.id,
            part=self.part,
            tier=min(tier, Tier.SOON) if unrepeated else tier,
            headline=sentence(self.headline),
            why=self.why or rule.why,
            evidence=cite(cited),
            steps=_repeat_it(steps, trend) if unrepeated and trend else steps,
            since=since,
            severity=rule.severity if self.severity is None else round(self.severity, 2),
            change=trends.change_score(chart.series(trend.analyte), trend) if trend else 0,
            measure=_measure(trend) if trend else None,
            searched=self.searched,
            new=since >= news_from,
            episode=self.urgent_for is not None,
            unrepeated=unrepeated,
            caveats=tuple(dict.fromkeys([*doubts, *_stale_orders(cited, chart.today)])),
            doses=(*self.doses, *_harmful_doses(rule, cited, steps)),
            basis=tuple(basis_of(item) for item in (*cited[:1], trend) if item is not None),
            deadline=self.deadline,
        )


def _first_ordered(steps: Sequence[Step | None]) -> list[Analyte | CodeSet]:
    """Beside a drug to start or a diagnosis to record, a test is not what is absent."""
    verbs = {step.verb for step in steps if step}
    if verbs & {*UP, Verb.RECORD}:
        return []
    ordered = (s for s in steps if s and s.verb in (Verb.TEST, Verb.VACCINATE, Verb.REFER))
    keys = [key for step in ordered for key in step.targets]
    return [LAB[key] if key in LAB else CODE[key] for key in keys[:1]]


def _harmful_doses(rule: Rule, cited: Sequence[Citable], steps: Sequence[Step]) -> list[Dose]:
    """Not those of a treatment, where a higher dose is the answer to the finding."""
    cut = {name.replace("_", " ") for step in steps if step.verb in DOWN for name in step.targets}
    return [
        dose
        for item in cited
        if isinstance(item, Medicine) and (rule.is_about_harm or cut & item.drug.ingredients)
        for dose in item.doses
    ]


def _turn(tier: Tier, by: int) -> Tier:
    """Nothing is turned down from critical, or up to it."""
    if tier is Tier.CRITICAL:
        return tier
    return Tier(max(Tier.ROUTINE, min(tier + by, Tier.URGENT)))


def _latest_day(cited: Sequence[Citable]) -> date:
    facts = map(fact_of, cited)
    return max((f.when.day for f in facts if not isinstance(f, Patient)), default=date.min)


def _has_lapsed(concern: Concern, tier: Tier, since: date, today: date, news_from: date) -> bool:
    """A critical value is backlog only if it was already old when the practice first looked."""
    if concern.urgent_for is None or tier < Tier.URGENT:
        return False
    return since < (news_from if tier is Tier.CRITICAL else concern.urgent_for.before(today))


def _repeat_it(steps: tuple[Step, ...], old: Reading) -> tuple[Step, ...]:
    """An old value is no ground for the emergency department or for holding a drug."""
    analyte = old.analyte
    ask = call(f"the result of {old.when} was never followed up; ask how they have been", when="")
    lasting = [step for step in steps if step.verb in (Verb.STOP, Verb.AVOID)]
    if analyte.panel or any(step.verb is Verb.TEST for step in steps):
        return (
            ask,
            *lasting,
            order(CODE[analyte.panel] if analyte.panel else analyte, "to repeat it"),
        )
    return ask, *lasting, assess(f"See them, and recheck the {analyte.name}")


def _measure(reading: Reading) -> Measure:
    return Measure(
        reading.analyte.key, reading.value, reading.result.source, trends.excess(reading)
    )


def _stale_orders(cited: Sequence[Citable], today: date) -> list[str]:
    return [
        f"The order for {item} dates from {spell(item.day)}: confirm that it is still taken"
        for item in cited
        if isinstance(item, Medicine) and item.is_active(today) and item.may_be_stale(today)
    ]
