"""What people record about a loop. It is evidence too: the machine decides what follows."""

from collections.abc import Sequence
from datetime import date, datetime
from enum import StrEnum

from msgspec import Struct

from engine.dates import spell
from engine.facts import Slot
from engine.loops.goals import Kind


class Did(StrEnum):
    REACHED = "reached"
    NOT_REACHED = "not-reached"
    DECLINED = "declined"
    EMERGENCY = "emergency"
    GAVE_WORDING = "gave-wording"
    REMINDED = "reminded"
    ASKED_CAREGIVER = "asked-caregiver"
    AUTHORIZED = "authorized"
    BOOKED_ELSEWHERE = "booked-elsewhere"
    SEEN = "seen"
    PICKED_UP = "picked-up"
    NOT_COLLECTED = "not-collected"
    OUT_OF_STOCK = "out-of-stock"
    NOT_COVERED = "not-covered"
    NO_PRESCRIPTION = "no-prescription"
    RESTARTED = "restarted"
    DISCONTINUED = "discontinued"
    POSTPONED = "postponed"
    CARRY_ON = "carry-on"
    TRY_AGAIN = "try-again"
    DROPPED = "dropped"
    UNDID = "undid"

    @property
    def words(self) -> str:
        return _WORDS[self]

    def suits(self, kind: Kind) -> bool:
        return kind in _ONLY_FOR.get(self, Kind)


_WORDS = {
    Did.REACHED: "Spoke with the patient",
    Did.NOT_REACHED: "Could not reach the patient",
    Did.DECLINED: "The patient declines",
    Did.EMERGENCY: "The patient reports severe symptoms, or asks for urgent help",
    Did.GAVE_WORDING: "Gave the emergency instructions and told a clinician",
    Did.REMINDED: "Approved a reminder",
    Did.ASKED_CAREGIVER: "Asked the caregiver to have the patient call",
    Did.AUTHORIZED: "Recorded agreement to a time",
    Did.BOOKED_ELSEWHERE: "Booked another way",
    Did.SEEN: "The visit took place",
    Did.PICKED_UP: "The pharmacy says it was picked up",
    Did.NOT_COLLECTED: "It is ready, but has not been picked up",
    Did.OUT_OF_STOCK: "It is out of stock",
    Did.NOT_COVERED: "It needs prior authorization, or costs too much",
    Did.NO_PRESCRIPTION: "The pharmacy has no prescription",
    Did.RESTARTED: "Restarted",
    Did.DISCONTINUED: "Stopped for good",
    Did.POSTPONED: "Put off",
    Did.CARRY_ON: "Still wanted: keep following it",
    Did.TRY_AGAIN: "Started the attempts again",
    Did.DROPPED: "No longer wanted: stop following it",
    Did.UNDID: "Undid the last entry",
}
PHARMACY_FORM = (
    Did.PICKED_UP,
    Did.NOT_COLLECTED,
    Did.OUT_OF_STOCK,
    Did.NOT_COVERED,
    Did.NO_PRESCRIPTION,
)
_ONLY_FOR: dict[Did, tuple[Kind, ...]] = {
    **dict.fromkeys(PHARMACY_FORM, (Kind.FILL,)),
    **dict.fromkeys((Did.RESTARTED, Did.DISCONTINUED), (Kind.RESTART,)),
    **dict.fromkeys((Did.AUTHORIZED, Did.SEEN), (Kind.REFERRAL, Kind.VISIT)),
    Did.BOOKED_ELSEWHERE: (Kind.REFERRAL, Kind.VISIT, Kind.TEST),
}
CLINICAL = (Did.RESTARTED, Did.DISCONTINUED, Did.POSTPONED, Did.CARRY_ON, Did.DROPPED)
DATED = (Did.BOOKED_ELSEWHERE, Did.POSTPONED)
EXPLAINED = (Did.DROPPED, Did.DECLINED, Did.SEEN)
# What is tried for one test is tried for those that go with it.
ATTEMPTS = (Did.REACHED, Did.NOT_REACHED, Did.REMINDED, Did.ASKED_CAREGIVER, Did.TRY_AGAIN)
BOOKINGS = (Did.AUTHORIZED, Did.BOOKED_ELSEWHERE)


class Act(Struct, frozen=True, omit_defaults=True):
    did: Did
    by: str
    at: datetime
    note: str = ""
    day: date | None = None
    slot: Slot | None = None
    # The write that it put in the outbox.
    write: str = ""
    # The questions that the clinician had in front of them.
    settles: tuple[str, ...] = ()

    @property
    def day_booked(self) -> date | None:
        return self.slot.when.day if self.slot else self.day

    def __str__(self) -> str:
        joint = "until" if self.did is Did.POSTPONED else "for"
        return f"{self.did.words} {joint} {spell(self.day)}" if self.day else self.did.words


def standing(acts: Sequence[Act]) -> list[Act]:
    """Without those that were undone. An undo names its entry, as others may have come since."""
    kept: list[Act] = []
    for act in acts:
        if act.did is Did.UNDID:
            for place in [n for n, each in enumerate(kept) if act.note in ("", str(each))][-1:]:
                del kept[place]
        else:
            kept.append(act)
    return kept


def last(acts: Sequence[Act], *wanted: Did) -> Act | None:
    return next((act for act in reversed(acts) if act.did in wanted), None)


def since(acts: Sequence[Act], *marks: Did) -> Sequence[Act]:
    """Those after the last of these."""
    return acts[max((n for n, act in enumerate(acts, 1) if act.did in marks), default=0) :]
