"""What the window and the command line say about handoffs."""

from app.cards.handoffs import Made
from engine.access import Permission
from engine.cards.handoffs import Handoff, Kind
from engine.findings.verdicts import Tier

SHARED = "This is written to the EHR, with your words, for the other workstations."


def handed_off(made: Made) -> str:
    handoff = made.handoff
    untold = " Nobody else with that role signs in here, so tell them yourself." * made.is_unseen
    shared = " Other workstations see it after the next push." * made.is_shared
    return f"{handoff}. {_effect(handoff)}{untold}{shared}".strip()


def _effect(handoff: Handoff) -> str:
    if handoff.reach:
        is_owed = handoff.reach.is_miss and handoff.grounds.tier is Tier.CRITICAL
        return "It stays at the top of Today." if is_owed else ""
    return effect(handoff.kind, handoff.grounds.tier, handoff.by.may(Permission.APPROVE))


def effect(kind: Kind, tier: Tier, by_clinician: bool) -> str:
    """Who then sees the card, and what brings it back."""
    if kind in (Kind.ESCALATE, Kind.REPLY) or tier is Tier.CRITICAL:
        return "It is on everyone's Today until a clinician decides."
    if not by_clinician:
        return "It joins their Today, and stays where it is for everyone else."
    sooner = "new data arrives" if kind is Kind.ASK else "the card changes"
    return (
        f"It is on their Today, and returns to yours on that day, or when they reply or {sooner}."
    )
