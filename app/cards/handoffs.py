"""Ask, escalate, delegate, reply and log calls: all that moves a card without settling it."""

from datetime import date, timedelta

from msgspec import Struct

from app.cards import deciding, sharing, verifying
from app.custody import accounts
from app.errors import Refused
from app.loops import following
from app.workspace import Workspace
from engine.access import Permission, Role
from engine.cards import handoffs
from engine.cards.handoffs import Grounds, Handoff, Kind, Placing, Reach, Recipient, Viewpoint
from engine.cards.memory import Choice
from engine.cards.outcomes import DecisionCandidate
from engine.dates import spell
from engine.findings.steps import Step
from engine.findings.verdicts import Tier
from engine.text import plain
from store.cards import decisions, outcomes
from store.cards import handoffs as stored

MOST_CHARACTERS = 2000
# How long after an approval its calls can still be logged.
_CALLS_FOLLOW = timedelta(14)
_AUDITED = {
    Kind.ASK: "requested information",
    Kind.ESCALATE: "escalated",
    Kind.DELEGATE: "delegated",
    Kind.REPLY: "replied to a handoff",
    Kind.CONTACT: "logged a call",
}


class Made(Struct, frozen=True):
    id: int
    handoff: Handoff
    # Nobody else who signs in here will see it, so the recipient has to be told in person.
    is_unseen: bool
    is_shared: bool


class Thread(Struct, frozen=True):
    """What has passed between people about a patient's card."""

    handoffs: list[Handoff]
    placing: Placing
    # The card that a call would be logged on: the present one, or one just approved.
    call_about: str | None
    # The call that keeps the patient on Today.
    chased: Handoff | None
    # What was approved for a critical result, for whoever makes that call.
    plan: tuple[Step, ...]

    @property
    def holder(self) -> Recipient | None:
        """Whoever a reply is awaited from."""
        return next((each.to for each in reversed(self.handoffs) if not each.reach), None)


def recipients(workspace: Workspace, kind: Kind) -> list[Recipient]:
    """The usual one first. Only a clinician can be escalated to."""
    roles = [Role.CLINICIAN] if kind is Kind.ESCALATE else [Role.NURSE, Role.CLINICIAN]
    if kind is Kind.ASK and not workspace.may(Permission.APPROVE):
        roles.reverse()
    others = (
        Recipient(each.id, each.name)
        for each in accounts.colleagues(workspace)
        if each.id != workspace.account.id and not each.roles.isdisjoint(roles)
    )
    return [*(Recipient(role.value, f"any {role}", is_role=True) for role in roles), *others]


def usual_day(tier: Tier, today: date) -> date:
    return today + timedelta(deciding.SNOOZE_DAYS.of(tier))


def hand_off(
    workspace: Workspace,
    card_id: str,
    kind: Kind,
    words: str = "",
    to: str = "",
    until: date | None = None,
) -> Made:
    """`to` is a role, or a colleague's id or name. An escalation has no `until`."""
    workspace.require(Permission.COORDINATE)
    if kind is Kind.ASK and not words.strip():
        raise Refused("Say what you need to know")
    with workspace.writing():
        card, today = verifying.current(workspace, card_id)[1], workspace.as_of.day
        due = None if kind is Kind.ESCALATE else until or usual_day(card.tier, today)
        if due and card.tier is Tier.CRITICAL and due != today:
            raise Refused("A critical card is due today")
        if due and card.tier is not Tier.CRITICAL and due <= today:
            raise Refused(f"The date must be after {spell(today)}")
        return _add(workspace, card, kind, words, _recipient(workspace, kind, to), due)


def _recipient(workspace: Workspace, kind: Kind, named: str) -> Recipient:
    known, wanted = recipients(workspace, kind), plain(named).split()
    found = [each for each in known if each.id == named] or [
        each for each in known if set(wanted) <= set(plain(each.name).split())
    ]
    if wanted and len(found) != 1:
        names = ", ".join(each.name for each in known)
        raise Refused(f"“{named}” does not name one of those who can take this: {names}")
    return found[0]


def reply(workspace: Workspace, card_id: str, words: str) -> Made:
    """Answers a question or hands work back, which puts the card on everyone's Today."""
    workspace.require(Permission.COORDINATE)
    if not words.strip():
        raise Refused("Say what you found or did")
    with workspace.writing():
        card = verifying.current(workspace, card_id)[1]
        if not thread(workspace, card.patient, card).holder:
            raise Refused("Nothing on this card is waiting for a reply")
        return _add(workspace, card, Kind.REPLY, words)


def log_call(workspace: Workspace, card_id: str, reach: Reach, words: str = "") -> Made:
    """The card may have been approved or replaced since: the call was made all the same."""
    workspace.require(Permission.APPROVE if reach is Reach.GAVE_UP else Permission.COORDINATE)
    if reach is Reach.GAVE_UP and not words.strip():
        raise Refused("Say why the calls can stop")
    with workspace.writing() as db:
        called = verifying.published(workspace, card_id)
        now = outcomes.card(db, called.patient)
        graver = now if now and now.tier >= called.tier else called
        made = _add(workspace, graver, Kind.CONTACT, words, reach=reach)
        following.refresh(workspace, called.patient)
        return made


def _add(
    workspace: Workspace,
    card: DecisionCandidate,
    kind: Kind,
    words: str,
    to: Recipient | None = None,
    until: date | None = None,
    reach: Reach | None = None,
) -> Made:
    if len(words) > MOST_CHARACTERS:
        raise Refused(f"That is over the limit of {MOST_CHARACTERS:,} characters")
    me, when = workspace.account, (workspace.now(), workspace.as_of.day)
    handoff = Handoff(kind, me, *when, Grounds.of(card), words.strip(), to, until, reach)
    shared = sharing.announce_handoff(workspace, card.patient, handoff)
    id = stored.add(workspace.db, card.patient, handoff, shared)
    workspace.audit(_AUDITED[kind], card.patient, f"{card.id}: {handoff}")
    others = (each for each in accounts.colleagues(workspace) if each.id != me.id)
    is_unseen = not shared and to is not None and not any(map(to.includes, others))
    return Made(id, handoff, is_unseen, bool(shared))


def take_back(workspace: Workspace, patient: str, id: int) -> None:
    workspace.require(Permission.COORDINATE)
    with workspace.writing() as db:
        handoff = stored.of_patient(db, patient).get(id)
        if handoff is None:
            raise Refused("That has already been undone, or the card has been decided")
        if handoff.by.id != workspace.account.id:
            workspace.require(Permission.APPROVE)
        stored.end(db, [id], None)
        if shared := stored.shared_as(db, id):
            sharing.retract_handoff(workspace, patient, shared)
        workspace.audit("withdrew a handoff", patient, f"{handoff.grounds.card}: {handoff}")
        following.refresh(workspace, patient)


def undo(workspace: Workspace, card_id: str) -> None:
    """The last thing done to a card, whether a decision or a handoff."""
    with workspace.writing() as db:
        patient, decision = verifying.published(workspace, card_id).patient, None
        if made := decisions.latest(db, card_id):
            decision = decisions.get(db, made)
        later = [
            id
            for id, each in stored.of_patient(db, patient).items()
            if each.grounds.card == card_id and not (decision and each.at <= decision.at)
        ]
        if later:
            take_back(workspace, patient, later[-1])
        else:
            deciding.undo(workspace, card_id)


def viewpoint(workspace: Workspace) -> Viewpoint:
    staff = frozenset(each.id for each in accounts.colleagues(workspace))
    return Viewpoint(workspace.account, workspace.as_of.day, staff)


def thread(workspace: Workspace, patient: str, card: DecisionCandidate | None) -> Thread:
    with workspace.reading() as db:
        still_open = [*stored.of_patient(db, patient).values()]
        chased = handoffs.chased(still_open)
        critical = (
            each
            for each in reversed(decisions.of_patient(db, patient))
            if each.choice is Choice.APPROVE and workspace.now() - each.at <= _CALLS_FOLLOW
            if any(ruling.tier is Tier.CRITICAL for ruling in each.rulings)
        )
        approved = next(critical, None)
        unchased = approved.candidate if approved else card.id if card else None
        return Thread(
            handoffs.current(still_open, card),
            handoffs.place(still_open, card, viewpoint(workspace)),
            chased.grounds.card if chased else unchased,
            chased,
            # Only that very card's: an earlier episode's plan must not be read out for this one.
            approved.steps if approved and chased and unchased == chased.grounds.card else (),
        )
