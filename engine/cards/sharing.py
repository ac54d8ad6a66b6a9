"""Decisions and work as workstations tell each other of them in the EHR. No clock is trusted."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from hashlib import sha256

import msgspec
from msgspec import Struct

from engine.cards.handoffs import Handoff
from engine.cards.memory import Choice, Ruling
from engine.cards.writes import Claim
from engine.loops.acts import Act
from engine.loops.goals import Loop

_LONGEST = 100_000


class Shared(Struct, frozen=True, omit_defaults=True):
    """`id` is that of the note or the status Task that carries it."""

    id: str
    # Higher than that of every decision on this patient that its workstation knew of.
    turn: int
    rulings: tuple[Ruling, ...] = ()
    # What was approved, in words.
    plan: tuple[str, ...] = ()
    # The id of each of those steps' writes, and the loops that follow them.
    actions: tuple[str, ...] = ()
    loops: tuple[Loop, ...] = ()
    # In place of a decision, a handoff; or what someone recorded, and on which loop.
    handoff: Handoff | None = None
    act: Act | None = None
    loop: str = ""
    # The id of the one that this one takes back.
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

    @property
    def sequence(self) -> tuple[int, bool, list[datetime]]:
        """One workstation may say several things in a turn, of which a decision is the last."""
        return self.turn, not self._times_of_work, self._times_of_work

    @property
    def _times_of_work(self) -> list[datetime]:
        return [each.at for each in (self.handoff, self.act) if each]

    def settles(self, handoff: Handoff) -> bool:
        """A call is owed to the patient, whatever is decided."""
        lead = next(iter(handoff.grounds.findings), "")
        is_answered = any(each.key == lead and each.day >= handoff.day for each in self.rulings)
        return is_answered and not handoff.reach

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
        times = (*decision._times_of_work, *(each.opened for each in decision.loops))
        return decision if all(each.tzinfo for each in times) else None


def names(claims: Iterable[Claim], patient: str, earlier: Sequence[Shared]) -> list[str]:
    """What to call an action on the server, so that only one workstation can create it.

    Each name follows from the last approval of the same finding. Two workstations that know of
    the same approvals therefore collide, and an approval made after those does not.
    """
    approvals = sorted((e for e in earlier if e.choice is Choice.APPROVE), key=lambda e: e.order)
    last = {key: each.id for each in approvals for key in each.keys}
    named = ((patient, claim, last.get(claim.finding, "")) for claim in claims)
    return [sha256(msgspec.json.encode(each)).hexdigest()[:32] for each in named]
