"""What a loop takes off the cards, so that one problem is one piece of work."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from engine.cards.handoffs import Handoff, Reach
from engine.cards.memory import Choice, Ruling
from engine.facts import Order
from engine.findings.verdicts import Tier
from engine.loops.acts import Act, Did
from engine.loops.goals import AFTER_DISCHARGE, SEEN_WITHIN_DAYS, Kind, Loop
from engine.loops.states import Standing, State

type Followed = Sequence[tuple[Loop, Standing]]

NOT_CONTACTED = f"{AFTER_DISCHARGE}/contact"


def in_hand(loop: Loop, standing: Standing, today: date) -> str:
    """Why a loop's work needs no card too. Something urgent that lies untouched does need one."""
    if loop.kind is Kind.DISCHARGE:
        return standing.says if standing.state is State.CLOSED else ""
    if loop.order is None or today <= loop.due:
        return ""
    if not standing.state.is_open:
        return f"{loop.title}: {standing.says}"
    is_attended = standing.state in (State.WAITING, State.BOOKED)
    if loop.tier < Tier.URGENT or (is_attended and today < (standing.until or date.max)):
        return f"{loop.title}: overdue, and followed under Loops"
    return ""


def held(loops: Followed) -> tuple[str, ...]:
    holds = (loop for loop, now in loops if loop.kind is Kind.RESTART and now.state.is_open)
    return tuple(drug for loop in holds for drug in loop.targets)


def bearing(loop: Loop, standing: Standing | None, today: date) -> tuple[str, ...]:
    """All that the cards depend on, so that a change in it has the patient reviewed again."""
    return (in_hand(loop, standing, today), *held([(loop, standing)])) if standing else ("",)


def marked(order: Order, loops: Followed, today: date) -> Order:
    said = (in_hand(loop, now, today) for loop, now in loops if loop.action == order.action)
    return replace(order, followed=why) if (why := next(said, "")) else order


def prolonged(ruling: Ruling, loops: Followed) -> Ruling:
    """The chart may never show the call after a discharge, so its loop has to say it was made."""
    if (ruling.key, ruling.choice) != (NOT_CONTACTED, Choice.APPROVE):
        return ruling
    calls = (
        loop for loop, now in loops if loop.kind is Kind.DISCHARGE and now.state is State.CLOSED
    )
    if any(each.opened.date() >= ruling.day for each in calls):
        return replace(
            ruling, until=max(ruling.until, ruling.day + timedelta(SEEN_WITHIN_DAYS + 1))
        )
    return ruling


def calls(loop: Loop, logged: Iterable[Handoff]) -> Iterator[Act]:
    """Those logged on the card of this discharge, before its approval or after."""
    for each in logged:
        is_about = NOT_CONTACTED in each.grounds.findings and each.at.date() >= loop.discharged
        if each.reach and each.reach is not Reach.GAVE_UP and is_about:
            did = Did.NOT_REACHED if each.reach.is_miss else Did.REACHED
            yield Act(did, each.by.name, each.at, each.words)
