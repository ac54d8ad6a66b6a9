"""A loop that is simply not getting done: try, wait, try again, ask the caregiver, and stop."""

from collections.abc import Collection, Sequence
from datetime import date, timedelta

from engine.dates import spell
from engine.findings.verdicts import Tier
from engine.loops import acts
from engine.loops.acts import Act, Did
from engine.loops.dossier import NEVER_SENT, Dossier, Shows
from engine.loops.goals import Kind, Loop
from engine.loops.states import Next, Party, Standing, State
from engine.text import count

_DAY = timedelta(1)
_CAREGIVER_DAYS = timedelta(3)
_FRESH_STARTS = (Did.TRY_AGAIN, Did.CARRY_ON, Did.POSTPONED, *acts.BOOKINGS)
_TRIES = (Did.REACHED, Did.NOT_REACHED, Did.REMINDED, Did.NOT_COLLECTED, Did.OUT_OF_STOCK)
_MISSING = {
    Kind.TEST: "No result yet",
    Kind.REFERRAL: "Not booked",
    Kind.VISIT: "Not booked",
    Kind.FILL: "No record that it was picked up",
    Kind.DISCHARGE: "Nobody has spoken with the patient",
}


def climber(loop: Loop) -> str:
    """The agent whose manifest gives the waits."""
    own = {Kind.FILL: "med-access", Kind.REFERRAL: "appointment", Kind.VISIT: "appointment"}
    return own.get(loop.kind, "engagement")


def climb(
    dossier: Dossier, shown: Collection[Shows], waits: Sequence[timedelta], setback: str = ""
) -> Standing:
    """There is one attempt for each wait. `setback` says why it is back to this."""
    loop, today = dossier.loop, dossier.today
    is_pressing = loop.tier >= Tier.URGENT
    waits = [
        min(wait, _DAY) if is_pressing or loop.kind is Kind.DISCHARGE else wait for wait in waits
    ]
    recent = acts.since(dossier.acts, *_FRESH_STARTS)
    tries = [act for act in recent if act.did in _TRIES and not _never_left(dossier, act)]
    if tries and tries[-1].at.date() < today and _is_in_outbox(dossier, tries[-1]):
        says = "A reminder was approved, but has not gone out"
        return Standing(State.TO_DO, says, tries[-1].at.date(), Party.STAFF, Next.SEND)
    # Three calls in one morning are one attempt.
    days = sorted({act.at.date() for act in tries})
    says = setback or _MISSING[loop.kind]
    if loop.kind is Kind.FILL and Shows.PRESCRIBED not in shown and not tries:
        says = "No prescription for it has arrived"
    if days:
        says += f", after {count(len(days), 'attempt')}"
        since, until = days[-1], days[-1] + waits[min(len(days), len(waits)) - 1]
    else:
        since, until = loop.opened.date(), _first_day(dossier)
    if today < until:
        on_shelf = bool(tries) and tries[-1].did is Did.OUT_OF_STOCK
        party = Party.PHARMACY if on_shelf else Party.PATIENT
        if not tries and loop.kind is Kind.FILL and Shows.PRESCRIBED not in shown:
            party = Party.CLINICIAN
        return Standing(State.WAITING, says, since, party, until=until)
    if len(days) < len(waits):
        return Standing(State.TO_DO, says, until, Party.STAFF, _attempt(dossier, shown, tries))
    if asked := acts.last(recent, Did.ASKED_CAREGIVER):
        until = asked.at.date() + (_DAY if is_pressing else _CAREGIVER_DAYS)
        if today < until:
            return Standing(State.WAITING, says, asked.at.date(), Party.CAREGIVER, until=until)
    elif Shows.CAREGIVER_PROMPT in shown:
        return Standing(State.TO_DO, says, until, Party.STAFF, Next.CALL_CAREGIVER)
    question = f"{says}, and it was due {spell(dossier.due)}. What now?" if is_pressing else ""
    return Standing(State.BLOCKED, says, until, Party.PATIENT, Next.TRY_AGAIN, question=question)


def _never_left(dossier: Dossier, act: Act) -> bool:
    return dossier.delivery(act.write) in NEVER_SENT


def _is_in_outbox(dossier: Dossier, act: Act) -> bool:
    state = dossier.delivery(act.write)
    return bool(state and state.is_open)


def _first_day(dossier: Dossier) -> date:
    fresh = acts.last(dossier.acts, *_FRESH_STARTS)
    if fresh is None:
        return dossier.loop.starts
    if fresh.did is Did.POSTPONED:
        return dossier.due
    day = fresh.day_booked or fresh.at.date()
    return min(day, dossier.today) if fresh.did in acts.BOOKINGS else max(day, dossier.loop.starts)


def _attempt(dossier: Dossier, shown: Collection[Shows], tries: Sequence[Act]) -> Next:
    loop = dossier.loop
    if loop.kind is Kind.FILL:
        is_ready = bool(tries) and tries[-1].did is Did.NOT_COLLECTED
        return Next.CALL if is_ready else Next.CALL_PHARMACY
    if loop.kind in (Kind.VISIT, Kind.REFERRAL):
        return Next.BOOK
    # A message may go unread for days, so it is only for a first try at what can wait.
    can_wait = loop.kind is Kind.TEST and loop.tier < Tier.URGENT and not tries
    return Next.REMIND if can_wait and Shows.REMINDER in shown else Next.CALL
