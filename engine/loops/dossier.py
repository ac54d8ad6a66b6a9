"""All that a loop's agents may see, frozen; and the signs that they may answer with."""

from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from enum import StrEnum
from typing import Protocol

from msgspec import Struct

from engine.cards.writes import Delivery
from engine.chart import Chart
from engine.dates import AsOf, Moment
from engine.facts import Appointment, Claim, Concept, Fact, Order, Slot, Task, Visit
from engine.findings.evidence import describe
from engine.loops import acts
from engine.loops.acts import Act, Did
from engine.loops.goals import Loop
from engine.text import sentence

NEVER_SENT = (Delivery.REJECTED, Delivery.RETURNED, Delivery.CANCELLED)


class Shows(StrEnum):
    DONE = "done"
    PROGRESS = "progress"
    PRELIMINARY = "preliminary"
    PRESCRIBED = "prescribed"
    BOOKED = "booked"
    # A booking that was canceled in the EHR, or that could not be made.
    LAPSED = "lapsed"
    IN_HOSPITAL = "in hospital"
    # Sources disagree, or something has changed that only a clinician can weigh.
    CONFLICT = "conflict"
    # The records that would show it done could not be read.
    UNREAD = "unread"
    CAUTION = "caution"
    PAPER = "paper"
    OFFER = "offer"
    REMINDER = "reminder"
    SCRIPT = "script"
    CAREGIVER_PROMPT = "caregiver prompt"
    BRIEF = "brief"


class Sign(Struct, frozen=True, omit_defaults=True):
    """Evidence, never a state. `basis` is the kind of fact that `source` is."""

    shows: Shows
    says: str
    day: date | None = None
    source: str = ""
    basis: str = ""
    slot: Slot | None = None
    # The words of a document that was fetched.
    text: str = ""

    @classmethod
    def of(cls, shows: Shows, fact: Fact, says: str = "") -> Sign:
        said = says or f"{sentence(describe(fact))}, {fact.when}"
        return cls(shows, said, fact.when.day, fact.source, type(fact).__name__)


class Paper(Struct, frozen=True):
    source: str
    when: Moment
    what: Concept
    text: str


class Fetched(Struct, frozen=True):
    """What the EHR answered, or in words why it did not."""

    slots: tuple[Slot, ...] | str = ()
    claims: tuple[Claim, ...] | str = ()
    papers: tuple[Paper, ...] | str = ()


class Outside(Protocol):
    """Asks the EHR. It is reached only through a tool, so a kill switch stops the request too."""

    def slots(self) -> tuple[Slot, ...] | str: ...
    def claims(self) -> tuple[Claim, ...] | str: ...
    def papers(self) -> tuple[Paper, ...] | str: ...


class Dossier(Struct, frozen=True):
    loop: Loop
    now: datetime
    # Only what has happened since the approval.
    chart: Chart
    acts: tuple[Act, ...]
    # How far each of its writes has got.
    deliveries: Mapping[str, tuple[Delivery, str]]
    # Why the approval no longer stands, if it does not.
    withdrawn: str = ""
    # Such as "Is in hospice care".
    circumstance: str = ""
    is_stale: bool = False

    @property
    def today(self) -> date:
        return self.now.date()

    def delivery(self, write: str) -> Delivery | None:
        return self.deliveries[write][0] if write in self.deliveries else None

    @property
    def due(self) -> date:
        put_off = acts.last(self.acts, Did.POSTPONED)
        return put_off.day if put_off and put_off.day else self.loop.due


def end_of_day(now: datetime) -> AsOf:
    midnight = datetime.combine(now.date() + timedelta(1), time(), now.tzinfo)
    return AsOf(now.date(), midnight.timestamp())


def excerpt(chart: Chart, loop: Loop) -> Chart:
    """The part of a chart that bears on a loop."""

    def bears(fact: Fact) -> bool:
        match fact:
            case Order() | Task():
                return fact.action == loop.action
            case Appointment():
                return fact.when.day >= loop.opened.date()
            case Visit() if fact.ongoing or fact.ended.day > loop.opened.date():
                return True
            case _:
                return loop.is_news(fact)

    return Chart(chart.patient, tuple(filter(bears, chart.facts)), chart.lacks, chart.damaged)
