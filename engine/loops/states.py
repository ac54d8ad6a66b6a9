"""Where a loop can stand."""

from datetime import date
from enum import StrEnum

from msgspec import Struct


class State(StrEnum):
    """The most pressing first."""

    EMERGENCY = "emergency"
    QUESTION = "question"
    TO_DO = "to do"
    BLOCKED = "blocked"
    WAITING = "waiting"
    BOOKED = "booked"
    CLOSED = "closed"
    # Without having been done.
    ENDED = "ended"

    @property
    def is_open(self) -> bool:
        return self not in (State.CLOSED, State.ENDED)

    @property
    def level(self) -> int | None:
        """The exception route that it stands for."""
        return {State.BLOCKED: 1, State.QUESTION: 2, State.EMERGENCY: 3}.get(self)


NEEDS_A_PERSON = (State.EMERGENCY, State.QUESTION, State.TO_DO)


class Party(StrEnum):
    NOBODY = "nobody"
    PATIENT = "the patient"
    CAREGIVER = "the caregiver"
    STAFF = "the nurse"
    CLINICIAN = "the clinician"
    PHARMACY = "the pharmacy"
    PROVIDER = "the report"
    HOSPITAL = "the hospital"


class Next(StrEnum):
    NOTHING = "nothing"
    GIVE_WORDING = "give the emergency instructions"
    ANSWER = "answer the question"
    REMIND = "send a reminder"
    CALL = "call the patient"
    CALL_CAREGIVER = "call the caregiver"
    CALL_PHARMACY = "call the pharmacy"
    BOOK = "book a time"
    CONFIRM = "record what was done"
    SEND = "see to the outbox"
    TRY_AGAIN = "try again"


class Standing(Struct, frozen=True):
    state: State
    says: str
    since: date
    waiting_on: Party = Party.NOBODY
    next: Next = Next.NOTHING
    # When it will need a person, if nothing arrives before.
    until: date | None = None
    # For the clinician, and the brief. `about` names what raised it.
    question: str = ""
    about: tuple[str, ...] = ()
