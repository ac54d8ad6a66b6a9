"""The practice in totals. Nothing here names a patient, or holds a value from one's chart."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from typing import Self

from msgspec import Struct

from engine.findings.verdicts import Tier
from engine.practice.measures import Mark

# A rule is noisy if this many of its findings were judged, and under this share approved.
_ENOUGH_JUDGED, _NOISY_BELOW = 5, 0.4


class Tally(Struct, frozen=True):
    met: int = 0
    missed: int = 0
    unknown: int = 0

    @classmethod
    def of(cls, marks: Iterable[int]) -> Self:
        counts = Counter(marks)
        return cls(counts[Mark.MET], counts[Mark.MISSED], counts[Mark.UNKNOWN])

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.met + other.met, self.missed + other.missed, self.unknown + other.unknown)

    @property
    def known(self) -> int:
        return self.met + self.missed

    @property
    def total(self) -> int:
        return self.known + self.unknown

    @property
    def share(self) -> float | None:
        """Of those who are known."""
        return self.met / self.known if self.known else None

    def __str__(self) -> str:
        unknown = f", {self.unknown:,} unknown" * bool(self.unknown)
        return f"{self.met:,} of {self.known:,}{unknown}" if self.total else "Applies to nobody"


def percent(share: float | None) -> str:
    """Never 0% or 100% by rounding."""
    if share is None:
        return "–"
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"


class Rate(Struct, frozen=True):
    measure: str
    title: str
    now: Tally
    # At the end of each past month, oldest first. Empty until every chart has been gone through.
    trend: dict[date, Tally]
    # By clinician, age and sex, and then by group.
    groups: dict[str, dict[str, Tally]]

    def change(self, months: int) -> tuple[date, float] | None:
        """In the share met, since the end of a past month."""
        if len(self.trend) < months:
            return None
        day, then = list(self.trend.items())[-months]
        if then.share is None or self.now.share is None:
            return None
        return day, self.now.share - then.share


class Hazard(Struct, frozen=True):
    rule: str
    title: str
    patients: int


class Pace(Struct, frozen=True):
    """How long the cards of one tier waited for a decision, in days."""

    tier: Tier
    decided: int
    median: float | None
    same_day: int
    waiting: int
    longest_wait: int


class Acceptance(Struct, frozen=True):
    rule: str
    title: str
    approved: int
    rejected: int
    snoozed: int
    commonest_reason: str

    @property
    def tally(self) -> Tally:
        return Tally(self.approved, self.rejected, self.snoozed)

    @property
    def is_noisy(self) -> bool:
        judged = self.tally.known
        return judged >= _ENOUGH_JUDGED and self.approved < _NOISY_BELOW * judged

    def __str__(self) -> str:
        why = f", most often as “{self.commonest_reason}”" * bool(self.commonest_reason)
        snoozed = f"; {self.snoozed} snoozed" * bool(self.snoozed)
        return f"{self.approved} approved; {self.rejected} rejected{why}{snoozed}"


class Closure(Struct, frozen=True):
    """What became of the loops that approvals opened."""

    closed: int = 0
    ended_otherwise: int = 0
    open: int = 0
    overdue: int = 0
    # For each kind of loop, the median days that those which closed took.
    median_days: dict[str, float] = {}

    @property
    def total(self) -> int:
        return self.closed + self.ended_otherwise + self.open


class Figures(Struct, frozen=True):
    as_of: date
    # The days of decisions that pace and acceptance cover.
    window: int
    rates: tuple[Rate, ...]
    hazards: tuple[Hazard, ...]
    # Patients with at least one hazard, and those for whom some check could not be made.
    at_hazard: int
    unchecked: int
    pace: tuple[Pace, ...]
    acceptance: tuple[Acceptance, ...]
    closure: Closure
    is_stale: bool
