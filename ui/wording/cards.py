"""What is said of the queue, its cards, and how far they can be trusted."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from app.cards.queue import Status
from app.cards.reviewing import Funnel
from engine.agents.switches import Scope, Switch
from engine.cards.writes import Delivery
from engine.dates import spell
from engine.findings.evidence import describe
from engine.findings.verdicts import Deferral
from engine.text import count, excerpt, sentence
from ui.wording import pulls as wording

if TYPE_CHECKING:
    from app.care.noting import Entry
    from app.pushing import Item


class Topic(Enum):
    SYNTHETIC = auto()
    PINNED = auto()
    PROBLEMS = auto()
    STALE = auto()
    PULL = auto()
    UNMATCHED = auto()
    MATCHES = auto()
    OUTBOX = auto()
    STOPPED = auto()
    HELD = auto()


class Notice(NamedTuple):
    topic: Topic
    text: str


def notices(status: Status) -> list[Notice]:
    """Whatever a person must know before trusting the queue."""
    returned = status.outbox[Delivery.RETURNED]
    troubled = sum(n for state, n in status.outbox.items() if state.needs_a_person) - returned
    arrived = spell(status.data_arrived.date()) if status.data_arrived else ""
    pulled = wording.warning(status.pulls)
    all_notices = [
        (status.synthetic, Topic.SYNTHETIC, "Synthetic practice. None of these people exist."),
        (
            status.funnel.pinned,
            Topic.PINNED,
            f"Pinned to {spell(status.funnel.as_of)}. Anything later is ignored.",
        ),
        (
            status.problems,
            Topic.PROBLEMS,
            f"The data is incomplete: importing met {count(len(status.problems), 'problem')}.",
        ),
        (pulled, Topic.PULL, pulled),
        (status.stale, Topic.STALE, f"No new data has arrived since {arrived}."),
        (
            status.unmatched,
            Topic.UNMATCHED,
            f"Not reviewed: {count(status.unmatched, 'record')} whose patient is not imported.",
        ),
        (troubled, Topic.OUTBOX, f"{count(troubled, 'approved item')} may not be in the EHR."),
        (returned, Topic.OUTBOX, f"{count(returned, 'approved item')} came back for review."),
        (
            status.possible_matches,
            Topic.MATCHES,
            f"{count(status.possible_matches, 'pair')} of charts may be one person’s. "
            "Each chart is checked alone.",
        ),
        (status.stops, Topic.STOPPED, _stops(status.stops)),
        (
            status.held,
            Topic.HELD,
            f"What agents wrote for {count(status.held, 'card')} is held until someone reviews it.",
        ),
    ]
    return [Notice(topic, text) for applies, topic, text in all_notices if applies]


def _stops(stops: Sequence[Switch]) -> str:
    said = [f"{each.by} set a kill switch on {_stopped(each)}." for each in stops[:2]]
    return " ".join([*said, f"And {len(stops) - 2} more."] if len(stops) > 2 else said)


def _stopped(switch: Switch) -> str:
    target = switch.target.upper() if switch.scope is Scope.INTEGRATION else switch.target
    named = " ".join(["the", *target.replace("_", " ").split(), switch.scope])
    reason = excerpt(switch.reason, 120).removesuffix(".")
    return f"{'everything' if switch.scope is Scope.GLOBAL else named}: {reason}"


def funnel(counts: Funnel) -> str:
    return (
        f"{count(counts.patients, 'patient')} as of {spell(counts.as_of)}: {counts.today:,} today, "
        f"{counts.backlog:,} in the backlog, {counts.routine:,} routine, "
        f"{counts.no_action:,} with no action and {counts.incomplete:,} incomplete. "
        f"Specialists read {counts.reasoned:,} of the top {counts.strong:,} afresh."
    )


def entry(made: Entry) -> str:
    fact = made.facts[-1]
    return f"{sentence(describe(fact))} ({fact.when})"


def deferral(held: Deferral) -> str:
    return f"{held.reason}. Not until {held.until}."


def delivered(items: Sequence[Item]) -> str:
    states = Counter(item.state.words for item in items)
    if len(states) > 1:
        return f"Of {len(items)} items: {', '.join(f'{n} {words}' for words, n in states.items())}"
    if not items:
        return "Nothing was waiting to be sent"
    return f"{count(len(items), 'item')} {next(iter(states))}"
