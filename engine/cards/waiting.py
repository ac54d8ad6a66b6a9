"""Findings that someone is already dealing with, until the day by which that should have worked."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from engine.cards.memory import SetAside
from engine.dates import spell
from engine.facts import Appointment, Order
from engine.findings.rule import Aim
from engine.findings.rulebook import RuleBook
from engine.findings.steps import DOWN, DRUG_VERBS, Role, Step, Verb, assess
from engine.findings.verdicts import Finding, Tier
from engine.readings import is_later
from engine.reconcile.starts import with_their_kind
from engine.reconcile.table import ingredients
from engine.snapshot import Snapshot
from engine.terminology import DRUG
from engine.terminology.orders import asked_for

FOR_THE_VISIT = "Waiting for the visit"

_ORDERABLE = (Verb.TEST, Verb.REFER)
_REFERRAL_LASTS = timedelta(90)


def set_aside_waiting(
    findings: Iterable[Finding], chart: Snapshot, book: RuleBook, held: Sequence[str]
) -> tuple[list[Finding], list[SetAside]]:
    """Never a critical finding, and never one that calls for less of a drug."""
    orders = [order for order in chart.every(Order) if order.open and order.when]
    visits = [each for each in chart.every(Appointment) if each.when.day >= chart.today]
    if not (orders or visits or held):
        return list(findings), []
    still_open, waiting = [], []
    for finding in findings:
        allowed = timedelta(book.settings.due_days.of(finding.tier))
        can_wait = (
            finding.tier < Tier.CRITICAL
            and book.rules[finding.rule].aim is not Aim.CONTRAINDICATION
            and not any(step.verb in DOWN for step in finding.steps)
        )
        why = can_wait and (
            _for_orders(finding, orders, allowed, chart.today)
            or _for_visit(finding, visits, allowed)
            or _for_hold(finding, held)
        )
        if why:
            waiting.append(SetAside(finding, why))
        else:
            still_open.append(_without_second_referrals(finding, orders, chart.today))
    return still_open, waiting


def _without_second_referrals(finding: Finding, orders: list[Order], today: date) -> Finding:
    """A test may need repeating, but a referral that is already open only needs following up."""
    recent = [order for order in reversed(orders) if today - order.when.day <= _REFERRAL_LASTS]

    def once(step: Step) -> Step:
        for order in recent if step.verb is Verb.REFER and finding.tier < Tier.URGENT else ():
            if step.targets[0] in asked_for(order.what):
                text = f"Follow up the referral {step.text.removeprefix('Refer ')} of {order.when}"
                chase = assess(text, owner=Role.NURSE)
                return replace(chase, targets=step.targets, detail=step.detail)
        return step

    return replace(finding, steps=tuple(map(once, finding.steps)))


def _for_orders(finding: Finding, orders: list[Order], allowed: timedelta, today: date) -> str:
    """An order stands for the finding only where ordering is all that the finding asks."""
    tests = [step for step in finding.steps if step.verb in _ORDERABLE]
    if not tests or any(step.verb in DRUG_VERBS for step in finding.steps):
        return ""

    def deadline(order: Order) -> date:
        # A dangerous value's clock runs from the value; an overdue test's, from the order.
        return (finding.since if finding.tier is Tier.URGENT else order.when.day) + allowed

    if finding.returned:  # What was ordered for an earlier value is no answer to a worse one.
        news = max((each.when.day for each in finding.basis), default=date.min)
        orders = [order for order in orders if order.when.day > news]
    live = [
        order
        for order in orders
        if not _gave_the_value(order, finding)
        if today <= deadline(order) and (not finding.episode or order.when.day >= finding.since)
    ]
    met = [next((o for o in live if step.targets[0] in asked_for(o.what)), None) for step in tests]
    if not all(met) or met[0] is None:
        return ""
    return f"Waiting for {met[0].what}, ordered on {met[0].when}, until {spell(deadline(met[0]))}"


def _gave_the_value(order: Order, finding: Finding) -> bool:
    """An order often stays open after its result has come, and is no repeat of that result."""
    asked = asked_for(order.what)
    values = (each for each in finding.basis if each.what.rstrip("<=>") in asked)
    return any(each.when and not is_later(order.when, each.when) for each in values)


def _for_visit(finding: Finding, visits: list[Appointment], allowed: timedelta) -> str:
    """Routine gaps are for that visit, so they stay. An urgent one waits only for a visit that
    was booked after it arose."""
    if finding.tier is Tier.ROUTINE or finding.since == date.min:
        return ""
    for visit in visits:
        in_response = bool(visit.booked) and visit.booked.day >= finding.since
        if visit.when.day <= finding.since + allowed and (finding.tier is Tier.SOON or in_response):
            return f"{FOR_THE_VISIT} on {visit.when}"
    return ""


def _for_hold(finding: Finding, held: Sequence[str]) -> str:
    """A drug that is absent because it was held is no gap: its loop asks about restarting it."""
    if finding.tier >= Tier.URGENT or not finding.searched:
        return ""
    starts = (ingredients(step) for step in finding.steps if step.verb is Verb.START)
    wanted = with_their_kind(frozenset().union(*starts))
    name = next((DRUG[key].name for key in held if DRUG[key].ingredients & wanted), "")
    return name and f"Waiting for the decision on restarting {name}, which is under Loops"
