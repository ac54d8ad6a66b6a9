"""Which approved steps are followed, and what each is waiting for."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, timedelta
from enum import StrEnum
from math import ceil

from msgspec import Struct

from engine.cards.outcomes import DecisionCandidate
from engine.chart import Chart
from engine.dates import Precision
from engine.digests import digest
from engine.entries import approved_order
from engine.facts import Fact, Order, Result
from engine.findings.evidence import identity
from engine.findings.steps import DOWN, Step, Verb
from engine.findings.verdicts import Finding, Tier
from engine.settings import DaysByTier
from engine.terminology.analytes import analyte_of
from engine.text import sentence

_HOLD_DAYS = 7
# A recheck may be done a little early, but not so early that it says nothing new.
_EARLIEST_SHARE = 0.75
AFTER_DISCHARGE = "cv-post-discharge"
SEEN_WITHIN_DAYS = 14
_ASKS_FOR_A_VISIT = re.compile(r"(?:Book|See) ")


class Kind(StrEnum):
    TEST = "test"
    REFERRAL = "referral"
    VISIT = "visit"
    FILL = "new drug"
    RESTART = "held drug"
    DISCHARGE = "discharge call"


class Loop(Struct, frozen=True):
    """One goal. It never changes: what happens to it is kept beside it."""

    id: str
    kind: Kind
    title: str
    # The finding that it answers.
    why: str
    tier: Tier
    by: str
    opened: datetime
    # Nothing counts before `counts_from`, and nobody is asked to act before `starts`.
    counts_from: date
    starts: date
    due: date
    # The terminology's keys for the test, the service or the drugs.
    targets: tuple[str, ...]
    # The write that carried the step to the EHR.
    action: str
    order: Order | None = None
    # The results that a panel was ordered for, or a drug held for.
    needs: tuple[str, ...] = ()
    # What the chart already held from the day of the approval.
    known: tuple[str, ...] = ()
    # Only of a discharge call.
    discharged: date = date.max

    def is_news(self, fact: Fact) -> bool:
        """The result that led to an order must never pass for its answer."""
        if fact.when.precision is Precision.TIME and fact.when.instant < self.opened.timestamp():
            return False
        return fact.when.day >= self.opened.date() and identity(fact) not in self.known

    def goes_with(self, other: Loop) -> bool:
        """Tests approved together for the same day take one trip, and so one call."""
        is_test = self.kind is other.kind is Kind.TEST
        return is_test and (self.opened, self.starts, self.due) == (
            other.opened,
            other.starts,
            other.due,
        )

    def replaces(self, older: Loop) -> bool:
        """The same goal, approved again no less urgently."""
        same = (self.kind, self.targets) == (older.kind, older.targets)
        overlaps = self.kind is Kind.RESTART or self.counts_from <= max(
            older.due, self.opened.date()
        )
        is_as_early = self.kind is Kind.RESTART or older.counts_from <= self.due
        return same and overlaps and is_as_early and self.tier >= older.tier


class Approved(Struct, frozen=True):
    """An approval, with the id of each step's write."""

    card: DecisionCandidate
    steps: Sequence[tuple[Step, str]]
    by: str
    at: datetime


def days_allowed(step: Step, card: DecisionCandidate, due_days: DaysByTier, today: date) -> int:
    """Its tier's, cut short by the deadline of any finding that asks for it."""
    deadlines = (each.deadline for each in card.findings if each.deadline and each.asks_for(step))
    # Taking less of a drug needs no booking, so it does not wait behind the rest of the card.
    usual = due_days.of(card.tier if step.verb in DOWN else card.finding_behind(step).tier)
    return min([usual, *(max(0, (deadline - today).days) for deadline in deadlines)])


def opened_by(approved: Approved, chart: Chart, due_days: DaysByTier) -> Iterator[Loop]:
    today = approved.at.date()
    now = approved.at.timestamp()
    known = tuple(
        identity(fact)
        for fact in chart.facts
        if fact.when.day >= today and (fact.when.day == today or fact.when.instant <= now)
    )
    for step, action in approved.steps:
        if (kind := _kind(step, approved.card)) is None:
            continue
        finding = approved.card.finding_behind(step)
        wait, allowed = step.after_days, days_allowed(step, approved.card, due_days, today)
        if kind is Kind.RESTART:
            wait, allowed = _days_held(step, approved), 0
        elif kind is Kind.DISCHARGE:
            allowed = min(allowed, 2)
        opens, due = today + timedelta(wait), today + timedelta(wait + allowed)
        is_order = kind in (Kind.TEST, Kind.REFERRAL)
        # A patient is given time to go to the lab or the pharmacy unasked.
        grace = {Kind.TEST: allowed // 2, Kind.FILL: min(3, allowed)}.get(kind, 0)
        yield Loop(
            id=digest(action)[:10],
            kind=kind,
            title=_title(kind, step),
            why=finding.headline,
            tier=finding.tier,
            by=approved.by,
            opened=approved.at,
            counts_from=today + timedelta(ceil(step.after_days * _EARLIEST_SHARE)),
            starts=opens + timedelta(grace),
            due=due,
            targets=step.targets,
            action=action,
            order=approved_order(step, finding.tier, action, today, due) if is_order else None,
            needs=_needs(step, finding, chart),
            known=known,
            discharged=_discharged(approved.card) if kind is Kind.DISCHARGE else date.max,
        )


def _kind(step: Step, card: DecisionCandidate) -> Kind | None:
    if step.verb is Verb.CALL:
        asking = (each for each in card.findings if any(step.does(own) for own in each.steps))
        return Kind.DISCHARGE if any(each.rule == AFTER_DISCHARGE for each in asking) else None
    if step.verb is Verb.ASSESS:
        return Kind.VISIT if _ASKS_FOR_A_VISIT.match(step.proposed_as or step.text) else None
    kinds = {
        Verb.TEST: Kind.TEST,
        Verb.REFER: Kind.REFERRAL,
        Verb.START: Kind.FILL,
        Verb.HOLD: Kind.RESTART,
    }
    return kinds.get(step.verb) if step.targets else None


def _discharged(card: DecisionCandidate) -> date:
    return max(each.since for each in card.findings if each.rule == AFTER_DISCHARGE)


def _days_held(hold: Step, approved: Approved) -> int:
    """Until the plan's own review of that drug, if it has one."""
    reviews = (step for step, _ in approved.steps if step.verb is Verb.ASSESS and step.after_days)
    days = (step.after_days for step in reviews if set(step.targets) & set(hold.targets))
    return min(days, default=_HOLD_DAYS)


def _title(kind: Kind, step: Step) -> str:
    match kind:
        case Kind.TEST:
            name = sentence(step.text.removeprefix("Order "))
            return f"{name}, recheck" if step.after_days else name
        case Kind.REFERRAL:
            return f"Referral {step.text.removeprefix('Refer ')}"
        case Kind.VISIT:
            return "Follow-up visit"
        case Kind.FILL:
            return step.text
        case Kind.RESTART:
            return f"{sentence(step.text.removeprefix('Hold '))} on hold"
        case Kind.DISCHARGE:
            return "Call after discharge"


def _needs(step: Step, finding: Finding, chart: Chart) -> tuple[str, ...]:
    cited = {each.source for each in finding.evidence}
    results = (f for f in chart.facts if isinstance(f, Result) and f.source in cited)
    analytes = filter(None, (analyte_of(each.what) for each in results))
    is_hold = step.verb is Verb.HOLD
    return tuple(sorted({each.key for each in analytes if is_hold or each.panel in step.targets}))
