"""Decisions as workstations tell them to each other through the EHR. No clock is trusted."""

from collections.abc import Iterable, Sequence
from hashlib import sha256

import msgspec
from msgspec import Struct

from engine.memory import Choice, Ruling
from engine.writes import Claim

_LONGEST = 100_000


class Shared(Struct, frozen=True, omit_defaults=True):
    """`id` is that of the note or the status Task that carries it."""

    id: str
    # Higher than that of every decision on this patient that its workstation knew of.
    turn: int
    rulings: tuple[Ruling, ...] = ()
    # What was approved, in words.
    plan: tuple[str, ...] = ()
    # The id of the decision that this one takes back.
    withdraws: str = ""

    @property
    def keys(self) -> set[str]:
        return {ruling.key for ruling in self.rulings}

    @property
    def choice(self) -> Choice | None:
        return self.rulings[0].choice if self.rulings else None

    @property
    def order(self) -> tuple[int, bool, str]:
        """Of two that were made without knowing of each other, an approval has the last word."""
        return self.turn, self.choice is Choice.APPROVE, self.id

    def encode(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def decode(cls, text: str) -> Shared | None:
        """None if it is damaged. The finding then stays open, which is the safe side."""
        if len(text) > _LONGEST:
            return None
        try:
            decision = msgspec.json.decode(text, type=cls)
            msgspec.msgpack.encode(decision)  # JSON can hold numbers that are too large to keep.
        except msgspec.DecodeError, UnicodeError, RecursionError, OverflowError:
            return None
        return decision


def names(claims: Iterable[Claim], patient: str, earlier: Sequence[Shared]) -> list[str]:
    """What to call an action on the server, so that only one workstation can create it.

    Each name follows from the last approval of the same finding. Two workstations that know of
    the same approvals therefore collide, and an approval made after those does not.
    """
    approvals = sorted((e for e in earlier if e.choice is Choice.APPROVE), key=lambda e: e.order)
    last = {key: each.id for each in approvals for key in each.keys}
    named = ((patient, claim, last.get(claim.finding, "")) for claim in claims)
    return [sha256(msgspec.json.encode(each)).hexdigest()[:32] for each in named]
