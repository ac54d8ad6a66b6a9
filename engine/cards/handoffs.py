"""Passing a card between people, and whose list it is then on.

A handoff settles no finding. It can put a card on anyone's Today, but only a clinician's can take
it off, only until a stated day, and never if it is critical.
"""

from collections.abc import Sequence
from datetime import date, datetime, timedelta
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from engine.access import Account, Permission
from engine.cards.outcomes import DecisionCandidate
from engine.dates import spell
from engine.findings.basis import is_news
from engine.findings.verdicts import Basis, Finding, Tier

# A finding that arises again this long after a handoff is another matter.
_SAME_EPISODE = timedelta(30)


class Tray(StrEnum):
    """A list of cards as one person sees it."""

    TODAY = "today"
    WAITING = "waiting"
    BACKLOG = "backlog"
    ROUTINE = "routine"


class Kind(StrEnum):
    ASK = "request-info"
    ESCALATE = "escalate"
    DELEGATE = "delegate"
    REPLY = "reply"
    CONTACT = "contact"


class Reach(StrEnum):
    """How an attempt to contact the patient went."""

    REACHED = "reached"
    NO_ANSWER = "no-answer"
    LEFT_MESSAGE = "left-message"
    WRONG_NUMBER = "wrong-number"
    GAVE_UP = "stopped-trying"

    @property
    def words(self) -> str:
        return self.value.replace("-", " ")

    @property
    def is_miss(self) -> bool:
        return self not in (Reach.REACHED, Reach.GAVE_UP)


class Recipient(Struct, frozen=True):
    """One account, or everyone with a role."""

    id: str
    name: str
    is_role: bool = False

    def includes(self, account: Account) -> bool:
        return self.id in account.roles if self.is_role else self.id == account.id


class Grounds(Struct, frozen=True):
    """The card as it stood when it was handed off."""

    card: str
    tier: Tier
    headline: str
    state_version: str
    # Each finding's tier and basis, by its key.
    findings: dict[str, tuple[Tier, tuple[Basis, ...]]]

    @classmethod
    def of(cls, card: DecisionCandidate) -> Grounds:
        findings = {each.key: (each.tier, each.basis) for each in card.findings}
        return cls(card.id, card.tier, card.what_changed, card.state_version, findings)

    def covers(self, finding: Finding) -> bool:
        then = self.findings.get(finding.key)
        return then is not None and finding.tier <= then[0] and not is_news(finding.basis, then[1])


class Handoff(Struct, frozen=True):
    kind: Kind
    by: Account
    at: datetime
    # The workspace's day, which may be pinned.
    day: date
    grounds: Grounds
    words: str = ""
    to: Recipient | None = None
    until: date | None = None
    reach: Reach | None = None

    def is_about(self, card: DecisionCandidate) -> bool:
        return any(
            each.key in self.grounds.findings and each.since - self.day <= _SAME_EPISODE
            for each in card.findings
        )

    def __str__(self) -> str:
        by, to = self.by.name, self.to.name if self.to else ""
        due = f", due {spell(self.until)}" if self.until else ""
        return {
            Kind.ASK: f"{by} asked {to}{due}",
            Kind.ESCALATE: f"{by} escalated this to {to}",
            Kind.DELEGATE: f"{by} delegated this to {to}{due}",
            Kind.REPLY: f"{by} replied",
            Kind.CONTACT: f"{by} called: {self.reach and self.reach.words}",
        }[self.kind]


class Placing(Struct, frozen=True):
    # None leaves the card where the review put it.
    tray: Tray | None = None
    # Why, in a few words.
    note: str = ""
    # Whether it goes before the others of its tier.
    leads: bool = False


class Viewpoint(Struct, frozen=True):
    viewer: Account
    today: date
    # The ids of everyone who can still be given work.
    staff: frozenset[str]


def current(thread: Sequence[Handoff], card: DecisionCandidate | None) -> list[Handoff]:
    """Those about this card, and calls about a critical one until the patient is reached."""
    is_chased = chased(thread) is not None
    return [each for each in thread if (card and each.is_about(card)) or (each.reach and is_chased)]


def chased(thread: Sequence[Handoff]) -> Handoff | None:
    """The last call about a critical card, if nobody has got through. It outlives the card."""
    return next((c for c in reversed(_misses(thread)) if c.grounds.tier is Tier.CRITICAL), None)


def _misses(thread: Sequence[Handoff]) -> list[Handoff]:
    misses: list[Handoff] = []
    for each in thread:
        if each.reach:
            misses = [*misses, each] if each.reach.is_miss else []
    return misses


def place(thread: Sequence[Handoff], card: DecisionCandidate | None, view: Viewpoint) -> Placing:
    """`thread` is a patient's open handoffs, oldest first, and `card` is their card now."""
    thread = current(thread, card)
    passes = [each for each in thread if not each.reach]
    placing = _after(passes, card, view) if card else Placing()
    if not (misses := _misses(thread)):
        return placing
    tries = f"Not reached ({len(misses)} {'try' if len(misses) == 1 else 'tries'})"
    return Placing(Tray.TODAY if chased(thread) else placing.tray, tries, leads=True)


def _after(passes: Sequence[Handoff], card: DecisionCandidate, view: Viewpoint) -> Placing:
    if not passes:
        return Placing()
    *earlier, last = passes
    if last.to is None:
        return Placing(Tray.TODAY, f"Reply from {last.by.name}", leads=True)
    if last.kind is Kind.ESCALATE:
        return Placing(Tray.TODAY, f"Escalated by {last.by.name}", leads=True)
    if why := _why_it_is_back(last, last.to, card, view):
        return Placing(Tray.TODAY, why, leads=True)
    if last.to.includes(view.viewer) and last.by.id != view.viewer.id:
        what = "Question from" if last.kind is Kind.ASK else "Delegated by"
        return Placing(Tray.TODAY, f"{what} {last.by.name}")
    note = f"With {last.to.name}"
    if card.tier is Tier.CRITICAL:
        return Placing(Tray.TODAY, note)
    if last.by.may(Permission.APPROVE):
        return Placing(Tray.WAITING, note)
    before = _after(earlier, card, view)
    return before if before.leads else replace(before, note=note)


def _why_it_is_back(last: Handoff, to: Recipient, card: DecisionCandidate, view: Viewpoint) -> str:
    if card.tier > last.grounds.tier or not all(map(last.grounds.covers, card.findings)):
        return "Changed since it was handed off"
    if last.kind is Kind.ASK and card.state_version != last.grounds.state_version:
        return "New data since the question"
    if not to.is_role and to.id not in view.staff:
        return f"{to.name} no longer works here"
    if last.until and view.today >= last.until and view.today > last.day:
        return f"No reply from {to.name}"
    return ""
