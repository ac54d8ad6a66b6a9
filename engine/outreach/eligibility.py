"""Who is due, and every reason not to contact them."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from enum import StrEnum

from msgspec import Struct

from engine.cards.assess import Assessment
from engine.cards.outcomes import DecisionCandidate
from engine.dates import spell
from engine.facts import Order, Patient, Problem
from engine.findings.rulebook import not_our_patient
from engine.findings.verdicts import Finding, Status, Tier
from engine.outreach.gaps import GAPS, Gap, Privacy
from engine.reach import MAY_HAVE_OPTED_OUT
from engine.rules.circumstances import hospice, may_be_in_hospice, may_have_died
from engine.snapshot import Snapshot
from engine.workflows.extracts import booked, open_order

QUIET_DAYS = 90
# The huddle takes up the gaps of anyone who is coming in this soon.
_VISIT_SOON = timedelta(14)


class Channel(StrEnum):
    LETTER = "letter"
    CALL = "call"
    PORTAL = "portal"

    @property
    def words(self) -> str:
        return {"letter": "Letters", "call": "Call list", "portal": "Portal messages"}[self]


class Bar(StrEnum):
    """Why someone is left out."""

    GONE = "Died or left"
    HOSPICE = "Hospice"
    OPTED_OUT = "Opted out"
    UNKNOWN = "Cannot tell"
    IN_HAND = "Already decided"
    ORDERED = "Already ordered"
    PRESSING = "Needs more than a reminder"
    COMING_IN = "Coming in soon"
    TOO_SOON = "Contacted lately"
    PROXY = "A proxy might see it"
    UNREACHABLE = "No way to reach"
    NOT_DUE = "No longer due"


class Barred(Struct, frozen=True, array_like=True, gc=False):
    bar: Bar
    why: str


class Dues(Struct, frozen=True, array_like=True):
    """All that outreach needs from one assessment."""

    # Each gap that is or may be open, with whatever stands in its way.
    gaps: dict[str, Barred | None] = {}
    # What stands in the way of every gap.
    barred: Barred | None = None

    def bar_to(self, gap: Gap) -> Barred | None:
        closed = Barred(Bar.NOT_DUE, "The chart no longer shows this gap")
        is_final = self.barred and self.barred.bar in (Bar.GONE, Bar.HOSPICE, Bar.OPTED_OUT)
        return self.barred if is_final else self.gaps.get(gap.id, closed) or self.barred


def dues(found: Assessment) -> Dues:
    return Dues(dict(_gaps(found)), _bar_to_all(found))


def _bar_to_all(found: Assessment) -> Barred | None:
    chart, outcome = found.snapshot, found.outcome
    if gone := not_our_patient(chart):
        return Barred(Bar.GONE, gone)
    if chart.patient.replaced_by:
        return Barred(Bar.GONE, "This record was merged into another")
    if hospice(chart):
        return Barred(Bar.HOSPICE, "In hospice care")
    if chart.patient.opted_out:
        return Barred(Bar.OPTED_OUT, "Asked not to be sent reminders")
    if may_have_died(chart):
        return Barred(Bar.UNKNOWN, "A record says that the patient has died")
    if may_be_in_hospice(chart):
        return Barred(Bar.UNKNOWN, "A record suggests hospice care")
    if chart.chart.is_missing_some(Problem) or "Patient" in chart.chart.damaged:
        return Barred(Bar.UNKNOWN, "The chart is not whole enough to rule out hospice care")
    if chart.patient.wishes_unread:
        return Barred(Bar.UNKNOWN, MAY_HAVE_OPTED_OUT)
    if isinstance(outcome, DecisionCandidate) and outcome.tier >= Tier.URGENT:
        return Barred(Bar.PRESSING, f"Has an open {outcome.tier} card")
    for visit in booked(chart):
        if visit.when.day <= chart.today + _VISIT_SOON and not visit.attended:
            return Barred(Bar.COMING_IN, f"Booked for {visit.when}, so the huddle has it")
    return None


def _gaps(found: Assessment) -> Iterator[tuple[str, Barred | None]]:
    outcome = found.outcome
    verdicts = {each.rule: each for each in found.verdicts}
    still_open = set()
    if isinstance(outcome, DecisionCandidate):
        still_open = {each.key for each in (*outcome.findings, *outcome.also_due)}
    set_aside = {each.finding.key: each.why for each in outcome.set_aside}
    for gap in GAPS.values():
        verdict = verdicts[gap.rule]
        findings = [each for each in verdict.findings if gap.finding in (each.rule, each.key)]
        if verdict.status is Status.UNKNOWN:
            yield gap.id, Barred(Bar.UNKNOWN, verdict.reason)
        elif why := next((set_aside[f.key] for f in findings if f.key in set_aside), ""):
            yield gap.id, Barred(Bar.IN_HAND if why.startswith("Already") else Bar.ORDERED, why)
        elif findings := [each for each in findings if each.key in still_open]:
            yield gap.id, _bar_to_findings(findings, found.snapshot)


def _bar_to_findings(findings: Sequence[Finding], chart: Snapshot) -> Barred | None:
    if "Order" in chart.chart.damaged:
        return Barred(Bar.UNKNOWN, "Some orders could not be read")
    has_orders = any(each.open for each in chart.every(Order))
    for finding in findings:
        if finding.tier > Tier.ROUTINE:
            return Barred(Bar.PRESSING, finding.headline)
        if finding.caveats:
            return Barred(Bar.UNKNOWN, finding.caveats[0])
        for key in (key for step in finding.steps for key in step.targets if has_orders):
            if order := open_order(chart, key):
                return Barred(Bar.ORDERED, f"{order.what} was ordered on {order.when}")
    return None


class Recipient(Struct, frozen=True):
    patient: Patient
    barred: Barred | None = None
    # The address or the number, in one line.
    reach: str = ""
    # The proxy to ask for, when the patient has no phone.
    through: str = ""


def recipient(
    patient: Patient, due: Dues, gap: Gap, channel: Channel, last: date | None, today: date
) -> Recipient:
    """`last` is when they were last contacted about this gap."""
    if barred := due.bar_to(gap):
        return Recipient(patient, barred)
    if last and today < (again := last + timedelta(QUIET_DAYS)):
        why = f"Contacted on {spell(last)}; not again before {spell(again)}"
        return Recipient(patient, Barred(Bar.TOO_SOON, why))
    if gap.privacy is not Privacy.USUAL and _proxy_could_learn(patient, channel):
        return Recipient(patient, Barred(Bar.PROXY, f"{patient.proxy} could learn of it"))
    if channel is Channel.PORTAL:
        return Recipient(patient, None, "Through the EHR")
    if channel is Channel.LETTER:
        if len(patient.address) < 2:
            return Recipient(patient, Barred(Bar.UNREACHABLE, "No full address on record"))
        return Recipient(patient, None, ", ".join(patient.address))
    if patient.phone:
        return Recipient(patient, None, patient.phone)
    if (proxy := patient.proxy) and proxy.phone and proxy.may_be_told(today):
        return Recipient(patient, None, proxy.phone, str(proxy))
    return Recipient(patient, Barred(Bar.UNREACHABLE, "No phone number on record"))


def _proxy_could_learn(patient: Patient, channel: Channel) -> bool:
    """A proxy may open the mail and the portal, so only the patient's own phone is private."""
    if not (proxy := patient.proxy):
        return False
    if channel is not Channel.CALL:
        return proxy.acts_for or proxy.consented
    return proxy.acts_for or _digits(patient.phone) in ("", _digits(proxy.phone))


def _digits(phone: str) -> str:
    return "".join(filter(str.isdigit, phone))[-10:]
