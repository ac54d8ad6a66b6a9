"""Approved tests and referrals that were never done."""

import re
from datetime import date
from functools import partial

from engine.dates import days, months, spell
from engine.facts import Document, Fact, Order, Procedure, Report, Result, Visit
from engine.findings.steps import Role, assess
from engine.findings.verdicts import Tier
from engine.rules import (
    CLEAR,
    PRACTICE_POLICY,
    ROUTINE,
    SOON,
    URGENT,
    Aim,
    Answer,
    Concern,
    Excluded,
    Snapshot,
    each,
    fired,
    rule,
)
from engine.rules.circumstances import exclude_hospice
from engine.rules.prevention.due import names
from engine.rules.prevention.reports import on_record
from engine.terminology import CODE, LAB, Analyte, CodeSet
from engine.terminology.analytes import analyte_of
from engine.terminology.codes import sets_of
from engine.terminology.orders import sets_ordered

_TIERS = {"soon": SOON, "urgent": URGENT, "critical": URGENT}
_PANELS = {codes: [each for each in LAB if each.panel == codes.key] for codes in CODE}
_ONLY_ASKED_FOR = re.compile(
    r"referral (?:to|for)|patient referral|\b(?:declined|refused|cancell?ed|no.show)\b", re.I
)


def fulfilled(chart: Snapshot, order: Order) -> Fact | None:
    """A result, report, procedure, visit or note, from the order's day on, that meets the order."""
    day, analyte = order.when.day, analyte_of(order.what)
    wanted = [] if analyte else _wanted(order)
    for measured in [analyte] if analyte else [a for codes in wanted for a in _PANELS[codes]]:
        if result := _measured(chart, measured, day):
            return result
    # Only a value meets an order for one. A procedure says that someone saw it done elsewhere.
    kinds = (Procedure,) if analyte else (Result, Report, Procedure, Visit, Document)
    for fact in on_record(chart, *kinds):
        if fact.when.day >= day and _meets(fact, order, wanted):
            return fact
    for codes in wanted:
        chart.done(codes)  # It leaves a doubt if the record could be among those not read.
    return None


def _wanted(order: Order) -> list[CodeSet]:
    keys = (key for codes in sets_ordered(order.what) for key in (codes.key, *codes.alternatives))
    return [CODE[key] for key in keys]


def _measured(chart: Snapshot, analyte: Analyte, day: date) -> Result | None:
    return next((reading.result for reading in chart.series(analyte) if reading.day >= day), None)


def _meets(fact: Fact, order: Order, wanted: list[CodeSet]) -> bool:
    if isinstance(fact, Result) and fact.value is None and not fact.answer:
        return False
    what = fact.what
    if what == order.what:
        return bool(what)
    if _ONLY_ASKED_FOR.search(what.name):
        return False
    if not set(what.codes).isdisjoint(order.what.codes):
        return True
    if isinstance(fact, Visit | Document):
        return any(names(fact, codes) for codes in wanted)
    return not sets_of(what).isdisjoint(wanted)


@rule(
    "fu-order-not-done",
    "Approved order not done",
    tier=ROUTINE,
    aim=Aim.SAFETY,
    source=PRACTICE_POLICY,
    any_age=True,
    version=3,
)
def order_not_done(
    chart: Snapshot, *, urgent_days: float = 3, soon_days: float = 14, routine_days: float = 60
) -> Answer:
    """Ordering a test does not answer the question, and an order that lapses makes no noise.

    Fires when a test or referral approved here is still open past its due date, with no matching
    result, report, procedure or visit since. It keeps its original urgency, up to urgent. Without a
    due date it gets {urgent_days} days if urgent, {soon_days} if soon and {routine_days} if
    routine. An order placed in the EHR counts too, for 12 months, if it names a known test or
    service. Routine orders are not chased in hospice care. One that is followed under Loops makes
    no card, unless it is urgent and nobody has it in hand.
    """
    orders = [
        order
        for order in on_record(chart, Order)
        if isinstance(order, Order) and order.open and _is_followed(chart, order)
    ]
    if not orders:
        return CLEAR
    allowed = {URGENT: urgent_days, SOON: soon_days, ROUTINE: routine_days}
    late = each(chart, *(partial(_overdue, chart, order, allowed) for order in orders))
    # Of two orders for one test, the more urgent speaks for both, and then the older.
    late.sort(key=lambda concern: concern.tier or ROUTINE, reverse=True)
    by_test: dict[str, Concern] = {}
    for concern in late:
        by_test.setdefault(concern.part, concern)
    return list(by_test.values())


def _is_followed(chart: Snapshot, order: Order) -> bool:
    """EHRs leave old orders open, and hold many that no result would ever answer."""
    if order.approved_here:
        return True
    is_recent = order.when.day >= months(12).before(chart.today)
    # One that carries our identifier is followed by the workstation that approved it.
    return is_recent and not order.action and bool(analyte_of(order.what) or _wanted(order))


def _overdue(chart: Snapshot, order: Order, allowed: dict[Tier, float]) -> Concern | None:
    tier = _TIERS.get(order.priority, ROUTINE)
    deadline = order.due.last_day if order.due else days(allowed[tier]).after(order.when.day)
    if deadline >= chart.today:
        return CLEAR
    if result := fulfilled(chart, order):
        chart.seen.append(result)
        return CLEAR
    if order.followed:
        raise Excluded(order.followed)
    if tier is ROUTINE:
        exclude_hospice(chart)
    known = analyte_of(order.what) or next(iter(_wanted(order)), None)
    name = known.name if known else str(order.what)
    return fired(
        f"{name}, ordered on {order.when}, was due by {spell(deadline)} and has not come back",
        evidence=[order],
        steps=[assess(f"Find the result or rebook: {name}", owner=Role.NURSE)],
        part=known.key if known else (*order.what.codes, name)[0],
        tier=tier,
        since=days(1).after(deadline),
        urgent_for=None if order.approved_here else days(14),
        searched=f"Looked for a matching result, report, procedure or visit since {order.when}",
    )
